//! Maps of a field that is symmetric around the z axis, and their files.

use std::f64::consts::PI;
use std::path::Path;

use vicugna::Float;

use crate::field::OnHost;
use crate::lattice::{Lattice, MM_IN_CM, MapError, read_lattice};
use crate::reach::Nodes;
use crate::{Axis, Field, Grid};

const COLUMNS: [&str; 4] = ["r_cm", "z_cm", "br_tesla", "bz_tesla"];

/// A field on an even grid in r and z. Upload its cells to make an
/// [`Interpolated`](crate::Interpolated) field in a kernel.
#[derive(Clone, Debug)]
pub struct FieldMap<F> {
    grid: Grid<F>,
    /// The coefficients of Br and of Bz for each cell, and then the reach of each cell.
    cells: Vec<[F; 4]>,
}

/// Br and Bz inside a sheet of current, up to a factor. Biot and Savart's law is integrated exactly along z, and by
/// the midpoint rule around it.
fn solenoid_field(radius: f64, length: f64, r: f64, z: f64) -> [f64; 2] {
    const ANGLES: u32 = 64;
    let mut field = [0.0; 2];
    for k in 0..ANGLES {
        let cos = (PI * (f64::from(k) + 0.5) / f64::from(ANGLES)).cos();
        let across = radius * radius + r * r - 2.0 * radius * r * cos;
        for (sign, along) in [(1.0, z + 0.5 * length), (-1.0, z - 0.5 * length)] {
            let distance = (across + along * along).sqrt();
            field[0] -= sign * cos / distance;
            field[1] += sign * (radius - r * cos) * along / (across * distance);
        }
    }
    [if r == 0.0 { 0.0 } else { field[0] }, field[1]]
}

impl<F: Float> FieldMap<F> {
    /// Reads a table with the columns `r_cm,z_cm,br_tesla,bz_tesla`, and rows in any order.
    pub fn read(path: &Path) -> Result<Self, MapError> {
        let (axes, fields) = read_lattice(path, &COLUMNS, |row, place, field| {
            if place[0] < 0.0 {
                return Err(row.error(0, "the radius is negative; keep only the half with r ≥ 0"));
            }
            // By symmetry the field on the axis is along it.
            Ok([if place[0] == 0.0 { 0.0 } else { field[0] }, field[1]])
        })?;
        Ok(Self::of_nodes(axes, fields))
    }

    /// The field of a solenoid without iron, which is centred on the origin and has `tesla` there.
    /// The map reaches to `extent` in r and |z|, which must be inside the coil's radius.
    pub fn solenoid(tesla: f64, radius: f64, length: f64, extent: [f64; 2]) -> Self {
        let [outer, end] = extent.map(|mm| mm / MM_IN_CM);
        let r = Lattice { start: 0.0, end: outer, cells: 32 };
        let z = Lattice { start: -end, end, cells: 128 };
        let at = |r: f64, z: f64| solenoid_field(radius, length, r * MM_IN_CM, z * MM_IN_CM);
        let scale = tesla / at(0.0, 0.0)[1];
        let nodes = (0..=z.cells).flat_map(|j| (0..=r.cells).map(move |i| (i, j)));
        let fields = nodes.map(|(i, j)| at(r.at(i), z.at(j)).map(|part| scale * part));
        Self::of_nodes([r, z], fields.collect())
    }

    /// `fields` has Br and Bz at each node, with r changing fastest.
    fn of_nodes(axes: [Lattice; 2], fields: Vec<[f64; 2]>) -> Self {
        let [r, z] = axes;
        let nodes = Nodes {
            fields,
            counts: axes.map(|axis| axis.cells + 1),
            spacings: axes.map(|axis| axis.step() * MM_IN_CM),
            is_hollow: r.start > 0.0,
        };
        let coefficients = |[i, j]: [usize; 2]| {
            let corners = [[i, j], [i + 1, j], [i, j + 1], [i + 1, j + 1]]
                .map(|[i, j]| nodes.fields[j * nodes.counts[0] + i]);
            [0, 1].map(|component| {
                let [a, b, c, d] = corners.map(|field| field[component]);
                [a, b - a, c - a, (d - c) - (b - a)]
            })
        };
        let indices = (0..z.cells).flat_map(|j| (0..r.cells).map(move |i| [i, j]));
        let numbers = indices.flat_map(coefficients).chain(nodes.reach_of_cells());
        let cells = numbers.map(|four| four.map(F::of)).collect();
        Self { grid: Grid { r: r.axis(), z: z.axis() }, cells }
    }

    /// The same map in another precision.
    pub fn rounded<G: Float>(&self) -> FieldMap<G> {
        let round = |number: F| G::of(number.into());
        let axis = |Axis { start, end, density, cells }| Axis {
            start: round(start),
            end: round(end),
            density: round(density),
            cells,
        };
        let grid = Grid { r: axis(self.grid.r), z: axis(self.grid.z) };
        FieldMap { grid, cells: self.cells.iter().map(|four| four.map(round)).collect() }
    }

    /// Where its nodes are.
    pub fn grid(&self) -> Grid<F> {
        self.grid
    }

    /// What a kernel needs in a buffer.
    pub fn cells(&self) -> &[F] {
        self.cells.as_flattened()
    }

    /// The field, for use outside kernels.
    pub fn on_host(&self) -> impl Field<F> {
        OnHost { grid: self.grid, cells: &self.cells }
    }
}
