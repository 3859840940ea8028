//! Sizes and rates, as people type and read them.

use ellys_bounce::MaxBad;

/// Reads `2GB`, `64MiB`, `1.5g` or `4096`. Units are powers of 1000 unless they have an `i`.
pub(crate) fn parse_size(text: &str) -> Result<u64, &'static str> {
    let bytes = parse_size::parse_size(text.trim()).ok().filter(|&bytes| bytes > 0);
    bytes.ok_or("expected a size of at least one byte, such as 4096, 256MB or 64MiB")
}

/// Reads `1000`, `1_000`, `1e3`, `1k` or `1.5M`, exactly.
pub(crate) fn parse_count(text: &str) -> Result<u64, &'static str> {
    let text = text.trim().replace('_', "").to_lowercase();
    let prefixed = [('k', 3), ('m', 6), ('g', 9), ('t', 12)]
        .into_iter()
        .find_map(|(prefix, zeros)| Some((text.strip_suffix(prefix)?, Some(zeros))));
    let with_exponent = text.split_once('e').map(|(number, zeros)| (number, zeros.parse().ok()));
    let (number, zeros) = prefixed.or(with_exponent).unwrap_or((&text, Some(0u32)));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let fraction = fraction.trim_end_matches('0');
    let count = || {
        let scale = 10u64.checked_pow(zeros?.checked_sub(fraction.len().try_into().ok()?)?)?;
        [whole, fraction].concat().parse::<u64>().ok()?.checked_mul(scale)
    };
    count().ok_or("expected a whole number, such as 1000, 1_000_000, 1e6 or 10k")
}

/// Reads `10` or `0.5%`.
pub(crate) fn parse_max_bad(text: &str) -> Result<MaxBad, &'static str> {
    let limit = match text.trim().strip_suffix('%') {
        Some(percent) => {
            let millionths = parse_count(&format!("{}e6", percent.trim())).ok();
            let percent = millionths.map(|millionths| millionths as f64 / 1e6);
            percent.filter(|&percent| percent <= 100.0).map(MaxBad::Percent)
        }
        None => parse_count(text).ok().map(MaxBad::Records),
    };
    limit.ok_or("expected a number of records, such as 10, or a share up to 100%, such as 0.5%")
}

/// Three figures and a prefix: `950`, `12.3k`, `4.56M`.
pub(crate) fn rate(value: f64) -> String {
    let (figures, prefix) = scaled(value);
    figures + prefix
}

pub(crate) fn size(bytes: f64) -> String {
    match scaled(bytes) {
        (_, "") => format!("{bytes:.0} B"),
        (figures, prefix) => format!("{figures} {prefix}B"),
    }
}

fn scaled(mut value: f64) -> (String, &'static str) {
    let mut prefixes = ["k", "M", "G", "T"].into_iter();
    let mut prefix = "";
    while value >= 999.5
        && let Some(next) = prefixes.next()
    {
        value /= 1000.0;
        prefix = next;
    }
    let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
    (format!("{value:.decimals$}"), prefix)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_decimal_unless_they_say_otherwise() {
        let sizes = [("4_096", 4096), ("2GB", 2_000_000_000), ("64MiB", 64 << 20), ("1.5 k", 1500)];
        for (text, bytes) in sizes {
            assert_eq!(parse_size(text), Ok(bytes));
        }
        for text in ["", "0", "-1", "MB", "1 parsec", "inf", "1e30"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }

    #[test]
    fn counts_are_exact_in_every_spelling() {
        assert_eq!(
            ["1e6", "10k", "2M", "1_000", "1.5K", "2.50e1"].map(parse_count),
            [1_000_000, 10_000, 2_000_000, 1000, 1500, 25].map(Ok)
        );
        assert_eq!(parse_count("18446744073709551615"), Ok(u64::MAX));
        for text in ["", "k", "1.5", "1e-1", "-1", "1e20", "1.0001k", "1kk"] {
            assert!(parse_count(text).is_err(), "{text}");
        }
    }

    #[test]
    fn figures_have_three_digits() {
        assert_eq!([950.0, 999.7, 12_345.0, 4.56e6].map(rate), ["950", "1.00k", "12.3k", "4.56M"]);
        assert_eq!([12.0, 2.5e9].map(size), ["12 B", "2.50 GB"]);
    }
}
