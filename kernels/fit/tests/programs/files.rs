//! The files that the programs read and write.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;
use tempfile::TempDir;
use vicugna_table::Reader;
use vicugna_testing::Program;

/// A row of an output file.
#[derive(Debug, PartialEq)]
pub struct Fitted {
    /// The id, status, hit count and charge.
    pub labels: (i64, String, i64, i64),
    pub chi2: f64,
    pub state: [f64; 6],
    pub covariance: Vec<f64>,
}

pub fn covariance_columns() -> Vec<String> {
    (0..6).flat_map(|i| (0..=i).map(move |j| format!("c{i}{j}"))).collect()
}

pub fn read_fits(path: &Path) -> Result<Vec<Fitted>> {
    let covariance = covariance_columns();
    let mut columns =
        vec!["track_id", "status", "n_hits", "q", "chi2", "x", "y", "z", "ipt", "phi", "theta"];
    columns.extend(covariance.iter().map(String::as_str));
    let (mut reader, mut all) = (Reader::open(path, &columns)?, Vec::new());
    while let Some(row) = reader.next_row()? {
        let numbers = (4..columns.len()).map(|i| row.f64(i)).collect::<Result<Vec<_>, _>>()?;
        let labels = (row.i64(0)?, row.text(1).to_owned(), row.i64(2)?, row.i64(3)?);
        all.push(Fitted {
            labels,
            chi2: numbers[0],
            state: numbers[1..7].try_into()?,
            covariance: numbers[7..].to_vec(),
        });
    }
    Ok(all)
}

/// A folder with `tracks.csv` and `hits.csv`, given their rows.
pub fn write_input(tracks: &str, hits: &str) -> Result<TempDir> {
    let (folder, covariance) = (tempfile::tempdir()?, covariance_columns().join(","));
    std::fs::write(
        folder.path().join("tracks.csv"),
        format!("track_id,q,x,y,z,ipt,phi,theta,{covariance}\n{tracks}"),
    )?;
    std::fs::write(
        folder.path().join("hits.csv"),
        format!("track_id,x,y,z,v00,v10,v11,v20,v21,v22\n{hits}"),
    )?;
    Ok(folder)
}

/// The covariance columns of a seed.
pub const PRIOR: &str = "4e-4,1e-5,4e-4,0,0,4e-4,0,0,0,1e-3,0,0,0,0,1e-6,0,0,0,0,0,1e-6";
/// The covariance columns of a hit.
pub const NOISE: &str = "1e-5,0,1e-5,0,0,1e-5";

/// A program's report, and the fits that it writes.
pub fn fits(program: Program, folder: &Path, arguments: &str) -> Result<(Value, Vec<Fitted>)> {
    let scratch = tempfile::tempdir()?;
    let path = scratch.path().join("out.csv");
    let report = program.report(folder, &format!("{arguments} --output {}", path.display()))?;
    Ok((report, read_fits(&path)?))
}

/// The flags that name the files of [`write_input`].
pub const FILES: &str = "--tracks tracks.csv --hits hits.csv";
