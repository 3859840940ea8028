//! The fast paths against the general path. The last byte sets the options.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let [input @ .., flags] = data {
        ellys_bounce::checks::paths_agree(input, *flags);
    }
});
