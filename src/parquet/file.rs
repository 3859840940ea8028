//! A stored file as the `parquet` crate wants it, and what that crate's failures mean.

use std::cell::Cell;
use std::fmt::Display;
use std::io::{BufReader, Read};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::{Arc, Once};

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

use crate::error::Error;
use crate::files::StoredFile;

/// Each read has its own offset, so threads can share it.
#[derive(Clone)]
pub(crate) struct ParquetFile {
    pub name: Arc<str>,
    pub stored: StoredFile,
    /// The bytes that a reader takes at once.
    read_size: usize,
}

impl ParquetFile {
    /// A file whose readers take little at a time, as suits the headers of pages.
    pub fn new(name: &Arc<str>, stored: StoredFile) -> Self {
        Self { name: Arc::clone(name), stored, read_size: 8 << 10 }
    }

    /// A copy whose readers take much at a time, as suits whole chunks.
    pub fn in_large_reads(&self) -> Self {
        Self { read_size: 256 << 10, ..self.clone() }
    }

    /// Runs `decode`, and takes its error, or a panic in a library that it calls, for bad input.
    pub fn decode<T, E: Display>(&self, decode: impl FnOnce() -> Result<T, E>) -> Result<T, Error> {
        match catch_library_panic(decode) {
            Some(decoded) => decoded.map_err(|reason| self.error(reason)),
            None => Err(self.error("its contents contradict each other")),
        }
    }

    /// Why reading failed: the system's reason if it has one, and otherwise the decoder's.
    fn error(&self, reason: impl Display) -> Error {
        let name = &*self.name;
        let file = &self.stored;
        if let Err(changed) = file.check_unchanged(name) {
            return changed;
        }
        if let Err(cause) = file.from(file.length.saturating_sub(1)).read_exact(&mut [0]) {
            return Error::Read { file: name.to_owned(), cause };
        }
        let message = match file.start() {
            b"PARE" => {
                "the Parquet file is encrypted; write a plain copy with the tool that has its key"
                    .into()
            }
            _ => format!(
                "the Parquet file is truncated or damaged, or uses what bounce cannot read ({reason})"
            ),
        };
        Error::input_in(name, message)
    }
}

thread_local! {
    /// The thread is inside [`catch_library_panic`], and our own code has not panicked there.
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// The `parquet` crate panics on a few damaged files. A hook keeps those panics quiet, and passes
/// every other one to the hook that was there before.
pub(super) fn catch_library_panic<T>(run: impl FnOnce() -> T) -> Option<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let our_folder = Path::new(crate::ROOT_FILE).parent().unwrap_or(Path::new(""));
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if panic.location().is_some_and(|place| Path::new(place.file()).starts_with(our_folder))
            {
                IS_CATCHING.set(false);
            }
            if !IS_CATCHING.get() {
                report(panic);
            }
        }));
    });
    IS_CATCHING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(run));
    match (outcome, IS_CATCHING.replace(false)) {
        (Err(ours), false) => panic::resume_unwind(ours),
        (outcome, _) => outcome.ok(),
    }
}

impl Length for ParquetFile {
    fn len(&self) -> u64 {
        self.stored.length.saturating_sub(self.stored.at)
    }
}

impl ChunkReader for ParquetFile {
    type T = BufReader<StoredFile>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(BufReader::with_capacity(
            self.read_size,
            self.stored.from(self.stored.at + start.min(self.len())),
        ))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if start.saturating_add(length as u64) > self.len() {
            return Err(ParquetError::EOF("a part reaches past the end of the file".into()));
        }
        Ok(self.stored.from(self.stored.at + start).read_bytes(length)?.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_in_a_library_is_caught() {
        assert_eq!(catch_library_panic(|| Bytes::new().slice(1..2)), None);
    }

    #[test]
    #[should_panic(expected = "our own")]
    fn a_panic_in_this_crate_is_not() {
        catch_library_panic(|| panic!("our own"));
    }

    #[test]
    #[should_panic(expected = "16 bits")]
    fn nor_is_one_in_another_folder_of_this_crate() {
        let mut index = crate::kernel::NumberIndex::default();
        catch_library_panic(|| {
            crate::kernel::Kernel::Portable.index(&mut index, b"", 0, 1 << 20, b',')
        });
    }
}
