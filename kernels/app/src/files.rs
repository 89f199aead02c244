//! Tables in and out.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::ensure;
use vicugna::Float;
use vicugna_table::{Error, Row, Writer, is_standard_input, is_standard_output};

/// The numbers in the columns from `first` on, which must be finite in this precision.
pub fn numbers<F: Float, const N: usize>(row: &Row<'_>, first: usize) -> Result<[F; N], Error> {
    let mut all = [F::default(); N];
    for (column, number) in (first..).zip(&mut all) {
        *number =
            F::of(if size_of::<F>() == 4 { row.f32(column)?.into() } else { row.f64(column)? });
    }
    Ok(all)
}

/// Set once the program writes a table to standard output, which the report must then leave alone.
static TABLE_IS_ON_STDOUT: AtomicBool = AtomicBool::new(false);

pub(crate) fn table_is_on_stdout() -> bool {
    TABLE_IS_ON_STDOUT.load(Ordering::Relaxed)
}

/// A table of results, if there is a path for one.
///
/// It may not replace one of the `inputs`, and at most one of those may be standard input. If the
/// table goes to standard output, [`finish`](crate::finish) prints the report to standard error.
pub fn create_output(
    path: Option<&Path>,
    columns: &[&str],
    inputs: &[&Option<PathBuf>],
) -> anyhow::Result<Option<Writer>> {
    let inputs: Vec<&Path> = inputs.iter().filter_map(|input| input.as_deref()).collect();
    ensure!(
        inputs.iter().filter(|input| is_standard_input(input)).count() <= 1,
        "only one file can come from standard input; give a path for the other"
    );
    let Some(path) = path else { return Ok(None) };
    if let Some(target) = regular_file(path, "/dev/stdout") {
        let is_target = |input: &&Path| regular_file(input, "/dev/stdin").as_ref() == Some(&target);
        ensure!(
            !inputs.iter().any(is_target),
            "{} is an input file; write the output elsewhere",
            target.display()
        );
    }
    TABLE_IS_ON_STDOUT.fetch_or(is_standard_output(path), Ordering::Relaxed);
    Ok(Some(Writer::create(path, columns)?))
}

/// The full path of the regular file behind `path`, if there is one. `-` stands for `stream`.
fn regular_file(path: &Path, stream: &str) -> Option<PathBuf> {
    let path = if path.as_os_str() == "-" { Path::new(stream) } else { path };
    path.canonicalize().ok().filter(|file| file.is_file())
}
