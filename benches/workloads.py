"""The files that race.py times: how each is written, and how a peer adds up its sets."""

import gzip
import json
import random
import shutil
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pyarrow.json
import pyarrow.parquet

from oracle import best_by_formula

TOP, ID = 10**9, "<id>"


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
    flags: tuple[str, ...] = ()
    kept_as: str = ""  # the format in which both sides write the input back, with their columns
    pack: Callable[[Path, Path], None] | None = None  # from the text file, into a folder


def joined(tiles: list[int], gap: str = ",", form: str = "%d") -> str:
    return gap.join(form % tile for tile in tiles)


def wide_header(width: int, form: str = "%s") -> str:
    return ",".join(form % name for name in ["id", *(f"t{i}" for i in range(width))]) + "\n"


def jsonl(tiles: list[int]) -> str:
    return f'{{"id":{ID},"tiles":[{joined(tiles)}]}}\n'


def csv(tiles: list[int]) -> str:
    return f'{ID},"{joined(tiles)}"\n'


def checked(tiles: list[int]) -> str:
    return f'{ID},"{joined(tiles)}",{best_by_formula(tiles)[0]}\n'


def export_jsonl(tiles: list[int]) -> str:
    return json.dumps({"id": ID, "tiles": tiles, "split": "train"}) + "\n"


def export_csv(tiles: list[int]) -> str:
    return f'{ID},"{tiles}",train\r\n'


def wide(tiles: list[int]) -> str:
    return f"{ID},{joined(tiles)}\n"


def padded(tiles: list[int]) -> str:
    """pandas: a column with a missing value becomes floats."""
    cells = [str(tile) + ".0" * (place >= 20) for place, tile in enumerate(tiles)]
    return f"{ID},{','.join(cells)}{',' * (200 - len(tiles))}\n"


def quoted(tiles: list[int]) -> str:
    return f'"{ID}",' + joined(tiles, form='"%d"') + "\n"


def savetxt(tiles: list[int]) -> str:
    return joined(tiles, form="%.18e") + "\n"


def ndarray(tiles: list[int]) -> str:
    """pandas, with a NumPy array in each cell: aligned, and wrapped inside the quotes."""
    cells = [str(tile).rjust(len(str(max(tiles)))) for tile in tiles]
    lines = (" ".join(cells[first : first + 7]) for first in range(0, len(cells), 7))
    return f'{ID},"[' + "\n ".join(lines) + ']"\n'


def notes(tiles: list[int]) -> str:
    return f'{ID},"{{""by"": ""script""}}","first line\nsecond, last","{tiles}"\n'


def pretty(tiles: list[int]) -> str:
    return textwrap.indent(json.dumps({"id": ID, "tiles": tiles}, indent=2), "  ")


def strings(tiles: list[int]) -> str:
    return f'{{"id":{ID},"tiles":[' + joined(tiles, form='"%d"') + "]}\n"


def zeros(tiles: list[int]) -> str:
    return json.dumps({"id": ID, "tiles": tiles + [0] * (200 - len(tiles))}) + "\n"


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


LONG, SHORT, SOME, HUNDRED = (2000, 2000), (1, 20), (20, 200), (100, 100)
ANY = (1, 2000)
LIST = "id,tiles\n"

WORKLOADS = {
    # Plain text.
    "long.jsonl": Workload("DuckDB", LONG, jsonl, "json"),
    "long.csv": Workload("Polars", LONG, csv, "list", LIST),
    "short.jsonl": Workload("DuckDB", SHORT, jsonl, "json"),
    "short.csv": Workload("Polars", SHORT, csv, "list", LIST),
    "export.jsonl": Workload(
        "DuckDB", ANY, export_jsonl, "json", id_form="set-%d", mixed_digits=True
    ),
    "export.csv": Workload(
        "Polars", ANY, export_csv, "python", "id,tiles,split\r\n",
        id_form="set-%d", mixed_digits=True,
    ),
    "short-export.jsonl": Workload(
        "DuckDB", SHORT, export_jsonl, "json", id_form="set-%d", mixed_digits=True
    ),
    "short-export.csv": Workload(
        "Polars", SHORT, export_csv, "python", "id,tiles,split\r\n",
        id_form="set-%d", mixed_digits=True,
    ),
    "wide.csv": Workload("Polars", HUNDRED, wide, "wide", wide_header(100)),
    # Other spellings.
    "padded.csv": Workload("Polars", SOME, padded, "floats", wide_header(200)),
    "quoted.csv": Workload("Polars", HUNDRED, quoted, "wide", wide_header(100, '"%s"')),
    "savetxt.csv": Workload("Polars", HUNDRED, savetxt, "bare"),
    "ndarray.csv": Workload("Polars", SOME, ndarray, "numpy", LIST),
    "notes.csv": Workload("Polars", SOME, notes, "python", "id,meta,note,tiles\n"),
    "pretty.json": Workload("DuckDB", SOME, pretty, "json", "[\n", ",\n", "\n]"),
    "strings.jsonl": Workload("DuckDB", SOME, strings, "json"),
    "zeros.jsonl": Workload("DuckDB", SOME, zeros, "json", flags=("--pad", "0")),
    # Data sets of many files, and Parquet.
    "shards.jsonl.gz": Workload("DuckDB", SOME, jsonl, "json", pack=shards(16, True)),
    "many.jsonl": Workload("DuckDB", SOME, jsonl, "json", pack=shards(10_000, False)),
    "long.parquet": Workload("Polars", LONG, jsonl, "parquet", pack=parquet),
    "short.parquet": Workload("Polars", SHORT, jsonl, "parquet", pack=parquet),
    # Jobs that keep the fields, or check the scores.
    "keep-long.parquet": Workload(
        "Polars", LONG, jsonl, "parquet", kept_as="parquet", pack=parquet
    ),
    "keep-short.parquet": Workload(
        "Polars", SHORT, jsonl, "parquet", kept_as="parquet", pack=parquet
    ),
    "keep-long.csv": Workload("Polars", LONG, csv, "list", LIST, kept_as="csv"),
    "keep-short.csv": Workload("Polars", SHORT, csv, "list", LIST, kept_as="csv"),
    "keep-long.jsonl": Workload("DuckDB", LONG, jsonl, "json", kept_as="jsonl"),
    "keep-short.jsonl": Workload("DuckDB", SHORT, jsonl, "json", kept_as="jsonl"),
    "convert-long.jsonl": Workload("DuckDB", LONG, jsonl, "json", kept_as="parquet"),
    "convert-short.jsonl": Workload("DuckDB", SHORT, jsonl, "json", kept_as="parquet"),
    "check-short.csv": Workload(
        "Polars", SHORT, checked, "list", "id,tiles,expected\n", flags=("--check",)
    ),
}  # fmt: skip


def board(workload: Workload, rng: random.Random) -> list[int]:
    count = rng.randint(*workload.lengths)
    if workload.mixed_digits:
        return [rng.randint(1, 10 ** rng.randint(1, 9)) for _ in range(count)]
    return [rng.randint(1, TOP) for _ in range(count)]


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
    with text.open("w", newline="") as file:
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
