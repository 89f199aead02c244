//! Reads a table row by row.

use std::cell::RefCell;
use std::fmt::Display;
use std::path::Path;

use crate::error::excerpt;
use crate::fields::{Delimiter, End, Fields};
use crate::header::{Header, same_name};
use crate::lines::{Line, Lines};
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
    /// The line that was read last.
    line: Line,
    fields: Fields,
    /// The number of the line on which the current row starts.
    row_start: u64,
}

impl Reader {
    /// Opens `path`, or standard input for `-`, and finds the header that names all of `columns`.
    pub fn open(path: &Path, columns: &[&str]) -> Result<Reader, Error> {
        let mut lines = Lines::open(path)?;
        let header = Header::find(&mut lines, columns)?;
        let numbers = RefCell::new(Numbers::new(header.delimiter));
        let fields = Fields::new(header.delimiter);
        Ok(Self { lines, header, numbers, line: Line::default(), fields, row_start: 0 })
    }

    /// The next row that holds data, or `None` at the end.
    ///
    /// Read up to `None` before using the values: only the end of the file can show that nothing
    /// settles the meaning of a number like `1,234`.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>, Error> {
        while self.lines.read(&mut self.line)? {
            self.row_start = self.line.number;
            let end = self.fields.split(&self.line.text);
            if self.header.delimiter.comment(&self.line.text).is_some() {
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
        match self.numbers.get_mut().unsettled() {
            Some((cell, problem)) => Err(self.at(cell, problem)),
            None => Ok(None),
        }
    }

    /// Refuses a comment that may be part of the table, such as a row that starts with `#N/A`.
    fn check_comment(&mut self) -> Result<(), Error> {
        let header = &self.header;
        let fields = &mut self.fields;
        let has_blanks = header.delimiter == Delimiter::Blanks;
        let may_be_row = if has_blanks {
            // Any sentence has blanks, so the number of fields alone says little.
            let has_numbers = 2 * header.numbers_in(fields) >= header.positions.len();
            // A lone `#` cannot be the value of a wanted column.
            let is_lone_mark = fields.get(0) == "#" && header.positions.contains(&0);
            fields.len() == header.named && has_numbers && !is_lone_mark
        } else {
            fields.len() >= header.named && (header.named == 1 || !fields.is_empty_from(1))
        };
        if may_be_row {
            return Err(self.in_row(0, Problem::CommentOrRow));
        }
        if has_blanks && header.is_reordered_in(&self.line, fields) {
            return Err(Problem::RepeatedHeader.on_line(&self.lines.path, self.row_start));
        }
        Ok(())
    }

    /// Reads the rest of a row that has line breaks inside quotes.
    fn close_quotes(&mut self, mut end: End) -> Result<(), Error> {
        let delimiter = self.header.delimiter;
        let mut bytes = self.line.text.len() as u64;
        while end != End::Complete {
            let previous = self.line.number;
            // Blank-separated files have one row on each line.
            let may_continue = end == End::InQuotes && delimiter != Delimiter::Blanks;
            let continues = may_continue && self.lines.read(&mut self.line)?;
            let line_breaks = self.line.number - previous;
            bytes += self.line.text.len() as u64 + line_breaks;
            if !continues || bytes > MAX_ROW_BYTES as u64 {
                return Err(self.in_row(self.fields.len(), Problem::Quote));
            }
            end = self.fields.resume(line_breaks as usize - 1, &self.line.text);
        }
        // Two stray quotes, such as ditto marks, make one valid field of the rows between them.
        let holds_a_row = |field: &str| {
            field.contains('\n')
                && field.matches(char::from(delimiter.byte())).count() + 1 >= self.header.named
        };
        match self.fields.untrimmed().position(holds_a_row) {
            Some(position) => Err(self.in_row(position, Problem::Quote)),
            None => Ok(()),
        }
    }

    /// Refuses a row whose fields may not be under their names.
    fn check_length(&self) -> Result<(), Error> {
        let Self { header, fields, .. } = self;
        let found = fields.len();
        let expected = header.names.len();
        let commas = header.delimiter == Delimiter::Comma;
        let wrong_count = |position, advice| {
            Err(self.in_row(position, Problem::FieldCount { found, expected, advice }))
        };
        if header.delimiter == Delimiter::Blanks && found != expected {
            // Nothing shows which field is missing or split, so the error names no column.
            let advice = "blanks separate the columns, so fill every empty cell, \
                          and quote names and text that hold a blank";
            let problem = Problem::FieldCount { found, expected, advice };
            return Err(problem.on_line(&self.lines.path, self.row_start));
        }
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
            return Err(self.in_row(header.named, Problem::Unnamed(excerpt(unnamed))));
        }
        Ok(())
    }

    /// An error in the field at `position` of the current row.
    fn in_row(&self, position: usize, problem: Problem) -> Error {
        self.at((self.row_start, position), problem)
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

    /// Column `i` without quotes or padding. Bytes that are not valid text appear as U+FFFD.
    #[inline]
    pub fn text(&self, i: usize) -> &'a str {
        self.reader.fields.get(self.reader.header.positions[i])
    }

    /// The physical line on which the row starts, from 1.
    pub fn line(&self) -> u64 {
        self.reader.row_start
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
        let text = self.text(i);
        let cell = self.cell(i);
        parser(&mut self.reader.numbers.borrow_mut(), text, cell).map_err(|problem| {
            let is_name = same_name(text, &self.reader.header.names[cell.1]);
            self.reader.at(cell, if is_name { Problem::RepeatedHeader } else { problem })
        })
    }
}
