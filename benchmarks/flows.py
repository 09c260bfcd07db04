#!/usr/bin/env python3
"""Times a flow into PostgreSQL beside a bare COPY of the same stamped rows: benchmarks/flows.py "$(scripts/build)" URL USER

URL names a scratch database in which USER, who is no superuser, may create tables. The COPY is psql's, from a file.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time

from harness import server

ROWS, ROUNDS = 1_000_000, 3
SOURCE = f"""CREATE TABLE people AS SELECT n AS id, 'Person ' || n AS name, 'P' || (n * 7919 % 99991) || '@Example.com' AS email,
CAST(random() * 1000 AS decimal(8, 2)) AS balance, CAST(19000 + n % 2000 AS date) AS joined
FROM generate_series(1, {ROWS}) ids (n)"""
NODES = [
    {"id": "src", "kind": "source", "table": "people"},
    {
        "id": "t",
        "kind": "transform",
        "input": "src",
        "ops": [{"op": "expression", "column": "email", "sql": "lower(email)"}],
    },
    {"id": "tgt", "kind": "target", "input": "t", "connection": "pg", "table": "ds_people"},
]


def main(binary: str, url: str, user: str) -> None:
    def psql(command: str) -> float:
        started = time.perf_counter()
        subprocess.run(["psql", "--quiet", "--username", user, "--dbname", url, "--command", command], check=True)
        return time.perf_counter() - started

    with tempfile.TemporaryDirectory() as data, server(binary, data) as client:
        client.call("PUT", "/api/v1/connections/wh", {"kind": "embedded"})
        client.call("PUT", "/api/v1/connections/pg", {"kind": "postgres", "url": url, "user": user})
        client.call("POST", "/api/v1/execute", {"connection": "wh", "sql": SOURCE})
        flow = json.loads(
            client.call("PUT", "/api/v1/flows", {"connection": "wh", "name": "load", "graph": {"nodes": NODES}})
        )
        flows, copies = [], []
        for _ in range(ROUNDS):
            started = time.perf_counter()
            run = json.loads(client.call("POST", "/api/v1/script/runs", {"reference": flow["reference"]}))
            flows.append(time.perf_counter() - started)
            assert [load["rows"] for load in run["report"]["exports"]] == [ROWS], run
            psql(f"\\copy ds_people TO '{data}/rows'")
            psql("TRUNCATE ds_people")
            copies.append(psql(f"\\copy ds_people FROM '{data}/rows'"))
            psql("TRUNCATE ds_people")
        psql("DROP TABLE ds_people")
    own, bare = statistics.median(flows), statistics.median(copies)
    print(f"{ROWS:,} rows: the flow {own:.2f} s, bare COPY {bare:.2f} s, ratio {own / bare:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
