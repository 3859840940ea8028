//! `docs/parquet.md`.

#[cfg(feature = "parquet")]
mod meanings;
#[cfg(feature = "parquet")]
mod pages;
mod tiles;
#[cfg(feature = "parquet")]
mod types;
mod values;
