//! `docs/parquet.md`.

mod tiles;
mod values;
