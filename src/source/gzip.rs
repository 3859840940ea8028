//! Reads every member of a gzip file. As gzip itself does, it ignores zero bytes after one.

use std::io::{self, BufRead, Read};

use flate2::bufread::GzDecoder;

pub(super) struct Members<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Members<R> {
    pub fn new(raw: R) -> Self {
        Self(Some(GzDecoder::new(raw)))
    }
}

impl<R: BufRead> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.0.as_mut().filter(|_| !buffer.is_empty()) {
            if let count @ 1.. = member.read(buffer)? {
                return Ok(count);
            }
            match member.get_mut().fill_buf()? {
                [] => self.0 = None,
                rest @ [0, ..] => {
                    let zeros = rest.iter().take_while(|&&byte| byte == 0).count();
                    member.get_mut().consume(zeros);
                }
                _ => self.0 = self.0.take().map(|ended| GzDecoder::new(ended.into_inner())),
            }
        }
        Ok(0)
    }
}
