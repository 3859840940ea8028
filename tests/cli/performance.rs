//! Lopsided input, in a process whose memory is capped. Each would take several times its cap if a
//! batch were limited only by the size of its input.
#![cfg(target_os = "linux")]

use crate::support::{Folder, Run};

fn capped(folder: &Folder, kibibytes: usize, flags: &str) -> Run {
    folder.run(&format!("ulimit -d {kibibytes}; bounce score -q -j 2 in {flags} | wc -l"))
}

#[test]
fn many_columns_and_short_rows() {
    let names: String = (0..2000).map(|tile| format!(",t{tile}")).collect();
    let folder = Folder::with("in", format!("id{names}\n{}", "a,2,4\n".repeat(12_000)));
    // Batches that wait to be written would fill the budget if they still held their empty cells.
    capped(&folder, 75_000, "--keep-all").exits(0).prints("12001\n");
    let keys: String = (0..2000).map(|key| format!(",\"k{key}\":1")).collect();
    folder.write("in", format!("{{\"tiles\":[7]{keys}}}\n{}", "[7]\n".repeat(12_000)));
    capped(&folder, 120_000, "--keep-all").exits(0).prints("12002\n");
}

#[test]
fn a_long_header_that_every_reject_repeats() {
    let header = format!("tiles,{}", "x".repeat(50_000));
    let folder = Folder::with("in", format!("{header}\n7,\n{}", "0,\n".repeat(4000)));
    capped(&folder, 120_000, "--rejects /dev/null").exits(0).prints("2\n");
}

#[cfg(feature = "parquet")]
mod in_parquet {
    use std::sync::Arc;

    use arrow_array::types::Int32Type;
    use arrow_array::{ArrayRef, DictionaryArray, Int32Array, ListArray, StringArray};
    use arrow_buffer::OffsetBuffer;
    use arrow_schema::{DataType, Field};

    use super::*;

    fn twos(lengths: Vec<usize>) -> ArrayRef {
        let items = Arc::new(Int32Array::from(vec![2; lengths.iter().sum()]));
        let field = Arc::new(Field::new_list_field(DataType::Int32, true));
        Arc::new(ListArray::new(field, OffsetBuffer::from_lengths(lengths), items, None))
    }

    #[test]
    fn lists_that_are_sorted_by_length_in_either_order() {
        let folder = Folder::new();
        let mut lengths = [vec![1; 200_000], vec![100_000; 160]].concat();
        for _ in 0..2 {
            let ids = Arc::new(Int32Array::from_iter_values(0..lengths.len() as i32));
            folder.write_parquet("in", &[("id", ids), ("tiles", twos(lengths.clone()))]);
            let run = folder.run("ulimit -d 120000; bounce score -q -j 2 in");
            let wanted = lengths
                .iter()
                .enumerate()
                .map(|(id, length)| format!("{id},{},0,right", 2 * length));
            assert!(run.exits(0).out.lines().skip(1).eq(wanted));
            lengths.reverse();
        }
    }

    #[test]
    fn a_long_string_that_a_dictionary_repeats() {
        let folder = Folder::new();
        let text = Arc::new(StringArray::from(vec!["x".repeat(100_000)]));
        let notes = DictionaryArray::<Int32Type>::new(vec![0; 8000].into(), text);
        folder.write_parquet("in", &[("tiles", twos(vec![1; 8000])), ("note", Arc::new(notes))]);
        // The results that wait to be written fill their budget, and buffers reserve more than they use.
        capped(&folder, 250_000, "--keep-all").exits(0).prints("8001\n");
    }

    #[test]
    fn a_list_far_over_the_limit() {
        let folder = Folder::new();
        folder.write_parquet("in", &[("tiles", twos(vec![2, 20_000_000]))]);
        capped(&folder, 120_000, "--max-record-size 1MB")
            .fails(3, "in:2: the record is longer")
            .prints("2\n");
    }
}
