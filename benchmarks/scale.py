#!/usr/bin/env python3
"""Times intake, reads, memory and start on estates of several sizes. scripts/benchmark runs it.

GENERATOR takes a size, --seed and --columns, and prints OpenLineage events. Reads are in milliseconds, as the median and the
95th percentile of one client's questions. It needs wrk, pgbench and psql.
"""

import argparse
import itertools
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import Client, server
from questions import questions, timed

BATCH, CLIENTS, SECONDS = 500, 16, 5
# For so long after a search, a batch also waits for the search index.
SEARCHING_SECONDS = 10
UNDER_LOAD = ["dataset page", "search", "triplet", "history", "column trace", "walk"]
HEAVY_QUERY = "SELECT count(DISTINCT md) FROM (SELECT value * 7919 % 1000003 AS md FROM generate_series(1, 100000000))"


def events(generator: str, size: int, *options: str) -> Iterator[bytes]:
    command = [sys.executable, generator, str(size), "--seed", str(random.randrange(10**6)), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        yield from process.stdout or []


def as_new(event: bytes, mark: str) -> bytes:
    """Of another job and other tables."""
    return event.replace(b'"dw.', f'"{mark}.'.encode()).replace(b'"build_', f'"{mark}_'.encode())


def load(client: Client, lines: Iterator[bytes]) -> float:
    """Events a second, counting the time spent waiting for the server."""
    count, waited = 0, 0.0
    while batch := list(itertools.islice(lines, BATCH)):
        body, started = b"[" + b",".join(batch) + b"]", time.perf_counter()
        client.call("POST", "/api/v1/lineage/batch", body)
        count, waited = count + len(batch), waited + time.perf_counter() - started
    return count / waited


def emit_singly(client: Client, lines: list[bytes], scratch: Path) -> float:
    (scratch / "events").write_bytes(b"".join(lines))
    (scratch / "emit.lua").write_text(f"""local events, sent = {{}}, 0
for line in io.lines("{scratch}/events") do events[#events + 1] = line end
function request()
  sent = sent + 1
  local mark = '"one' .. math.floor(sent / #events)
  local event = events[sent % #events + 1]:gsub('"dw%.', mark .. "."):gsub('"build_', mark .. "_")
  return wrk.format("POST", "/api/v1/lineage", nil, event)
end""")
    options = ["-t1", f"-c{CLIENTS}", f"-d{SECONDS}", "-H", f"Authorization: Bearer {client.token}"]
    report = subprocess.check_output(
        ["wrk", *options, "-s", scratch / "emit.lua", f"http://{client.address}"], text=True
    )
    assert "Non-2xx" not in report, report
    return float(re.findall(r"Requests/sec:\s+([\d.]+)", report)[0])


def insert_singly(database: str, event: bytes) -> float:
    subprocess.run(["psql", "-qc", "CREATE TABLE bare_events (body jsonb)", database], check=True)
    script = f"INSERT INTO bare_events VALUES ('{event.decode().strip()}');"
    command = ["pgbench", "-n", f"-c{CLIENTS}", f"-T{SECONDS}", "-f-", database]
    report = subprocess.check_output(command, input=script, text=True, stderr=subprocess.DEVNULL)
    subprocess.run(["psql", "-qc", "DROP TABLE bare_events", database], check=True)
    return float(re.findall(r"tps = ([\d.]+)", report)[0])


@contextmanager
def meanwhile(work: Callable[[int], object]) -> Iterator[None]:
    over = threading.Event()
    thread = threading.Thread(
        target=lambda: [work(n) for n in itertools.takewhile(lambda _: not over.is_set(), itertools.count())]
    )
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def read(binary: str, admin: Client, datasets: list[str], fresh: list[bytes]) -> None:
    # The restricted persona lacks one connection and, on another, the raw tables.
    hidden, partly = sorted({dataset.split(",")[1] for dataset in datasets})[-2:]
    in_reach = [dataset for dataset in datasets if hidden not in dataset]
    globs = ["*", f"!{hidden}", f"!{partly}/*.raw_*"]
    admin.call("PUT", "/api/v1/personas/restricted", {"connections": globs, "can": ["read"]})
    admin.call(
        "POST", "/api/v1/curation/bulk", {"references": random.sample(in_reach, 500), "aspect": "owners", "add": ["me"]}
    )
    users = [
        admin.as_user(persona + "s", {"persona": persona, "owners": ["me"]}) for persona in ["admin", "restricted"]
    ]
    asked = [questions(binary, user) for user in users]
    rows = {name: [timed(own[name], in_reach) for own in asked] for name in asked[0]}

    admin.call("PUT", "/api/v1/connections/scratch", {"kind": "embedded"})
    bodies = [b"[" + b",".join(fresh[start : start + BATCH]) + b"]" for start in range(0, len(fresh), BATCH)]
    loads: list[Callable[[int], object]] = [
        lambda n: admin.call(
            "POST", "/api/v1/lineage/batch", as_new(bodies[n % len(bodies)], f"busy{n // len(bodies)}")
        ),
        lambda _: admin.call("POST", "/api/v1/query", {"connection": "scratch", "sql": HEAVY_QUERY}),
    ]
    for work in loads:
        with meanwhile(work):
            for name in UNDER_LOAD:
                rows[name].append(timed(asked[0][name], in_reach))
    for name, cells in [("", ["admin", "restricted", "during intake", "during a query"]), *rows.items()]:
        print(f"  {name:18}" + "".join(f"{cell:>17}" for cell in cells))


def measure(binary: str, generator: str, size: int, postgres: str, store: str) -> None:
    print(f"{size:,} datasets on {store}")
    database, datasets = f"{postgres}/estate{size}{store.lower()}", []
    subprocess.run(["psql", "-qc", f"CREATE DATABASE {database.rsplit('/', 1)[1]}", f"{postgres}/postgres"], check=True)
    options = ["--database", database] if store == "PostgreSQL" else []

    def noted(event: bytes) -> bytes:
        host, name = re.findall(rb'"outputs":\[\{"namespace":"postgres://(.*?)","name":"(.*?)"', event)[0]
        datasets.append(f"mcp:dataset:(postgres,{host.decode()},{name.decode()})")
        return event

    with tempfile.TemporaryDirectory() as data:
        started = time.perf_counter()
        with server(binary, data, options) as admin:
            print(f"  empty: ready in {time.perf_counter() - started:.2f} s, in {admin.megabytes():.0f} MB")
            print(
                f"  batches with columns: {load(admin, map(noted, events(generator, size, '--columns'))):,.0f} events/s"
            )
            started = time.perf_counter()
            admin.call("GET", "/api/v1/search?q=x+owner:me")
            print(f"  searchable {time.perf_counter() - started:.1f} s later, in {admin.megabytes():,.0f} MB")
        fresh = list(events(generator, 20_000))
        started = time.perf_counter()
        with server(binary, data, options, admin.token) as admin:
            print(f"  restarted: ready in {time.perf_counter() - started:.1f} s, in {admin.megabytes():,.0f} MB")
            read(binary, admin, datasets, fresh)
            for mark, pause in [("searched", 0), ("unsearched", SEARCHING_SECONDS)]:
                admin.call("GET", "/api/v1/search?q=x+owner:me")
                time.sleep(pause)
                print(f"  batches, {mark}: {load(admin, (as_new(event, mark) for event in fresh)):,.0f} events/s")
            admin.call("GET", "/api/v1/search?q=x+owner:me")
            theirs, ours = insert_singly(database, fresh[-1]), emit_singly(admin, fresh, Path(data))
            print(f"  one a request, {CLIENTS} clients: {ours:,.0f} events/s; PostgreSQL inserts {theirs:,.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("postgres", help="a scratch server's URL")
    parser.add_argument("generator", metavar="GENERATOR")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--stores", nargs="+", default=["SQLite", "PostgreSQL"])
    args = parser.parse_args()
    for store, size in itertools.product(args.stores, args.sizes):
        measure(args.binary, args.generator, size, args.postgres, store)
