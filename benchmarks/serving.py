#!/usr/bin/env python3
"""Times intake, reads and the my-objects triplet over HTTP: benchmarks/serving.py "$(scripts/build)" [DATASETS]

It starts its own server on a scratch store. One client asks one question at a time, each about a random dataset,
and the server computes every answer afresh.
"""

import http.client
import itertools
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.parse
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

Json = dict[str, Any]
COLUMNS = ["id", "customer", "amount", "status", "region", "created"]
SMALL_OWNER = 100
SAMPLES = 300


class Client:
    def __init__(self, address: str, token: str) -> None:
        self.address, self.token = address, token
        self.connection = http.client.HTTPConnection(address)

    def call(self, method: str, path: str, body: object = None) -> bytes:
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        self.connection.request(method, path, data, {"Authorization": f"Bearer {self.token}"})
        reply = self.connection.getresponse()
        answer = reply.read()
        if reply.status >= 300 or b'"partial_success"' in answer:
            sys.exit(f"{method} {path}: {reply.status} {answer[:300]!r}")
        return answer

    def as_owner(self, owner: str) -> "Client":
        self.call("PUT", f"/api/v1/users/{owner}", {"persona": "admin", "owners": [owner]})
        issued = json.loads(self.call("POST", f"/api/v1/users/{owner}/tokens", {"name": "benchmark"}))
        return Client(self.address, issued["token"])


@contextmanager
def server(binary: str, folder: str | None = None) -> Iterator[Client]:
    with tempfile.TemporaryDirectory() as scratch:
        data = folder or scratch
        token = subprocess.check_output([binary, "admin", "token", "--data", data], text=True).strip()
        command = [binary, "serve", "--data", data, "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            try:
                yield Client(process.stdout.readline().split("//")[1].strip(), token)
            finally:
                process.kill()


def dataset(name: str) -> Json:
    return {"namespace": "postgres://db:5432", "name": f"dw.public.{name}"}


def event(output: str, inputs: list[str], owner: str | None = None) -> Json:
    """With an owner, it also has columns and column lineage."""
    facets: Json = {}
    if owner:
        sources = itertools.cycle(inputs)
        facets = {
            "ownership": {"owners": [{"name": owner}]},
            "schema": {"fields": [{"name": column, "type": "text"} for column in COLUMNS]},
            "columnLineage": {
                "fields": {c: {"inputFields": [{**dataset(next(sources)), "field": c}]} for c in COLUMNS}
            },
        }
    return {
        "eventType": "COMPLETE",
        "eventTime": "2026-01-01T00:00:00Z",
        "run": {"runId": f"run-{output}"},
        "job": {"namespace": "etl", "name": f"build_{output}"},
        "inputs": [dataset(name) for name in inputs],
        "outputs": [{**dataset(output), "facets": facets}],
    }


def estate(prefix: str, size: int, rng: random.Random, owner: str | None) -> list[Json]:
    """Each table reads up to three of the 200 before it, and a tenth of them a shared source too."""

    def inputs(table: int) -> list[str]:
        earlier = [f"{prefix}{rng.randrange(max(0, table - 200), table)}" for _ in range(3) if table]
        return earlier + [f"{prefix}_source{rng.randrange(10)}"] * (not table or rng.random() < 0.1)

    return [event(f"{prefix}{table}", inputs(table), owner) for table in range(size)]


def load(client: Client, events: list[Json]) -> float:
    batches = [json.dumps(events[start : start + 500]).encode() for start in range(0, len(events), 500)]
    start = time.perf_counter()
    for batch in batches:
        client.call("POST", "/api/v1/lineage/batch", batch)
    return len(events) / (time.perf_counter() - start)


def emit_singly(client: Client, events: list[Json], clients: int) -> float:
    def emit(share: int) -> None:
        own = Client(client.address, client.token)
        for one in events[share::clients]:
            own.call("POST", "/api/v1/lineage", one)

    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(emit, range(clients)))
    return len(events) / (time.perf_counter() - start)


def report(name: str, client: Client, path: Callable[[], str]) -> None:
    def once() -> float:
        asked, start = path(), time.perf_counter()
        client.call("GET", asked)
        return (time.perf_counter() - start) * 1000

    once()  # The first read waits for the search index and the labels to catch up.
    times = sorted(once() for _ in range(SAMPLES))
    print(f"{name:48} median {statistics.median(times):6.2f} ms   p95 {times[SAMPLES * 95 // 100]:6.2f} ms")


def main(binary: str, size: int) -> None:
    rng = random.Random()

    def about(
        route: str, parameter: str = "reference", shape: str = "dataset:(postgres,db:5432,dw.public.{})"
    ) -> Callable[[], str]:
        return lambda: f"{route}{parameter}=" + urllib.parse.quote("mcp:" + shape.format(f"t{rng.randrange(size)}"))

    with server(binary) as admin:
        print(f"batches without columns: {load(admin, estate('bare', size // 5, rng, None)):,.0f} events/s")
        print(f"batches with six columns: {load(admin, estate('t', size, rng, 'large')):,.0f} events/s")
        load(admin, estate("s", SMALL_OWNER, rng, "small"))
        owners = {SMALL_OWNER: admin.as_owner("small"), size: admin.as_owner("large")}
        report("search", admin, lambda: f"/api/v1/search?q=t{rng.randrange(size)}")
        for (count, owner), part in itertools.product(owners.items(), ["", "/upstream", "/downstream"]):
            path = f"/api/dataentities/my{part}?page=1&size=5"
            report(f"my{part}, owner of {count:,}", owner, path.__str__)
        report("fetch", admin, about("/api/v1/fetch?"))
        report("walk, three hops each way", admin, about("/api/v1/walk?"))
        report("column walk", admin, about("/api/v1/walk?", shape="column:(postgres,db:5432,dw.public.{},amount)"))
        report("history", admin, about("/api/v1/history?"))
        report("dataset page", admin, about("/node?", "ref"))
        report("canvas page", admin, about("/node?tab=lineage&", "ref"))
        print(f"single events, 16 clients: {emit_singly(admin, estate('one', 4000, rng, None), 16):,.0f} events/s")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 100_000)
