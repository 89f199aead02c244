//! The fits on plain arrays with a row for each track or hit, as Python and C hold them.

use vicugna::prelude::*;
use vicugna::{Buffer, Queue, greatest};
use vicugna_arrays::{ArrayError, Spans, are_finite, check_range, check_rows, unless_infinite};
use vicugna_matrix::Symmetric;

use crate::kalman::fit_lanes;
use crate::surface::Surface;
use crate::{CylinderHit, DiskHit, State, Status, Track};

/// The surfaces on which hits lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surfaces {
    /// Each lies on a disk at its own z, as in p2z.
    Disks,
    /// Each lies on a cylinder of its own radius, as in p2r.
    Cylinders,
}

/// Tracks before their first hits, and those hits. Covariances are lower triangles, row by row.
pub struct Input<'a, F, B: Backend> {
    /// +1 or −1.
    pub charge: &'a Buffer<F, B>,
    /// x, y, z, 1/pT, φ and θ.
    pub state: &'a Buffer<[F; 6], B>,
    /// The covariance of the state.
    pub covariance: &'a Buffer<[F; 21], B>,
    /// Where each track's hits start, and where the last one's end.
    pub offsets: &'a Buffer<i64, B>,
    /// x, y and z.
    pub hit_position: &'a Buffer<[F; 3], B>,
    /// The covariance of the position.
    pub hit_covariance: &'a Buffer<[F; 6], B>,
}

/// The fields of a [`Fit`](crate::Fit) for each track. A fit that succeeds writes them all, and reads none before.
#[expect(missing_docs, reason = "`Fit` describes them")]
pub struct Output<'a, F, B: Backend> {
    pub state: &'a mut Buffer<[F; 6], B>,
    pub covariance: &'a mut Buffer<[F; 21], B>,
    pub chi2: &'a mut Buffer<F, B>,
    pub hits: &'a mut Buffer<u32, B>,
    pub status: &'a mut Buffer<u32, B>,
}

#[device]
struct Tracks<'a, F: Float> {
    charge: View<'a, F>,
    state: View<'a, [F; 6]>,
    covariance: View<'a, [F; 21]>,
    first_hit: View<'a, u32>,
    hit_count: View<'a, u32>,
    hit_position: View<'a, [F; 3]>,
    hit_covariance: View<'a, [F; 6]>,
}

#[device]
struct Fits<'a, F: Float> {
    state: ViewMut<'a, [F; 6]>,
    covariance: ViewMut<'a, [F; 21]>,
    chi2: ViewMut<'a, F>,
    hits: ViewMut<'a, u32>,
    status: ViewMut<'a, u32>,
}

/// Any wrong value makes its track fail, even one that the filter does not need. So `check_failed_tracks` finds it.
#[device]
fn fit_rows<A: Acc, F: Float, H: Surface<F::Lanes<A>>>(
    acc: &A,
    field: F,
    tracks: Tracks<F>,
    mut fits: Fits<F>,
) {
    for lanes in acc.lanes(tracks.charge.len()) {
        let seed = || {
            let charge = tracks.charge.load(lanes);
            let covariance = tracks.covariance.load(lanes);
            let [x, y, z, ipt, phi, theta] = tracks.state.load(lanes);
            let x = charge.abs().equals(F::of(1.0)).select(x, Real::of(f64::NAN));
            let x = unless_infinite(unless_infinite(x, [y, z, ipt, phi, theta]), covariance);
            Track {
                charge,
                state: State { x, y, z, ipt, phi, theta },
                covariance: Symmetric(covariance),
            }
        };
        let zero = A::U32::splat(0);
        let first = tracks.first_hit.load(lanes);
        let count = lanes.active().select(tracks.hit_count.load(lanes), zero);
        let hit_at = |k: u32| {
            let present = count.greater_than(k);
            let index = present.select(first + A::U32::splat(k), zero);
            let [x, y, z] = tracks.hit_position.gather::<F::Lanes<A>>(index);
            let covariance = tracks.hit_covariance.gather::<F::Lanes<A>>(index);
            let hit = H::at([unless_infinite(x, covariance), y, z], Symmetric(covariance));
            (hit, present)
        };
        let longest = greatest(count);
        let in_order = (0..longest).map(hit_at);
        let fit = fit_lanes(Lanes::splat(field), seed, in_order, hit_at, longest);

        let State { x, y, z, ipt, phi, theta } = fit.state;
        fits.state.store(lanes, [x, y, z, ipt, phi, theta]);
        fits.covariance.store(lanes, fit.covariance.0);
        fits.chi2.store(lanes, fit.chi2);
        fits.hits.store(lanes, fit.hits);
        fits.status.store(lanes, fit.status);
    }
}

#[kernel]
fn p2z_of_arrays<A: Acc, F: Float>(acc: &A, field: F, tracks: Tracks<F>, fits: Fits<F>) {
    fit_rows::<A, F, DiskHit<F::Lanes<A>>>(acc, field, tracks, fits);
}

#[kernel]
fn p2r_of_arrays<A: Acc, F: Float>(acc: &A, field: F, tracks: Tracks<F>, fits: Fits<F>) {
    fit_rows::<A, F, CylinderHit<F::Lanes<A>>>(acc, field, tracks, fits);
}

/// Fails at a wrong value of a track that was not fitted. One that used no hit gets its own covariance back.
#[kernel]
fn check_failed_tracks<A: Acc, F: Float>(acc: &A, tracks: Tracks<F>, mut fits: Fits<F>) {
    for i in acc.elements(tracks.charge.len()) {
        let has_used_hits = fits.hits[i] > 0;
        if has_used_hits && fits.status[i] == Status::Ok as u32 {
            continue;
        }
        assert!(tracks.charge[i].abs() == F::of(1.0), "`charge` is neither 1 nor -1 in row {i}");
        assert!(are_finite(tracks.state[i]), "`state` is not finite in row {i}");
        assert!(are_finite(tracks.covariance[i]), "`covariance` is not finite in row {i}");
        let first = tracks.first_hit[i] as usize;
        for row in first..first + tracks.hit_count[i] as usize {
            assert!(
                are_finite(tracks.hit_position[row]),
                "`hit_position` is not finite in row {row}"
            );
            assert!(
                are_finite(tracks.hit_covariance[row]),
                "`hit_covariance` is not finite in row {row}"
            );
        }
        if !has_used_hits {
            fits.covariance[i] = tracks.covariance[i];
        }
    }
}

impl<'a, F: Float, B: Backend> Input<'a, F, B> {
    fn check(&self, output: &Output<F, B>) -> Result<(), ArrayError> {
        let of_tracks = [
            ("charge", self.charge.len()),
            ("covariance", self.covariance.len()),
            ("fits.state", output.state.len()),
            ("fits.covariance", output.covariance.len()),
            ("fits.chi2", output.chi2.len()),
            ("fits.hits", output.hits.len()),
            ("fits.status", output.status.len()),
        ];
        check_rows(self.state.len(), "row of `state`", &of_tracks)?;
        let of_hits = [("hit_covariance", self.hit_covariance.len())];
        check_rows(self.hit_position.len(), "row of `hit_position`", &of_hits)
    }

    fn arguments(&self, spans: &'a Spans<B>) -> Arguments<'a, Tracks<'static, F>, B> {
        Arguments::<Tracks<F>, _> {
            charge: self.charge,
            state: self.state,
            covariance: self.covariance,
            first_hit: &spans.firsts,
            hit_count: &spans.counts,
            hit_position: self.hit_position,
            hit_covariance: self.hit_covariance,
        }
    }
}

impl<F: Float, B: Backend> Output<'_, F, B> {
    fn arguments(&mut self) -> Arguments<'_, Fits<'static, F>, B> {
        Arguments::<Fits<F>, _> {
            state: self.state,
            covariance: self.covariance,
            chi2: self.chi2,
            hits: self.hits,
            status: self.status,
        }
    }
}

/// Enqueues the fit of every track, in a field of `field` tesla. A wrong value is a failure at the next wait.
pub fn fit<F: Float, B: Backend>(
    queue: &Queue<B>,
    surfaces: Surfaces,
    field: f64,
    input: Input<F, B>,
    mut output: Output<F, B>,
) -> Result<(), ArrayError> {
    check_range("field", field, -1e3..=1e3)?;
    input.check(&output)?;
    let tracks = input.state.len();
    let spans = Spans::of_tracks(queue, input.offsets, tracks, input.hit_position.len())?;
    let task = match surfaces {
        Surfaces::Disks => {
            p2z_of_arrays::task(F::of(field), input.arguments(&spans), output.arguments())
        }
        Surfaces::Cylinders => {
            p2r_of_arrays::task(F::of(field), input.arguments(&spans), output.arguments())
        }
    };
    queue.enqueue(WorkDiv::covering(tracks), task)?;
    let check = check_failed_tracks::task(input.arguments(&spans), output.arguments());
    Ok(queue.enqueue(WorkDiv::covering(tracks), check)?)
}
