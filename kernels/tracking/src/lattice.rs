//! Tables of a field at the nodes of an evenly spaced grid, with any number of axes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use vicugna::Float;
use vicugna_app::numbers;
use vicugna_table::{Reader, Row};

use crate::Axis;

/// The most nodes in a map, whose cells then take 1.6 GB in `f64`.
const MAX_NODES: usize = 1 << 24;
pub const MM_IN_CM: f64 = 10.0;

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
        "{}, line {line}: the node at {node} has another field on line {first}; \
         remove one of them",
        path.display()
    )]
    Repeated { path: PathBuf, line: u64, first: u64, node: String },
    #[error(
        "{}: the grid is incomplete: there is no row for {node} ({missing} of \
         {nodes} nodes are missing); a map needs every node of an evenly spaced grid",
        path.display()
    )]
    Gap { path: PathBuf, node: String, missing: u128, nodes: u128 },
}

/// A row of the file.
struct Node<const D: usize> {
    place: [f64; D],
    field: [f64; D],
    line: u64,
}

/// An axis as the file has it, in cm.
#[derive(Clone, Copy)]
pub struct Lattice {
    pub start: f64,
    pub end: f64,
    pub cells: usize,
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

    pub fn step(self) -> f64 {
        (self.end - self.start) / self.cells as f64
    }

    pub fn at(self, index: usize) -> f64 {
        self.start + index as f64 * self.step()
    }

    fn index_of(self, value: f64) -> Option<usize> {
        let place = (value - self.start) / self.step();
        ((place - place.round()).abs() < 0.02).then_some(place.round() as usize)
    }

    pub fn axis<F: Float>(self) -> Axis<F> {
        let [start, end, density] =
            [self.start * MM_IN_CM, self.end * MM_IN_CM, (self.step() * MM_IN_CM).recip()]
                .map(F::of);
        Axis { start, end, density, cells: self.cells as u32 }
    }
}

/// The axes of a table, and the field at each node, with the first axis changing fastest.
///
/// `columns` names the coordinates and then the components. `checked` takes a row with its place and its field, and gives the field to use.
pub fn read_lattice<const D: usize>(
    path: &Path,
    columns: &[&'static str],
    checked: impl Fn(&Row, [f64; D], [f64; D]) -> Result<[f64; D], vicugna_table::Error>,
) -> Result<([Lattice; D], Vec<[f64; D]>), MapError> {
    let mut reader = Reader::open(path, columns)?;
    let mut nodes = Vec::new();
    while let Some(row) = reader.next_row()? {
        let place = numbers::<f64, D>(&row, 0)?;
        let field = numbers::<f64, D>(&row, D)?;
        if let Some(column) = place.iter().chain(&field).position(|value| value.abs() > 1e6) {
            return Err(row.error(column, "the value is beyond the limit of a million").into());
        }
        if nodes.len() == MAX_NODES {
            return Err(row.error(0, format!("a map has at most {MAX_NODES} nodes")).into());
        }
        nodes.push(Node { place, field: checked(&row, place, field)?, line: row.line() });
    }

    let mut axes = [Lattice { start: 0.0, end: 0.0, cells: 0 }; D];
    for (axis, lattice) in axes.iter_mut().enumerate() {
        *lattice = Lattice::through(nodes.iter().map(|node| node.place[axis]).collect())
            .ok_or_else(|| MapError::Flat { path: path.into(), column: columns[axis] })?;
    }
    Ok((axes, in_order(path, columns, &axes, &nodes)?))
}

fn in_order<const D: usize>(
    path: &Path,
    columns: &[&'static str],
    axes: &[Lattice; D],
    nodes: &[Node<D>],
) -> Result<Vec<[f64; D]>, MapError> {
    let describe = |place: [f64; D]| {
        let part = |axis: usize| {
            format!("{} = {} cm", columns[axis].trim_end_matches("_cm"), place[axis] as f32)
        };
        (0..D).map(part).collect::<Vec<_>>().join(", ")
    };
    let mut known = HashMap::with_capacity(nodes.len());
    for node @ &Node { place, line, .. } in nodes {
        let mut index = [0; D];
        for (axis, &lattice @ Lattice { start, end, .. }) in axes.iter().enumerate() {
            let value = place[axis];
            index[axis] = lattice.index_of(value).ok_or_else(|| {
                let step = lattice.step();
                MapError::Uneven {
                    path: path.into(),
                    line,
                    column: columns[axis],
                    value,
                    start,
                    end,
                    step,
                }
            })?;
        }
        let first: &Node<D> = known.entry(index).or_insert(node);
        if first.field != node.field {
            return Err(MapError::Repeated {
                path: path.into(),
                line,
                first: first.line,
                node: describe(place),
            });
        }
    }

    let count: u128 = axes.iter().map(|axis| axis.cells as u128 + 1).product();
    let field_at = |mut number: u128| {
        let index = axes.map(|axis| {
            let along = number % (axis.cells as u128 + 1);
            number /= axis.cells as u128 + 1;
            along as usize
        });
        known.get(&index).map(|node| node.field).ok_or_else(|| {
            let node = describe(std::array::from_fn(|axis| axes[axis].at(index[axis])));
            MapError::Gap {
                path: path.into(),
                node,
                missing: count - known.len() as u128,
                nodes: count,
            }
        })
    };
    (0..count).map(field_at).collect()
}
