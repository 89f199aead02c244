//! Tables in and out.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use vicugna::Float;
use vicugna_table::{Error, Row, Writer};

/// The numbers in the columns from `first` on, which must be finite in this precision.
pub fn numbers<F: Float, const N: usize>(row: &Row<'_>, first: usize) -> Result<[F; N], Error> {
    let mut all = [F::default(); N];
    for (column, number) in (first..).zip(&mut all) {
        *number =
            F::of(if size_of::<F>() == 4 { row.f32(column)?.into() } else { row.f64(column)? });
    }
    Ok(all)
}

/// A table of results, if there is a path for one. It may not replace one of the `inputs`.
pub fn create_output(
    path: Option<&Path>,
    columns: &[&str],
    inputs: &[&Option<PathBuf>],
) -> anyhow::Result<Option<Writer>> {
    let Some(path) = path else { return Ok(None) };
    if let Some(target) = path.canonicalize().ok().filter(|target| target.is_file()) {
        let mut inputs = inputs.iter().copied().flatten();
        let is_input = inputs.any(|input| input.canonicalize().is_ok_and(|input| input == target));
        ensure!(!is_input, "{} is an input file; write the output elsewhere", path.display());
    }
    Ok(Some(Writer::create(path, columns)?))
}
