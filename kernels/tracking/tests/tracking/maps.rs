//! Maps in x, y and z, and the field of a solenoid.

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna_matrix::times;
use vicugna_testing::{Trial, test};
use vicugna_tracking::{CartesianMap, Field, FieldMap, Trilinear};

use crate::files::folder_with;
use crate::helix::distance;

pub fn tests() -> Vec<Trial> {
    vec![test("maps/cartesian", a_linear_field_is_exact), test("maps/solenoid", solenoid)]
}

fn a_linear_field_is_exact() -> Result<()> {
    let gradient = [[1e-3, 2e-3, 3e-3], [-4e-3, 5e-3, 6e-3], [7e-3, 8e-3, -9e-3]];
    let mut text = "x_cm,y_cm,z_cm,bx_tesla,by_tesla,bz_tesla\n".to_owned();
    for node in (0..2 * 3 * 4).rev() {
        let cm = [node % 2 * 10, node / 2 % 3 * 5 - 5, node / 6 * 20].map(f64::from);
        let [bx, by, bz] = times(&gradient, cm.map(|cm| 10.0 * cm));
        text += &format!("{},{},{},{bx},{by},{bz}\n", cm[0], cm[1], cm[2]);
    }
    let folder = folder_with(&[("map.csv", &text)])?;
    let map = CartesianMap::<f64>::read(&folder.path().join("map.csv"))?;
    let field = Trilinear { axes: map.axes, nodes: View::from(&map.nodes[..]) };
    let point = [37.0, 21.0, 450.0];
    let sample = field.at(point);
    ensure!(sample.is_known && distance(sample.value, times(&gradient, point)) < 1e-12);
    ensure!((0..3).all(|i| distance(sample.gradient[i], gradient[i]) < 1e-12));
    ensure!(!field.at([37.0f64, 51.0, 450.0]).is_known);
    Ok(())
}

/// On the axis the field has a closed form, and it has no divergence anywhere.
fn solenoid() -> Result<()> {
    let map = FieldMap::<f64>::solenoid(2.0, 1000.0, 4000.0, [800.0, 3000.0]);
    let field = map.on_host();
    let cosine = |z: f64| z / z.hypot(1000.0);
    for z in [-2500.0, 0.0, 700.0, 2000.0] {
        let expected = (cosine(z + 2000.0) - cosine(z - 2000.0)) / cosine(2000.0);
        ensure!(distance(field.at([0.0, 0.0, z]).value, [0.0, 0.0, expected]) < 1e-3, "{z}");
    }
    let slopes = field.at([310.0, 270.0, 1900.0]).gradient;
    let divergence = slopes[0][0] + slopes[1][1] + slopes[2][2];
    ensure!(divergence.abs() < 0.02 * slopes[2][2].abs());
    Ok(())
}
