#!/usr/bin/env python3
"""Time `bounce score` beside the tools that a user would otherwise load these files with.

The peers do less work: they only read each set and add it up. All write a file, use every
core, read from the page cache, and take turns run by run. A figure is the median of the per-run
ratios, and MB/s counts the text before it is compressed or made Parquet. Every result of ours is
checked against oracle.py. It exits with 1 if a result is wrong. The first call writes the
workloads in a temporary folder, where they stay for the next.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import polars as pl

from peers import duckdb_sum, polars_sum
from workloads import WORKLOADS, Workload, write

CACHE = Path(tempfile.gettempdir()) / "bounce-race"
Runner = Callable[[list[Path], Workload, Path], None]
Times = dict[str, list[float]]


def command(*words: object, with_flags: bool = False) -> Runner:
    def run(files: list[Path], workload: Workload, out: Path) -> None:
        keep = ("--keep-all", "--to", workload.kept_as) if workload.kept_as else ()
        flags = workload.flags + keep if with_flags else ()
        with out.open("wb") as file:
            subprocess.run([*map(str, words), *flags, *files], stdout=file, check=True)

    return run


def prepare(name: str, args: argparse.Namespace) -> Path:
    folder = CACHE / f"{args.mb}-{args.seed}-{name}"
    if not (folder / "answers").exists():
        write(WORKLOADS[name], name, folder, args.mb, args.seed)
    return folder


def results_as_csv(workload: Workload, out: Path) -> bytes:
    """The four usual columns."""
    if not workload.kept_as and "--check" not in workload.flags:
        return out.read_bytes()
    if workload.kept_as == "parquet":
        results = pl.scan_parquet(out)
    elif workload.kept_as == "jsonl":
        results = pl.scan_ndjson(out)
    else:
        results = pl.scan_csv(out)
    return results.select("id", "score", "start", "direction").collect().write_csv().encode()


def take_turns(runners: dict[str, Runner], name: str, args: argparse.Namespace) -> Times:
    folder, out = prepare(name, args), CACHE / "out.csv"
    files, answers = sorted((folder / "input").iterdir()), (folder / "answers").read_bytes()
    seconds: Times = {who: [] for who in runners}
    for turn in range(args.runs + 1):
        for who, runner in runners.items():
            out.unlink(missing_ok=True)
            began = time.perf_counter()
            try:
                runner(files, WORKLOADS[name], out)
            except subprocess.CalledProcessError as failure:
                sys.exit(f"{name}: {who} exits with {failure.returncode}")
            if turn:  # the first turn warms up
                seconds[who].append(time.perf_counter() - began)
            if who == "bounce" and results_as_csv(WORKLOADS[name], out) != answers:
                sys.exit(f"{name}: the results are wrong")
    return seconds


def race(name: str, args: argparse.Namespace) -> list[str]:
    """One row of the table."""
    workload = WORKLOADS[name]
    peers: dict[str, Runner] = {"DuckDB": duckdb_sum, "Polars": polars_sum}
    if not args.all_peers:
        peers = {workload.peer: peers[workload.peer]}
    runners = {"bounce": command(args.binary, "score", "-q", with_flags=True), **peers}
    if args.against:
        runners["other"] = command(args.against, "score", "-q", with_flags=True)
    if not workload.pack:
        runners["wc"] = command("wc", "-l")
    seconds = take_turns(runners, name, args)
    lead = {
        who: median(theirs / ours for theirs, ours in zip(times, seconds["bounce"], strict=True))
        for who, times in seconds.items()
    }
    peer = min(peers, key=lambda who: lead[who])
    shown = {who: f"{ratio:.2f}" for who, ratio in lead.items()}
    speed = f"{args.mb / 1000 / median(seconds['bounce']):.1f}"
    row = [name, speed, shown.get("wc", ""), peer, shown[peer]]
    return row + [shown.get("other", "")] * bool(args.against)


def show(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("workloads", nargs="*", help=", ".join(WORKLOADS))
    parser.add_argument("--mb", type=int, default=256, help="the size of each workload")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--all-peers", action="store_true", help="not only the usual fastest")
    parser.add_argument("--against", metavar="BINARY", help="also time this build")
    args = parser.parse_intermixed_args()
    if unknown := set(args.workloads) - set(WORKLOADS):
        parser.error(f"no such workload: {', '.join(unknown)}")
    heads = ["Workload", "GB/s", "Times `wc -l`", "Peer", "Times the peer"]
    show(heads + ["Times the other build"] * bool(args.against))
    show(["---", "--:", "--:", "---", "--:"] + ["--:"] * bool(args.against))
    for name in args.workloads or WORKLOADS:
        show(race(name, args))


if __name__ == "__main__":
    main()
