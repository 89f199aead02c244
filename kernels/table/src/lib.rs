//! The CSV tables of Vicugna's mini-apps: a streaming [`Reader`] for files as people save them, and
//! a [`Writer`] that replaces a file only by a complete one.
//!
//! A file either gives the values that its author meant, or an [`Error`] that names the file, the
//! line and, where one is at fault, the column.
//!
//! | Topic | Accepted | Refused |
//! |---|---|---|
//! | Path | `-` for standard input or output; gzipped if the name ends in `.gz` | |
//! | Text | UTF-8; UTF-16 with a byte-order mark; LF, CRLF or CR; any bytes in comments and unused columns | UTF-16 with no mark |
//! | Delimiter | The header's: comma, semicolon, tab, or else runs of spaces and tabs | Any other |
//! | Header | Any order and letter case; space or `-` for `_`; extra columns; a leading `#`; titles above | A wanted column missing or repeated; data above |
//! | Rows | Padding and quotes; blank rows, rows of only delimiters and `#` comments are skipped | Too few or too many fields; a full row that starts with `#`; a stray quote |
//! | Decimal mark | Point or comma (quoted in a comma-separated file) | Thousands separators; `1,234` if any value has a point or none like `0,5` confirms it; `1.234` likewise, unless commas or blanks separate the columns |
//! | Floats | Finite values, rounded to the nearest; an exponent with `E` or Fortran's `D` | NaN, infinity, overflow |
//! | Integers | `12`, `+12`, `12.0`, `1.20e1` | `12.5`; `1e3`, which may have been rounded |
//!
//! The limits are [`MAX_ROW_BYTES`] and [`MAX_HEADER_LINE`].

#![forbid(unsafe_code)]

mod error;
mod fields;
mod header;
mod lines;
mod number;
mod path;
mod reader;
mod source;
mod target;
mod writer;

pub use error::{Error, Place, Problem};
pub use path::{input_name, is_standard_input, is_standard_output};
pub use reader::{Reader, Row};
pub use source::open_text;
pub use writer::Writer;

/// The most bytes in one line, in one row whose quoted fields span lines, or above the header.
pub const MAX_ROW_BYTES: usize = 1 << 20;

/// The last line on which the header is looked for.
pub const MAX_HEADER_LINE: u64 = 1000;
