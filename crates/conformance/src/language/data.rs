//! Arrays, structs and enums.

use vicugna::prelude::*;
use vicugna::{Buffer, Queue};

use crate::case::{Outcome, same};

#[device]
fn sorted(mut values: [i16; 9]) -> [i16; 12] {
    let before = values;
    for i in 1..values.len() {
        let mut j = i;
        while j > 0 && values[j - 1] > values[j] {
            values.swap(j - 1, j);
            j -= 1;
        }
    }
    let mut grid = [[(0, 1); 3]; 2];
    let (row, column) = (values[0].rem_euclid(2) as usize, values[8].rem_euclid(3) as usize);
    grid[row][column].1 = 5;
    grid[1 - row] = grid[row];
    let extra = [before[column], grid[0][1].1, (before == values).into()];
    std::array::from_fn(|i| if i < 9 { values[i] } else { extra[i - 9] })
}

pub fn local_arrays<B: Backend>(queue: &Queue<B>) -> Outcome {
    let inputs = (0..20).map(|seed| std::array::from_fn(|i| (seed * (i as i16 + 3)) % 17 - 8));
    as_on_host!(queue, sorted: [i16; 9] => [i16; 12], inputs)
}

#[device]
fn scrambled(mut table: [u16; 1536], key: usize) -> [u16; 1536] {
    table[key * 5 % 1536] += 9;
    table
}

#[device]
fn histogram(key: usize) -> [u16; 5] {
    let mut bins = [1u16; 1536];
    for i in 0..2000 {
        bins[i * key % 1536] += 1;
    }
    let (snapshot, changed) = (bins, scrambled(bins, key));
    bins.fill(3);
    let mut nested = [[0u8; 100]; 70];
    nested[key % 70][key % 100] = 4;
    let place = key * 5 % 1536;
    [
        snapshot[place],
        changed[place],
        bins[place],
        nested[3][3].into(),
        snapshot.iter().fold(0, |sum, bin| sum ^ bin),
    ]
}

pub fn large_arrays<B: Backend>(queue: &Queue<B>) -> Outcome {
    as_on_host!(queue, histogram: usize => [u16; 5], [0, 3, 64, 1001])
}

#[device]
#[derive(Clone, Copy)]
struct Layer {
    radius: f32,
    cuts: [i8; 2],
}

const LAYERS: [Layer; 3] = [
    Layer { radius: 2.5, cuts: [-1, 4] },
    Layer { radius: 6.75, cuts: [-2, 5] },
    Layer { radius: 11.0, cuts: [-3, 6] },
];
static PAIRS: [[u8; 4]; 3] = [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]];
const PRIMES: &[u64] = &[2, 3, 5, 7, 1 << 40];

#[device]
fn looked_up(i: usize) -> [f32; 5] {
    let (layer, copy) = (&LAYERS[i % 3], LAYERS[i / 4]);
    [
        layer.radius,
        layer.cuts[i % 2].into(),
        copy.cuts[1].into(),
        PAIRS[i / 4][i % 4].into(),
        PRIMES[i % PRIMES.len()] as f32,
    ]
}

pub fn constant_tables<B: Backend>(queue: &Queue<B>) -> Outcome {
    as_on_host!(queue, looked_up: usize => [f32; 5], 0..12)
}

#[device]
#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
struct Point(f32, f64);

/// It has padding, and rustc reorders its fields.
#[device]
#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
struct Cluster {
    size: u8,
    corners: [Point; 2],
    charge: i16,
}

#[device]
fn grown(cluster: Cluster) -> Cluster {
    let mut grown =
        Cluster { size: cluster.size + u8::from(cluster == Cluster::default()), ..cluster };
    let Point(x, y) = &mut grown.corners[usize::from(cluster.size % 2)];
    (*x, *y) = (*y as f32, 0.5);
    grown.charge -= 300;
    grown
}

#[kernel]
fn reverse<A: Acc>(acc: &A, from: View<Cluster>, to: AtomicView<Cluster>, narrow: AtomicView<u8>) {
    for i in acc.elements(from.len()) {
        to.set(from.len() - 1 - i.get(), grown(from[i]));
        narrow.set(from.len() - 1 - i.get(), from[i].size);
    }
}

pub fn struct_elements<B: Backend>(queue: &Queue<B>) -> Outcome {
    let cluster = |i: u8| Cluster {
        size: i,
        corners: [Point(0.0, i.into()), Point(i.into(), 0.0)],
        charge: i16::from(i) * 7,
    };
    let clusters: Vec<_> = (0..70).map(cluster).collect();
    as_on_host!(queue, grown: Cluster => Cluster, clusters.clone())?;
    let (mut to, mut narrow) =
        (Buffer::zeroed(queue.device(), 70)?, Buffer::zeroed(queue.device(), 70)?);
    queue.enqueue(
        WorkDiv::covering(70),
        reverse::task(&queue.upload(&clusters)?, &mut to, &mut narrow),
    )?;
    same(queue.download(&to)?, clusters.into_iter().rev().map(grown))?;
    same(queue.download(&narrow)?, (0..70).rev())
}

#[kernel]
fn pick<A: Acc>(acc: &A, negate: bool, cluster: Cluster, scales: [f64; 2], mut out: ViewMut<f64>) {
    for i in acc.elements(out.len()) {
        let value = cluster.corners[i.get()].1 * scales[i.get()] + f64::from(cluster.charge);
        out[i] = if negate { -value } else { value };
    }
}

pub fn struct_arguments<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (cluster, mut out) = (
        Cluster { size: 1, corners: [Point(9.0, 2.0), Point(9.0, 3.0)], charge: -1 },
        queue.upload(&[0.0; 2])?,
    );
    queue.enqueue(WorkDiv::covering(2), pick::task(true, cluster, [10.0, 100.0], &mut out))?;
    same(queue.download(&out)?, [-19.0, -299.0])
}

#[device]
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Quality {
    Bad = -2,
    #[default]
    Loose,
    Tight = 40,
}

#[device]
impl Quality {
    pub fn of(score: u32) -> Self {
        [Self::Bad, Self::default(), Self::Tight][score as usize % 3]
    }
}

#[device]
fn graded(score: u32) -> [i32; 4] {
    let mut quality = Quality::of(score);
    let weight = match quality {
        Quality::Bad => 0,
        Quality::Loose | Quality::Tight => 5,
    };
    if score > 3 && quality != Quality::Tight {
        quality = Quality::Bad;
    }
    [quality as i32, (quality as u8).into(), weight, (quality >= Quality::Loose).into()]
}

pub fn enums<B: Backend>(queue: &Queue<B>) -> Outcome {
    as_on_host!(queue, graded: u32 => [i32; 4], 0..7)
}
