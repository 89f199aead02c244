//! A fit does not depend on how the detector is turned.

use std::array::from_fn;
use std::f64::consts::{FRAC_PI_2, PI};

use anyhow::{Result, ensure};
use vicugna::Float;
use vicugna_testing::{Trial, test};
use vicugna_tracking::Plane;

use crate::telescope::{Rotation, Telescope, difference};

pub fn tests() -> Vec<Trial> {
    vec![
        test("turned/f32", || is_the_same::<f32>(0.03)),
        test("turned/f64", || is_the_same::<f64>(1e-4)),
    ]
}

fn is_the_same<F: Float>(limit: f64) -> Result<()> {
    let parallel: [_; 8] = from_fn(|k| Plane::at_x(30.0 * (k + 1) as f64));
    // Some of these face the beam, and some face away from it.
    let tilted = parallel.map(|plane| {
        let rotation =
            Rotation::around(1 + plane.origin[0] as usize / 30 % 2, plane.origin[0] / 10.0);
        Plane { origin: plane.origin, ..rotation.of_plane(&plane) }
    });
    let mut exactly_along_x = Telescope::simulate(&parallel, [0.0; 3], [0.0; 3], 0.0, 1e-3);
    exactly_along_x.tracks.iter_mut().flatten().for_each(|site| site.hit.local = [0.0; 2]);
    let telescopes = [
        exactly_along_x,
        Telescope::simulate(&parallel, [2.0, 0.0, 0.0], [0.0; 3], 5e-4, 1e-3),
        Telescope::simulate(&tilted[..4], [0.3, -0.5, 1.0], [0.0; 3], 0.02, 5e-3),
    ];
    let rotations = [
        Rotation([[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]),
        Rotation([[0.0, 0.0, 1.0], [0.0, 1.0, 0.0], [-1.0, 0.0, 0.0]]),
        Rotation::around(1, FRAC_PI_2 - 1e-3),
        Rotation::around(2, PI),
        Rotation::around(1, 0.7),
    ];
    for (number, telescope) in telescopes.iter().enumerate() {
        let expected = telescope.fit::<f64>(&Rotation::around(0, 0.0))?;
        for rotation in &rotations {
            let difference = difference(&telescope.fit::<F>(rotation)?, &expected)?;
            println!("telescope {number} differs by {difference:.1e}");
            ensure!(difference < limit, "{rotation:?}");
        }
    }
    Ok(())
}
