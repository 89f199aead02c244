//! Physical lines of bounded length. `BufRead::read_line` has no bound and ignores a lone CR.

use std::fmt::Debug;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;

use crate::{Error, MAX_ROW_BYTES, Problem};

trait Source: Read + Debug + Send + Sync {}

impl<T: Read + Debug + Send + Sync> Source for T {}

#[derive(Debug)]
pub(crate) struct Lines {
    pub path: PathBuf,
    /// The number of the line last returned, from 1.
    pub number: u64,
    input: BufReader<Box<dyn Source>>,
    bytes: Vec<u8>,
    after_cr: bool,
    repeat: bool,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = File::open(path).map_err(|cause| Error::Read { path: path.into(), cause })?;
        let is_gzipped = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("gz"));
        let source: Box<dyn Source> =
            if is_gzipped { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
        let input = BufReader::with_capacity(1 << 16, source);
        let path = path.into();
        Ok(Self { path, number: 0, input, bytes: Vec::new(), after_cr: false, repeat: false })
    }

    /// Appends the next line to `text`, without its ending. False at the end of the file.
    pub fn append_to(&mut self, text: &mut String) -> Result<bool, Error> {
        if !std::mem::take(&mut self.repeat) && !self.advance()? {
            return Ok(false);
        }
        let line = str::from_utf8(&self.bytes)
            .map_err(|_| Problem::NotUtf8.on_line(&self.path, self.number))?;
        text.push_str(line.trim_start_matches('\u{feff}'));
        Ok(true)
    }

    /// Makes the last line the next one too, since a pipe cannot seek.
    pub fn put_back(&mut self) {
        self.repeat = true;
    }

    fn advance(&mut self) -> Result<bool, Error> {
        self.bytes.clear();
        loop {
            let chunk = match self.input.fill_buf() {
                Ok([]) if self.bytes.is_empty() => return Ok(false),
                Ok([]) => break,
                Ok(chunk) => chunk,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                Err(cause) => return Err(Error::Read { path: self.path.clone(), cause }),
            };
            if std::mem::take(&mut self.after_cr) && chunk[0] == b'\n' {
                self.input.consume(1);
                continue;
            }
            let length = chunk.iter().position(|b| matches!(b, b'\n' | b'\r'));
            let length = length.unwrap_or(chunk.len());
            if self.bytes.len() + length > MAX_ROW_BYTES {
                return Err(Problem::TooLong.on_line(&self.path, self.number + 1));
            }
            self.bytes.extend_from_slice(&chunk[..length]);
            let ending = chunk.get(length).copied();
            self.input.consume(length + usize::from(ending.is_some()));
            if ending.is_some() {
                self.after_cr = ending == Some(b'\r');
                break;
            }
        }
        self.number += 1;
        Ok(true)
    }
}
