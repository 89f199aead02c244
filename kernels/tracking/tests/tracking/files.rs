//! Tables that the tests read and write.

use std::path::Path;

use anyhow::Result;
use tempfile::TempDir;
use vicugna::BackendKind;
use vicugna_table::Reader;
use vicugna_testing::Program;

/// Numbers from some columns, with NaN for an empty field.
pub fn columns<const N: usize>(path: &Path, names: &str) -> Result<Vec<[f64; N]>> {
    let names: Vec<_> = names.split(',').collect();
    let (mut reader, mut rows) = (Reader::open(path, &names)?, Vec::new());
    while let Some(row) = reader.next_row()? {
        let mut numbers = [f64::NAN; N];
        for i in (0..N).filter(|&i| !row.text(i).is_empty()) {
            numbers[i] = row.f64(i)?;
        }
        rows.push(numbers);
    }
    Ok(rows)
}

/// The column `status`.
pub fn statuses(path: &Path) -> Result<Vec<String>> {
    let (mut reader, mut all) = (Reader::open(path, &["status"])?, Vec::new());
    while let Some(row) = reader.next_row()? {
        all.push(row.text(0).to_owned());
    }
    Ok(all)
}

/// A folder with these files.
pub fn folder_with(files: &[(&str, &str)]) -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    files.iter().try_for_each(|(name, text)| std::fs::write(folder.path().join(name), text))?;
    Ok(folder)
}

/// A map out to r = 100 cm and |z| = 200 cm, whose field curves.
pub fn small_map() -> String {
    let row = |node: i32| {
        let (r, z) = (f64::from(node % 5 * 25), f64::from(node / 5 * 50 - 200));
        format!("{r},{z},{},{}\n", r * z / 4e4, 3.0 - z * z / 4e4)
    };
    // In no order.
    "r_cm,z_cm,br_tesla,bz_tesla\n".to_owned()
        + &(0..45).map(|k| row(k * 7 % 45)).collect::<String>()
}

/// Whether it runs too slowly for a sample of full size.
pub fn is_slow(program: Program) -> bool {
    cfg!(debug_assertions) || program.target.kind == BackendKind::Checked
}
