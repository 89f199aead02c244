//! Tracks that cross planes of constant x, towards larger x. They are fitted in `f64`.

use vicugna::prelude::*;
use vicugna::{Aosoa, Buffer, Jagged, Queue};
use vicugna_arrays::{ArrayError, Spans, check_range, check_rows};
use vicugna_matrix::Symmetric;

use super::check_field_and_mass;
use crate::telescope::{
    MAX_COORDINATE, MAX_PLANES, MAX_VARIANCE, MIN_VARIANCE, degrees_of_freedom, kalman_fit,
};
use crate::{
    Beam, Bound, Estimate, Hit, MUON_MASS, Plane, SILICON, Site, Status, Stepper, Summary, Uniform,
};

/// What all tracks share.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The uniform field.
    pub field: [f64; 3],
    /// What is known of the particles before they are measured.
    pub beam: Beam<f64>,
    /// Their mass.
    pub mass: f64,
    /// The thickness of each plane.
    pub thickness: f64,
    /// The radiation length of its material.
    pub radiation_length: f64,
}

impl Default for Settings {
    /// Those of `kalman-fit`.
    fn default() -> Self {
        Self {
            field: [2.0, 0.0, 0.0],
            beam: Beam { momentum: 1.0, spread: 1.0, charge: 0.0 },
            mass: MUON_MASS,
            thickness: 0.5,
            radiation_length: SILICON,
        }
    }
}

/// A row for each plane that a track crosses, in the order of x.
pub struct Input<'a, B: Backend> {
    /// Where each track's rows start, and where the last one's end.
    pub offsets: &'a Buffer<i64, B>,
    /// x, y and z. A coordinate that is not measured is ignored.
    pub hit_position: &'a Buffer<[f64; 3], B>,
    /// Of y and z. It is infinite for a coordinate that is not measured, so a hole has two such.
    pub hit_variance: &'a Buffer<[f64; 2], B>,
}

/// The smoothed tracks. Every number that is not known, as those of a track that has failed, is NaN.
pub struct Output<'a, B: Backend> {
    /// y, z, φ, θ and q/p, for each row of the input.
    pub state: &'a mut Buffer<[f64; 5], B>,
    /// Their covariance, as the lower triangle row by row.
    pub covariance: &'a mut Buffer<[f64; 15], B>,
    /// The χ² of each track.
    pub chi2: &'a mut Buffer<f64, B>,
    /// Its degrees of freedom, or 0 if it has failed.
    pub ndf: &'a mut Buffer<u32, B>,
    /// Its [`Status`].
    pub status: &'a mut Buffer<u32, B>,
}

#[device]
struct Rows<'a> {
    firsts: View<'a, u32>,
    position: View<'a, [f64; 3]>,
    variance: View<'a, [f64; 2]>,
}

#[device]
impl Rows<'_> {
    /// Whether a row measures y, and whether z.
    fn measures(&self, row: usize) -> [bool; 2] {
        self.variance[row].map(|variance| variance <= MAX_VARIANCE)
    }

    /// Checks a row, and gives its plane.
    fn site(&self, row: usize, material: f64) -> Site<f64> {
        let [x, y, z] = self.position[row];
        let [var_y, var_z] = self.variance[row];
        let is_valid = var_y >= MIN_VARIANCE && var_z >= MIN_VARIANCE;
        assert!(
            is_valid,
            "`hit_variance` is below 1e-12 or NaN in row {row}; use inf for what is not measured"
        );
        let [has_y, has_z] = self.measures(row);
        let local = [if has_y { y } else { 0.0 }, if has_z { z } else { 0.0 }];
        let is_near = [x, local[0], local[1]].iter().all(|part| part.abs() <= MAX_COORDINATE);
        assert!(is_near, "`hit_position` is not finite, or beyond 1e9 mm, in row {row}");

        let has_hit = has_y || has_z;
        let unmeasured = if has_hit { f64::INFINITY } else { 1.0 };
        let covariance = Symmetric([
            if has_y { var_y } else { unmeasured },
            0.0,
            if has_z { var_z } else { unmeasured },
        ]);
        Site {
            plane: Plane::at_x(x),
            material,
            hit: Hit { local, covariance },
            hits: has_hit as u32,
        }
    }
}

#[kernel]
fn rows_to_sites<A: Acc>(acc: &A, rows: Rows, material: f64, mut sites: JaggedViewMut<Site<f64>>) {
    for track in acc.elements(sites.len()) {
        for k in 0..sites.len_of(track) {
            let row = rows.firsts[track] as usize + k;
            sites.set(track, k, rows.site(row, material));
            let is_in_order = k == 0 || rows.position[row - 1][0] < rows.position[row][0];
            assert!(
                is_in_order,
                "`hit_position` has an x in row {row} that is not above the one before"
            );
        }
    }
}

#[device]
struct Results<'a> {
    state: AtomicView<'a, [f64; 5]>,
    covariance: AtomicView<'a, [f64; 15]>,
    chi2: ViewMut<'a, f64>,
    ndf: ViewMut<'a, u32>,
    status: ViewMut<'a, u32>,
}

#[kernel]
fn estimates_to_rows<A: Acc>(
    acc: &A,
    rows: Rows,
    beam: Beam<f64>,
    estimates: JaggedView<Estimate<f64>>,
    summaries: AosoaView<Summary<f64>>,
    mut results: Results,
) {
    for track in acc.elements(summaries.len()) {
        let summary = summaries.row(track);
        results.status[track] = summary.status;
        if summary.status != Status::Ok as u32 {
            results.chi2[track] = f64::NAN;
            results.ndf[track] = 0;
            continue;
        }
        let mut measured = 0;
        for k in 0..estimates.len_of(track) {
            let row = rows.firsts[track] as usize + k;
            let Estimate { state, covariance } = estimates.get(track, k);
            let Bound { local: [y, z], phi, theta, qop, .. } = state;
            results.state.set(row, [y, z, phi, theta, qop]);
            // The time comes last, so its row ends the triangle.
            results.covariance.set(row, std::array::from_fn(|i| covariance.0[i]));
            measured +=
                rows.measures(row).iter().filter(|is_measured| **is_measured).count() as u32;
        }
        let qop_variance = estimates.get(track, 0).covariance[(4, 4)];
        results.chi2[track] = summary.chi2;
        results.ndf[track] = degrees_of_freedom(beam, measured, qop_variance);
    }
}

impl Settings {
    fn check(&self) -> Result<(), ArrayError> {
        check_field_and_mass(self.field, self.mass)?;
        check_range("momentum", self.beam.momentum, 1e-4..=1e6)?;
        check_range("momentum_spread", self.beam.spread, 0.0..=10.0)?;
        check_range("thickness", self.thickness, 0.0..=1e3)?;
        check_range("radiation_length", self.radiation_length, 1e-3..=1e9)?;
        if [-1.0, 0.0, 1.0].contains(&self.beam.charge) {
            return Ok(());
        }
        Err(ArrayError::Argument("`charge` must be 1, -1, or 0 if it is not known".into()))
    }
}

/// Enqueues the fit of every track, after a wait for the lengths of the tracks. A wrong value is a failure at the next wait.
pub fn fit<B: Backend>(
    queue: &Queue<B>,
    settings: &Settings,
    input: Input<B>,
    output: Output<B>,
) -> Result<(), ArrayError> {
    settings.check()?;
    let Output { state, covariance, chi2, ndf, status } = output;
    let of_rows = [
        ("hit_variance", input.hit_variance.len()),
        ("fits.state", state.len()),
        ("fits.covariance", covariance.len()),
    ];
    check_rows(input.hit_position.len(), "row of `hit_position`", &of_rows)?;
    let spans = Spans::new(queue, input.offsets, input.hit_position.len())?;
    let tracks = spans.counts.len();
    let of_tracks =
        [("fits.chi2", chi2.len()), ("fits.ndf", ndf.len()), ("fits.status", status.len())];
    check_rows(tracks, "track", &of_tracks)?;
    let lengths = queue.download(&spans.counts)?;
    if let Some(track) = lengths.iter().position(|len| *len as usize > MAX_PLANES) {
        let message =
            format!("`offsets` gives track {track} more planes than the limit of {MAX_PLANES}");
        return Err(ArrayError::Argument(message));
    }

    let each = WorkDiv::covering(tracks);
    let rows = || Arguments::<Rows, _> {
        firsts: &spans.firsts,
        position: input.hit_position,
        variance: input.hit_variance,
    };
    let mut sites = Jagged::with_lengths_on(queue, &lengths)?;
    let material = settings.thickness / settings.radiation_length;
    queue.enqueue(each, rows_to_sites::task(rows(), material, &mut sites))?;

    let mut estimates = Jagged::with_lengths_on(queue, &lengths)?;
    let mut summaries = Aosoa::zeroed(queue.device(), tracks)?;
    let stepper = Stepper { mass: settings.mass, ..Stepper::default() };
    let field = Uniform(settings.field);
    let task =
        kalman_fit::task(stepper, field, settings.beam, &sites, &mut estimates, &mut summaries);
    queue.enqueue(each, task)?;

    queue.fill(state, [f64::NAN; 5])?;
    queue.fill(covariance, [f64::NAN; 15])?;
    let results = Arguments::<Results, _> { state, covariance, chi2, ndf, status };
    let task = estimates_to_rows::task(rows(), settings.beam, &estimates, &summaries, results);
    Ok(queue.enqueue(each, task)?)
}
