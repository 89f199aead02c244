//! Narrow features of a field, which a long step could jump.

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna_testing::{Trial, test};
use vicugna_tracking::{
    Crossing, Direction, Field, FieldMap, Flight, Free, Path, Plane, Sample, Status, Stepper,
};

use crate::files::folder_with;
use crate::helix::distance;

pub fn tests() -> Vec<Trial> {
    vec![
        test("features/thin-magnet/f32", thin_magnet::<f32>),
        test("features/thin-magnet/f64", thin_magnet::<f64>),
        test("features/any-shape", any_shape),
        test("features/hollow-map", hollow_map),
        test("features/own-field", own_field),
        test("features/smooth-map", smooth_map),
    ]
}

/// A map of `field(r, z)` with nodes every `spacings` mm, for r in `radii` and z from 0 to 1,600 mm.
fn map_of<F: Float>(
    radii: std::ops::RangeInclusive<u32>,
    spacings: [usize; 2],
    field: impl Fn(f64, f64) -> [f64; 2],
) -> Result<FieldMap<F>> {
    let mut text = "r_cm,z_cm,br_tesla,bz_tesla\n".to_owned();
    for r in radii.step_by(spacings[0]).map(f64::from) {
        for z in (0..=1600).step_by(spacings[1]).map(f64::from) {
            let [br, bz] = field(r, z);
            text += &format!("{},{},{br},{bz}\n", r / 10.0, z / 10.0);
        }
    }
    let folder = folder_with(&[("map.csv", &text)])?;
    Ok(FieldMap::read(&folder.path().join("map.csv"))?)
}

fn fly(stepper: Stepper<f64>, field: &impl Field<f64>, start: Free<f64>, path: f64) -> Flight<f64> {
    let mut flight = Flight::new(start);
    stepper.propagate(field, &Path(path), &mut flight, true);
    flight
}

/// Its steps are too short to jump anything.
fn careful() -> Stepper<f64> {
    Stepper { max_step: 0.5, tolerance: 1e-7, max_steps: 100_000, ..Stepper::default() }
}

fn thin_magnet<F: Float>() -> Result<()> {
    let magnet = |_, z| [0.0, if (150.0..=400.0).contains(&z) { 2.0 } else { 0.0 }];
    let map = map_of::<F>(0..=1000, [100, 10], magnet)?;
    let start = Free::new([F::of(0.0); 3], [0.3, 0.0, 1.0].map(F::of), F::of(1.0));
    let plane = Plane::facing([0.0, 0.0, 1500.0].map(F::of), [0.0, 0.0, 1.0].map(F::of));
    let mut flight = Flight::new(start);
    let target = Crossing::new(plane, &start, Direction::Forward);
    Stepper::default().propagate(&map.on_host(), &target, &mut flight, true);
    let y: f64 = flight.state.position[1].into();
    println!("y = {y:.4} mm after {} steps", flight.steps);
    // From integrating the angle of the transverse momentum along z.
    ensure!(flight.is_ok() && (y + 57.0709).abs() < 0.005 && flight.steps < 100);
    Ok(())
}

/// Tracks of many momenta cross each feature at many angles, forward and backward.
fn any_shape() -> Result<()> {
    type Shape = fn(f64, f64) -> [f64; 2];
    let shapes: [(&str, Shape); 8] = [
        ("sheet", |_, z| [0.0, 2.0 * f64::from(z == 730.0)]),
        ("radial sheet", |r, z| [r / 300.0 * f64::from(z == 410.0), 0.0]),
        ("tube", |r, _| [0.0, 2.0 * f64::from(r == 270.0)]),
        ("ring", |r, z| [0.0, 4.0 * f64::from((r - 250.0).hypot(z - 650.0) < 25.0)]),
        ("doublet", |_, z| [0.0, 2.0 * (f64::from(z == 600.0) - f64::from(z == 640.0))]),
        ("dent", |_, z| [0.0, 1.0 - 0.05 * f64::from(z == 870.0)]),
        ("ripple", |_, z| [0.0, (z * std::f64::consts::PI / 20.0).sin()]),
        ("bell", |_, z| [0.0, 2.0 * (-((z - 777.0) / 40.0).powi(2)).exp()]),
    ];
    for (name, shape) in shapes {
        let map = map_of::<f64>(0..=1400, [10, 10], shape)?;
        let field = map.on_host();
        let mut worst: f64 = 0.0;
        let mut most_steps = 0;
        for k in 0..24 {
            let momentum = [0.4, 1.0, 7.0, 60.0][k % 4];
            let (sin, cos) = (0.2 + 0.025 * k as f64).sin_cos();
            let position = [3.0 * k as f64, 0.0, 11.0 + 7.0 * k as f64];
            let start = Free::new(position, [momentum * sin, 0.0, momentum * cos], 1.0);
            let exact = fly(careful(), &field, start, 1300.0).state;
            for (from, path, to) in [(start, 1300.0, exact), (exact, -1300.0, start)] {
                let end = fly(Stepper::default(), &field, from, path);
                ensure!(end.is_ok(), "{name}: track {k} stopped early");
                worst = worst.max(distance(end.state.position, to.position));
            }
            most_steps = most_steps.max(fly(Stepper::default(), &field, start, 1300.0).steps);
        }
        println!("{name}: at most {worst:.4} mm off, in {most_steps} steps");
        ensure!(worst < 0.03, "{name}");
    }
    Ok(())
}

fn hollow_map() -> Result<()> {
    let map = map_of::<f64>(50..=1000, [10, 100], |_, _| [0.0; 2])?;
    let start = Free::new([-300.0, 0.0, 800.0], [1.0, 0.0, 0.0], 1.0);
    let end = fly(Stepper::default(), &map.on_host(), start, 1000.0);
    ensure!(Status::of(end.status) == Status::LeftField);
    ensure!((end.state.position[0] + 50.5).abs() < 0.51);
    Ok(())
}

/// A user's field that says nothing about its features.
#[device]
struct Bell;

#[device]
impl Field<f64> for Bell {
    const IS_UNIFORM: bool = false;

    fn at(&self, position: [f64; 3]) -> Sample<f64> {
        let place = (position[2] - 270.0) / 10.0;
        let value = [0.0, 2.0 * (-place * place).exp(), 0.0];
        Sample { value, gradient: [[0.0; 3]; 3], is_known: true }
    }
}

fn own_field() -> Result<()> {
    let start = Free::new([0.0; 3], [0.0, 0.0, 1.0], 1.0);
    let [found, exact] =
        [Stepper::default(), careful()].map(|stepper| fly(stepper, &Bell, start, 1500.0).state);
    ensure!(exact.position[0] < -10.0 && distance(found.position, exact.position) < 0.01);
    Ok(())
}

/// Where the field is smooth, steps span many cells.
fn smooth_map() -> Result<()> {
    let solenoid = |r: f64, z: f64| {
        let falloff = 1.0 / (1.0 + (z / 6000.0).powi(2));
        [3.8 * r * z * (falloff / 6000.0).powi(2), 3.8 * falloff]
    };
    let steps = |spacing: usize, momentum: f64| -> Result<u32> {
        let map = map_of::<f64>(0..=1200, [spacing; 2], solenoid)?;
        let start = Free::new([0.0; 3], [0.6 * momentum, 0.0, 0.8 * momentum], 1.0);
        Ok(fly(Stepper::default(), &map.on_host(), start, 1800.0).steps)
    };
    for momentum in [0.5, 3.0, 20.0] {
        let fine = steps(10, momentum)?;
        let coarse = steps(400, momentum)?;
        println!("{momentum} GeV: {fine} steps in cells of 10 mm, and {coarse} in cells of 400 mm");
        ensure!(fine <= coarse + 1);
    }
    Ok(())
}
