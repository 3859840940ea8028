//! The vector kernels against the portable twin. The last three bytes are settings.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let [text @ .., start, separator, most] = data {
        let start = usize::from(*start).min(text.len());
        let separator = b",; \t"[usize::from(separator % 4)];
        let most = if *most == 0 { usize::MAX } else { usize::from(*most) };
        // A copy of its own lets the sanitizer see a read just outside the text.
        ellys_bounce::checks::kernels_agree(&Box::<[u8]>::from(text), start, separator, most);
    }
});
