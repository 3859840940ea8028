//! A benchmark's figures as text, in 80 columns.

use std::num::NonZeroUsize;

use super::machine::Machine;
use super::saved::{Contents, Measurement, Saved, Timing, Work};
use crate::units::{rate, size};
use ellys_bounce::text::{counted, excerpt, grouped};

pub(super) fn heading(machine: &Machine) -> String {
    format!("{machine}\n")
}

pub(super) fn workload(now: &Measurement, before: Option<&Measurement>) -> String {
    let Contents { bytes, sets, checksum, .. } = &now.contents;
    let runs = counted(now.timings[0].seconds.0.len() as u64, "run");
    let mut lines = vec![
        String::new(),
        format!("{}: {}, {}", excerpt(&now.name), size(*bytes as f64), counted(*sets, "set")),
        format!("  checksum {checksum}, median of {runs}"),
        row(
            ["threads", "sets/s", "tiles/s", "MB/s", "spread", "speed-up"],
            before.map_or("", |_| "over the baseline"),
        ),
    ];
    lines.extend(now.timings.iter().map(|timing| timing_row(timing, now, before)));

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
        now.work.iter().flat_map(|work| work_lines(work, *sets)).map(|line| format!("  {line}")),
    );
    lines.join("\n") + "\n"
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

fn timing_row(
    Timing { threads, seconds }: &Timing,
    now: &Measurement,
    before: Option<&Measurement>,
) -> String {
    let per_second = |count: u64| count as f64 / seconds.median();
    let speed_up =
        now.times(NonZeroUsize::MIN).map(|one| format!("{:.2}x", seconds.speed_over(one).value));
    let ratio =
        before.and_then(|before| before.times(*threads)).map(|times| seconds.speed_over(times));
    let figures = [
        &threads.to_string(),
        &rate(per_second(now.contents.sets)),
        &rate(per_second(now.contents.tiles)),
        &grouped((per_second(now.contents.bytes) / 1e6).round() as u64),
        &format!("±{:.0}%", 100.0 * seconds.spread()),
        speed_up.as_deref().unwrap_or("n/a"),
    ];
    row(figures, &ratio.map(|ratio| format!("{ratio} {}", ratio.verdict())).unwrap_or_default())
}

fn row([threads, sets, tiles, megabytes, spread, speed_up]: [&str; 6], ratio: &str) -> String {
    let row = format!(
        "  {threads:>7} {sets:>7} {tiles:>8} {megabytes:>7} {spread:>7} {speed_up:>9}  {ratio}"
    );
    row.trim_end().to_owned()
}

pub(super) fn footing(now: &Saved, before: Option<&Saved>) -> String {
    let Some(peak) = now.peak_memory else {
        return "\npeak memory: not known on this system\n".into();
    };
    let earlier = before.and_then(|before| before.peak_memory);
    let ratio =
        earlier.map(|earlier| format!(", {:.2}x the baseline", peak as f64 / earlier as f64));
    format!("\npeak memory: {}{}\n", size(peak as f64), ratio.unwrap_or_default())
}
