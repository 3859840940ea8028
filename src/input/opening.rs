//! Reads the start of an input, and decides how the rest is read.

use std::io::{Cursor, Read};

use super::blocks::Blocks;
use super::fault::Fault;
use super::layout::{Decision, Layout, Refusal};
use super::lines::{count_line_ends, is_line_end, line_end, next_line};
use super::options::Rules;
use super::sample::{require_keys, thousands_warning};
use super::source::Source;
use super::{csv, json};
use crate::{Error, Format, Remark};

/// The opening is this many rows, or fewer where they pass [`OPENING_BYTES`].
pub(super) const OPENING_ROWS: usize = 100;
const OPENING_BYTES: usize = 1_000_000;

/// An input that is ready to be cut and parsed.
pub(crate) struct Opened<'a> {
    pub blocks: Blocks<'a>,
    pub layout: Layout,
    pub transcoded: bool,
    /// How it is read, for people.
    pub description: String,
    /// Lines above the first block.
    pub lines_before: u64,
    pub notes: Vec<Remark>,
    pub warnings: Vec<Remark>,
}

pub(crate) fn open<'a>(
    name: &'a str,
    raw: Box<dyn Read + Send + 'a>,
    rules: &Rules,
) -> Result<Opened<'a>, Error> {
    let source = Source::new(name, raw, rules.encoding)?;
    let mut opening = Opening { source, text: Vec::new(), is_whole: false, skipped: 0 };
    opening.skip_lines(rules)?;
    let Decision { layout, body, mut findings } = opening.decide(rules)?;
    findings.extend(thousands_warning(&opening.text[body..], body, &layout, rules));

    let remarks = |warnings| {
        let findings = findings.iter().filter(|finding| finding.is_warning == warnings);
        findings.map(|finding| opening.remark(finding.offset, &finding.message)).collect()
    };
    let (notes, warnings, lines_before) =
        (remarks(false), remarks(true), opening.lines_above(body));
    let Opening { source, text, is_whole, .. } = opening;
    let wrappers = [source.encoding.map(|encoding| encoding.name()), source.compression];
    let description =
        wrappers.iter().flatten().fold(layout.to_string(), |so_far, name| so_far + ", " + name);
    let transcoded = source.encoding.is_some();
    let block_size = block_size(&text[body..], is_whole).min(rules.block_size);
    let mut replay = Cursor::new(text);
    replay.set_position(body as u64);
    let blocks = Blocks::new(replay, source, layout.framing(), block_size, rules.max_record_size);
    Ok(Opened { blocks, layout, transcoded, description, lines_before, notes, warnings })
}

struct Opening<'a> {
    source: Source<'a>,
    text: Vec<u8>,
    /// The text reaches the end of the input.
    is_whole: bool,
    /// Lines dropped from before the text.
    skipped: u64,
}

impl Opening<'_> {
    fn read_up_to(&mut self, length: usize) -> Result<(), Error> {
        while self.text.len() < length && !self.is_whole {
            // Growing in steps spares a small file the zeroing of a whole opening.
            let old = self.text.len();
            self.text.resize(length.min(4 * old + 4096), 0);
            let (read, result) = self.source.fill(&mut self.text[old..]);
            self.is_whole = old + read < self.text.len();
            self.text.truncate(old + read);
            result?;
        }
        Ok(())
    }

    /// Reads on to the end of the line that starts at `start`, and returns where the next starts.
    fn finish_line(&mut self, start: usize, rules: &Rules) -> Result<usize, Error> {
        let mut end = start;
        loop {
            end = line_end(&self.text, end);
            if end - start > rules.max_record_size {
                let fault = Fault::TooLong { limit: rules.max_record_size, in_quote: false };
                return Err(Error::Input(self.remark(start, &fault.to_string())));
            }
            // One byte past a CR tells whether it is half of a CRLF.
            if end + 1 < self.text.len() || self.is_whole {
                return Ok(next_line(&self.text, end));
            }
            self.read_up_to(self.text.len() + OPENING_BYTES)?;
        }
    }

    /// Drops the lines that `--skip-lines` names, and reads a full opening after them.
    fn skip_lines(&mut self, rules: &Rules) -> Result<(), Error> {
        let mut start = 0;
        while self.skipped < rules.skip_lines && !(self.is_whole && start == self.text.len()) {
            let mut lines = 0;
            while start <= OPENING_BYTES && self.skipped + lines < rules.skip_lines {
                let next = self.finish_line(start, rules)?;
                if next == start {
                    break;
                }
                (start, lines) = (next, lines + 1);
            }
            self.text.drain(..std::mem::take(&mut start));
            self.skipped += lines;
        }
        self.read_up_to(OPENING_BYTES)
    }

    fn decide(&mut self, rules: &Rules) -> Result<Decision, Error> {
        let mut outcome = decide(&self.text, self.is_whole, rules);
        // A line can be longer than the opening, and no columns are counted in part of one.
        let last_line =
            self.text.iter().rposition(|&byte| is_line_end(byte)).map_or(0, |at| at + 1);
        let is_cut = match &outcome {
            Ok(Decision { layout: Layout::Json(_), .. }) => false,
            Ok(Decision { layout: Layout::Csv(layout), body, .. }) => {
                *body > last_line || *body == last_line && layout.takes_width_from_rows()
            }
            Err(refusal) => refusal.offset >= last_line,
        };
        if is_cut && !self.is_whole {
            let next = self.finish_line(last_line, rules)?;
            self.read_up_to(next + OPENING_BYTES)?;
            outcome = decide(&self.text, self.is_whole, rules);
        }
        outcome.map_err(|Refusal { offset, message }| {
            Error::Input(self.remark(offset, &self.likelier_cause(rules).unwrap_or(message)))
        })
    }

    /// Why a file that has no layout as CSV may not be CSV at all.
    fn likelier_cause(&self, rules: &Rules) -> Option<String> {
        if self.text.contains(&0) {
            return Some(
                "this is not UTF-8 text; export a spreadsheet or a Parquet file as CSV, \
                         or name an encoding, as in --encoding utf-16le"
                    .into(),
            );
        }
        let next = |&start: &usize| Some(next_line(&self.text, line_end(&self.text, start)));
        let mut starts =
            std::iter::successors(Some(0), next).take(10).filter(|_| rules.format.is_none());
        let start = starts.find(|&start| json::starts_like_json(&self.text[start..]))?;
        (start > 0).then(|| {
            format!(
                "JSON starts further down; drop what is above it with --skip-lines {}",
                self.lines_above(start)
            )
        })
    }

    fn lines_above(&self, offset: usize) -> u64 {
        self.skipped + count_line_ends(&self.text[..offset])
    }

    fn remark(&self, offset: usize, message: &str) -> Remark {
        Remark::new(self.source.name, Some(self.lines_above(offset) + 1), message)
    }
}

fn decide(text: &[u8], is_whole: bool, rules: &Rules) -> Result<Decision, Refusal> {
    let is_json = match rules.format {
        Some(format) => format == Format::Jsonl,
        None => json::starts_like_json(text),
    };
    if !is_json {
        return csv::decide(text, is_whole, rules);
    }
    let decision = json::decide(text, is_whole);
    if rules.required_names().next().is_some() {
        require_keys(&text[decision.body..], &decision.layout, rules)?;
    }
    Ok(decision)
}

/// Memory goes with the records in a block as well as its bytes, so short lines get small blocks.
fn block_size(body: &[u8], is_whole: bool) -> usize {
    const LINES: usize = 4096;
    const SMALLEST: usize = 32 << 10;
    let start = &body[..body.len().min(SMALLEST)];
    let size = (start.len() * LINES / (count_line_ends(start) as usize + 1)).max(SMALLEST);
    // One spare byte lets the first read of a small file find its end.
    if is_whole { size.min(body.len() + 1) } else { size }
}
