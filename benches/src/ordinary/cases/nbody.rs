//! Gravity between all pairs of bodies: plain, with lanes, and with tiles in shared memory.

use anyhow::Result;
use vicugna::prelude::*;
use vicugna::{Aosoa, Buffer, HostAosoa};

use super::{Outcome, Stopwatch};
use crate::ordinary::inputs::{checksum, table, unit};

/// The bodies in a tile, and the threads in its block.
pub const TILE: usize = 256;

#[device]
#[derive(Clone, Copy, Element)]
#[repr(C, align(16))]
struct Body {
    x: f32,
    y: f32,
    z: f32,
    mass: f32,
}

#[device]
#[derive(Clone, Copy, Record)]
struct Point<T> {
    x: T,
    y: T,
    z: T,
}

/// Adds the pull of `other` on `me` to the acceleration `a`.
#[device]
fn pull(me: Body, other: Body, a: &mut Body) {
    let (dx, dy, dz) = (other.x - me.x, other.y - me.y, other.z - me.z);
    let inverse = (dx * dx + dy * dy + dz * dz + 0.01).rsqrt();
    let strength = other.mass * inverse * inverse * inverse;
    a.x += dx * strength;
    a.y += dy * strength;
    a.z += dz * strength;
}

#[kernel]
fn nbody<A: Acc>(acc: &A, bodies: View<Body>, mut out: ViewMut<Body>) {
    for i in acc.elements(bodies.len()) {
        let me = bodies[i];
        let mut a = Body { x: 0.0, y: 0.0, z: 0.0, mass: 0.0 };
        for j in 0..bodies.len() {
            pull(me, bodies[j], &mut a);
        }
        out[i] = a;
    }
}

#[kernel]
fn nbody_lanes<A: Acc>(
    acc: &A,
    bodies: View<Body>,
    points: AosoaView<Point<f32>>,
    mut out: AosoaViewMut<Point<f32>>,
) {
    for i in acc.lanes(points.len()) {
        let me = points.load(i);
        let zero = A::F32::of(0.0);
        let mut a = Point { x: zero, y: zero, z: zero };
        for j in 0..bodies.len() {
            let other = bodies[j];
            let dx = A::F32::splat(other.x) - me.x;
            let dy = A::F32::splat(other.y) - me.y;
            let dz = A::F32::splat(other.z) - me.z;
            let inverse = (dx * dx + dy * dy + dz * dz + A::F32::of(0.01)).rsqrt();
            let strength = A::F32::splat(other.mass) * inverse * inverse * inverse;
            a.x += dx * strength;
            a.y += dy * strength;
            a.z += dz * strength;
        }
        out.store(i, a);
    }
}

/// The number of bodies must be a multiple of [`TILE`].
#[kernel]
fn nbody_tiled<A: Acc>(acc: &A, bodies: View<Body>, out: AtomicView<Body>) {
    let tile = shared!(acc, [Body; TILE]);
    let i = acc.global_index();
    let thread = acc.thread_index();
    let me = bodies[i];
    let mut a = Body { x: 0.0, y: 0.0, z: 0.0, mass: 0.0 };
    for start in (0..bodies.len()).step_by(TILE) {
        tile.set(thread, bodies[start + thread]);
        acc.sync_block();
        for j in 0..TILE {
            pull(me, tile.get(j), &mut a);
        }
        acc.sync_block();
    }
    out.set(i, a);
}

fn random_bodies(len: usize) -> Vec<Body> {
    table(len, |i| Body { x: unit(9, i), y: unit(10, i), z: unit(11, i), mass: unit(12, i) })
}

fn checksum_of(accelerations: &[Body]) -> f64 {
    checksum(&accelerations.iter().flat_map(|a| [a.x, a.y, a.z, a.mass]).collect::<Vec<_>>())
}

pub fn measure_plain<B: Backend>(stopwatch: &Stopwatch<'_, B>, len: usize) -> Result<Outcome> {
    let queue = stopwatch.queue;
    let bodies = queue.upload(&random_bodies(len))?;
    let mut out = Buffer::zeroed(queue.device(), len)?;
    let ms = stopwatch
        .best(&mut || queue.enqueue(WorkDiv::covering(len), nbody::task(&bodies, &mut out)))?;
    Ok(Outcome { ms, checksum: checksum_of(&queue.download(&out)?) })
}

pub fn measure_tiled<B: Backend>(stopwatch: &Stopwatch<'_, B>, len: usize) -> Result<Outcome> {
    let queue = stopwatch.queue;
    let bodies = queue.upload(&random_bodies(len))?;
    let mut out = Buffer::zeroed(queue.device(), len)?;
    let tiles = WorkDiv::new(len / TILE, TILE, 1);
    let ms = stopwatch.best(&mut || queue.enqueue(tiles, nbody_tiled::task(&bodies, &mut out)))?;
    Ok(Outcome { ms, checksum: checksum_of(&queue.download(&out)?) })
}

pub fn measure_lanes<B: Backend>(stopwatch: &Stopwatch<'_, B>, len: usize) -> Result<Outcome> {
    let queue = stopwatch.queue;
    let bodies = random_bodies(len);
    let points: Vec<_> = bodies.iter().map(|&Body { x, y, z, .. }| Point { x, y, z }).collect();
    let points = queue.to_device(HostAosoa::from_slice(queue.device(), &points)?)?;
    let bodies = queue.upload(&bodies)?;
    let mut out = Aosoa::zeroed(queue.device(), len)?;
    let ms = stopwatch.best(&mut || {
        queue.enqueue(WorkDiv::covering(len), nbody_lanes::task(&bodies, &points, &mut out))
    })?;
    let out = queue.to_host(out)?;
    let rows = out.read()?;
    let out: Vec<_> = rows.iter().map(|Point { x, y, z }| Body { x, y, z, mass: 0.0 }).collect();
    Ok(Outcome { ms, checksum: checksum_of(&out) })
}
