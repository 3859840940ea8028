//! The block cutter against the csv crate.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    for delimiter in *b", " {
        ellys_bounce::checks::cutter_agrees_with_csv(text, delimiter);
    }
});
