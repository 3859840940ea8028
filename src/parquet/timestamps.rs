//! Spells the usual timestamps as Arrow does, but without its formatter, which is slow.

use arrow_schema::{DataType, TimeUnit};
use chrono::{DateTime, Datelike, Timelike};

use crate::syntax::words::push_first;

pub(super) const BILLION: i64 = 1_000_000_000;

/// How a column stores its timestamps, if they have no zone or are in UTC.
#[derive(Clone, Copy)]
pub(super) struct TimestampType {
    ticks_in_second: i64,
    nanoseconds_in_tick: i64,
    is_utc: bool,
}

impl TimestampType {
    pub fn of(kind: &DataType) -> Option<Self> {
        let DataType::Timestamp(unit, zone) = kind else { return None };
        let is_utc = match zone.as_deref() {
            None => false,
            Some("UTC" | "+00:00") => true,
            Some(_) => return None,
        };
        let ticks_in_second = match unit {
            TimeUnit::Second => 1,
            TimeUnit::Millisecond => 1000,
            TimeUnit::Microsecond => 1_000_000,
            TimeUnit::Nanosecond => BILLION,
        };
        Some(Self { ticks_in_second, nanoseconds_in_tick: BILLION / ticks_in_second, is_utc })
    }

    /// Appends a time, unless its year needs a sign. It returns whether it did.
    pub fn write(self, ticks: i64, out: &mut Vec<u8>) -> bool {
        let Some(time) = DateTime::from_timestamp(ticks.div_euclid(self.ticks_in_second), 0) else {
            return false;
        };
        let time = time.naive_utc();
        let Ok(year @ ..10_000) = u32::try_from(time.year()) else { return false };
        let mut text = *b"0000-00-00T00:00:00.000000000";
        put_digits(year, &mut text[..4]);
        put_digits(time.month(), &mut text[5..7]);
        put_digits(time.day(), &mut text[8..10]);
        put_digits(time.hour(), &mut text[11..13]);
        put_digits(time.minute(), &mut text[14..16]);
        put_digits(time.second(), &mut text[17..19]);
        let nanoseconds = ticks.rem_euclid(self.ticks_in_second) * self.nanoseconds_in_tick;
        if nanoseconds > 0 {
            put_digits(nanoseconds as u32, &mut text[20..]);
        }
        let length = match nanoseconds {
            0 => 19,
            _ if nanoseconds % 1_000_000 == 0 => 23,
            _ if nanoseconds % 1000 == 0 => 26,
            _ => 29,
        };
        push_first(&text, length, out);
        if self.is_utc {
            out.push(b'Z');
        }
        true
    }
}

#[inline(always)]
fn put_digits(mut number: u32, digits: &mut [u8]) {
    for digit in digits.iter_mut().rev() {
        *digit = b'0' + (number % 10) as u8;
        number /= 10;
    }
}

#[cfg(test)]
mod tests {
    use arrow_array::Int64Array;
    use arrow_cast::display::array_value_to_string;

    use super::*;
    use crate::random::Random;

    #[test]
    fn times_are_spelt_as_arrow_spells_them() {
        use TimeUnit::*;
        let mut random = Random::new(1, 0);
        let mut ticks = vec![0, -1, i64::MIN, i64::MAX, 253_402_300_799, 253_402_300_800];
        for round in 0..500 {
            let magnitude = random.below(1 << (round % 63)) as i64;
            ticks.extend([magnitude, -magnitude, magnitude / 1000 * 1000]);
        }
        let stored = Int64Array::from(ticks.clone());
        for unit in [Second, Millisecond, Microsecond, Nanosecond] {
            for zone in [None, Some("UTC"), Some("+00:00")] {
                let kind = DataType::Timestamp(unit, zone.map(Into::into));
                let times = arrow_cast::cast(&stored, &kind).unwrap();
                let mut spelt = 0;
                for (row, &ticks) in ticks.iter().enumerate() {
                    let mut ours = Vec::new();
                    if TimestampType::of(&kind).unwrap().write(ticks, &mut ours) {
                        assert_eq!(ours, array_value_to_string(&times, row).unwrap().as_bytes());
                        spelt += 1;
                    }
                }
                assert!(spelt > 800, "{kind}");
            }
        }
    }
}
