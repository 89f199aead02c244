//! The pairs of layers between which seeds have doublets, found by sending straight lines through the layers.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use vicugna_pixel::cuts::Pair;

use crate::cuts::{Round, Seeding};
use crate::detector::Layer;

/// The lines reach this pseudorapidity.
const MOST_ETA: f32 = 4.0;
/// The number of lines from each point to either side, and that of the points to either side of the origin.
const LINES: i32 = 400;
const POINTS: i32 = 20;
/// A line that is this near the end of a layer may have a hit there or not.
const EDGE: f32 = 5.0;

/// Where a line crosses a layer.
struct Crossing {
    layer: usize,
    /// The least and the greatest r of a hit there.
    radii: [f32; 2],
    z: f32,
    /// Whether it is well within the layer's ends.
    is_sure: bool,
}

fn crossings(layers: &[Layer], z0: f32, slope: f32) -> Vec<Crossing> {
    let cross = |(index, layer): (usize, &Layer)| {
        let r = if layer.is_disk { (layer.place - z0) / slope } else { layer.place };
        let z = z0 + r * slope;
        let along = if layer.is_disk { r } else { z };
        let spread = if layer.is_disk { layer.depth / slope.abs() } else { layer.depth };
        let crossing = Crossing {
            layer: index,
            radii: [r - spread, r + spread],
            z,
            is_sure: layer.spans(along, -EDGE),
        };
        (r > spread && layer.spans(along, EDGE)).then_some(crossing)
    };
    let mut all: Vec<_> = layers.iter().enumerate().filter_map(cross).collect();
    all.sort_by(|a, b| a.radii[0].total_cmp(&b.radii[0]));
    all
}

/// The pairs of these layers that a track of a round can cross in turn. `radius` is that of its circle at the least pT.
pub fn between(layers: &[Layer], seeding: &Seeding, round: &Round, radius: f32) -> Vec<Pair> {
    let mut pairs = BTreeMap::new();
    let mut include = |inner: &Crossing, outer: &Crossing| {
        let layers = [inner.layer as u32, outer.layer as u32];
        let pair = pairs.entry(layers).or_insert(Pair {
            layers,
            phi: 0,
            z: [inner.z; 2],
            dr: 0.0,
            min_size: 0,
            size_difference: 0,
            predicts_size: [0; 2],
            theta: round.straightness,
            tip: seeding.d0,
            starts: 1,
        });
        let azimuth = |r: f32| (r / (2.0 * radius)).min(1.0).asin();
        let turn = azimuth(outer.radii[1]) - azimuth(inner.radii[0]);
        pair.phi = pair.phi.max((1.05 * turn * 32768.0 / PI) as u32);
        pair.z = [pair.z[0].min(inner.z - 2.0 * EDGE), pair.z[1].max(inner.z + 2.0 * EDGE)];
        pair.dr = pair.dr.max(1.05 * (outer.radii[1] - inner.radii[0]));
    };
    for point in -POINTS..=POINTS {
        for line in -LINES..=LINES {
            let slope = (MOST_ETA * line as f32 / LINES as f32).sinh();
            let crossed = crossings(layers, seeding.z0 * point as f32 / POINTS as f32, slope);
            for (k, inner) in crossed.iter().enumerate() {
                let mut skipped = 0;
                for outer in &crossed[k + 1..] {
                    if skipped > round.skipped_layers {
                        break;
                    }
                    include(inner, outer);
                    skipped += u32::from(outer.is_sure);
                }
            }
        }
    }
    pairs.into_values().collect()
}
