//! Writes a table field by field.

use std::fmt::{Display, Write};
use std::io;
use std::path::{Path, PathBuf};

use crate::path::output_name;
use crate::target::Output;
use crate::{Error, Problem};

/// Writes comma-separated UTF-8, and replaces an existing file only in [`finish`](Self::finish).
///
/// If it is dropped unfinished, or the process is killed, the folder stays as it was. A replaced
/// file keeps its permissions, and a symbolic link keeps pointing at it. Devices and pipes are
/// written directly. `-` is standard output, and a name that ends in `.gz` is gzipped.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("fit.csv");
/// let mut writer = vicugna_table::Writer::create(&path, &["track_id", "chi2"])?;
/// writer.field(42)?;
/// writer.field(1.5)?;
/// writer.end_row()?;
/// writer.finish()?;
/// assert_eq!(std::fs::read_to_string(&path)?, "track_id,chi2\n42,1.5\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use = "the table is discarded unless `finish` is called"]
pub struct Writer {
    path: PathBuf,
    output: csv::Writer<Output>,
    text: String,
    columns: usize,
    /// The fields so far in the current row.
    fields: usize,
    line: u64,
    failed: bool,
}

impl Writer {
    /// Starts a table with the header `columns`.
    pub fn create(path: &Path, columns: &[&str]) -> Result<Writer, Error> {
        let name = output_name(path);
        let target =
            Output::open(path).map_err(|cause| Error::Write { path: name.into(), cause })?;
        // Declaring the comment mark gets it quoted, so that such a row reads back as data.
        let output = csv::WriterBuilder::new()
            .comment(Some(b'#'))
            .buffer_capacity(1 << 16)
            .from_writer(target);
        let mut writer = Self {
            path: name.into(),
            output,
            text: String::new(),
            columns: columns.len(),
            fields: 0,
            line: 1,
            failed: false,
        };
        columns.iter().try_for_each(|name| writer.field(name))?;
        writer.end_row()?;
        Ok(writer)
    }

    /// Adds a field to the current row, in quotes if it needs them.
    pub fn field(&mut self, value: impl Display) -> Result<(), Error> {
        self.text.clear();
        write!(self.text, "{value}").map_err(|cause| self.fail(io::Error::other(cause)))?;
        self.output.write_field(&self.text).map_err(|cause| self.fail_csv(cause))?;
        self.fields += 1;
        self.line += self.text.bytes().filter(|&byte| byte == b'\n').count() as u64;
        Ok(())
    }

    /// Ends the current row, which must have one field for each column.
    pub fn end_row(&mut self) -> Result<(), Error> {
        if self.fields != self.columns {
            self.failed = true;
            let advice = "write one field for each column";
            let problem =
                Problem::FieldCount { found: self.fields, expected: self.columns, advice };
            return Err(problem.on_line(&self.path, self.line));
        }
        self.output.write_record(None::<&[u8]>).map_err(|cause| self.fail_csv(cause))?;
        self.fields = 0;
        self.line += 1;
        Ok(())
    }

    /// Puts the table in place, unless a row is still open or an earlier call failed.
    pub fn finish(self) -> Result<(), Error> {
        if self.failed || self.fields != 0 {
            return Err(Problem::Incomplete.on_line(&self.path, self.line));
        }
        let target = self.output.into_inner().map_err(|error| error.into_error());
        target.and_then(Output::finish).map_err(|cause| Error::Write { path: self.path, cause })
    }

    fn fail(&mut self, cause: io::Error) -> Error {
        self.failed = true;
        Error::Write { path: self.path.clone(), cause }
    }

    /// Keeps the system's error kind, by which a caller can tell a closed pipe.
    fn fail_csv(&mut self, cause: csv::Error) -> Error {
        let kind = match cause.kind() {
            csv::ErrorKind::Io(cause) => cause.kind(),
            _ => io::ErrorKind::Other,
        };
        self.fail(io::Error::new(kind, cause))
    }
}
