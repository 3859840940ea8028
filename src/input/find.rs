//! One board, from a data set or from words that the user typed.

use std::io::Read;

use super::{Batch, Block, Opened, Parser, Rules, open};
use crate::text::excerpt;
use crate::value::Value;
use crate::{Error, Remark};

pub(crate) struct Found {
    pub tiles: Vec<u32>,
    pub line: u64,
    /// What `score` would say about the opening, and whether the id is used again.
    pub warnings: Vec<Remark>,
}

/// The first record that `score` would give this id, which is its number if it has none of its own.
/// Other records may be bad.
pub(crate) fn find_record<'a>(
    file: &'a str,
    input: Box<dyn Read + Send + 'a>,
    rules: &Rules,
    wanted: &str,
) -> Result<Found, Error> {
    let rules = Rules { skip_bad: true, ..rules.clone() };
    let Opened { mut blocks, layout, transcoded, lines_before, mut warnings, .. } =
        open(file, input, &rules)?;
    let (mut parser, mut block, mut batch) =
        (Parser::new(&layout, &rules, transcoded), Block::default(), Batch::default());
    let (mut records, mut lines, mut found) = (0, lines_before, None);
    let wanted_number = wanted.parse::<u64>().ok();
    while blocks.next(&mut block) {
        parser.parse(&block, &mut batch);
        let is_wanted = |id: Value, ordinal: u64| match id.text() {
            Some(id) => *id == *wanted.as_bytes(),
            None => wanted_number == Some(records + ordinal + 1),
        };
        for record in
            batch.records().iter().filter(|record| is_wanted(batch.id(record), record.ordinal))
        {
            let line = lines + record.line + 1;
            if let Some((tiles, first_line)) = found {
                warnings.push(Remark::new(
                    file,
                    Some(line),
                    "this record has the same id; showing the first",
                ));
                return Ok(Found { tiles, line: first_line, warnings });
            }
            found = Some((batch.tiles(record).to_vec(), line));
        }
        let in_the_way =
            batch.bad.iter().find(|bad| bad.ends_run || is_wanted(batch.bad_id(bad), bad.ordinal));
        if let Some(bad) = in_the_way {
            if found.is_some() {
                break;
            }
            return Err(Error::Input(batch.remark(bad, file, lines)));
        }
        (records, lines) = (records + batch.count(), lines + batch.lines);
    }
    let Some((tiles, line)) = found else {
        blocks.finish()?;
        let message = format!("no record has the id `{}`", excerpt(wanted));
        return Err(Error::Input(Remark::new(file, None, message)));
    };
    Ok(Found { tiles, line, warnings })
}

/// A list in any spelling that a file may use.
pub(crate) fn typed_board(list: &str, rules: &Rules) -> Result<Vec<u32>, Error> {
    let mut batch = Batch::default();
    batch.clear(false);
    let read = batch.read_list(list.as_bytes(), rules).and_then(|()| batch.check_length(rules));
    read.map(|()| batch.tiles).map_err(|fault| Error::Input(Remark::new("", None, fault)))
}
