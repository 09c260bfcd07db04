#!/usr/bin/env python3
"""Times the upload and registration of a generated CSV: benchmarks/files.py "$(scripts/build)" [MEGABYTES]

It starts its own server on a scratch store, and adds up the peak memory of the server and its workers. Linux only.
"""

import contextlib
import datetime
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import Client

WORDS = ["garden", "hose", "steel", "organic", "family", "pack", "blue", "harbor", "café", "large"]


def generate(path: Path, size: int) -> tuple[int, int]:
    """Gives the number of rows, and the sum of their amounts in cents."""
    rng = random.Random(1)
    days = [str(datetime.date(2024, 1, 1) + datetime.timedelta(n)) for n in range(1_000)]
    texts = [" ".join(rng.choices(WORDS, k=3)) for _ in range(1_000)]
    rows = total = 0
    with path.open("w", encoding="utf-8") as file:
        file.write("id,sku,day,sold_at,store,quantity,amount,returned,product,remark\n")
        while file.tell() < size:
            for _ in range(10_000):
                n, cents = rng.getrandbits(48), rng.getrandbits(20)
                rows, total, day = rows + 1, total + cents, days[n % 1_000]
                file.write(
                    f"{rows},{n % 99_991:06},{day},{day} {n % 23:02}:{n % 59:02}:{n % 53:02},{n % 211},{n % 13},"
                    f'{cents // 100}.{cents % 100:02},{n % 7 == 0},{texts[n % 997]},"order {n:x}, paid"\n'
                )
    return rows, total


def peak_megabytes(pid: int) -> float:
    """Of a process and its children."""
    process = Path(f"/proc/{pid}")
    own = int((process / "status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    children = [int(child) for listed in process.glob("task/*/children") for child in listed.read_text().split()]
    return own + sum(map(peak_megabytes, children))


def main(binary: str, megabytes: str = "1000") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        file, data = Path(scratch, "sales.csv"), f"{scratch}/data"
        rows, cents = generate(file, int(megabytes) * 10**6)
        token = subprocess.check_output([binary, "admin", "token", "--data", data], text=True).strip()
        command = [binary, "serve", "--data", data, "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            try:
                url = server.stdout.readline().split()[-1]
                client = Client(url.split("//")[1], token)
                client.call("PUT", "/api/v1/connections/scratch", {"kind": "embedded", "catalogs": ["scratch"]})
                upload = [binary, "upload", str(file), "--connection", "scratch", "--table", "sales"]
                started, peak = time.perf_counter(), 0.0
                environment = {**os.environ, "CATCHMENT_URL": url, "CATCHMENT_TOKEN": token}
                with subprocess.Popen(upload, env=environment, stdout=subprocess.DEVNULL) as sender:
                    while sender.poll() is None:
                        # A thread or a worker may end while it is looked at.
                        with contextlib.suppress(OSError, IndexError):
                            peak = max(peak, peak_megabytes(server.pid))
                        time.sleep(0.05)
                seconds = time.perf_counter() - started
                sql = "SELECT count(*) AS n, CAST(sum(amount) * 100 AS bigint) AS cents FROM sales"
                found = json.loads(client.call("POST", "/api/v1/query", {"connection": "scratch", "sql": sql}))["rows"]
            finally:
                server.kill()
        assert [int(found[0]["n"]), int(found[0]["cents"])] == [rows, cents], found
        size = file.stat().st_size / 1e6
        print(f"{size:,.0f} MB, {rows:,} rows of 10 columns: uploaded and registered in {seconds:.1f} s")
        print(f"Peak memory of the server and its workers together: {peak:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
