//! Positions in space, in the order of layer and azimuth.

use vicugna::pipeline::{Cause, Step, product};
use vicugna::prelude::*;
use vicugna::{BATCH, Buffer, Error, Queue, SoaBuffer};
use vicugna_matrix::add_scaled;

use super::clusters::{Cluster, Clusters, Span};
use super::to_offsets;
use crate::Setup;
use crate::detector::{Axis, Sensor};

/// The bits of the azimuth below a bin's.
pub const BIN_SHIFT: u32 = 7;
/// The bins of a layer.
pub const BINS: usize = 1 << (16 - BIN_SHIFT);

/// Where a cluster is.
#[device]
#[derive(Clone, Copy, Debug, Element)]
pub struct Hit {
    /// Relative to the beam spot.
    pub position: [f32; 3],
    /// Its distance from the beam.
    pub r: f32,
    /// Its azimuth, in units of π/32,768.
    pub phi: u16,
    /// Its length along the columns, in eighths of a pixel; negative if it touches the edge.
    pub size: i16,
    /// Its module.
    pub module: u16,
    /// Its layer.
    pub layer: u16,
    /// Along the module's axes.
    pub variances: [f32; 2],
    /// The cluster's charge.
    pub charge: u32,
    /// The place among the event's words of its highest pixel, which identifies it.
    pub word: u32,
}

/// An event's hits, sorted for the search.
pub struct Hits<B: Backend> {
    /// In the order of their bins.
    pub hits: Buffer<Hit, B>,
    /// Where each bin of each layer starts, and the last one ends.
    pub bins: Buffer<u32, B>,
    /// The same hits, and then a batch of zeros, so that lanes can start at any of them.
    pub searched: SoaBuffer<Searched, B>,
}

product!(Hits { hits, bins, searched });

/// What the search for doublets needs of a [`Hit`], as floats for lanes.
#[device]
#[derive(Clone, Copy, Soa)]
pub struct Searched {
    pub r: f32,
    pub z: f32,
    pub phi: f32,
    pub size: f32,
}

#[device]
impl Hit {
    /// One that comes from no cluster, and so passes all cuts on sizes. `word` is any number that identifies it.
    pub fn at(position: [f32; 3], variances: [f32; 2], module: u16, layer: u16, word: u32) -> Self {
        let [x, y, _] = position;
        let r = x.mul_add(x, y * y).sqrt();
        Self {
            position,
            r,
            phi: azimuth(x, y),
            size: -1,
            module,
            layer,
            variances,
            charge: 0,
            word,
        }
    }

    fn bin(&self) -> usize {
        self.layer as usize * BINS + (self.phi >> BIN_SHIFT) as usize
    }
}

/// A cluster's position along axis `i` of its module, its variance and its size. `origin` is the
/// beam spot in the module's frame.
#[device]
fn locate(
    span: &Span,
    axis: &Axis,
    sensor: &Sensor,
    i: usize,
    origin: [f32; 3],
) -> (f32, f32, i16) {
    let [first, last] = span.lines.map(u32::from);
    let (a, b) = (axis.edge(first + 1), axis.edge(last));
    let wide = (a - axis.edge(first) - 1) + (axis.edge(last + 1) - b - 1);
    let inner = b as f32 - a as f32;
    let centre = 0.5 * sensor.drift[i] + axis.local(0.5 * (a + b) as f32);

    // The charge in the two outer lines is spread over a width, which the angle gives if they touch.
    let [low, high] = span.charges.map(|charge| charge as f32);
    let imbalance = (high - low) / (high + low);
    let from_angle = (sensor.thickness * (origin[i] - centre) / origin[2] - sensor.drift[i]).abs()
        - axis.pitch * inner;
    let is_known = last == first + 1 && (0.0..=axis.pitch).contains(&from_angle);
    let width = if is_known { from_angle } else { 0.5 * axis.pitch * (2 + wide) as f32 };

    let is_at_edge = first == 0 || last + 1 == axis.count;
    let [several, one, one_wide, at_edge] = sensor.errors[i];
    let inside = if first != last {
        several
    } else if wide == 0 {
        one
    } else {
        one_wide
    };
    let error = if is_at_edge { at_edge } else { inside };
    let size =
        (8.0 * (inner + (2 + wide) as f32) - (8.0 * imbalance.abs()).trunc()).min(1023.0) as i16;
    (centre + 0.5 * width * imbalance, error * error, if is_at_edge { -size } else { size })
}

/// In units of π/32,768, to within three of them.
#[device]
fn azimuth(x: f32, y: f32) -> u16 {
    let t = (x.abs() - y.abs()) / (x.abs() + y.abs()) * x.signum();
    let odd =
        406.642f32.mul_add(t * t, -1525.59).mul_add(t * t, 3349.974).mul_add(t * t, -10422.178);
    (t.mul_add(odd, if x.is_sign_negative() { 24576.0 } else { 8192.0 }) * y.signum()) as i32 as u16
}

#[device]
struct Geometry<'a> {
    axes: [Axis; 2],
    beam_spot: [f32; 3],
    sensors: View<'a, Sensor>,
}

/// A hit, with its place in its bin.
#[device]
#[derive(Clone, Copy, Element)]
pub struct Ranked {
    hit: Hit,
    rank: u32,
}

#[device]
impl Ranked {
    /// Counts a hit in its bin. `counts` has [`BINS`] for each layer, and one more.
    pub fn new(hit: Hit, counts: AtomicView<u32>) -> Self {
        Self { hit, rank: counts.fetch_add(hit.bin(), 1) }
    }
}

#[kernel]
fn place<A: Acc>(
    acc: &A,
    geometry: Geometry,
    clusters: ListView<Cluster>,
    mut ranked: ViewMut<Ranked>,
    counts: AtomicView<u32>,
) {
    let Geometry { axes, beam_spot, sensors } = geometry;
    let clusters = clusters.values();
    for i in acc.elements(ranked.len()) {
        let Cluster { spans, charge, word, module } = clusters[i];
        let sensor = sensors[module as usize];
        let origin = sensor.local(beam_spot);
        let (x, var_x, _) = locate(&spans[0], &axes[0], &sensor, 0, origin);
        let (y, var_y, size) = locate(&spans[1], &axes[1], &sensor, 1, origin);
        let position = add_scaled(sensor.global([x, y]), -1.0, beam_spot);
        let hit = Hit::at(position, [var_x, var_y], module as u16, sensor.layer as u16, word);
        ranked[i] = Ranked::new(Hit { size, charge, ..hit }, counts);
    }
}

#[kernel]
fn sort_hits<A: Acc>(
    acc: &A,
    ranked: View<Ranked>,
    bins: View<u32>,
    hits: AtomicView<Hit>,
    searched: AtomicSoaView<Searched>,
) {
    for i in acc.elements(ranked.len()) {
        let Ranked { hit, rank } = ranked[i];
        let place = (bins[hit.bin()] + rank) as usize;
        hits.set(place, hit);
        let Hit { r, position: [_, _, z], phi, size, .. } = hit;
        searched.set_row(place, Searched { r, z, phi: phi.into(), size: size.into() });
    }
}

impl<B: Backend> Hits<B> {
    /// Sorts hits, given the `counts` in which they were ranked.
    pub fn sort(
        queue: &Queue<B>,
        ranked: &Buffer<Ranked, B>,
        counts: Buffer<u32, B>,
    ) -> Result<Self, Error> {
        let mut bins = counts;
        let mut hits = Buffer::zeroed_on(queue, ranked.len())?;
        let mut searched = SoaBuffer::zeroed_on(queue, ranked.len() + BATCH)?;
        to_offsets(queue, &mut bins)?;
        let task = sort_hits::task(ranked, &bins, &mut hits, &mut searched);
        queue.enqueue(WorkDiv::covering(ranked.len()), task)?;
        Ok(Self { hits, bins, searched })
    }
}

pub fn run<B: Backend>(
    step: &Step<B>,
    setup: &Setup,
    input: &Clusters<B>,
) -> Result<Hits<B>, Cause> {
    let queue = step.queue();
    let detector = setup.detector();
    let tables = setup.tables(queue)?;
    let each = WorkDiv::covering(input.len);
    let mut ranked = Buffer::zeroed_on(queue, input.len)?;
    let mut bins = Buffer::zeroed_on(queue, detector.layers * BINS + 1)?;
    let geometry = Arguments::<Geometry, _> {
        axes: detector.axes,
        beam_spot: detector.beam_spot,
        sensors: &tables.sensors,
    };
    queue.enqueue(each, place::task(geometry, &input.clusters, &mut ranked, &mut bins))?;
    Ok(Hits::sort(queue, &ranked, bins)?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_azimuth_is_within_three_units() {
        for exact in (0..=u16::MAX).step_by(8) {
            let (sin, cos) = (f32::from(exact) * std::f32::consts::PI / 32768.0).sin_cos();
            assert!(
                (super::azimuth(3.0 * cos, 3.0 * sin).wrapping_sub(exact) as i16).abs() <= 3,
                "{exact}"
            );
        }
    }
}
