//! Numbered lines of bounded length, as the `csv` crate's parser finds them.
//!
//! Quotes count for nothing at this stage, so that a stray one in a title or a comment cannot
//! swallow the rows below it.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use csv_core::ReadRecordResult;

use crate::source::Source;
use crate::{Error, MAX_ROW_BYTES, Problem, input_name, open_text};

/// UTF-8 never has this byte. With it as the delimiter, a whole line is one field.
const NO_DELIMITER: u8 = 0xff;

/// A line without its ending.
#[derive(Debug, Default)]
pub(crate) struct Line {
    /// Its physical number, from 1.
    pub number: u64,
    pub text: String,
}

/// The lines of a file, except the empty ones.
#[derive(Debug)]
pub(crate) struct Lines {
    /// What messages call the file.
    pub path: PathBuf,
    /// Lines that were read ahead, and are returned before any others. A pipe cannot seek.
    pub pending: VecDeque<Line>,
    input: BufReader<Box<dyn Source>>,
    parser: csv_core::Reader,
    /// Room for the longest line and one more byte.
    buffer: Vec<u8>,
    endings: Endings,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let name = input_name(path);
        let text = open_text(path).map_err(|cause| Error::Read { path: name.into(), cause })?;
        Ok(Self {
            path: name.into(),
            pending: VecDeque::new(),
            input: BufReader::with_capacity(1 << 16, Box::new(text)),
            parser: csv_core::ReaderBuilder::new().delimiter(NO_DELIMITER).quoting(false).build(),
            buffer: vec![0; MAX_ROW_BYTES + 1],
            endings: Endings::default(),
        })
    }

    /// Replaces `line` by the next one. Returns false at the end of the file.
    pub fn read(&mut self, line: &mut Line) -> Result<bool, Error> {
        if let Some(pending) = self.pending.pop_front() {
            *line = pending;
            return Ok(true);
        }
        let mut length = 0;
        loop {
            let chunk = match self.input.fill_buf() {
                Ok(chunk) => chunk,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                Err(cause) => return Err(Error::Read { path: self.path.clone(), cause }),
            };
            let (result, read, written, _) =
                self.parser.read_record(chunk, &mut self.buffer[length..], &mut [0]);
            length += written;

            // The parser has read any empty lines, then the text, then at most one byte of ending.
            let ending = usize::from(result == ReadRecordResult::Record && read > 0);
            self.endings.count(&chunk[..read - written - ending]);
            let number = self.endings.total + 1;
            self.endings.follows_cr &= written == 0;
            self.endings.count(&chunk[read - ending..read]);
            self.input.consume(read);

            match result {
                ReadRecordResult::End => return Ok(false),
                _ if length > MAX_ROW_BYTES => {
                    return Err(Problem::TooLong.on_line(&self.path, number));
                }
                ReadRecordResult::Record => {
                    let text = str::from_utf8(&self.buffer[..length])
                        .map_err(|_| Problem::NotText.on_line(&self.path, number))?;
                    line.number = number;
                    // Files that were joined have a byte-order mark at the start of each part.
                    text.trim_start_matches('\u{feff}').clone_into(&mut line.text);
                    return Ok(true);
                }
                _ => {}
            }
        }
    }
}

/// Counts LF, CRLF and a lone CR as one line ending each. The parser's own count misses a lone CR.
#[derive(Debug, Default)]
struct Endings {
    total: u64,
    /// Whether the last byte of the input so far was a CR.
    follows_cr: bool,
}

impl Endings {
    fn count(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.total += u64::from(byte == b'\r' || (byte == b'\n' && !self.follows_cr));
            self.follows_cr = byte == b'\r';
        }
    }
}
