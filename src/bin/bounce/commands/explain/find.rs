//! Finds one record of a data set.

use std::ops::ControlFlow;

use ellys_bounce::support::{excerpt, printable};
use ellys_bounce::{Error, Event, Input, ReadOptions, read_sets};

use crate::console::exit::Exit;
use crate::console::warn;

/// The title and tiles of the first record that `score` would give the `wanted` id, or else of the
/// only record. Others may be bad.
pub(super) fn record(
    input: Input,
    wanted: Option<&str>,
    options: &ReadOptions,
) -> Result<(String, Vec<u32>), Exit> {
    let file = printable(input.name());
    let mut warnings = Vec::new();
    let mut matches = Vec::new();
    let on_event = |event: Event| match event {
        Event::Warning(remark) if remark.line.is_some() => warnings.push(remark.clone()),
        _ => {}
    };
    let is_wanted = |id: &str| wanted.is_none_or(|wanted| wanted == id);
    let outcome = read_sets(input, options, on_event, |record| {
        match record {
            Ok(set) if is_wanted(&set.id()) => {
                matches.push((set.line(), Ok((excerpt(&*set.id()), set.tiles().to_vec()))))
            }
            Err(bad) if is_wanted(bad.remark.id.as_ref().unwrap_or(&bad.number.to_string())) => {
                matches.push((bad.remark.line.unwrap_or_default(), Err(Error::Input(bad.remark))));
            }
            _ => {}
        }
        if matches.len() < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    let mut matches = matches.into_iter();
    let Some((line, found)) = matches.next() else {
        outcome?;
        return Err(Exit::Input(match wanted {
            Some(id) => format!("{file}: no record has the id `{}`", excerpt(id)),
            None => format!("{file}: there is no record"),
        }));
    };
    warnings.iter().for_each(warn);
    match (matches.next(), wanted) {
        (Some((line, _)), Some(_)) => {
            warn(format_args!("{file}:{line}: this record has the same id; showing the first"))
        }
        (Some(_), None) => {
            return Err(Exit::Usage(format!(
                "{file} has more than one record; choose one with --record"
            )));
        }
        (None, _) => {}
    }
    let (id, tiles) = found?;
    Ok((format!("Record {id} (line {line})"), tiles))
}
