//! The fast paths against the general path. The last two bytes set the options.
#![no_main]

use ellys_bounce::checks::{Flags, paths_agree};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some((input, &flags)) = data.split_last_chunk() {
        _ = paths_agree(input, Flags::from_bytes(flags));
    }
});
