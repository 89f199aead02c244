//! Tests of the public interface, on real files.

mod blanks;
mod properties;
mod read;
mod write;

use vicugna_table::{Error, Reader, Row};

/// Maps every row of a file `t.csv`. An error comes back as its message, less the folder.
fn rows<T>(
    content: impl AsRef<[u8]>,
    columns: &[&str],
    each: impl Fn(Row<'_>) -> Result<T, Error>,
) -> Result<Vec<T>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.csv");
    std::fs::write(&path, content).unwrap();
    let read = || {
        let mut reader = Reader::open(&path, columns)?;
        let mut values = Vec::new();
        while let Some(row) = reader.next_row()? {
            values.push(each(row)?);
        }
        Ok(values)
    };
    read().map_err(|error: Error| error.to_string().replace(path.to_str().unwrap(), "t.csv"))
}
