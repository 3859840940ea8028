//! The whole pipeline, for panics and for output that depends on the blocks. The last three bytes
//! set the options and the block size.
#![no_main]

use ellys_bounce::checks::{Flags, cuts_agree};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some((input, &[low, high, block_size])) = data.split_last_chunk() {
        cuts_agree(input, Flags::from_bytes([low, high]), usize::from(block_size) + 1, 2);
    }
});
