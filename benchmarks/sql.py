#!/usr/bin/env python3
"""CPU time of the SQL analyser on a file of cases: benchmarks/sql.py CASES.jsonl COMMAND...

COMMAND speaks the protocol of `catchment sql --jsonl`. It runs on no cases and then on all of them
several times over, and the difference is reported, so that start-up and imports do not count.
"""

import resource
import subprocess
import sys
from pathlib import Path

ROUNDS = 3
REPEATS = 3


def cpu_seconds(command: list[str], cases: bytes) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    subprocess.run(command, input=cases, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return used() - before


if len(sys.argv) < 3:
    sys.exit(__doc__)
cases, command = Path(sys.argv[1]).read_bytes().rstrip() + b"\n", sys.argv[2:]
idle, busy = (min(cpu_seconds(command, cases * times) for _ in range(ROUNDS)) for times in (0, REPEATS))
print(f"{len(cases.splitlines())} cases in {(busy - idle) / REPEATS * 1000:.1f} ms of CPU time")
