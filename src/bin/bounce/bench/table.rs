//! A benchmark's figures as text, in 80 columns.

use std::num::NonZeroUsize;

use super::machine::Machine;
use super::saved::{Contents, Measurement, Saved, Timing, Work};
use crate::units::{rate, size};
use ellys_bounce::text::{counted, excerpt, grouped};

pub(super) const COLUMNS: [&str; 6] =
    ["threads", "sets/s", "tiles/s", "MB/s", "spread", "speed-up"];
pub(super) const OVER_BASELINE: &str = "over the baseline";

pub(super) fn heading(machine: &Machine) -> String {
    format!("{machine}\n")
}

pub(super) fn workload(now: &Measurement, before: Option<&Measurement>) -> String {
    let mut lines = vec![
        String::new(),
        contents(now),
        format!("  {}", method(now)),
        row(COLUMNS.map(String::from), before.map(|_| OVER_BASELINE.into())),
    ];
    for timing in &now.timings {
        lines.push(row(figures(timing, now), before.map(|before| comparison(timing, before))));
    }

    let (stages, threads) = (now.stages(), now.timings[0].threads);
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
        now.work
            .iter()
            .flat_map(|work| work_lines(work, now.contents.sets))
            .map(|line| format!("  {line}")),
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

fn work_lines(work: &Work, sets: u64) -> [String; 2] {
    let slow = match &work.first_slow {
        None => "slow path: no sets".into(),
        Some((file, line)) => {
            let share = 100.0 * work.slow_sets as f64 / sets as f64;
            format!("slow path: {share:.1}% of the sets, first at {}:{line}", excerpt(file))
        }
    };
    // Amdahl's law.
    let on = |cores: f64| 1.0 / (work.serial_share + (1.0 - work.serial_share) / cores);
    let serial = 100.0 * work.serial_share;
    [
        slow,
        format!(
            "serial: {serial:.1}% of the time, so up to {:.1}x on 8 cores and {:.1}x on 32",
            on(8.0),
            on(32.0)
        ),
    ]
}

/// One figure for each of the [`COLUMNS`].
pub(super) fn figures(Timing { threads, seconds }: &Timing, now: &Measurement) -> [String; 6] {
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

pub(super) fn comparison(timing: &Timing, before: &Measurement) -> String {
    timing
        .speed_over(before)
        .map(|ratio| format!("{ratio} {}", ratio.verdict()))
        .unwrap_or_default()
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
