//! What can go wrong, and how it is put to the user.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use crate::{MAX_HEADER_LINE, MAX_ROW_BYTES};

/// A failure to read or write a table. It displays as one complete line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system could not open or read the file.
    #[error("cannot read {}: {cause}; check the path and its permissions", path.display())]
    Read {
        /// The path as given, or the name of a standard stream.
        path: PathBuf,
        /// What the system reported.
        cause: io::Error,
    },
    /// The system could not create, write or replace the file.
    #[error("cannot write {}: {cause}; check the path, its permissions and the free space", path.display())]
    Write {
        /// The path as given, or the name of a standard stream.
        path: PathBuf,
        /// What the system reported.
        cause: io::Error,
    },
    /// The table's content is wrong or ambiguous.
    #[error("{place}: {problem}")]
    Content {
        /// Where.
        place: Box<Place>,
        /// What.
        problem: Problem,
    },
}

/// A position in a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The path as given, or the name of a standard stream.
    pub path: PathBuf,
    /// The physical line, from 1.
    pub line: u64,
    /// The column's number in the file, from 1, and its name, if one column is at fault.
    pub column: Option<(usize, String)>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, line {}", self.path.display(), self.line)?;
        match &self.column {
            Some((number, name)) if name.is_empty() => write!(f, ", column {number}"),
            Some((number, name)) => write!(f, ", column {number} ({name})"),
            None => Ok(()),
        }
    }
}

/// What is wrong with a table's content. Text quoted from the file is shortened.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The file has no header, and holds zero bytes as binary files do.
    #[error(
        "not text (a workbook, compressed but not named .gz, or UTF-16 with no byte-order mark?); \
         unpack it, or save it as \"CSV UTF-8\""
    )]
    NotText,
    /// A line or row is past [`MAX_ROW_BYTES`].
    #[error("the row is longer than the limit of {MAX_ROW_BYTES} bytes; put one row on each line")]
    TooLong,
    /// No line looks like the header.
    #[error(
        "the file is empty or has no header in its first {MAX_HEADER_LINE} lines and \
         {MAX_ROW_BYTES} bytes; start it with the column names, \
         separated by commas, semicolons, tabs or spaces: {0}"
    )]
    NoHeader(String),
    /// The line most like a header lacks wanted columns.
    #[error("the header {header:?} has no column {missing}; add or rename it")]
    MissingColumns {
        /// The names that it lacks.
        missing: String,
        /// The line.
        header: String,
    },
    /// A wanted column is there twice.
    #[error("column {0} has the same name; remove or rename one of them")]
    RepeatedColumn(usize),
    /// The header is there twice.
    #[error("the header appears again; keep only one, above the data")]
    RepeatedHeader,
    /// Skipping a line as a title would lose data.
    #[error("this looks like data, but the header is on line {0}; move the header above it")]
    DataAboveHeader(u64),
    /// A row and the header differ in length.
    #[error("the header has {expected} fields and this row {found}; {advice}")]
    FieldCount {
        /// The row's length.
        found: usize,
        /// The header's length.
        expected: usize,
        /// The likely fix.
        advice: &'static str,
    },
    /// A number lies past the last named column of a comma-separated file.
    #[error("{0:?} is under no name; write decimals with a point, or name the column")]
    Unnamed(String),
    /// A full row starts with `#`.
    #[error("a row that starts with # may be data or a comment; delete it, or remove the #")]
    CommentOrRow,
    /// A quoted field does not end where a field should.
    #[error("the opening quote is not closed at the end of the field; close or remove it")]
    Quote,
    /// A field that should hold a number is empty.
    #[error("the value is missing; fill it in or delete the row")]
    Empty,
    /// A field is not a number.
    #[error("{0:?} is not a number; write it like -1234.5 or 1.2e-3, with no unit or grouping")]
    NotANumber(String),
    /// A field is NaN or infinite.
    #[error("{0:?} is not finite; correct it or delete the row")]
    NotFinite(String),
    /// A number is too large for its type.
    #[error("{0:?} is outside the range of {1}; check the value and its unit")]
    OutOfRange(String, &'static str),
    /// A number has a fraction, or may have lost digits.
    #[error("{0:?} is not an exact integer; write all its digits, with no fraction or exponent")]
    NotAnInteger(String),
    /// The file has both marks, and one of them may separate thousands.
    #[error(
        "{value:?} and {earlier:?} on line {line} mix points and commas, so one may separate \
         thousands; use one decimal mark and no thousands separators"
    )]
    MixedMarks {
        /// This value.
        value: String,
        /// A value with the other mark.
        earlier: String,
        /// The line of `earlier`.
        line: u64,
    },
    /// Nothing in the file tells a decimal mark from a thousands separator.
    #[error(
        "{0:?} may have a decimal mark or a thousands separator, and no other value settles it; \
         write {0}0 for a decimal, or remove the thousands separators"
    )]
    AmbiguousMark(String),
    /// [`Writer::finish`](crate::Writer::finish) was called after a failure or within a row.
    #[error("the table is incomplete; end every row, and stop at the first failed write")]
    Incomplete,
    /// The caller's own check, from [`Row::error`](crate::Row::error).
    #[error("{0}")]
    Invalid(String),
}

impl Problem {
    pub(crate) fn on_line(self, path: &Path, line: u64) -> Error {
        let place = Place { path: path.into(), line, column: None };
        Error::Content { place: Box::new(place), problem: self }
    }

    /// `position` counts from 0.
    pub(crate) fn in_column(self, path: &Path, line: u64, position: usize, name: &str) -> Error {
        let name = excerpt(name).replace(char::is_control, " ");
        let place = Place { path: path.into(), line, column: Some((position + 1, name)) };
        Error::Content { place: Box::new(place), problem: self }
    }
}

/// Shortens text from the file, so that a message stays readable.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
