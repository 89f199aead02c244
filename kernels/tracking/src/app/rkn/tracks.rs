//! The tracks of `rkn`: simulated or read, and written.

use std::f64::consts::PI;
use std::path::Path;

use rand::Rng;
use vicugna::Float;
use vicugna_app::{create_output, numbers, random_for};
use vicugna_matrix::{Symmetric8, dot, scaled};
use vicugna_table::{Error, Reader, Writer};

use super::options::Options;
use crate::app::write_numbers;
use crate::{Flight, Free, Status};

const COLUMNS: [&str; 8] = ["track_id", "q", "x", "y", "z", "px", "py", "pz"];

fn rounded<F: Float>(track: Free<f64>) -> Free<F> {
    Free::from_array(track.to_array().map(F::of))
}

/// A track from the origin in any direction, whose momentum is spread evenly in its logarithm from
/// 0.2 to 10 GeV.
pub fn simulated<F: Float>(seed: u64, number: u64) -> Free<F> {
    let mut random = random_for(seed, number);
    let (cos, phi): (f64, f64) = (random.random_range(-1.0..1.0), random.random_range(-PI..PI));
    let (sin, size) = ((1.0 - cos * cos).sqrt(), 0.2 * 50f64.powf(random.random()));
    let momentum = scaled(size, [sin * phi.cos(), sin * phi.sin(), cos]);
    rounded(Free::new([0.0; 3], momentum, if random.random() { 1.0 } else { -1.0 }))
}

/// The ids and tracks of a file, as they are needed.
pub fn read<F: Float>(
    path: &Path,
) -> Result<impl Iterator<Item = Result<(i64, Free<F>), Error>> + use<F>, Error> {
    let mut reader = Reader::open(path, &COLUMNS)?;
    let mut next = move || {
        let Some(row) = reader.next_row()? else { return Ok(None) };
        let (id, charge, position) = (row.i64(0)?, row.f64(1)?, numbers::<F, 3>(&row, 2)?);
        let momentum = numbers::<f64, 3>(&row, 5)?;
        if charge.abs() != 1.0 {
            return Err(row.error(1, format!("the charge is {}; it must be 1 or -1", row.text(1))));
        }
        let size = dot(momentum, momentum).sqrt();
        if !(1e-6..=1e12).contains(&size) {
            let message = format!("the momentum is {size:e} GeV; it must be from 1e-6 to 1e12");
            return Err(row.error(5, message));
        }
        Ok(Some((id, rounded(Free::new(position.map(F::into), momentum, charge)))))
    };
    Ok(std::iter::from_fn(move || next().transpose()).fuse())
}

/// The file of results, if one is wanted.
pub fn create(options: &Options, has_covariance: bool) -> anyhow::Result<Option<Writer>> {
    let elements = Symmetric8::<f64>::POSITIONS.map(|(i, j)| format!("c{i}{j}"));
    let mut columns = [&COLUMNS[..], &["t", "path", "steps", "status", "closure"]].concat();
    columns.extend(elements.iter().map(String::as_str).filter(|_| has_covariance));
    create_output(options.output.as_deref(), &columns, &[&options.tracks, &options.field_map])
}

/// Writes a track at the far end, and how far from its start it came back, if it did.
pub fn write<F: Float>(
    writer: &mut Writer,
    (id, far, covariance): (i64, &Flight<F>, Option<Symmetric8<F>>),
    (status, closure): (Status, f64),
) -> Result<(), Error> {
    let Free { position: [x, y, z], time, direction, qop } = far.state;
    let [px, py, pz] = scaled(qop.abs().recip(), direction);
    let is_known = Status::of(far.status) != Status::Diverged;
    writer.field(id)?;
    writer.field(qop.signum())?;
    write_numbers(writer, is_known, &[x, y, z, px, py, pz, time, far.path])?;
    writer.field(far.steps)?;
    writer.field(status)?;
    write_numbers(writer, status == Status::Ok, &[closure as f32])?;
    covariance.map_or(Ok(()), |all| write_numbers(writer, is_known, &all.0))?;
    writer.end_row()
}
