//! The vector kernels against the portable one. The input ends with a gap and four settings.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let [rest @ .., gap_length, start, flags, most] = data {
        let (text, gap) = rest.split_at(rest.len().saturating_sub(usize::from(gap_length % 34)));
        let start = usize::from(*start).min(text.len());
        let most = if *most == 0 { usize::MAX } else { usize::from(*most) };
        // A copy of its own lets the sanitizer see a read just outside the text.
        let text = Box::<[u8]>::from(text);
        ellys_bounce::checks::kernels_agree(&text, start, gap, *flags, most);
        ellys_bounce::checks::streaks_agree(&text, flags % 2 == 1);
        if let Some(&separator) = gap.first() {
            let length = 1 + 4 * usize::from(*flags);
            ellys_bounce::checks::indexes_agree(&text, start, length, separator, most);
        }
    }
});
