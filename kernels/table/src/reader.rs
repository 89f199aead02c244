//! Reads a table row by row.

use std::cell::RefCell;
use std::fmt::Display;
use std::path::Path;

use crate::error::excerpt;
use crate::fields::{End, Fields, comment};
use crate::header::{Header, same_name};
use crate::lines::Lines;
use crate::number::{Cell, Numbers, looks_numeric};
use crate::{Error, MAX_ROW_BYTES, Problem};

/// Reads chosen columns of a file or pipe, one row at a time, in constant memory.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("hits.csv");
/// std::fs::write(&path, "Run 7\r\nX;Note;Track_ID\r\n-1,5;noisy;42\r\n")?;
///
/// let mut reader = vicugna_table::Reader::open(&path, &["track_id", "x"])?;
/// let mut hits = Vec::new();
/// while let Some(row) = reader.next_row()? {
///     hits.push((row.i64(0)?, row.f32(1)?));
/// }
/// assert_eq!(hits, [(42, -1.5)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Reader {
    lines: Lines,
    header: Header,
    numbers: RefCell<Numbers>,
    text: String,
    fields: Fields,
    /// The line on which the current row starts.
    line: u64,
}

impl Reader {
    /// Opens `path` and finds the header that names all of `columns`.
    pub fn open(path: &Path, columns: &[&str]) -> Result<Reader, Error> {
        let mut lines = Lines::open(path)?;
        let header = Header::find(&mut lines, columns)?;
        let numbers = RefCell::new(Numbers::new(header.delimiter));
        Ok(Self { lines, header, numbers, text: String::new(), fields: Fields::default(), line: 0 })
    }

    /// The next row that holds data, or `None` at the end.
    ///
    /// Read up to `None` before using the values: only the end of the file can show that nothing
    /// settles the meaning of a number like `1,234`.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>, Error> {
        loop {
            self.text.clear();
            if !self.lines.append_to(&mut self.text)? {
                let unsettled = self.numbers.get_mut().unsettled();
                return unsettled.map_or(Ok(None), |(cell, problem)| Err(self.at(cell, problem)));
            }
            self.line = self.lines.number;
            let end = self.fields.split(&self.text, self.header.delimiter);
            if comment(&self.text).is_some() {
                self.check_comment()?;
                continue;
            }
            if end != End::Complete {
                self.close_quotes(end)?;
            }
            if !self.fields.is_empty_from(0) {
                self.check_length()?;
                return Ok(Some(Row { reader: self }));
            }
        }
    }

    /// A row may start with `#N/A` or `#12`, and must not vanish as a comment.
    fn check_comment(&self) -> Result<(), Error> {
        let named = self.header.named;
        if self.fields.len() >= named && (named == 1 || !self.fields.is_empty_from(1)) {
            return Err(self.at((self.line, 0), Problem::CommentOrRow));
        }
        Ok(())
    }

    /// Reads the rest of a row that has line breaks inside quotes.
    fn close_quotes(&mut self, mut end: End) -> Result<(), Error> {
        let delimiter = self.header.delimiter;
        let mut bytes = self.text.len();
        while end != End::Complete {
            self.text.clear();
            let more = end == End::InQuotes && self.lines.append_to(&mut self.text)?;
            bytes += self.text.len() + 1;
            if !more || bytes > MAX_ROW_BYTES {
                return Err(self.at((self.line, self.fields.len()), Problem::Quote));
            }
            end = self.fields.resume(&self.text, delimiter);
        }
        // Two stray quotes, such as ditto marks, make one valid field of the rows between them.
        let holds_a_row = |field: &str| {
            field.contains('\n')
                && field.matches(char::from(delimiter)).count() + 1 >= self.header.named
        };
        match self.fields.untrimmed().position(holds_a_row) {
            Some(position) => Err(self.at((self.line, position), Problem::Quote)),
            None => Ok(()),
        }
    }

    /// Refuses a row whose fields may not be under their names.
    fn check_length(&self) -> Result<(), Error> {
        let Self { header, fields, line, .. } = self;
        let (found, expected) = (fields.len(), header.names.len());
        let commas = header.delimiter == b',';
        let wrong_count = |position, advice| {
            Err(self.at((*line, position), Problem::FieldCount { found, expected, advice }))
        };
        if found < header.named {
            return wrong_count(found, "complete or delete it, and use the header's delimiter");
        }
        if found > expected {
            // An empty surplus is a trailing delimiter, unless a decimal comma could have pushed
            // an optional last field there.
            let may_be_shifted = commas && !header.positions.contains(&(expected - 1));
            if may_be_shifted || !fields.is_empty_from(expected) {
                let advice = match commas {
                    true => "write decimals with a point, and quote text that holds a comma",
                    false => "remove the surplus, or quote text that holds the delimiter",
                };
                return wrong_count(expected, advice);
            }
        }
        // A header's trailing comma leaves room for the same shift.
        let unnamed = fields.get(header.named);
        if commas && !unnamed.is_empty() && looks_numeric(unnamed) {
            return Err(self.at((*line, header.named), Problem::Unnamed(excerpt(unnamed))));
        }
        Ok(())
    }

    fn at(&self, (line, position): Cell, problem: Problem) -> Error {
        self.header.error(&self.lines.path, line, position, problem)
    }
}

/// One row of a [`Reader`]. Its methods take an index into the `columns` given to
/// [`Reader::open`], and panic on an index past them.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    reader: &'a Reader,
}

impl<'a> Row<'a> {
    /// Column `i` as a finite `f32`.
    pub fn f32(&self, i: usize) -> Result<f32, Error> {
        self.parse(i, Numbers::float)
    }

    /// Column `i` as a finite `f64`.
    pub fn f64(&self, i: usize) -> Result<f64, Error> {
        self.parse(i, Numbers::float)
    }

    /// Column `i` as an exact integer.
    pub fn i64(&self, i: usize) -> Result<i64, Error> {
        self.parse(i, Numbers::integer)
    }

    /// Column `i` without quotes or padding.
    pub fn text(&self, i: usize) -> &'a str {
        self.reader.fields.get(self.reader.header.positions[i])
    }

    /// The physical line on which the row starts, from 1.
    pub fn line(&self) -> u64 {
        self.reader.line
    }

    /// An error in column `i` of this row, for the caller's own checks.
    pub fn error(&self, i: usize, message: impl Display) -> Error {
        let message = message.to_string().replace(char::is_control, " ");
        self.reader.at(self.cell(i), Problem::Invalid(message))
    }

    fn cell(&self, i: usize) -> Cell {
        (self.line(), self.reader.header.positions[i])
    }

    fn parse<T>(
        &self,
        i: usize,
        parser: impl FnOnce(&mut Numbers, &str, Cell) -> Result<T, Problem>,
    ) -> Result<T, Error> {
        let (text, cell) = (self.text(i), self.cell(i));
        parser(&mut self.reader.numbers.borrow_mut(), text, cell).map_err(|problem| {
            let is_name = same_name(text, &self.reader.header.names[cell.1]);
            self.reader.at(cell, if is_name { Problem::RepeatedHeader } else { problem })
        })
    }
}
