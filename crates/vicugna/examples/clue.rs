//! Clusters weighted points by their density, with CLUE (Rovere et al., Front. Big Data 3, 2020).
//!
//! `cargo run --release --example clue [backend]`
#![forbid(unsafe_code)]

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{Device, HostSoa, Platform, Queue, with_backend};

/// Points within this distance add to each other's density.
const CUTOFF: f32 = 1.0;
/// A point is a seed if it is at least this dense, and no denser one lies within `SEED_DISTANCE`.
const SEED_DENSITY: f32 = 12.0;
const SEED_DISTANCE: f32 = 1.5;
/// Any other point follows the nearest denser one within this distance, or is an outlier.
const OUTLIER_DISTANCE: f32 = 2.0;
/// The tiles along each axis, whose side is 2.
const TILES: usize = 64;
const NONE: u32 = u32::MAX;

#[device]
#[derive(Clone, Copy, Default, Soa)]
struct Point {
    x: f32,
    y: f32,
    weight: f32,
    density: f32,
    /// The point that it follows: itself for a seed, and `NONE` for an outlier.
    leader: u32,
    /// The seed of its cluster, or `NONE`.
    cluster: u32,
}

/// The points, grouped by the tile that they lie in.
#[device]
struct Tiles<'a> {
    x: View<'a, f32>,
    y: View<'a, f32>,
    offsets: View<'a, u32>,
    members: ListView<'a, usize>,
}

#[device]
fn tile(coordinate: f32) -> usize {
    ((coordinate / 2.0) as usize).min(TILES - 1)
}

/// The points within `reach` of the point `i`, each with the square of its distance.
#[device]
fn near(tiles: &Tiles, i: usize, reach: f32) -> impl Iterator<Item = (f32, usize)> {
    let (x, y) = (tiles.x[i], tiles.y[i]);
    let start = move |row, column| tiles.offsets[row * TILES + column] as usize;
    (tile(y - reach)..=tile(y + reach))
        .flat_map(move |row| start(row, tile(x - reach))..start(row, tile(x + reach) + 1))
        .map(|place| tiles.members.values()[place])
        .map(move |j| ((tiles.x[j] - x).powi(2) + (tiles.y[j] - y).powi(2), j))
        .filter(move |&(square, _)| square <= reach * reach)
}

#[kernel]
fn find_density<A: Acc>(acc: &A, tiles: Tiles, weight: View<f32>, mut density: ViewMut<f32>) {
    for i in acc.elements(density.len()) {
        let share = |(_, j)| if j == i { weight[j] } else { 0.5 * weight[j] };
        density[i] = near(&tiles, i.get(), CUTOFF).map(share).sum();
    }
}

/// Indices settle ties, so that no points follow each other in a circle.
#[kernel]
fn find_leader<A: Acc>(acc: &A, tiles: Tiles, density: View<f32>, mut leader: ViewMut<u32>) {
    for i in acc.elements(leader.len()) {
        let (square, nearest_higher) = near(&tiles, i.get(), OUTLIER_DISTANCE)
            .filter(|&(_, j)| (density[j], j) > (density[i], i.get()))
            .fold((f32::INFINITY, NONE as usize), |a, b| if b < a { b } else { a });
        let is_seed = density[i] >= SEED_DENSITY && square > SEED_DISTANCE.powi(2);
        leader[i] = if is_seed { i.get() } else { nearest_higher } as u32;
    }
}

#[kernel]
fn find_cluster<A: Acc>(acc: &A, leader: View<u32>, mut cluster: ViewMut<u32>) {
    for i in acc.elements(cluster.len()) {
        let mut point = leader[i];
        while point != NONE && leader[point as usize] != point {
            point = leader[point as usize];
        }
        cluster[i] = point;
    }
}

/// Clusters blobs among noise, and compares with a search of all pairs.
pub fn run<B: Backend>(device: &Device<B>) -> Result<()> {
    let small = device.info().accelerator.sanitizes || cfg!(debug_assertions);
    let mut rng = Philox::new(1, 0);
    // Sixteenths and whole weights keep every sum exact.
    let point = |i: usize| {
        let spread = if i.is_multiple_of(5) { 100.0 } else { 12.0 };
        let [x, y] = [i / 50 * 9 % 125, i / 50 * 5 % 128]
            .map(|centre| centre as f32 + (spread * rng.normal::<f32>()).round() / 16.0);
        Point { x, y, weight: (1 + i % 3) as f32, ..Point::default() }
    };
    let input: Vec<_> = (0..if small { 300 } else { 10_000 }).map(point).collect();

    let queue = Queue::new(device)?;
    let mut points = queue.to_device(HostSoa::from_slice(device, &input)?)?;
    let place =
        closure!(|i: usize, p: Point| -> (usize, usize) { (tile(p.y) * TILES + tile(p.x), i) });
    let grid = queue.iter(&points).enumerate().map(place).associate(TILES * TILES)?;
    let mut p = points.columns_mut();
    let (offsets, members) = (&grid.offsets, &grid.values);
    let tiles = || Arguments::<Tiles, _> { x: &p.x, y: &p.y, offsets, members };
    let all = WorkDiv::covering(input.len());
    queue.enqueue(all, find_density::task(tiles(), &p.weight, &mut p.density))?;
    queue.enqueue(all, find_leader::task(tiles(), &p.density, &mut p.leader))?;
    queue.enqueue(all, find_cluster::task(&p.leader, &mut p.cluster))?;

    let clusters = queue.download(&p.cluster)?;
    ensure!(clusters == brute_force(&input), "the clusters differ from those of brute force");
    let seeds = (0..).zip(&clusters).filter(|&(i, &seed)| i == seed).count();
    ensure!(seeds > 1 && clusters.contains(&NONE), "the points need clusters and outliers");
    println!("{}: {seeds} clusters among {} points", B::NAME, input.len());
    Ok(())
}

/// The cluster of each point, from the densest down.
fn brute_force(p: &[Point]) -> Vec<u32> {
    let square = |i: usize, j: usize| (p[i].x - p[j].x).powi(2) + (p[i].y - p[j].y).powi(2);
    let within = |i| (0..p.len()).filter(move |&j| square(i, j) <= CUTOFF.powi(2));
    let density = |i: usize| 0.5 * (p[i].weight + within(i).map(|j| p[j].weight).sum::<f32>());
    let mut order: Vec<_> = (0..p.len()).map(|i| (density(i), i)).collect();
    order.sort_by_key(|&(density, i)| std::cmp::Reverse((density.to_bits(), i)));
    let mut clusters = vec![NONE; p.len()];
    for (rank, &(density, i)) in order.iter().enumerate() {
        let nearest =
            order[..rank].iter().map(|&(_, j)| j).min_by_key(|&j| (square(i, j).to_bits(), j));
        let delta = nearest.map_or(f32::INFINITY, |j| square(i, j).sqrt());
        clusters[i] = match nearest {
            _ if density >= SEED_DENSITY && delta > SEED_DISTANCE => i as u32,
            Some(j) if delta <= OUTLIER_DISTANCE => clusters[j],
            _ => NONE,
        };
    }
    clusters
}

fn main() -> Result<()> {
    let kind = std::env::args().nth(1).as_deref().unwrap_or("auto").parse()?;
    with_backend!(kind, B => run(&Platform::<B>::device(0)?))
}
