//! Particles in arrays of structures: Lennard-Jones forces, and Boris's step in a magnetic field.

use anyhow::Result;
use vicugna::Buffer;
use vicugna::prelude::*;

use super::{Outcome, Stopwatch};
use crate::ordinary::inputs::{checksum, table, unit};

/// The distance between sites of the lattice of atoms, and the range of their force.
const SPACING: f32 = 1.125;
const CUTOFF: f32 = 2.5;

#[kernel]
fn lennard_jones<A: Acc>(
    acc: &A,
    cutoff: f32,
    positions: View<[f32; 3]>,
    starts: View<u32>,
    neighbours: View<u32>,
    mut forces: ViewMut<[f32; 3]>,
) {
    for i in acc.elements(forces.len()) {
        let me = positions[i];
        let mut force = [0.0; 3];
        for k in starts[i]..starts[i + 1] {
            let other = positions[neighbours[k as usize] as usize];
            let (dx, dy, dz) = (me[0] - other[0], me[1] - other[1], me[2] - other[2]);
            let r2 = dx * dx + dy * dy + dz * dz;
            if r2 < cutoff * cutoff {
                let inverse2 = 1.0 / r2;
                let inverse6 = inverse2.powi(3);
                let strength = 24.0 * inverse2 * inverse6 * (2.0 * inverse6 - 1.0);
                force[0] += strength * dx;
                force[1] += strength * dy;
                force[2] += strength * dz;
            }
        }
        forces[i] = force;
    }
}

/// The coordinates of site `i` in a cube.
fn site(i: u32, side: u32) -> [u32; 3] {
    [i % side, i / side % side, i / side / side]
}

/// Where the list of each site starts, and the lists: the other sites within √5 spacings.
fn neighbour_lists(side: u32) -> (Vec<u32>, Vec<u32>) {
    let offsets: Vec<_> = (0..125)
        .map(|i| site(i, 5).map(|coordinate| coordinate as i32 - 2))
        .filter(|[dx, dy, dz]| (1..=5).contains(&(dx * dx + dy * dy + dz * dz)))
        .collect();
    let mut starts = vec![0];
    let mut neighbours = Vec::new();
    for i in 0..side.pow(3) {
        let own = site(i, side);
        for offset in &offsets {
            let [x, y, z] = [0, 1, 2].map(|axis| own[axis].wrapping_add_signed(offset[axis]));
            if x < side && y < side && z < side {
                neighbours.push((z * side + y) * side + x);
            }
        }
        starts.push(neighbours.len() as u32);
    }
    (starts, neighbours)
}

pub fn measure_lennard_jones<B: Backend>(
    stopwatch: &Stopwatch<'_, B>,
    side: usize,
) -> Result<Outcome> {
    let atoms = side.pow(3);
    let positions = table(atoms, |i| {
        let site = site(i, side as u32);
        [0, 1, 2].map(|axis| SPACING * site[axis as usize] as f32 + 0.125 * unit(49, 3 * i + axis))
    });
    let (starts, neighbours) = neighbour_lists(side as u32);

    let queue = stopwatch.queue;
    let positions = queue.upload(&positions)?;
    let starts = queue.upload(&starts)?;
    let neighbours = queue.upload(&neighbours)?;
    let mut forces = Buffer::zeroed(queue.device(), atoms)?;
    let ms = stopwatch.best(&mut || {
        let task = lennard_jones::task(CUTOFF, &positions, &starts, &neighbours, &mut forces);
        queue.enqueue(WorkDiv::covering(atoms), task)
    })?;
    Ok(Outcome { ms, checksum: checksum(queue.download(&forces)?.as_flattened()) })
}

#[device]
#[derive(Clone, Copy, Element)]
struct Vector {
    x: f64,
    y: f64,
    z: f64,
}

#[device]
impl Vector {
    fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }
}

#[device]
impl std::ops::Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

#[device]
impl std::ops::Mul<f64> for Vector {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

/// A particle of unit charge and mass. Its momentum is in units of the speed of light.
#[device]
#[derive(Clone, Copy, Element)]
struct Particle {
    position: Vector,
    momentum: Vector,
}

/// One relativistic step in a uniform magnetic field, and an electric one that pulls to the origin.
#[kernel]
fn boris<A: Acc>(acc: &A, dt: f64, trap: f64, field: Vector, mut particles: ViewMut<Particle>) {
    for i in acc.elements(particles.len()) {
        let particle = particles[i];
        let kick = particle.position * (-0.5 * dt * trap);
        let before = particle.momentum + kick;
        let t = field * (0.5 * dt / (1.0 + before.dot(before)).sqrt());
        let s = t * (2.0 / (1.0 + t.dot(t)));
        let after = before + (before + before.cross(t)).cross(s);
        let momentum = after + kick;
        let position = particle.position + momentum * (dt / (1.0 + momentum.dot(momentum)).sqrt());
        particles[i] = Particle { position, momentum };
    }
}

pub fn measure_boris<B: Backend>(stopwatch: &Stopwatch<'_, B>, len: usize) -> Result<Outcome> {
    let random = |seed, i: u32| {
        let [x, y, z] = [0, 1, 2].map(|axis| f64::from(unit(seed, 3 * i + axis)) - 0.5);
        Vector { x, y, z }
    };
    let initial = table(len, |i| Particle { position: random(52, i), momentum: random(53, i) });

    let queue = stopwatch.queue;
    let field = Vector { x: 0.25, y: 0.5, z: 2.0 };
    let step = |particles: &mut Buffer<Particle, B>| {
        queue.enqueue(WorkDiv::covering(len), boris::task(0.1, 0.5, field, particles))
    };
    let mut particles = queue.upload(&initial)?;
    let ms = stopwatch.best(&mut || step(&mut particles))?;

    // The number of timed steps varies, so the checksum is that of one step from the start.
    particles = queue.upload(&initial)?;
    step(&mut particles)?;
    let particles = queue.download(&particles)?;
    let vectors = particles.iter().flat_map(|particle| [particle.position, particle.momentum]);
    let numbers: Vec<_> = vectors.flat_map(|Vector { x, y, z }| [x, y, z]).collect();
    Ok(Outcome { ms, checksum: checksum(&numbers) })
}
