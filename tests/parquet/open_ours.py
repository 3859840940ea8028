#!/usr/bin/env python3
"""Check that Polars opens what a build of bounce writes, in columns that are built and copied."""

import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

RECORD = '{"tiles": [42, 13], "weight": 0.5, "team": "red", "more": {"tags": ["a", null]}}'


def scored(source: Path, output: Path) -> pl.DataFrame:
    flags = ["-q", "--keep-all", "--skip-bad", "-o", str(output)]
    subprocess.run([sys.argv[1], "score", source, *flags], check=True)
    return pl.read_parquet(output)


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    (folder / "sets.jsonl").write_text(RECORD)
    for source, output in [("sets.jsonl", "built.parquet"), ("built.parquet", "copied.parquet")]:
        frame = scored(folder / source, folder / output)
        row = frame.select("score", "tiles", "weight", "team", "more").row(0)
        assert row == (97, [42, 13], 0.5, "red", {"tags": ["a", None]}), row
    assert len(scored(Path(__file__).parent / "int96.parquet", folder / "times.parquet")) == 1
print(f"Polars {pl.__version__} opens them")
