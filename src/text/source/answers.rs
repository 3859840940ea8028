//! The file of answers that stands beside a judge's `.in` file.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use csv::ByteRecord;
use encoding_rs_io::DecodeReaderBytes;

use super::block::{Block, Ending};
use crate::error::Error;

pub(crate) struct Answers {
    name: String,
    text: BufReader<DecodeReaderBytes<File, Vec<u8>>>,
}

impl Answers {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let name = path.to_string_lossy().into_owned();
        let file = File::open(path).map_err(Error::read(&name))?;
        Ok(Self { name, text: BufReader::new(DecodeReaderBytes::new(file)) })
    }

    /// Gives the next `block` of the input the answers of its `sets`. Those of the last block have
    /// not been counted, so it gets more than it can need, which also shows if any are spare.
    pub fn give(&mut self, block: &mut Block, sets: usize) -> Result<(), Error> {
        let count =
            if block.ending == Ending::EndOfInput { block.text().len() / 2 + 2 } else { sets };
        self.read(count, block.answers.insert(ByteRecord::new())).map_err(Error::read(&self.name))
    }

    /// Adds up to `count` words to `answers`.
    fn read(&mut self, count: usize, answers: &mut ByteRecord) -> io::Result<()> {
        let mut word = Vec::new();
        while answers.len() < count {
            let text = self.text.fill_buf()?;
            let length = text.iter().position(u8::is_ascii_whitespace);
            word.extend_from_slice(&text[..length.unwrap_or(text.len())]);
            let is_at_end = text.is_empty();
            let used = length.map_or(text.len(), |length| length + 1);
            self.text.consume(used);
            if (length.is_some() || is_at_end) && !word.is_empty() {
                answers.push_field(&word);
                word.clear();
            }
            if is_at_end {
                break;
            }
        }
        Ok(())
    }
}
