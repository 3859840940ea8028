//! The whole pipeline, for panics and for output that depends on the blocks. The last two bytes set
//! the options and the block size.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let [input @ .., flags, block_size] = data {
        ellys_bounce::checks::cuts_agree(input, *flags, usize::from(*block_size) + 1, 2);
    }
});
