#!/usr/bin/env python3
"""Write the files of tests/cli/parquet in the current folder. Where a set is [0], its row is bad."""

from datetime import datetime

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

duckdb.sql("""copy (select '123e4567-e89b-12d3-a456-426614174000'::uuid id, [range * 2] tiles,
    interval '14 months 3 days 500 milliseconds' span, 'infinity'::timestamp until,
    ['a,b', 'c'] tags from range(2)) to 'duckdb-types.parquet'""")

times = pa.table({"tiles": [[0], [2]], "until": [datetime(2024, 1, 2), datetime(9999, 12, 31)]})
pq.write_table(times, "int96.parquet", use_deprecated_int96_timestamps=True, store_schema=False)

sizes = pd.Categorical(["L", "L", "S"], categories=["S", "M", "L"], ordered=True)
frame = pd.DataFrame({"tiles": [[2, 4], [0], [8]], "size": sizes})
frame.index = pd.RangeIndex(101, 104, name="id")
frame.to_parquet("pandas-index.parquet")

boards = pa.table(
    {"tiles": [[2 * row + 2 + 1000 * tile for tile in range(30)] for row in range(60)]}
)
pq.write_table(
    boards, "empty-page-brotli.parquet", compression="brotli", data_page_size=64, write_batch_size=7
)

hashes = pl.Series([2**100], dtype=pl.Int128)
pl.DataFrame({"tiles": [[2, 4]], "hash": hashes}).write_parquet("polars-int128.parquet")
