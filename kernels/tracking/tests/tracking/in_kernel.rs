//! A user's own kernel, from cylinder to cylinder in a map.

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{Buffer, HostAosoa, Queue};
use vicugna_matrix::Symmetric;
use vicugna_tracking::{
    Arrival, Bound, Cylinder, Direction, Estimate, Field, FieldMap, Grid, Interpolated, Status,
    Stepper,
};

use crate::files::{folder_with, small_map};

#[device]
fn outward<T: Real<Scalar = f32>>(
    stepper: Stepper<f32>,
    field: &impl Field<T>,
    start: &Estimate<T>,
    active: T::Mask,
) -> Arrival<T> {
    let [from, to] = [30.0, 600.0].map(|radius| Cylinder { radius: T::of(radius) });
    stepper.between(field, (&from, start), (&to, Direction::Forward), active)
}

#[kernel]
fn extrapolate<A: Acc>(
    acc: &A,
    stepper: Stepper<f32>,
    grid: Grid<f32>,
    cells: View<f32>,
    mut tracks: AosoaViewMut<Estimate<f32>>,
    mut statuses: ViewMut<u32>,
) {
    for lanes in acc.lanes(tracks.len()) {
        let field = Interpolated { grid, cells };
        let arrival = outward(stepper, &field, &tracks.load(lanes), lanes.active());
        tracks.store(lanes, arrival.estimate);
        statuses.store(lanes, arrival.status);
    }
}

/// Neighbouring lanes arrive, curl up, and leave the map.
pub fn agrees_with_host<B: Backend>(target: vicugna_testing::Target) -> Result<()> {
    let (queue, folder) =
        (Queue::<B>::new(&target.device()?)?, folder_with(&[("map.csv", &small_map())])?);
    let map = FieldMap::read(&folder.path().join("map.csv"))?;
    let stepper = Stepper { max_steps: 150, ..Stepper::default() };
    let start = |k: usize| {
        let (theta, qop) = [(1.0, 0.7), (1.5, -9.0), (0.1, 0.2), (2.0, -1.1)][k % 4];
        let state = Bound { local: [k as f32, 0.0], phi: k as f32 / 30.0, theta, qop, time: 0.0 };
        Estimate { state, covariance: Symmetric::diagonal([0.01, 0.01, 1e-6, 1e-6, 1e-4, 0.01]) }
    };
    let starts: Vec<_> = (0..37).map(start).collect();
    let mut tracks = queue.to_device(HostAosoa::from_slice(queue.device(), &starts)?)?;
    let (cells, mut statuses) = (queue.upload(map.cells())?, Buffer::zeroed_on(&queue, 37)?);
    let task = extrapolate::task(stepper, map.grid(), &cells, &mut tracks, &mut statuses);
    queue.enqueue(WorkDiv::covering(37), task)?;

    let statuses = queue.download(&statuses)?;
    for (k, found) in queue.to_host(tracks)?.read()?.iter().enumerate() {
        let expected = [Status::Ok, Status::StepLimit, Status::LeftField, Status::Ok][k % 4];
        ensure!(Status::of(statuses[k]) == expected, "track {k}");
        let exact = outward(stepper, &map.on_host(), &starts[k], true).estimate;
        for i in (0..6).filter(|_| expected == Status::Ok) {
            let variance = exact.covariance[(i, i)];
            let shift = found.state.to_array()[i] - exact.state.to_array()[i];
            ensure!(shift.abs() < 0.01 * variance.sqrt(), "track {k}, parameter {i}");
            ensure!(
                (found.covariance[(i, i)] / variance - 1.0).abs() < 1e-3,
                "track {k}, variance {i}"
            );
        }
    }
    Ok(())
}
