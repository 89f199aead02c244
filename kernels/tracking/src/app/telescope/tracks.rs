//! A telescope's planes and tracks, and the file that holds them.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::Path;

use vicugna::Float;
use vicugna_app::numbers;
use vicugna_matrix::Symmetric;
use vicugna_table::{Error, Reader, Row};

use crate::telescope::{MAX_COORDINATE, MAX_PLANES, MAX_VARIANCE, MIN_VARIANCE};
use crate::{Hit, Plane, Site};

/// How far, in mm, the hits of one plane may differ in x.
const FLATNESS: f64 = 1.0;

/// A plane of the telescope.
#[derive(Clone, Copy)]
pub struct Layer {
    pub id: i64,
    pub x: f64,
}

#[derive(Clone, Copy)]
pub struct Measurement {
    /// The plane's place among all, by x.
    pub layer: usize,
    pub position: [f64; 3],
    /// Of y and z. It is infinite for a coordinate that is not measured.
    pub variances: [f64; 2],
}

pub struct Track {
    pub id: i64,
    /// By x.
    pub hits: Vec<Measurement>,
    /// The true y and z on each layer, if it is simulated.
    pub truth: Vec<[f64; 2]>,
}

impl Track {
    /// The layers from its first hit to its last.
    pub fn span(&self) -> Range<usize> {
        self.hits
            .first()
            .zip(self.hits.last())
            .map_or(0..0, |(first, last)| first.layer..last.layer + 1)
    }

    /// Each layer of its span, with the x of its hit there, or else of the plane, and any hit.
    pub fn crossings(
        &self,
        layers: &[Layer],
    ) -> impl Iterator<Item = (usize, f64, Option<&Measurement>)> {
        let mut hits = self.hits.iter().peekable();
        self.span().map(move |layer| {
            let hit = hits.next_if(|hit| hit.layer == layer);
            (layer, hit.map_or(layers[layer].x, |hit| hit.position[0]), hit)
        })
    }

    /// Where the fit puts the origin, so that `f32` has its digits for the track wherever that is.
    /// Each coordinate is that of the first hit that measures it about as well as any.
    pub fn origin(&self) -> [f64; 3] {
        let well_measured = |axis: usize| {
            let variances = self.hits.iter().map(|hit| hit.variances[axis]);
            let least = variances.fold(f64::INFINITY, f64::min);
            let hit = self.hits.iter().find(|hit| hit.variances[axis] <= 100.0 * least);
            hit.map_or(0.0, |hit| hit.position[axis + 1])
        };
        [self.hits.first().map_or(0.0, |hit| hit.position[0]), well_measured(0), well_measured(1)]
    }

    /// The number of coordinates that its hits measure.
    pub fn measured_coordinates(&self) -> u32 {
        let variances = self.hits.iter().flat_map(|hit| hit.variances);
        variances.filter(|variance| variance.is_finite()).count() as u32
    }

    /// What the kernel reads for its crossings.
    pub fn sites<F: Float>(
        &self,
        layers: &[Layer],
        material: f64,
    ) -> impl Iterator<Item = Site<F>> {
        let origin = self.origin();
        self.crossings(layers).map(move |(_, x, hit)| {
            let ([_, y, z], [var_y, var_z]) =
                hit.map_or((origin, [1.0; 2]), |hit| (hit.position, hit.variances));
            let (local, covariance) = ([y - origin[1], z - origin[2]], [var_y, 0.0, var_z]);
            Site {
                plane: Plane::at_x(F::of(x - origin[0])),
                material: F::of(material),
                hit: Hit { local: local.map(F::of), covariance: Symmetric(covariance.map(F::of)) },
                hits: hit.is_some().into(),
            }
        })
    }
}

/// The variance in a column. It is infinite if the field is empty, or beyond [`MAX_VARIANCE`].
fn read_variance(row: &Row<'_>, column: usize) -> Result<f64, Error> {
    let text = row.text(column);
    if text.is_empty() || text.parse() == Ok(f64::INFINITY) {
        return Ok(f64::INFINITY);
    }
    let [variance] = numbers::<f64, 1>(row, column)?;
    if variance < MIN_VARIANCE {
        let message = format!(
            "the variance is {text}; it must be at least 1e-12, or empty if the coordinate is not \
             measured"
        );
        return Err(row.error(column, message));
    }
    Ok(if variance > MAX_VARIANCE { f64::INFINITY } else { variance })
}

/// A row's position and variances. A coordinate that is not measured is not read, and is zero.
fn read_hit(row: &Row<'_>) -> Result<([f64; 3], [f64; 2]), Error> {
    let variances = [read_variance(row, 5)?, read_variance(row, 6)?];
    if variances == [f64::INFINITY; 2] {
        return Err(row.error(5, "the hit measures neither y nor z; for a hole, leave the row out"));
    }
    let mut position = [0.0; 3];
    for axis in (0..3).filter(|&axis| axis == 0 || variances[axis - 1].is_finite()) {
        [position[axis]] = numbers::<f64, 1>(row, 2 + axis)?;
        if position[axis].abs() > MAX_COORDINATE {
            return Err(row.error(2 + axis, "the coordinate is beyond the limit of 1e9 mm"));
        }
    }
    Ok((position, variances))
}

/// The planes by x, and the tracks in the order in which they first appear.
pub fn read(path: &Path) -> Result<(Vec<Layer>, Vec<Track>), Error> {
    let mut reader = Reader::open(path, &["track_id", "plane", "x", "y", "z", "var_y", "var_z"])?;
    // For each plane: its number in the order of appearance, its first line, and its hits' x.
    let mut planes = BTreeMap::<i64, (usize, u64, Vec<f64>)>::new();
    let (mut tracks, mut places, mut lines) = (Vec::new(), HashMap::new(), HashMap::new());
    while let Some(row) = reader.next_row()? {
        let id = row.i64(0)?;
        let plane = row.i64(1)?;
        let (position, variances) = read_hit(&row)?;
        if let Some(line) = lines.insert((id, plane), row.line()) {
            let message =
                format!("track {id} also has a hit on plane {plane} on line {line}; keep one");
            return Err(row.error(1, message));
        }

        let known = planes.len();
        let (layer, line, xs) = planes.entry(plane).or_insert((known, row.line(), Vec::new()));
        xs.push(position[0]);
        if *layer == MAX_PLANES {
            return Err(
                row.error(1, format!("there are more planes than the limit of {MAX_PLANES}"))
            );
        }
        if (position[0] - xs[0]).abs() > FLATNESS {
            let message = format!(
                "plane {plane} is at x = {} on line {line}; its hits must agree to {FLATNESS} mm",
                xs[0]
            );
            return Err(row.error(2, message));
        }
        let place = *places.entry(id).or_insert_with(|| {
            tracks.push(Track { id, hits: Vec::new(), truth: Vec::new() });
            tracks.len() - 1
        });
        tracks[place].hits.push(Measurement { layer: *layer, position, variances });
    }

    let median = |(id, (number, _, mut xs)): (i64, (usize, u64, Vec<f64>))| {
        xs.sort_by(f64::total_cmp);
        (number, Layer { id, x: xs[xs.len() / 2] })
    };
    let mut layers: Vec<_> = planes.into_iter().map(median).collect();
    layers.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));
    let mut ranks = vec![0; layers.len()];
    layers.iter().enumerate().for_each(|(rank, (number, _))| ranks[*number] = rank);
    for track in &mut tracks {
        track.hits.iter_mut().for_each(|hit| hit.layer = ranks[hit.layer]);
        track.hits.sort_by_key(|hit| hit.layer);
    }
    Ok((layers.into_iter().map(|(_, layer)| layer).collect(), tracks))
}
