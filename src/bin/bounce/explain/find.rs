//! Finds one record of a data set.

use std::ops::ControlFlow;

use ellys_bounce::text::{excerpt, printable};
use ellys_bounce::{Error, Event, Input, ReadOptions, read_sets};

use crate::console::warn;
use crate::exit::Exit;

/// The title and tiles of the first record that `score` would give this id. Others may be bad.
pub(super) fn record(
    input: Input,
    id: &str,
    options: &ReadOptions,
) -> Result<(String, Vec<u32>), Exit> {
    let (file, number) = (printable(input.name()), id.parse::<u64>().ok());
    let (mut warnings, mut matches) = (Vec::new(), Vec::new());
    let on_event = |event: Event| match event {
        Event::Warning(remark) if remark.line.is_some() => warnings.push(remark.clone()),
        _ => {}
    };
    let outcome = read_sets(input, options, on_event, |record| {
        match record {
            Ok(set) if set.id() == id => matches.push((set.line(), Ok(set.tiles().to_vec()))),
            Err(bad)
                if bad.remark.id.as_ref().map_or(number == Some(bad.number), |own| own == id) =>
            {
                matches.push((bad.remark.line.unwrap_or_default(), Err(Error::Input(bad.remark))));
            }
            _ => {}
        }
        if matches.len() < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    let mut matches = matches.into_iter();
    let Some((line, tiles)) = matches.next() else {
        outcome?;
        return Err(Exit::Input(format!("{file}: no record has the id `{}`", excerpt(id))));
    };
    warnings.iter().for_each(warn);
    if let Some((line, _)) = matches.next() {
        warn(format_args!("{file}:{line}: this record has the same id; showing the first"));
    }
    Ok((format!("Record {} (line {line})", excerpt(id)), tiles?))
}
