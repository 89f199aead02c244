//! The kernels by subject, each with the host code that times it, and the list of them all.

mod cross_sections;
mod events;
mod grids;
mod histograms;
mod images;
mod linear_algebra;
mod nbody;
mod options;
mod particles;
mod statistics;

use anyhow::Result;
use serde::Serialize;
use vicugna::Backend;

use super::timing::{Outcome, Stopwatch};

/// For results in integers or `f64`, and for copies. It covers the rounding of the checksum itself.
const TIGHT: f64 = 1e-9;
/// For arithmetic in `f32`, which compilers fuse and reorder.
const SINGLE: f64 = 2e-5;
/// For results that magnify a rounding error, such as a count of chaotic steps.
const LOOSE: f64 = 1e-3;

/// The kernels that share a geometric mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Set {
    /// Twelve kernels.
    First,
    /// Ten of other kinds, which show whether a gain on the first set is general.
    Second,
    /// A kernel of the first set with lanes, or with another work division. It is in no mean.
    Variant,
}

/// A kernel with its problem.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// Its name in the table.
    pub name: &'static str,
    /// The mean that it counts towards.
    pub set: Set,
    pub(super) baseline: &'static str,
    pub(super) tolerance: f64,
    size: Size,
}

impl Case {
    /// The items in its problem or the side of its grid, for `scale` times the usual work.
    pub fn size(&self, scale: f64) -> usize {
        let Size { usual, power, grain } = self.size;
        let scaled = usual as f64 * scale.powf(f64::from(power).recip());
        (scaled as usize / grain).max(1) * grain
    }

    /// Whether two of its checksums differ by no more than rounding explains.
    pub fn agrees(&self, checksum: f64, expected: f64) -> bool {
        expected.is_normal() && (checksum - expected).abs() <= self.tolerance * expected.abs()
    }
}

/// A size that is a multiple of `grain`. The work grows with its `power`.
#[derive(Clone, Copy, Debug)]
struct Size {
    usual: usize,
    power: u32,
    grain: usize,
}

fn items(usual: usize) -> Size {
    Size { usual, power: 1, grain: 256 }
}

fn square(usual: usize) -> Size {
    Size { usual, power: 2, grain: 32 }
}

fn cube(usual: usize) -> Size {
    Size { usual, power: 3, grain: 8 }
}

/// Makes a problem of the given size, and times a kernel on it.
pub type Measure<B> = fn(&Stopwatch<'_, B>, usize) -> Result<Outcome>;

type Entry<B> = (Case, Measure<B>);

/// Every case, with the function that measures it.
pub fn all<B: Backend>() -> Vec<Entry<B>> {
    let mut all = first_set();
    all.extend(second_set());
    let variants: [(_, _, Measure<B>); 5] = [
        ("black-scholes-lanes", "black-scholes", options::measure_lanes),
        ("mandelbrot-lanes", "mandelbrot", images::measure_mandelbrot_lanes),
        ("nbody-lanes", "nbody", nbody::measure_lanes),
        ("histogram-groups", "histogram", histograms::measure_groups),
        ("histogram-covering", "histogram", histograms::measure_covering),
    ];
    for (name, original, measure) in variants {
        let last = all.iter().rposition(|(case, _)| case.baseline == original);
        let last = last.expect("a variant's original is in a set");
        all.insert(last + 1, (Case { name, set: Set::Variant, ..all[last].0 }, measure));
    }
    all
}

fn first_set<B: Backend>() -> Vec<Entry<B>> {
    let case = |name, size, tolerance, measure: Measure<B>| {
        (Case { name, set: Set::First, baseline: name, tolerance, size }, measure)
    };
    let bodies = Size { usual: 16_384, power: 2, grain: nbody::TILE };
    vec![
        case("black-scholes", items(1 << 23), SINGLE, options::measure_plain),
        case("mandelbrot", square(2048), LOOSE, images::measure_mandelbrot),
        case("stencil", cube(256), TIGHT, grids::measure_stencil),
        case("csr-product", items(1 << 20), TIGHT, linear_algebra::measure_csr_product),
        case("nbody", bodies, SINGLE, nbody::measure_plain),
        case("nbody-tiled", bodies, SINGLE, nbody::measure_tiled),
        case("transpose", square(4096), TIGHT, linear_algebra::measure_transpose),
        case("histogram", items(1 << 25), TIGHT, histograms::measure_blocks),
        case("cross-sections", items(1 << 20), TIGHT, cross_sections::measure),
        case("pair-mass", items(1 << 22), SINGLE, events::measure_pair_mass),
        case("rejection", items(1 << 19), SINGLE, statistics::measure_rejection),
        case("conjugate-gradients", square(256), SINGLE, grids::measure_conjugate_gradients),
    ]
}

fn second_set<B: Backend>() -> Vec<Entry<B>> {
    let case = |name, size, tolerance, measure: Measure<B>| {
        (Case { name, set: Set::Second, baseline: name, tolerance, size }, measure)
    };
    vec![
        case("matrix-product", cube(576), SINGLE, linear_algebra::measure_matrix_product),
        case("convolution", square(1536), SINGLE, images::measure_convolution),
        case("life", square(3072), TIGHT, images::measure_life),
        case("k-means", items(1 << 19), SINGLE, statistics::measure_k_means),
        case("dot", items(1 << 23), TIGHT, linear_algebra::measure_dot),
        case("lennard-jones", cube(64), SINGLE, particles::measure_lennard_jones),
        case("boris", items(1 << 21), TIGHT, particles::measure_boris),
        case("weighted-histogram", items(1 << 23), SINGLE, histograms::measure_weighted),
        case("likelihood", items(1 << 22), TIGHT, events::measure_likelihood),
        case("lattice-boltzmann", square(1536), SINGLE, grids::measure_lattice_boltzmann),
    ]
}
