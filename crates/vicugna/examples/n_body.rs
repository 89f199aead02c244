//! Moves stars under their mutual gravity, summed over all pairs, with G = 1.
//!
//! `cargo run --release --example n_body [backend]`
#![forbid(unsafe_code)]

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{Buffer, Device, Philox, Platform, Queue, with_backend};

/// The square of the length below which gravity fades. It also makes a star's pull on itself zero.
const SOFTENING: f32 = 0.01;
const DT: f32 = 0.005;

#[device]
#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Star {
    position: [f32; 3],
    velocity: [f32; 3],
    mass: f32,
}

#[device]
fn square(vector: [f32; 3]) -> f32 {
    vector.iter().map(|x| x * x).sum()
}

#[device]
fn acceleration(at: [f32; 3], stars: &[Star]) -> [f32; 3] {
    let mut sum = [0.0; 3];
    for &Star { position, mass, .. } in stars {
        let d: [f32; 3] = std::array::from_fn(|k| position[k] - at[k]);
        let inverse = (square(d) + SOFTENING).rsqrt();
        for k in 0..3 {
            sum[k] += mass * inverse * inverse * inverse * d[k];
        }
    }
    sum
}

/// A kick and a drift. Every thread reads every star, so the new ones go to another buffer.
#[kernel]
fn advance<A: Acc>(acc: &A, stars: View<Star>, mut next: ViewMut<Star>) {
    for i in acc.elements(stars.len()) {
        let mut star = stars[i];
        let pull = acceleration(star.position, &stars);
        star.velocity = std::array::from_fn(|k| star.velocity[k] + DT * pull[k]);
        star.position = std::array::from_fn(|k| star.position[k] + DT * star.velocity[k]);
        next[i] = star;
    }
}

/// Lets a cloud at rest collapse, and checks that it gains the energy that its potential loses.
pub fn run<B: Backend>(device: &Device<B>) -> Result<()> {
    let small = device.info().accelerator.sanitizes || cfg!(debug_assertions);
    let (count, steps) = if small { (40, 30) } else { (1500, 40) };
    let mut rng = Philox::new(1, 0);
    let star = |_| Star {
        position: std::array::from_fn(|_| rng.normal()),
        velocity: [0.0; 3],
        mass: (0.5 + rng.uniform::<f32>()) / count as f32,
    };
    let before: Vec<Star> = (0..count).map(star).collect();

    let queue = Queue::new(device)?;
    let (mut stars, mut next) = (queue.upload(&before)?, Buffer::zeroed(device, count)?);
    for _ in 0..steps {
        queue.enqueue(WorkDiv::covering(count), advance::task(&stars, &mut next))?;
        std::mem::swap(&mut stars, &mut next);
    }
    let after = queue.download(&stars)?;

    // From rest, the positions run half a step ahead of the velocities.
    let released =
        (potential(&before) - potential(&after)) * f64::from(steps) / f64::from(steps + 1);
    let gained: f64 =
        after.iter().map(|star| 0.5 * f64::from(star.mass * square(star.velocity))).sum();
    ensure!((gained / released - 1.0).abs() < 0.01, "the stars gained {gained}, not {released}");
    println!("{}: {count} stars gained {gained:.4e} of {released:.4e} released", B::NAME);
    Ok(())
}

fn potential(stars: &[Star]) -> f64 {
    let mut sum = 0.0;
    for (i, a) in stars.iter().enumerate() {
        for b in &stars[..i] {
            let distance =
                (square(std::array::from_fn(|k| a.position[k] - b.position[k])) + SOFTENING).sqrt();
            sum -= f64::from(a.mass * b.mass / distance);
        }
    }
    sum
}

fn main() -> Result<()> {
    let kind = std::env::args().nth(1).as_deref().unwrap_or("auto").parse()?;
    with_backend!(kind, B => run(&Platform::<B>::device(0)?))
}
