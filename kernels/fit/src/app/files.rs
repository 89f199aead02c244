//! The CSV files of tracks, hits and results.

use std::collections::HashMap;
use std::path::Path;

use vicugna::prelude::*;
use vicugna_app::{create_output, numbers};
use vicugna_matrix::Symmetric;
use vicugna_table::{Error, Reader, Writer, input_name};

use super::options::Options;
use crate::{Fit, Hit, Track};

const TRACK: [&str; 28] = [
    "q", "x", "y", "z", "ipt", "phi", "theta", "c00", "c10", "c11", "c20", "c21", "c22", "c30",
    "c31", "c32", "c33", "c40", "c41", "c42", "c43", "c44", "c50", "c51", "c52", "c53", "c54",
    "c55",
];
const HIT: [&str; 9] = ["x", "y", "z", "v00", "v10", "v11", "v20", "v21", "v22"];

/// What a pair of files holds, in the order of the tracks file.
pub struct Tracks<F> {
    pub ids: Vec<i64>,
    pub seeds: Vec<Track<F>>,
    pub hits: Vec<Vec<Hit<F>>>,
}

pub fn read<F: Float>(tracks: &Path, hits: &Path) -> Result<Tracks<F>, Error> {
    let (mut ids, mut seeds, mut places) = (Vec::new(), Vec::new(), HashMap::new());
    let mut reader = Reader::open(tracks, &[&["track_id"], &TRACK[..]].concat())?;
    while let Some(row) = reader.next_row()? {
        let (id, charge) = (row.i64(0)?, row.f64(1)?);
        if let Some((_, line)) = places.insert(id, (ids.len(), row.line())) {
            return Err(
                row.error(0, format!("track {id} is also on line {line}; give each its own id"))
            );
        }
        if charge.abs() != 1.0 {
            return Err(row.error(1, format!("the charge is {}; it must be 1 or -1", row.text(1))));
        }
        ids.push(id);
        let (state, covariance) = (numbers(&row, 2)?.into(), Symmetric(numbers(&row, 8)?));
        seeds.push(Track { charge: F::of(charge), state, covariance });
    }

    let mut lists = vec![Vec::new(); ids.len()];
    let mut reader = Reader::open(hits, &[&["track_id"], &HIT[..]].concat())?;
    while let Some(row) = reader.next_row()? {
        let id = row.i64(0)?;
        let Some(&(index, _)) = places.get(&id) else {
            let tracks = input_name(tracks).display();
            return Err(row.error(0, format!("track {id} is unknown: it is not in {tracks}")));
        };
        lists[index]
            .push(Hit { position: numbers(&row, 1)?, covariance: Symmetric(numbers(&row, 4)?) });
    }
    Ok(Tracks { ids, seeds, hits: lists })
}

/// The file of results, if one is wanted.
pub fn create(options: &Options) -> anyhow::Result<Option<Writer>> {
    let columns = [&["track_id", "status", "n_hits", "chi2"], &TRACK[..]].concat();
    create_output(options.output.as_deref(), &columns, &[&options.tracks, &options.hits])
}

/// Writes each track's id, charge and fit, with the digits that read back as the same numbers.
pub fn write<F: Float>(
    mut writer: Writer,
    rows: impl Iterator<Item = (i64, i8, Fit<F>)>,
) -> Result<(), Error> {
    for (id, charge, fit) in rows {
        writer.field(id)?;
        writer.field(fit.outcome())?;
        writer.field(fit.hits)?;
        writer.field(format_args!("{:?}", fit.chi2))?;
        writer.field(charge)?;
        for number in <[F; 6]>::from(fit.state).iter().chain(&fit.covariance.0) {
            writer.field(format_args!("{number:?}"))?;
        }
        writer.end_row()?;
    }
    writer.finish()
}
