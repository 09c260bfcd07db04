#!/usr/bin/env python3
"""Times harvests of generated views: benchmarks/harvests.py "$(scripts/build)" [PEER...]

PEER is a command that speaks the protocol of `catchment sql --jsonl`. It is timed on a tenth of the same views, with
their tables' columns given, less its time on no input. The server is started on a scratch store.
"""

import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness import Json, server

VIEWS, TABLES, REPEATS = 10_000, 500, 100
Shapes = dict[str, list[str]]


def view(name: str, shapes: Shapes, rng: random.Random) -> Json:
    """A view over one to three earlier tables or views, which it adds to."""
    sources = rng.sample(list(shapes)[-2_000:], rng.choice([1, 1, 2, 2, 2, 3]))

    def column() -> str:
        place = rng.randrange(len(sources))
        return f"s{place}.{rng.choice(shapes[sources[place]][1:])}"

    forms: list[Callable[[], str]] = [
        lambda: f"coalesce({column()}, 0)",
        lambda: f"{column()} * {column()} / {rng.randint(2, 99)}",
        lambda: f"CASE WHEN {column()} > {rng.randint(0, 999)} THEN {column()} ELSE 0 END",
        lambda: f"sum({column()}) OVER (PARTITION BY s0.id)",
    ]
    names = [f"c{number}" for number in range(rng.randint(4, 14))]
    items = [f"{rng.choice(forms)() if rng.random() < 0.35 else column()} AS {own}" for own in names]
    joins = "".join(f"\nLEFT JOIN {other} s{n} ON s{n}.id = s0.id" for n, other in enumerate(sources) if n)
    query = f"SELECT s0.id, {', '.join(items)}\nFROM {sources[0]} s0{joins}\nWHERE {column()} IS NOT NULL"
    if rng.random() < 0.3:
        query = f"WITH base AS (\n{query}\n)\nSELECT * FROM base WHERE id > 0"
    schema = {source: shapes[source] for source in sources}
    shapes[name] = ["id", *names]
    return {"id": name, "dialect": "postgres", "sql": f"CREATE VIEW {name} AS\n{query};\n", "schema": schema}


def generate(folder: Path, seed: int) -> list[Json]:
    rng = random.Random(seed)
    shapes: Shapes = {f"dw.raw.t{n}": ["id", *(f"c{c}" for c in range(rng.randint(5, 25)))] for n in range(TABLES)}
    tables = [f"CREATE TABLE {name} ({' bigint, '.join(columns)} bigint);\n" for name, columns in shapes.items()]
    (folder / "tables.sql").write_text("".join(tables))
    views = [view(f"dw.marts.v{number}", shapes, rng) for number in range(VIEWS)]
    for own in views:
        (folder / f"{own['id']}.sql").write_text(own["sql"])
    # Or the store's first commit would have to wait for these files to reach the disk.
    os.sync()
    return views


def seconds(command: list[str], given: str = "", statuses: tuple[int, ...] = (0,)) -> float:
    started = time.perf_counter()
    done = subprocess.run(command, input=given, text=True, capture_output=True, check=False)
    if done.returncode not in statuses:
        sys.exit(f"{command}: {done.stderr}")
    return time.perf_counter() - started


def store_bytes(data: str) -> int:
    store = sqlite3.connect(f"file:{data}/catchment.db?mode=ro", uri=True)
    return int(store.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0])


def main(binary: str, *peer: str) -> None:
    seed = random.randrange(10**6)
    with (
        tempfile.TemporaryDirectory() as scratch,
        tempfile.TemporaryDirectory() as data,
        server(binary, data) as client,
    ):
        views = generate(Path(scratch), seed)
        os.environ.update(CATCHMENT_URL=f"http://{client.address}", CATCHMENT_TOKEN=client.token)
        client.call("PUT", "/api/v1/connections/wh", {"kind": "postgres"})
        harvest = [binary, "harvest", "views", "--from", scratch, "--connection", "wh", "--version-id"]
        first = seconds([*harvest, "first"])
        report = json.loads(client.call("GET", "/api/v1/sources/views"))["latest"]["report"]
        assert (report["items"], report["problems"]["total"]) == (VIEWS + TABLES, 0), report
        print(f"Seed {seed}: {VIEWS:,} views with {report['column_edges']:,} column edges, harvested in {first:.2f} s")
        if peer:
            cases = "".join(json.dumps(own) + "\n" for own in views[::10])
            print(f"The peer, on {VIEWS // 10:,} of them: {seconds(list(peer), cases) - seconds(list(peer)):.2f} s")

        # The labels and the search index follow a write, and are brought up to date by a read that needs them.
        client.call("GET", "/api/v1/search?q=owner:nobody")
        before = store_bytes(data)
        unchanged = sum(seconds([*harvest, f"again-{number}"]) for number in range(REPEATS)) / REPEATS
        growth = store_bytes(data) / before - 1
        print(f"{REPEATS} unchanged harvests: {unchanged:.2f} s each, and {growth:.3%} more than {before / 1e6:.0f} MB")

        for own in views[-100:]:
            Path(scratch, f"{own['id']}.sql").write_text(own["sql"].replace(" AS c1,", " AS renamed,"))
        print(
            f"A check of 100 changed views: {seconds([binary, 'check', 'views', '--from', scratch], '', (0, 1)):.2f} s"
        )
        print(f"Their harvest: {seconds([*harvest, 'changed']):.2f} s")
        print(f"The diff, with what lies downstream: {seconds([binary, 'diff', 'views', 'first', 'changed']):.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
