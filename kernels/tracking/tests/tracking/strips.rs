//! Strips, which measure one coordinate.

use std::array::from_fn;
use std::f64::consts::FRAC_PI_2;

use anyhow::{Result, ensure};
use vicugna::Float;
use vicugna_matrix::Symmetric;
use vicugna_testing::{Program, Trial, test};
use vicugna_tracking::{MUON_MASS, Plane, SILICON, Status, scattering_variance};

use crate::files::{columns, folder_with, statuses};
use crate::fitter::{HEADER, broken_line};
use crate::telescope::{Rotation, Telescope, difference};

pub fn tests() -> Vec<Trial> {
    vec![
        test("strips/any-angle/f32", at_any_angle::<f32>),
        test("strips/any-angle/f64", at_any_angle::<f64>),
        test("strips/too-few", too_few),
        test("strips/lost-in-rounding", lost_in_rounding),
    ]
}

/// Eight planes 30 mm apart, which are turned around the beam by these angles in turn.
fn planes(angles: &[f64]) -> [Plane<f64>; 8] {
    from_fn(|k| {
        Rotation::around(0, angles[k % angles.len()]).of_plane(&Plane::at_x(30.0 * (k + 1) as f64))
    })
}

/// The same hits as strips along the second coordinate, for which they give `place`.
fn as_strips(pixels: &Telescope, variance: f64, place: impl Fn(usize) -> f64) -> Telescope {
    let mut strips = pixels.clone();
    for (k, site) in strips.tracks.iter_mut().flatten().enumerate() {
        site.hit.covariance.0[2] = variance;
        site.hit.local[1] = place(k);
    }
    strips
}

/// Neither the precision, nor the size of a large variance, nor the value that it comes with matters.
fn at_any_angle<F: Float>() -> Result<()> {
    let unturned = Rotation::around(0, 0.0);
    let layouts: [&[f64]; 4] = [
        &[0.0, FRAC_PI_2],
        &[0.02, -0.02],
        &[0.3, 1.35, 2.4],
        &[0.0, 0.0, 0.0, FRAC_PI_2, FRAC_PI_2],
    ];
    for angles in layouts {
        for (field, origin, material) in [
            ([0.0; 3], [0.0; 3], 0.0),
            ([2.0, 0.0, 0.0], [0.0, 5.0, -3.0], 5e-3),
            ([0.0, 0.3, 1.5], [0.0, 300.0, -200.0], 3e-3),
        ] {
            let pixels = Telescope::simulate(&planes(angles), field, origin, 0.03, material);
            let short =
                as_strips(&pixels, 200.0, |k| pixels.tracks[k / 8][k % 8].hit.local[1] + 9.0);
            let mut differences =
                vec![difference(&short.fit::<F>(&unturned)?, &short.fit::<f64>(&unturned)?)?];
            let expected = as_strips(&pixels, 1e8, |_| 0.0).fit::<f64>(&unturned)?;
            for strips in [
                as_strips(&pixels, 1e12, |k| 1e4 * (k as f64).sin()),
                as_strips(&pixels, 1e30, |_| 0.0),
                as_strips(&pixels, f64::INFINITY, |_| f64::NAN),
            ] {
                differences.push(difference(&strips.fit::<F>(&unturned)?, &expected)?);
            }
            println!("{angles:?} in {field:?} T: {differences:.4?}");
            ensure!(differences.iter().all(|difference| *difference < 0.05));
        }
    }
    Ok(())
}

fn too_few() -> Result<()> {
    for (angles, count) in [(&[0.0][..], 8), (&[0.4], 8), (&[0.0, 1.5], 3)] {
        let pixels = Telescope::simulate(&planes(angles)[..count], [0.0; 3], [0.0; 3], 0.03, 1e-3);
        for variance in [1e12, f64::INFINITY] {
            let strips = as_strips(&pixels, variance, |_| 0.0);
            let unturned = Rotation::around(0, 0.0);
            for fit in strips.fit::<f32>(&unturned)?.iter().chain(&strips.fit::<f64>(&unturned)?) {
                ensure!(fit.status == Status::TooFewHits, "{angles:?}: {}", fit.status);
            }
        }
    }
    Ok(())
}

/// The covariance of a slanting strip has its small variance only as a difference of large numbers.
fn lost_in_rounding() -> Result<()> {
    let unturned = Rotation::around(0, 0.0);
    let mut strips = Telescope::simulate(&planes(&[0.0]), [0.0; 3], [0.0; 3], 0.03, 1e-3);
    for (k, site) in strips.tracks.iter_mut().flatten().enumerate() {
        let mixed = if k % 2 == 0 { 1e3 } else { -1e3 };
        site.hit.covariance = Symmetric([1e3 + 1e-4, mixed, 1e3 + 1e-4]);
    }
    ensure!(strips.fit::<f64>(&unturned)?.iter().all(|fit| fit.status == Status::Ok));
    ensure!(strips.fit::<f32>(&unturned)?.iter().all(|fit| fit.status == Status::Diverged));
    Ok(())
}

/// With no field, `kalman-fit` gives a least-squares fit of each projection, however the file says
/// that a coordinate is not measured.
pub fn in_a_file(program: Program, precision: &str) -> Result<()> {
    let x: [f64; 8] = from_fn(|k| 40.0 * k as f64);
    let kink = scattering_variance(0.5 / SILICON, MUON_MASS, 1.0);
    let place = |k: usize| 700.0 + 1e-3 * x[k] + 0.02 * (k as f64 * 2.0).sin();
    let unmeasured = [("0", "1e12", 12.0), ("", "", 4.0), ("0", "inf", 4.0), ("5", "1e30", 4.0)];
    let mut text = HEADER.to_owned();
    for (track, (value, variance, _)) in unmeasured.into_iter().enumerate() {
        for (k, x) in x.iter().enumerate() {
            let hit = match k % 2 {
                0 => format!("{},{value},1e-4,{variance}", place(k)),
                _ => format!("{value},{},{variance},1e-4", place(k)),
            };
            text += &format!("{track},{k},{x},{hit}\n");
        }
    }
    let folder = folder_with(&[("in.csv", &text)])?;
    let flags = "--measurements in.csv --output out.csv --field 0,0,0";
    program.report(folder.path(), &format!("{flags} --precision {precision}"))?;
    let output = folder.path().join("out.csv");
    ensure!(statuses(&output)? == ["ok"; 32]);

    let lines = [0, 1]
        .map(|axis| broken_line(x, from_fn(|k| (k % 2 == axis).then(|| place(k))), 1e-4, kink));
    for (k, row) in columns::<6>(&output, "y,z,sigma_y,sigma_z,chi2,ndf")?.iter().enumerate() {
        ensure!((row[4] - lines[0].2 - lines[1].2).abs() < 0.01, "{row:?}");
        ensure!(row[5] == unmeasured[k / 8].2, "{row:?}");
        for (axis, (places, sigmas, _)) in lines.iter().enumerate() {
            let sigma = sigmas[k % 8];
            let errors = [(row[axis] - places[k % 8]) / sigma, row[2 + axis] / sigma - 1.0];
            ensure!(errors.iter().all(|error| error.abs() < 5e-3), "{row:?}: {errors:?}");
        }
    }
    Ok(())
}
