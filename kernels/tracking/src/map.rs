//! Maps of a field that is symmetric around the z axis, and their files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use vicugna::Float;
use vicugna_table::Reader;

use crate::field::OnHost;
use crate::reach::Nodes;
use crate::{Axis, Field, Grid};

/// The most nodes in a map, whose cells then take 1.6 GB in `f64`.
const MAX_NODES: usize = 1 << 24;
const COLUMNS: [&str; 4] = ["r_cm", "z_cm", "br_tesla", "bz_tesla"];
const MM_IN_CM: f64 = 10.0;

/// Why a file is no field map.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum MapError {
    #[error(transparent)]
    Table(#[from] vicugna_table::Error),
    #[error("{}: a map needs at least two values of {column}", path.display())]
    Flat { path: PathBuf, column: &'static str },
    #[error(
        "{}, line {line}: {column} = {value} is off the grid from {start} to {end} in steps of \
         {step}; a map's nodes must be evenly spaced",
        path.display()
    )]
    Uneven {
        path: PathBuf,
        line: u64,
        column: &'static str,
        value: f64,
        start: f64,
        end: f64,
        step: f64,
    },
    #[error(
        "{}, line {line}: the node at r = {r} cm, z = {z} cm has another field on line {first}; \
         remove one of them",
        path.display()
    )]
    Repeated { path: PathBuf, line: u64, first: u64, r: f64, z: f64 },
    #[error(
        "{}: the grid is incomplete: there is no row for r = {r} cm, z = {z} cm ({missing} of \
         {nodes} nodes are missing); a map needs every node of an evenly spaced grid",
        path.display()
    )]
    Gap { path: PathBuf, r: f32, z: f32, missing: u128, nodes: u128 },
}

/// A field on an even grid in r and z. Upload its cells to make an
/// [`Interpolated`](crate::Interpolated) field in a kernel.
#[derive(Clone, Debug)]
pub struct FieldMap<F> {
    grid: Grid<F>,
    /// The coefficients of Br and of Bz for each cell, and then the reach of each cell.
    cells: Vec<[F; 4]>,
}

/// A row of the file.
struct Node {
    place: [f64; 2],
    field: [f64; 2],
    line: u64,
}

/// An axis as the file has it, in cm.
#[derive(Clone, Copy)]
struct Lattice {
    start: f64,
    end: f64,
    cells: usize,
}

impl Lattice {
    /// The one that most of `values` lie on, so that a stray or missing value shows as such.
    fn through(mut values: Vec<f64>) -> Option<Self> {
        values.sort_by(f64::total_cmp);
        let (start, end) = (*values.first()?, *values.last()?);
        let steps = values.windows(2).map(|pair| pair[1] - pair[0]);
        let mut steps: Vec<_> = steps.filter(|step| *step > 1e-6 * (end - start)).collect();
        steps.sort_by(f64::total_cmp);
        let typical = *steps.get(steps.len().saturating_sub(1) / 2)?;
        // Step by step, so that coordinates which were rounded do not add up to another cell.
        let cells = steps.iter().map(|step| (step / typical).round() as usize).sum();
        Some(Self { start, end, cells })
    }

    fn step(self) -> f64 {
        (self.end - self.start) / self.cells as f64
    }

    fn at(self, index: usize) -> f64 {
        self.start + index as f64 * self.step()
    }

    fn index_of(self, value: f64) -> Option<usize> {
        let place = (value - self.start) / self.step();
        ((place - place.round()).abs() < 0.02).then_some(place.round() as usize)
    }

    fn axis<F: Float>(self) -> Axis<F> {
        let [start, end, density] =
            [self.start * MM_IN_CM, self.end * MM_IN_CM, (self.step() * MM_IN_CM).recip()]
                .map(F::of);
        Axis { start, end, density, cells: self.cells as u32 }
    }
}

fn read_nodes(path: &Path) -> Result<Vec<Node>, vicugna_table::Error> {
    let (mut reader, mut nodes) = (Reader::open(path, &COLUMNS)?, Vec::new());
    while let Some(row) = reader.next_row()? {
        let all @ [r, z, br, bz] = vicugna_app::numbers::<f64, 4>(&row, 0)?;
        if let Some(column) = all.iter().position(|value| value.abs() > 1e6) {
            return Err(row.error(column, "the value is beyond the limit of a million"));
        }
        if r < 0.0 {
            return Err(row.error(0, "the radius is negative; keep only the half with r ≥ 0"));
        }
        if nodes.len() == MAX_NODES {
            return Err(row.error(0, format!("a map has at most {MAX_NODES} nodes")));
        }
        // By symmetry the field on the axis is along it.
        let field = [if r == 0.0 { 0.0 } else { br }, bz];
        nodes.push(Node { place: [r, z], field, line: row.line() });
    }
    Ok(nodes)
}

impl<F: Float> FieldMap<F> {
    /// Reads a table with the columns `r_cm,z_cm,br_tesla,bz_tesla`, and rows in any order.
    pub fn read(path: &Path) -> Result<Self, MapError> {
        let (nodes, path) = (read_nodes(path)?, || path.to_owned());
        let lattice = |axis: usize| {
            Lattice::through(nodes.iter().map(|node| node.place[axis]).collect())
                .ok_or_else(|| MapError::Flat { path: path(), column: COLUMNS[axis] })
        };
        let axes @ [r, z] = [lattice(0)?, lattice(1)?];

        let mut known = HashMap::with_capacity(nodes.len());
        for node @ &Node { place, line, .. } in &nodes {
            let index = |axis: usize| {
                let (lattice @ Lattice { start, end, .. }, value) = (axes[axis], place[axis]);
                lattice.index_of(value).ok_or_else(|| {
                    let (column, step) = (COLUMNS[axis], lattice.step());
                    MapError::Uneven { path: path(), line, column, value, start, end, step }
                })
            };
            let first: &Node = known.entry([index(0)?, index(1)?]).or_insert(node);
            if first.field != node.field {
                let ([r, z], first) = (place, first.line);
                return Err(MapError::Repeated { path: path(), line, first, r, z });
            }
        }
        let indices = |extra: usize| {
            (0..z.cells + extra).flat_map(move |j| (0..r.cells + extra).map(move |i| [i, j]))
        };
        if let Some([i, j]) = indices(1).find(|index| !known.contains_key(index)) {
            let nodes = (r.cells as u128 + 1) * (z.cells as u128 + 1);
            let (r, z, missing) = (r.at(i) as f32, z.at(j) as f32, nodes - known.len() as u128);
            return Err(MapError::Gap { path: path(), r, z, missing, nodes });
        }

        let nodes = Nodes {
            fields: indices(1).map(|index| known[&index].field).collect(),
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
        let numbers = indices(0).flat_map(coefficients).chain(nodes.reach_of_cells());
        let cells = numbers.map(|four| four.map(F::of)).collect();
        Ok(Self { grid: Grid { r: r.axis(), z: z.axis() }, cells })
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
