//! The cuts for the two detectors.

use std::f32::consts::PI;

use super::{Cuts, Material, Pair, Pattern, Selection, Vertexing};
use crate::Capacities;
use crate::detector::trackml::{DISKS, FIELD};

const BARREL: u32 = 4;
const ANY_SIZE: i32 = 1024;

const VERTEXING: Vertexing = Vertexing {
    min_hits: 4,
    min_pt: 0.5,
    distance: 0.07,
    chi2: 9.0,
    seed_error: 0.01,
    density: 2,
    outliers: [50.0, 5000.0],
    split_chi2: 9.0,
    split_distance: 4.0,
};

/// A pair with no cuts on sizes, and CMS's for triplets.
fn pair(layers: [u32; 2], phi: u32, z: [f32; 2], dr: f32) -> Pair {
    Pair {
        layers,
        phi,
        z,
        dr,
        min_size: 0,
        size_difference: ANY_SIZE,
        predicts_size: [0; 2],
        theta: if layers[0] < BARREL { 0.002 } else { 0.003 } / 0.9,
        tip: if layers[0] == 0 { 0.15 } else { 0.25 },
        starts: 1,
    }
}

/// Each of the pairs, and its mirror image if it has a disk, which lies so many layers on.
fn both_sides(pairs: impl IntoIterator<Item = Pair>, disks: u32) -> Vec<Pair> {
    let mirrored = |pair: Pair| Pair {
        layers: pair.layers.map(|layer| if layer < BARREL { layer } else { layer + disks }),
        z: [-pair.z[1], -pair.z[0]],
        ..pair
    };
    let both = |pair: Pair| [Some(pair), (pair.layers[1] >= BARREL).then(|| mirrored(pair))];
    pairs.into_iter().flat_map(both).flatten().collect()
}

impl Cuts {
    /// CMS's own, for tracks of four hits or more.
    pub fn cms() -> Self {
        let barrel = |layers: [u32; 2], phi, z: f32| Pair {
            size_difference: if layers[0] == 0 { 28 } else { 20 },
            ..pair(layers, phi, [-z, z], 20.0)
        };
        let to_disk = |layers: [u32; 2], phi, z, dr| Pair {
            min_size: [36, 28, 0][layers[0] as usize],
            predicts_size: [1, 0],
            ..pair(layers, phi, [z, 30.0], dr)
        };
        let disks = |layers, dr| pair(layers, 522, [-70.0, 70.0], dr);
        let pairs = [
            barrel([0, 1], 522, 20.0),
            barrel([1, 2], 522, 22.0),
            barrel([0, 2], 522, 20.0),
            barrel([1, 3], 522, 22.0),
            to_disk([0, 4], 730, 0.0, 9.0),
            to_disk([1, 4], 626, 10.0, 7.0),
            to_disk([0, 5], 522, 0.0, 9.0),
            disks([4, 5], 5.0),
            disks([4, 6], 9.0),
            Pair { starts: 0, ..barrel([2, 3], 626, 22.0) },
            Pair { starts: 0, ..to_disk([2, 4], 626, 15.0, 6.0) },
            Pair { starts: 0, ..disks([5, 6], 5.0) },
        ];
        Self {
            pairs: both_sides(pairs, 3),
            pattern: Pattern {
                z0: 12.0,
                radius: 0.5 * 87.78,
                size: [0.5, 15.2],
                size_tolerance: [20.0, 0.0],
                curvature: 0.0328407,
                fishbone: 0.99999,
                min_hits: 4,
            },
            material: Material { per_cm: 0.06 / 16.0, per_module: 0.0, share: 0.7 },
            selection: Selection {
                chi2: [6.817_777_6, 7.460_957_7, -0.803_549_1, 0.031_539_9],
                zip: 12.0,
                tip: [0.3, 0.5],
                pt: [0.5, 0.3],
                ranks_by_tip: 1,
                contested_tip: 0.03,
                shared_tip: 0.03,
            },
            vertexing: VERTEXING,
            capacities: Capacities::default(),
        }
    }

    /// For TrackML.
    pub fn trackml() -> Self {
        let radius = 0.5 / FIELD;
        let between = |layers: [u32; 2], z, dr: f32| Pair {
            predicts_size: layers.map(|layer| (layer < BARREL).into()),
            // As far as the softest track turns.
            ..pair(layers, (1.05 * dr / (2.0 * radius) * 32768.0 / PI) as u32, z, dr)
        };
        let from_barrel = [
            between([0, 1], [-32.0, 32.0], 5.0),
            between([1, 2], [-38.0, 38.0], 5.5),
            between([2, 3], [-42.0, 42.0], 6.5),
            between([0, 4], [10.0, 60.0], 6.5),
            between([1, 4], [22.0, 60.0], 8.5),
            between([2, 4], [35.0, 60.0], 6.5),
        ];
        let disks = [(1, 3.5), (2, 6.0)].into_iter().flat_map(|(gap, dr)| {
            (BARREL..BARREL + DISKS - gap)
                .map(move |layer| between([layer, layer + gap], [0.0, 200.0], dr))
        });
        Self {
            pairs: both_sides(from_barrel.into_iter().chain(disks), DISKS),
            pattern: Pattern {
                z0: 20.0,
                radius,
                // On average a size is half a pixel less than the cluster's length.
                size: [4.0, 8.0 * 2.67],
                size_tolerance: [16.0, 0.15],
                curvature: FIELD / 0.35,
                fishbone: 0.99999,
                min_hits: 4,
            },
            material: Material { per_cm: 0.0, per_module: 0.015, share: 0.5 },
            selection: Selection {
                chi2: [8.0, 0.0, 0.0, 0.0],
                zip: 25.0,
                tip: [0.1; 2],
                pt: [0.0; 2],
                ranks_by_tip: 0,
                contested_tip: 0.1,
                shared_tip: 0.0,
            },
            vertexing: VERTEXING,
            capacities: Capacities {
                clusters: 80_000,
                doublets: 400_000,
                links: 100_000,
                tuples: 40_000,
                ..Capacities::default()
            },
        }
    }
}
