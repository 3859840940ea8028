"""The files that race.py times: how each is written, and how a peer adds up its sets."""

import gzip
import random
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl
import pyarrow
import pyarrow.json
import pyarrow.parquet

import records
from oracle import best_by_formula
from records import ID, wide_header

TOP = 10**9


@dataclass(frozen=True)
class Workload:
    peer: str  # the one that was fastest under --all-peers
    lengths: tuple[int, int]
    record: Callable[[list[int]], str]  # with ID where the id goes
    total: str  # the peers' query: see peers.py
    header: str = ""
    between: str = ""
    footer: str = ""
    id_form: str = "%d"
    mixed_digits: bool = False
    top: int = TOP  # the largest tile
    flags: tuple[str, ...] = ()
    kept_as: str = ""  # the format in which both sides write the input back, with their columns
    pack: Callable[[Path, Path], None] | None = None  # from the text file, into a folder


def shards(count: int, compress: bool) -> Callable[[Path, Path], None]:
    def pack(text: Path, folder: Path) -> None:
        lines = text.read_bytes().splitlines(keepends=True)
        for part in range(count):
            data = b"".join(lines[part * len(lines) // count : (part + 1) * len(lines) // count])
            name = f"part-{part:05}.jsonl" + ".gz" * compress
            (folder / name).write_bytes(gzip.compress(data, 3) if compress else data)

    return pack


def parquet(text: Path, folder: Path) -> None:
    """Snappy, 64-bit tiles, and row groups of about 32 MB of text."""
    table = pyarrow.json.read_json(text)
    rows = int(len(table) * 32e6 / text.stat().st_size) + 1
    pyarrow.parquet.write_table(table, folder / "sets.parquet", row_group_size=rows)


def polars_parquet(text: Path, folder: Path) -> None:
    """As Polars writes it by default, with zstd and dictionaries."""
    with text.open("rb") as file:
        is_json = file.read(1) == b"{"
    frame = pl.read_ndjson(text) if is_json else pl.read_csv(text, infer_schema_length=5000)
    frame.write_parquet(folder / "sets.parquet")


def zstd(text: Path, folder: Path) -> None:
    packed = pyarrow.Codec("zstd", 3).compress(text.read_bytes(), asbytes=True)
    (folder / "sets.jsonl.zst").write_bytes(packed)


LONG, SHORT, SOME, HUNDRED = (2000, 2000), (1, 20), (20, 200), (100, 100)
ANY = (1, 2000)
LIST, EVENTS = "id,tiles\n", "id,key,at,place,weight,tiles\n"
SHEET = wide_header(records.SHEET_WIDTH)
NESTED, TYPED = ("--tiles", "extra.tiles", "--id", "extra.id"), ("--typed",)

# Short sets of small tiles, under numbers or under names.
small = partial(Workload, lengths=(records.FEWEST_IN_SHEET, records.SHEET_WIDTH), top=99)
named = partial(small, id_form="q-%d")
prompts = partial(named, "DuckDB", record=records.prompt, total="json")
events = partial(named, "DuckDB", record=records.event_jsonl, total="json")
event_rows = partial(small, "Polars", record=records.event_csv, total="python", header=EVENTS)
sheet = partial(small, "Polars", record=records.sheet, total="wide", header=SHEET)

WORKLOADS = {
    # Data sets as people keep them, with other fields beside the tiles.
    "prompts.jsonl": prompts(),
    "chat.jsonl": named("DuckDB", record=records.chat, total="nested", flags=NESTED),
    "loose.jsonl": named("DuckDB", record=records.loose, total="json"),
    "events.jsonl": events(),
    "events.csv": event_rows(),
    "sheet.csv": sheet(),
    "sheet-floats.csv": sheet(record=partial(records.sheet, after=".0"), total="floats"),
    "sheet-zeros.csv": sheet(record=partial(records.sheet, padding="0"), flags=("--pad", "0")),
    "sheet.parquet": sheet(pack=polars_parquet),
    "small.parquet": small("Polars", record=records.jsonl, total="parquet", pack=polars_parquet),
    "small.jsonl.zst": small("DuckDB", record=records.jsonl, total="json", pack=zstd),
    "keep-prompts.jsonl": prompts(kept_as="jsonl"),
    "convert-prompts.jsonl": prompts(kept_as="parquet"),
    "convert-events.jsonl": events(kept_as="parquet"),
    "convert-events.csv": event_rows(kept_as="parquet", flags=TYPED),
    "convert-sheet.csv": sheet(kept_as="parquet", flags=TYPED),
    "export-prompts.parquet": named(
        "Polars", record=records.prompt, total="parquet", kept_as="jsonl", pack=polars_parquet
    ),
    # Plain text.
    "long.jsonl": Workload("DuckDB", LONG, records.jsonl, "json"),
    "long.csv": Workload("Polars", LONG, records.csv, "list", LIST),
    "short.jsonl": Workload("DuckDB", SHORT, records.jsonl, "json"),
    "short.csv": Workload("Polars", SHORT, records.csv, "list", LIST),
    "export.jsonl": Workload(
        "DuckDB", ANY, records.export_jsonl, "json", id_form="set-%d", mixed_digits=True
    ),
    "export.csv": Workload(
        "Polars", ANY, records.export_csv, "python", "id,tiles,split\r\n",
        id_form="set-%d", mixed_digits=True,
    ),
    "short-export.jsonl": Workload(
        "DuckDB", SHORT, records.export_jsonl, "json", id_form="set-%d", mixed_digits=True
    ),
    "short-export.csv": Workload(
        "Polars", SHORT, records.export_csv, "python", "id,tiles,split\r\n",
        id_form="set-%d", mixed_digits=True,
    ),
    "wide.csv": Workload("Polars", HUNDRED, records.wide, "wide", wide_header(100)),
    # Other spellings.
    "padded.csv": Workload("Polars", SOME, records.padded, "floats", wide_header(200)),
    "quoted.csv": Workload("Polars", HUNDRED, records.quoted, "wide", wide_header(100, '"%s"')),
    "savetxt.csv": Workload("Polars", HUNDRED, records.savetxt, "bare"),
    "ndarray.csv": Workload("Polars", SOME, records.ndarray, "numpy", LIST),
    "notes.csv": Workload("Polars", SOME, records.notes, "python", "id,meta,note,tiles\n"),
    "pretty.json": Workload("DuckDB", SOME, records.pretty, "json", "[\n", ",\n", "\n]"),
    "strings.jsonl": Workload("DuckDB", SOME, records.strings, "json"),
    "zeros.jsonl": Workload("DuckDB", SOME, records.zeros, "json", flags=("--pad", "0")),
    # Data sets of many files, and Parquet.
    "shards.jsonl.gz": Workload("DuckDB", SOME, records.jsonl, "json", pack=shards(16, True)),
    "many.jsonl": Workload("DuckDB", SOME, records.jsonl, "json", pack=shards(10_000, False)),
    "long.parquet": Workload("Polars", LONG, records.jsonl, "parquet", pack=parquet),
    "short.parquet": Workload("Polars", SHORT, records.jsonl, "parquet", pack=parquet),
    # Jobs that keep the fields, or check the scores.
    "keep-long.parquet": Workload(
        "Polars", LONG, records.jsonl, "parquet", kept_as="parquet", pack=parquet
    ),
    "keep-short.parquet": Workload(
        "Polars", SHORT, records.jsonl, "parquet", kept_as="parquet", pack=parquet
    ),
    "keep-long.csv": Workload("Polars", LONG, records.csv, "list", LIST, kept_as="csv"),
    "keep-short.csv": Workload("Polars", SHORT, records.csv, "list", LIST, kept_as="csv"),
    "keep-long.jsonl": Workload("DuckDB", LONG, records.jsonl, "json", kept_as="jsonl"),
    "keep-short.jsonl": Workload("DuckDB", SHORT, records.jsonl, "json", kept_as="jsonl"),
    "convert-long.jsonl": Workload("DuckDB", LONG, records.jsonl, "json", kept_as="parquet"),
    "convert-short.jsonl": Workload("DuckDB", SHORT, records.jsonl, "json", kept_as="parquet"),
    "check-short.csv": Workload(
        "Polars", SHORT, records.checked, "list", "id,tiles,expected\n", flags=("--check",)
    ),
}  # fmt: skip


def board(workload: Workload, rng: random.Random) -> list[int]:
    count = rng.randint(*workload.lengths)
    if workload.mixed_digits:
        return [rng.randint(1, 10 ** rng.randint(1, 9)) for _ in range(count)]
    return [rng.randint(1, workload.top) for _ in range(count)]


def write(workload: Workload, name: str, folder: Path, megabytes: int, seed: int) -> None:
    """Writes `folder`/input/ and the right output: 4 MB of distinct sets, under ever new ids."""
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "input").mkdir(parents=True)
    rng, pool, size = random.Random(seed), [], 0
    while size < 4e6:
        tiles = board(workload, rng)
        pool.append((workload.record(tiles), ",".join(map(str, best_by_formula(tiles))) + "\n"))
        size += len(pool[-1][0])
    results, size = ["id,score,start,direction\n"], 0
    text = folder / "text" if workload.pack else folder / "input" / name
    with text.open("w", newline="", encoding="utf-8") as file:
        file.write(workload.header)
        while size < megabytes * 1e6:
            record, answer = pool[len(results) % len(pool)]
            set_id = workload.id_form % len(results)
            size += file.write(workload.between * (size > 0) + record.replace(ID, set_id, 1))
            results.append(f"{set_id},{answer}")
        file.write(workload.footer)
    if workload.pack:
        workload.pack(text, folder / "input")
        text.unlink()
    (folder / "answers").write_text("".join(results))
