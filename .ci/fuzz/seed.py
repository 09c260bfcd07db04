#!/usr/bin/env python3
"""Fills the corpus: the analyser's fixture cases, and a sample for each reader, each behind a byte that chooses."""

import random
from pathlib import Path

root = Path(__file__).resolve().parent
corpus = root / "corpus/sql"
corpus.mkdir(parents=True, exist_ok=True)
random.seed(0)
for file in sorted((root.parent.parent / "crates/sql/tests/cases").glob("*.sql")):
    for number, case in enumerate(file.read_text().split("\n\n")):
        sql = "\n".join(line for line in case.splitlines() if not line.startswith("--"))
        for choice in random.sample(range(256), 6):
            (corpus / f"{file.stem}-{number}-{choice}").write_bytes(bytes([choice]) + sql.encode())

corpus = root / "corpus/intake"
corpus.mkdir(exist_ok=True)
for number, line in enumerate((root / "intake-seeds.txt").read_text().splitlines()):
    (corpus / str(number)).write_text(line)
