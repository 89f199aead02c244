//! How long a step may be in each cell of a map, so that it jumps no feature.
//!
//! A step samples the field at its ends and its middle, and so takes it for a parabola. Each line
//! of nodes is therefore compared with parabolas, over stretches of 2, 4, 8, … cells. The longest
//! stretch that they fit is the *reach* of its nodes.

use std::f64::consts::FRAC_1_SQRT_2;

use crate::field::ALLOWANCES;

/// The longest step, in mm, for each of the [`ALLOWANCES`].
pub type Reach = [f64; ALLOWANCES.len()];

/// The reach where the field has no features. It is finite in `f32` too.
const UNLIMITED: f64 = 1e30;
/// A kink that a short step misses is judged by its effect after this path, in mm.
const LEVER_ARM: f64 = 100.0;

/// The nodes of a map.
pub struct Nodes {
    /// Br and Bz at each node, with r changing fastest.
    pub fields: Vec<[f64; 2]>,
    /// The number of nodes along r and z.
    pub counts: [usize; 2],
    /// The distance between them along r and z, in mm.
    pub spacings: [f64; 2],
    /// Whether the map leaves out a tube around the axis, which a step must not jump either.
    pub is_hollow: bool,
}

impl Nodes {
    /// The reach from anywhere in each cell, with r changing fastest.
    pub fn reach_of_cells(&self) -> Vec<Reach> {
        let [along_r, along_z] = self.counts;
        let mut reaches = vec![[UNLIMITED; ALLOWANCES.len()]; self.fields.len()];
        if self.is_hollow {
            reaches.iter_mut().step_by(along_r).for_each(|reach| reach.fill(0.0));
        }
        for (line, spacing) in self.lines() {
            self.limit_by_features(&line, spacing, &mut reaches);
        }
        for (line, spacing) in self.lines() {
            limit_by_neighbours(&line, spacing, &mut reaches);
        }

        let first_corners =
            (0..along_z - 1).flat_map(|j| (0..along_r - 1).map(move |i| j * along_r + i));
        let of_cell = |first: usize| {
            let corners = [first, first + 1, first + along_r, first + along_r + 1];
            corners.map(|node| reaches[node]).into_iter().fold(reaches[first], least)
        };
        first_corners.map(of_cell).collect()
    }

    /// The indices and the spacing of each line of nodes along r, and then of each along z.
    fn lines(&self) -> impl Iterator<Item = (Vec<usize>, f64)> {
        let [along_r, along_z] = self.counts;
        let rows = (0..along_z).map(move |j| (j * along_r..(j + 1) * along_r).collect());
        let columns = (0..along_r).map(move |i| (i..along_r * along_z).step_by(along_r).collect());
        let rows = rows.map(|line| (line, self.spacings[0]));
        rows.chain(columns.map(|line| (line, self.spacings[1])))
    }

    /// Lowers the reach of the nodes in each stretch of a line that a parabola does not fit.
    fn limit_by_features(&self, line: &[usize], spacing: f64, reaches: &mut [Reach]) {
        let cells = line.len() - 1;
        if cells < 2 {
            return;
        }
        let fields: Vec<_> = line.iter().map(|&node| self.fields[node]).collect();
        // A slanting step can be longer than the line, but not than the way across the map.
        let [radius, height] = [0, 1].map(|axis| self.counts[axis] as f64 * self.spacings[axis]);
        let mut reach = spacing;
        let mut width = 2;
        while reach < 2.0 * radius + height {
            let length = 2.0 * reach;
            // Stretches overlap by half, so that each node is well inside one of them.
            let last_start = cells - width;
            for start in (0..last_start).step_by(width / 2).chain([last_start]) {
                let stretch = start..=start + width;
                let missed =
                    mean_departure(&fields[stretch.clone()]) * length * length.max(LEVER_ARM);
                let limit =
                    ALLOWANCES.map(|allowance| if missed > allowance { reach } else { UNLIMITED });
                for &node in &line[stretch] {
                    reaches[node] = least(reaches[node], limit);
                }
            }
            reach = length;
            width = cells.min(2 * width);
        }
    }
}

/// The mean distance, in tesla, of the field from the parabola through the first, middle and last
/// of these nodes.
fn mean_departure(fields: &[[f64; 2]]) -> f64 {
    let last = fields.len() - 1;
    let middle = last / 2;
    let of_component = |component: usize| {
        let at = |node: usize| fields[node][component];
        let slope = (at(middle) - at(0)) / middle as f64;
        let later_slope = (at(last) - at(middle)) / (last - middle) as f64;
        let curve = (later_slope - slope) / last as f64;
        let parabola = |x: f64| at(0) + x * (slope + curve * (x - middle as f64));
        let at_nodes: f64 = (0..=last).map(|node| (at(node) - parabola(node as f64)).abs()).sum();
        // Between two nodes the field follows a chord of the parabola.
        at_nodes / last as f64 + curve.abs() / 6.0
    };
    of_component(0) + of_component(1)
}

/// Lowers each reach along a line, so that a step ends before it is far into a place of less reach.
fn limit_by_neighbours(line: &[usize], spacing: f64, reaches: &mut [Reach]) {
    // The passes along r and z add their distances, which on a diagonal is √2 times the true one.
    let distance = FRAC_1_SQRT_2 * spacing;
    let forward = line.windows(2).map(|pair| (pair[0], pair[1]));
    let backward = line.windows(2).rev().map(|pair| (pair[1], pair[0]));
    for (neighbour, node) in forward.chain(backward) {
        reaches[node] = least(reaches[node], reaches[neighbour].map(|reach| reach + distance));
    }
}

fn least(a: Reach, b: Reach) -> Reach {
    std::array::from_fn(|i| a[i].min(b[i]))
}
