//! A fit whose status is `ok` is right, even where one pass of a filter is not.

use anyhow::{Result, ensure};
use vicugna::Float;
use vicugna_testing::{Trial, test};
use vicugna_tracking::{Plane, Status};

use crate::telescope::{Rotation, Telescope};

pub fn tests() -> Vec<Trial> {
    vec![
        test("statuses/close-planes/f32", close_planes::<f32>),
        test("statuses/close-planes/f64", close_planes::<f64>),
        test("statuses/beyond-f32", beyond_f32),
    ]
}

/// The first two hits are so close that they point the filter in quite the wrong direction.
fn close_planes<F: Float>() -> Result<()> {
    let planes = [10.0, 10.05, 110.0, 110.05, 210.0, 210.05, 310.0, 310.05].map(Plane::at_x);
    let telescope = Telescope::simulate(&planes, [1.0, 1.5, 1.5], [0.0; 3], 0.1, 0.0);
    for fit in telescope.fit::<F>(&Rotation::around(0, 0.0))? {
        let [qop, sigma] = fit.parameters[4];
        ensure!(fit.status == Status::Ok && fit.chi2 < 35.0, "{}, χ² = {}", fit.status, fit.chi2);
        ensure!((qop - 1.0).abs() < 4.0 * sigma && sigma < 0.01, "q/p = {qop} ± {sigma}");
    }
    Ok(())
}

/// At 100 m from the origin, `f32` has no digits for hits with errors of 0.01 mm.
fn beyond_f32() -> Result<()> {
    let planes = [10.0, 40.0, 70.0, 100.0].map(Plane::at_x);
    let telescope = Telescope::simulate(&planes, [0.0; 3], [0.0, 1e5, 0.0], 0.01, 1e-3);
    let unturned = Rotation::around(0, 0.0);
    ensure!(telescope.fit::<f64>(&unturned)?.iter().all(|fit| fit.status == Status::Ok));
    ensure!(telescope.fit::<f32>(&unturned)?.iter().all(|fit| fit.status == Status::Diverged));
    Ok(())
}
