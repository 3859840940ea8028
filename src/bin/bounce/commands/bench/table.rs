//! A benchmark's figures as text, in 80 columns.

use std::num::NonZeroUsize;

use ellys_bounce::support::{counted, excerpt, grouped};

use super::saved::{Contents, Measurement, Other, Saved, Timing, Work};
use crate::console::units::{rate, size};

pub(super) const COLUMNS: [&str; 6] =
    ["threads", "sets/s", "tiles/s", "MB/s", "spread", "speed-up"];

/// The share of the estimated gain from more threads that must have been measured.
const BORNE_OUT: f64 = 0.8;

/// A workload of a baseline, and the ratio to it that the gate asks for.
#[derive(Clone, Copy)]
pub(super) struct Before<'a> {
    pub measurement: &'a Measurement,
    pub floor: Option<f64>,
}

pub(super) fn heading(saved: &Saved) -> String {
    let lines = [
        Some(saved.machine.to_string()),
        saved.shown_flags().map(|flags| format!("flags: {flags}")),
        other_build(saved),
    ];
    lines.into_iter().flatten().map(|line| line + "\n").collect()
}

pub(super) fn other_build(saved: &Saved) -> Option<String> {
    let Other { program, version, fail_below } = saved.against.as_ref()?;
    let gate = fail_below.map(|floor| format!(", to fail below {floor}")).unwrap_or_default();
    Some(format!("against: {}, {}{gate}", excerpt(program), excerpt(version)))
}

/// The name of the column of ratios, if there is one.
pub(super) fn ratio_column(now: &Measurement, before: Option<Before>) -> Option<&'static str> {
    before
        .map(|_| "over the baseline")
        .or(now.timings[0].against.as_ref().map(|_| "over the other build"))
}

pub(super) fn workload(now: &Measurement, before: Option<Before>) -> String {
    let mut lines = vec![
        String::new(),
        contents(now),
        format!("  {}", method(now)),
        row(COLUMNS.map(String::from), ratio_column(now, before).map(String::from)),
    ];
    for timing in &now.timings {
        lines.push(row(figures(timing, now), Some(comparison(timing, before))));
    }

    let before = before.map(|before| before.measurement);
    let stages = now.stages();
    let threads = now.timings[0].threads;
    let total: f64 = stages.iter().map(|(_, times)| times.median()).sum();
    let shares = stages
        .each_ref()
        .map(|(name, times)| format!("{name} {:.0}%", 100.0 * times.median() / total));
    lines.push(format!(
        "  time on {}: {}",
        counted(threads.get() as u64, "thread"),
        shares.join(", ")
    ));
    if let Some(before) = before.filter(|before| before.timings[0].threads == threads) {
        let ratios = (stages.iter().zip(before.stages()))
            .map(|((name, now), (_, before))| format!("{name} {}", now.speed_over(&before)))
            .collect::<Vec<_>>();
        lines.push(format!("  over the baseline: {}", ratios[..2].join(", ")));
        lines.push(format!("                     {}", ratios[2..].join(", ")));
    }
    lines.extend(
        now.work.iter().flat_map(|work| work_lines(work, now)).map(|line| format!("  {line}")),
    );
    lines.join("\n") + "\n"
}

pub(super) fn contents(measurement: &Measurement) -> String {
    let Contents { bytes, sets, .. } = measurement.contents;
    format!("{}: {}, {}", measurement.title(), size(bytes as f64), counted(sets, "set"))
}

pub(super) fn method(measurement: &Measurement) -> String {
    let runs = counted(measurement.timings[0].seconds.0.len() as u64, "run");
    format!("checksum {}, median of {runs}", excerpt(&measurement.contents.checksum))
}

fn work_lines(work: &Work, now: &Measurement) -> [String; 2] {
    let slow = match &work.first_slow {
        None => "general path: no sets".into(),
        Some((file, line)) => {
            let share = 100.0 * work.slow_sets as f64 / now.contents.sets as f64;
            format!("general path: {share:.1}% of the sets, first at {}:{line}", excerpt(file))
        }
    };
    // Amdahl's law.
    let on = |cores: f64| 1.0 / (work.serial_share + (1.0 - work.serial_share) / cores);
    let mut serial = format!("serial: {:.1}% of the time", 100.0 * work.serial_share);
    let most = &now.timings[now.timings.len() - 1];
    let measured = now.times(NonZeroUsize::MIN).map(|one| most.seconds.speed_over(one).value);
    let estimated = on(most.threads.get() as f64);
    if most.threads.get() > 1
        && measured.is_some_and(|measured| measured - 1.0 >= BORNE_OUT * (estimated - 1.0))
    {
        serial += &format!(", so up to {:.1}x on 8 cores and {:.1}x on 32", on(8.0), on(32.0));
    }
    [slow, serial]
}

/// One figure for each of the [`COLUMNS`].
pub(super) fn figures(Timing { threads, seconds, .. }: &Timing, now: &Measurement) -> [String; 6] {
    let per_second = |count: u64| count as f64 / seconds.median();
    let speed_up =
        now.times(NonZeroUsize::MIN).map(|one| format!("{:.2}x", seconds.speed_over(one).value));
    [
        threads.to_string(),
        rate(per_second(now.contents.sets)),
        rate(per_second(now.contents.tiles)),
        grouped((per_second(now.contents.bytes) / 1e6).round() as u64),
        format!("±{:.0}%", 100.0 * seconds.spread()),
        speed_up.unwrap_or("n/a".into()),
    ]
}

/// The ratio to the baseline or to the other build, with its verdict, if there is one.
pub(super) fn comparison(timing: &Timing, before: Option<Before>) -> String {
    let Some(Before { measurement, floor }) = before else {
        return timing.against.as_ref().map(ToString::to_string).unwrap_or_default();
    };
    let Some(ratio) = timing.speed_over(measurement) else { return String::new() };
    format!("{ratio} {}", ratio.verdict(floor))
}

fn row(
    [threads, sets, tiles, megabytes, spread, speed_up]: [String; 6],
    ratio: Option<String>,
) -> String {
    let ratio = ratio.unwrap_or_default();
    let row = format!(
        "  {threads:>7} {sets:>7} {tiles:>8} {megabytes:>7} {spread:>7} {speed_up:>9}  {ratio}"
    );
    row.trim_end().to_owned()
}

pub(super) fn footing(now: &Saved, before: Option<&Saved>) -> String {
    format!("\npeak memory: {}\n", memory(now, before))
}

pub(super) fn memory(now: &Saved, before: Option<&Saved>) -> String {
    let Some(peak) = now.peak_memory else { return "not known on this system".into() };
    let earlier = before.and_then(|before| before.peak_memory);
    let ratio =
        earlier.map(|earlier| format!(", {:.2}x the baseline", peak as f64 / earlier as f64));
    size(peak as f64) + &ratio.unwrap_or_default()
}
