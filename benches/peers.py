"""What DuckDB and Polars do in the race: read each set, add it up, and write the sums."""

from pathlib import Path

import duckdb
import polars as pl

from workloads import TOP, Workload


def keeps_other_fields(workload: Workload) -> bool:
    """Then a peer is not told the types of JSON, just as bounce is not."""
    return bool(workload.kept_as) and workload.top < TOP


def duckdb_sum(files: list[Path], workload: Workload, out: Path) -> None:
    paths, kind, total = f"'{files[0].parent}/*'", workload.total, "id, list_sum(tiles)"
    if kind == "json" and keeps_other_fields(workload):
        source = f"read_json({paths})"
    elif kind == "nested":
        source = f"read_json({paths}, columns={{extra: 'STRUCT(id VARCHAR, tiles INTEGER[])'}})"
        total = "extra.id, list_sum(extra.tiles)"
    elif kind == "json":
        source = f"read_json({paths}, columns={{id: 'VARCHAR', tiles: 'INTEGER[]'}})"
    elif kind == "parquet":
        source = f"read_parquet({paths})"
    elif kind == "bare":
        source, total = f"read_csv({paths}, header=false)", "list_sum([*columns(*)])"
    elif kind in ("wide", "floats"):
        cells = "+".join(f"coalesce(t{i}, 0)" for i in range(workload.lengths[1]))
        reader = "read_parquet" if workload.pack else "read_csv"
        source, total = f"{reader}({paths})", f"id, {cells}"
    else:
        parts = "string_split(trim(tiles, '[]'), ',')"
        if kind == "numpy":
            parts = "list_filter(string_split(trim(tiles, '[]'), ' '), lambda t: t <> '')"
        source, total = f"read_csv({paths}, all_varchar=true)", f"id, list_sum({parts}::INTEGER[])"
    duckdb.sql("set enable_progress_bar = false")
    kept = ", * exclude (id)" if workload.kept_as else ""
    form = "json" if workload.kept_as == "jsonl" else workload.kept_as or "csv"
    duckdb.sql(f"copy (select {total}{kept} from {source}) to '{out}' (format {form})")


def polars_sum(files: list[Path], workload: Workload, out: Path) -> None:
    kind, tiles, numbers = workload.total, pl.col("tiles"), pl.List(pl.Int64)
    if kind == "json" and keeps_other_fields(workload):
        frame = pl.scan_ndjson(files)
        total = tiles.list.sum()
    elif kind == "nested":
        extra = pl.Struct({"id": pl.String, "tiles": numbers})
        frame = pl.scan_ndjson(files, schema={"extra": extra}).unnest("extra")
        total = tiles.list.sum()
    elif kind == "json":
        with files[0].open("rb") as file:
            start = file.read(200)
        item = pl.String if b'"tiles":["' in start else pl.Int64
        schema = {"id": pl.Int64 if workload.id_form == "%d" else pl.String, "tiles": pl.List(item)}
        if files[0].suffix == ".json":
            frame = pl.read_json(files[0], schema=schema).lazy()
        else:
            frame = pl.scan_ndjson(files, schema=schema)
        total = tiles.cast(numbers).list.sum()
    elif kind == "parquet":
        frame = pl.scan_parquet(files)
        total = tiles.list.sum()
    elif kind == "bare":
        frame = pl.scan_csv(files, has_header=False)
        total = pl.sum_horizontal(pl.all())
    elif kind == "wide":
        names = workload.header.replace('"', "").strip().split(",")
        integers = dict.fromkeys(names, pl.Int64)
        frame = pl.scan_parquet(files) if workload.pack else pl.scan_csv(files, schema=integers)
        total = pl.sum_horizontal(pl.exclude("id"))
    elif kind == "floats":
        types = {"id": pl.Int64} | {f"t{i}": pl.Float64 for i in range(workload.lengths[1])}
        frame = pl.scan_csv(files, schema=types)
        total = pl.sum_horizontal(pl.exclude("id"))
    else:
        inner = tiles.str.strip_chars("[]")
        parts = {
            "list": tiles.str.split(","),
            "python": inner.str.split(", "),
            "numpy": inner.str.replace_all("\n", "", literal=True).str.split(" "),
        }[kind]
        frame = pl.scan_csv(files)
        total = parts.cast(numbers, strict=False).list.sum()
        if workload.kept_as == "parquet":
            frame = frame.with_columns(tiles=parts.cast(numbers))
            total = tiles.list.sum()
    if workload.kept_as:
        frame = frame.with_columns(total=total)
    else:
        frame = frame.select([] if kind == "bare" else ["id"], total=total)
    if workload.kept_as == "parquet":
        frame.sink_parquet(out, compression="snappy")
    elif workload.kept_as == "jsonl":
        frame.sink_ndjson(out)
    else:
        frame.sink_csv(out)
