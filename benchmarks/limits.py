#!/usr/bin/env python3
"""Tries the limits that are too large or too long for the tests' unoptimised build: benchmarks/limits.py "$(scripts/build)"

Each is tried at its edge and far past it, with the memory of the server and of each worker capped. It takes five minutes.
"""

import io
import itertools
import json
import resource
import sys
import threading
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlencode

from harness import Client, server

MIB, GIB = 1 << 20, 1 << 30
MOST_MEMORY = 4 * GIB
REMOTE_SECONDS = 300
WORKBOOK = Path(__file__).parent.parent / "server/tests/files/prices.xlsx"


def refused(reply: tuple[int, bytes], named: str) -> None:
    assert reply[0] == 413 and named.encode() in reply[1], reply


def a_version_of_a_file(client: Client) -> None:
    """Its length is not stated, so the server has to count."""
    path = "/api/v1/files?connection=wh&name=large.csv"
    client.call("POST", path, itertools.repeat(bytes(MIB), 4 * GIB // MIB))
    refused(client.attempt("POST", path, itertools.repeat(bytes(MIB), 28 * GIB // MIB)), "4 GiB")


def an_unpacked_workbook(client: Client) -> None:
    def padded(mebibytes: int) -> bytes:
        file = io.BytesIO(WORKBOOK.read_bytes())
        with (
            zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open("padding", "w", force_zip64=True) as part,
        ):
            part.writelines(itertools.repeat(bytes(MIB), mebibytes))
        return file.getvalue()

    path = "/api/v1/files/preview?name=a.xlsx&sheet=Prices"
    client.call("POST", path, padded(1023))
    refused(client.attempt("POST", path, padded(3 * 1024)), "1 GiB")


def the_cells_of_a_table(client: Client) -> None:
    """Short rows are filled up, so a small file has them."""
    path, header = "/api/v1/files/preview?name=a.csv&header_row=1&delimiter=,", ",".join(f"c{n}" for n in range(2000))
    assert json.loads(client.call("POST", path, (header + "\n1" * 1_999_000).encode()))["rows"] == 1_999_000
    refused(client.attempt("POST", path, (header + "\n1" * 14_000_000).encode()), "4000000000 cells")


def a_landing(client: Client) -> None:
    def landing(mebibytes: int) -> object:
        items = (b'{"id": %8d, "text": "%s"}\n' % (n, b"a" * 227) for n in range(mebibytes * MIB // 256))
        file = json.loads(client.call("POST", f"/api/v1/files?connection=wh&name={mebibytes}.jsonl", b"".join(items)))
        return {"connection": "wh", "source": "crm", "table": "notes", "file": file["reference"]}

    client.call("POST", "/api/v1/landings", landing(127))
    refused(client.attempt("POST", "/api/v1/landings", landing(3 * 128)), "128 MiB")


def the_nodes_of_a_walk(client: Client) -> None:
    def table(name: str) -> object:
        return {"namespace": "postgres://db:5432", "name": f"dw.public.{name}"}

    def add_readers(thousands: range) -> None:
        for part in thousands:
            event = {
                "eventTime": "2020-01-01T00:00:00Z",
                "job": {"namespace": "jobs", "name": f"j{part}"},
                "inputs": [table("hub")],
                "outputs": [table(f"t{part}_{n}") for n in range(1000)],
            }
            client.call("POST", "/api/v1/lineage", event)

    def are_cut() -> list[bool]:
        answers = [client.call("GET", path) for path in [f"/api/v1/walk?{hub}&limit=1000000", f"/api/v1/impact?{hub}"]]
        return [b'"truncated":true' in answer for answer in answers]

    hub = urlencode({"reference": "mcp:dataset:(postgres,db:5432,dw.public.hub)", "direction": "downstream"})
    add_readers(range(999))
    assert are_cut() == [False, False]
    assert client.call("GET", f"/api/v1/impact.csv?{hub}").count(b",dw.public.t") == 999_000
    add_readers(range(999, 2000))
    assert are_cut() == [True, True]
    refused(client.attempt("GET", f"/api/v1/impact.csv?{hub}"), "1000000 nodes")


class SlowTarget(BaseHTTPRequestHandler):
    """Its path is the number of seconds that it takes."""

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(int(self.path[1:]))
        self.send_response(204)
        self.end_headers()


@contextmanager
def a_request_to_a_target(client: Client) -> Iterator[None]:
    """It mostly waits, so the others are tried meanwhile."""
    slow = ThreadingHTTPServer(("127.0.0.1", 0), SlowTarget)
    threading.Thread(target=slow.serve_forever, daemon=True).start()
    client.call("POST", "/api/v1/execute", {"connection": "wh", "sql": "CREATE TABLE t (n int)"})
    client.call("POST", "/api/v1/harvests", {"sources": ["wh"]})
    for name, seconds in [("edge", REMOTE_SECONDS - 10), ("far", REMOTE_SECONDS * 7)]:
        url = f"http://127.0.0.1:{slow.server_port}/{seconds}"
        client.call("PUT", f"/api/v1/targets/{name}", {"kind": "openlineage", "persona": "admin", "url": url})
    over = time.monotonic() + REMOTE_SECONDS + 10
    yield
    time.sleep(max(0, over - time.monotonic()))
    edge, far = json.loads(client.call("GET", "/api/v1/targets"))
    assert edge["is_up_to_date"] and edge["failures"] == 0, edge
    assert f"limit of {REMOTE_SECONDS} s" in far["error"], far


@contextmanager
def warehouse(binary: str) -> Iterator[Client]:
    with server(binary) as client:
        client.call("PUT", "/api/v1/connections/wh", {"kind": "embedded"})
        yield client


def main(binary: str) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    with warehouse(binary) as waiting, a_request_to_a_target(waiting):
        for limit in [a_version_of_a_file, an_unpacked_workbook, the_cells_of_a_table, a_landing, the_nodes_of_a_walk]:
            started = time.perf_counter()
            with warehouse(binary) as client:
                limit(client)
            print(f"The limit on {limit.__name__.replace('_', ' ')} holds: {time.perf_counter() - started:.0f} s")
    print("The limit on a request to a target holds")


if __name__ == "__main__":
    main(*sys.argv[1:])
