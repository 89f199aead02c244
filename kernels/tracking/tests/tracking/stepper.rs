//! The stepper, on the host.

use std::f64::consts::TAU;

use anyhow::{Result, ensure};
use vicugna::Float;
use vicugna_matrix::{add_scaled, dot, normalised};
use vicugna_testing::{Trial, reference_data, test};
use vicugna_tracking::{
    Crossing, Cylinder, Direction, Field, FieldMap, Flight, Free, MUON_MASS, Path, Plane, Status,
    Stepper, Target, Uniform,
};

use crate::files::{columns, folder_with, small_map};
use crate::helix::{distance, helix, rate};

const OBLIQUE: [f64; 3] = [0.3, -0.8, 2.0];
const SOLENOID: Uniform<f64> = Uniform([0.0, 0.0, 2.0]);

pub fn tests() -> Vec<Trial> {
    vec![
        test("stepper/helix/f32", || follows_the_helix::<f32>(2e-3)),
        test("stepper/helix/f64", || follows_the_helix::<f64>(1e-3)),
        test("stepper/full-turn", full_turn),
        test("stepper/step-lengths", step_lengths),
        test("stepper/first-crossing", first_crossing),
        test("stepper/statuses", statuses),
        test("stepper/map", interpolates_and_ends_at_the_edge),
        test("stepper/muons/f32", muons::<f32>),
        test("stepper/muons/f64", muons::<f64>),
    ]
}

fn fly<F: Float>(
    stepper: Stepper<F>,
    field: &impl Field<F>,
    start: Free<F>,
    target: impl Target<F>,
) -> Flight<F> {
    let mut flight = Flight::new(start);
    stepper.propagate(field, &target, &mut flight, true);
    flight
}

fn rounded<F: Float>(track: Free<f64>) -> Free<F> {
    Free::from_array(track.to_array().map(F::of))
}

fn follows_the_helix<F: Float>(limit: f64) -> Result<()> {
    for (momentum, charge) in
        [([0.2, 0.1, -0.1], 1.0), ([1.0, -2.0, 0.5], -1.0), ([0.0, 0.0, 90.0], 1.0)]
    {
        let start = Free::new([3.0, -2.0, 10.0], momentum, charge);
        for path in [1000.0, -1000.0, 0.0] {
            let field = Uniform(OBLIQUE.map(F::of));
            let end = fly(Stepper::default(), &field, rounded(start), Path(F::of(path)));
            let [position, direction] = helix(&start, OBLIQUE, path);
            let miss = distance(end.state.position, position);
            ensure!(end.is_ok() && end.path.into() == path && miss < limit, "{miss} mm off");
            ensure!(distance(end.state.direction, direction) < 2e-6);
            let time = path * (1.0 + (MUON_MASS * start.qop).powi(2)).sqrt() / 299.792458;
            ensure!((end.state.time.into() - time).abs() < 1e-5);
        }
    }
    Ok(())
}

/// The error also falls as that of a method of the fourth order.
fn full_turn() -> Result<()> {
    let start = Free::new([5.0, 6.0, 7.0], [0.6, 0.8, 0.0], -1.0);
    let turn = Path(TAU / rate(&start, SOLENOID.0).abs());
    let miss =
        |stepper| distance(fly(stepper, &SOLENOID, start, turn).state.position, start.position);
    ensure!(miss(Stepper::default()) < 1e-3);
    let [long, short] = [100.0, 50.0]
        .map(|max_step| miss(Stepper { max_step, tolerance: 1.0, ..Stepper::default() }));
    ensure!((long / short - 16.0).abs() < 1.0, "{long} and {short}");
    Ok(())
}

fn step_lengths() -> Result<()> {
    let start = Free::new([0.0; 3], [1.0, 0.0, 0.0], 1.0);
    let one_step = |next_step: f64, max_step: f64| {
        let mut flight = Flight { next_step, ..Flight::new(start) };
        let stepper = Stepper { max_steps: 1, max_step, ..Stepper::default() };
        stepper.propagate(&SOLENOID, &Path(f64::INFINITY), &mut flight, true);
        [flight.path, flight.next_step]
    };
    // On a circle ε is h⁴κ³/4, so this is where it equals τ.
    let ideal = (4e-4 / rate(&start, SOLENOID.0).powi(3)).powf(0.25);
    for (trial, taken, next) in
        [(0.1, 0.1, 0.4), (1.4, 1.4, 1.0), (1.42, 1.0, 1.0), (5.2, 1.3, 1.0)]
    {
        let found = one_step(trial * ideal, 1e3).map(|length| length / ideal);
        ensure!((found[0] - taken).abs() < 1e-3 && (found[1] - next).abs() < 1e-3, "{found:?}");
    }
    ensure!(one_step(ideal, 2.0)[0] == 2.0);
    Ok(())
}

/// Compares with a search along the helix, from inside and outside, for tracks that may first move away.
fn first_crossing() -> Result<()> {
    let (cylinder, plane) =
        (Cylinder { radius: 300.0 }, Plane::facing([0.0, 250.0, 0.0], [0.0, 0.8, 0.6]));
    let heights: [fn([f64; 3]) -> f64; 2] =
        [|[x, y, _]| x.hypot(y) - 300.0, |[_, y, z]| 0.8 * (y - 250.0) + 0.6 * z];
    let mut crossings = 0;
    for k in 0..200 {
        let (sin, cos) = f64::from(k).sin_cos();
        let start =
            Free::new([f64::from(k % 7) * 70.0, 20.0, 0.0], [0.15 * cos, 0.15 * sin, 0.01], 1.0);
        let (direction, sense) =
            [(Direction::Forward, 1.0), (Direction::Backward, -1.0)][k as usize % 2];
        let stepper = Stepper::default();
        let ends = [
            fly(stepper, &SOLENOID, start, Crossing::new(cylinder, &start, direction)),
            fly(stepper, &SOLENOID, start, Crossing::new(plane, &start, direction)),
        ];
        for (end, height) in ends.into_iter().zip(heights) {
            let at = |mm: i32| height(helix(&start, SOLENOID.0, sense * f64::from(mm))[0]);
            let Some(first) = (1..2000).find(|&mm| at(mm) * at(0) < 0.0) else {
                ensure!(end.path.abs() > 1999.0, "track {k} stopped after {} mm", end.path);
                continue;
            };
            ensure!(
                (sense * end.path - f64::from(first) + 0.5).abs() < 0.51,
                "track {k}: {} mm",
                end.path
            );
            ensure!(end.is_ok() && height(end.state.position).abs() < 2e-6);
            crossings += 1;
        }
    }
    ensure!(crossings > 250);
    Ok(())
}

fn statuses() -> Result<()> {
    let (stepper, looper) = (Stepper::default(), Free::new([0.0; 3], [0.1, 0.0, 0.0], 1.0));
    let beyond = Crossing::new(Cylinder { radius: 500.0 }, &looper, Direction::Forward);
    let end = fly(stepper, &SOLENOID, looper, beyond);
    ensure!(Status::of(end.status) == Status::StepLimit && end.steps == 1000);
    for place in 0..8 {
        let mut all = looper.to_array();
        all[place] = f64::NAN;
        let end = fly(stepper, &SOLENOID, Free::from_array(all), Path(100.0));
        ensure!(Status::of(end.status) == Status::Diverged, "NaN in {place}");
    }
    let straight = fly(stepper, &Uniform([0.0; 3]), looper, beyond);
    ensure!(straight.is_ok() && straight.state.position == [500.0, 0.0, 0.0]);
    Ok(())
}

fn interpolates_and_ends_at_the_edge() -> Result<()> {
    let folder = folder_with(&[("map.csv", &small_map())])?;
    let map = FieldMap::<f64>::read(&folder.path().join("map.csv"))?;
    let field = map.on_host();
    // Br is bilinear, and Bz lies on the chord between its nodes at z = 50 and 100 cm.
    ensure!(distance(field.at([-360.0, 480.0, 750.0]).value, [-0.0675, 0.09, 2.84375]) < 1e-12);
    ensure!(field.at([0.0, 1000.0, -2000.0]).is_known && !field.at([0.0, 0.0, 2000.1]).is_known);

    let leave = |position, momentum| {
        let end = fly(Stepper::default(), &field, Free::new(position, momentum, 1.0), Path(1e4));
        (Status::of(end.status) == Status::LeftField).then_some(end.state.position)
    };
    ensure!(
        leave([0.0; 3], [9.0, 0.0, 1.0]).is_some_and(|[x, y, _]| (x.hypot(y) - 999.5).abs() < 0.51)
    );
    ensure!(leave([0.0; 3], [0.0, 0.0, -1.0]).is_some_and(|[_, _, z]| (z + 1999.5).abs() < 0.51));
    ensure!(leave([0.0, 0.0, 3e3], [0.0, 0.0, -1.0]) == Some([0.0, 0.0, 3e3]));
    Ok(())
}

/// From each state that ACTS simulated to the plane through the next.
fn muons<F: Float>() -> Result<()> {
    let path = reference_data()?.join("muons/states.csv");
    let rows = columns::<11>(&path, "track_id,q,x,y,z,px,py,pz,dpx,dpy,dpz")?;
    let (field, mut misses) = (Uniform(SOLENOID.0.map(F::of)), Vec::new());
    for pair in rows.windows(2).filter(|pair| pair[0][0] == pair[1][0]) {
        let vector = |row: usize, first: usize| [0, 1, 2].map(|i| pair[row][first + i]);
        let start =
            Free::new(vector(0, 2), add_scaled(vector(0, 5), 1.0, vector(0, 8)), pair[0][1]);
        let is_ahead = dot(add_scaled(vector(1, 2), -1.0, start.position), start.direction) >= 0.0;
        let direction = if is_ahead { Direction::Forward } else { Direction::Backward };
        let plane = Plane::facing(vector(1, 2).map(F::of), normalised(vector(1, 5)).map(F::of));
        let start = rounded::<F>(start);
        let end = fly(Stepper::default(), &field, start, Crossing::new(plane, &start, direction));
        misses.push(distance(end.state.position, vector(1, 2)));
    }
    misses.sort_by(f64::total_cmp);
    let [median, tail] = [0.5, 0.99].map(|share| misses[(share * misses.len() as f64) as usize]);
    println!("the median miss is {median:.5} mm, and the 99th percentile {tail:.3} mm");
    ensure!(misses.len() > 11_000 && median < 0.002 && tail < 0.2);
    Ok(())
}
