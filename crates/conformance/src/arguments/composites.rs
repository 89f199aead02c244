//! Arrays, `Option`s and structs of views, as arguments.

use std::marker::PhantomData;

use vicugna::prelude::*;
use vicugna::{Buffer, HostSoa, List, NdBuffer, Queue};

use crate::case::{Outcome, fault, holds, same};

#[kernel]
fn add_up<A: Acc, const D: usize>(acc: &A, coordinates: [View<f32>; D], mut sums: ViewMut<f32>) {
    for i in acc.elements(sums.len()) {
        for axis in coordinates {
            sums[i] += axis[i];
        }
    }
}

pub fn arrays_of_views<B: Backend>(queue: &Queue<B>) -> Outcome {
    let x = queue.upload(&[1.0, 2.0])?;
    let y = queue.upload(&[10.0, 20.0])?;
    let mut sums = Buffer::zeroed(queue.device(), 2)?;
    queue.enqueue(WorkDiv::covering(2), add_up::task([&x, &y, &x], &mut sums))?;
    queue.enqueue(WorkDiv::covering(2), add_up::task([], &mut sums))?;
    same(queue.download(&sums)?, [12.0, 24.0])?;

    let short = queue.upload(&[1.0])?;
    let launched = queue.enqueue(WorkDiv::covering(2), add_up::task([&x, &y, &short], &mut sums));
    let fault = fault(queue, launched)?;
    holds(fault.message.ends_with("the len is 1 but the index is 1"), fault)
}

/// Each element goes to the one of the buffers that its value names.
#[kernel]
fn deal<A: Acc>(acc: &A, values: View<u32>, mut hands: [ViewMut<u32>; 3]) {
    for i in acc.elements(values.len()) {
        hands[values[i] as usize % 3][i] = values[i];
        for hand in &mut hands {
            hand[i] += 100;
        }
    }
}

pub fn arrays_of_written_views<B: Backend>(queue: &Queue<B>) -> Outcome {
    let values = queue.upload(&[5, 3, 7])?;
    let zeros = || Buffer::zeroed(queue.device(), 3);
    let mut hands = [zeros()?, zeros()?, zeros()?];
    queue.enqueue(WorkDiv::covering(3), deal::task(&values, hands.each_mut()))?;
    same(queue.download(&hands[0])?, [100, 103, 100])?;
    same(queue.download(&hands[1])?, [100, 100, 107])?;
    same(queue.download(&hands[2])?, [105, 100, 100])
}

#[device]
#[derive(Clone, Copy)]
enum Metric<T> {
    Euclid,
    Weighted(T, [T; 2]),
    Periodic { period: T, is_centred: bool },
}

#[device]
fn measured(metric: Option<Metric<i32>>, x: i32) -> i32 {
    match metric {
        None => -1,
        Some(Metric::Euclid) => x,
        Some(Metric::Weighted(weight, [a, b])) => weight * x + a - b,
        Some(Metric::Periodic { period, is_centred }) => x % period - i32::from(is_centred),
    }
}

#[kernel]
fn measure<A: Acc>(
    acc: &A,
    first: Metric<i32>,
    second: Option<Metric<i32>>,
    mut x: ViewMut<[i32; 2]>,
) {
    for i in acc.elements(x.len()) {
        x[i] = [measured(Some(first), x[i][0]), measured(second, x[i][1])];
    }
}

pub fn enums_with_fields_as_arguments<B: Backend>(queue: &Queue<B>) -> Outcome {
    let periodic = Metric::Periodic { period: 5, is_centred: true };
    let metrics = [Metric::Euclid, Metric::Weighted(3, [10, 2]), periodic];
    for (i, first) in metrics.into_iter().enumerate() {
        let second = metrics.get(i + 1).copied();
        let mut x = queue.upload(&[[14, 9]])?;
        queue.enqueue(WorkDiv::covering(1), measure::task(first, second, &mut x))?;
        same(queue.download(&x)?, [[measured(Some(first), 14), measured(second, 9)]])?;
    }
    Ok(())
}

#[device]
#[derive(Clone, Copy, Soa)]
struct Hit {
    x: u32,
    y: u32,
}

#[kernel]
fn sum_present<A: Acc>(
    _acc: &A,
    hits: Option<SoaView<Hit>>,
    grid: Option<NdView<u32, 2>>,
    out: AtomicView<u32>,
) {
    out.set(0, hits.map_or(0, |hits| hits.y[0]) + grid.map_or(0, |grid| grid[[1, 0]]));
}

/// These layouts have words of their own, which a `None` must pass too.
pub fn optional_collections<B: Backend>(queue: &Queue<B>) -> Outcome {
    let hits = queue.to_device(HostSoa::from_slice(queue.device(), &[Hit { x: 1, y: 20 }])?)?;
    let grid = NdBuffer::new(queue.upload(&[1, 2, 3, 4])?, [2, 2])?;
    let mut out = Buffer::zeroed(queue.device(), 1)?;
    queue.enqueue(WorkDiv::new(1, 1, 1), sum_present::task(Some(&hits), None, &mut out))?;
    same(queue.download(&out)?, [20])?;
    queue.enqueue(WorkDiv::new(1, 1, 1), sum_present::task(None, Some(&grid), &mut out))?;
    same(queue.download(&out)?, [3])
}

#[kernel]
fn weigh<A: Acc, T: Element + Into<i64>>(
    acc: &A,
    weights: [Option<View<i64>>; 2],
    offset: Option<T>,
    rejected: Option<AtomicListView<u32>>,
    mut copy: Option<ViewMut<i64>>,
    mut out: ViewMut<i64>,
) {
    for i in acc.elements(out.len()) {
        let weight = weights[0].map_or(1, |w| w[i]) * weights[1].map_or(1, |w| w[i]);
        out[i] = weight + offset.map_or(-100, |offset| offset.into());
        if let Some(copy) = &mut copy {
            copy[i] = out[i];
        }
        if let Some(rejected) = rejected
            && weight > 2
        {
            rejected.push(i.get() as u32);
        }
    }
}

pub fn optional_arguments<B: Backend>(queue: &Queue<B>) -> Outcome {
    let division = WorkDiv::covering(2);
    let weights = Some(queue.upload(&[2, 3])?);
    let mut out = Buffer::zeroed(queue.device(), 2)?;
    queue.enqueue(division, weigh::task([None, None], None::<i32>, None, None, &mut out))?;
    same(queue.download(&out)?, [-99, -99])?;

    let mut rejected = List::unfilled(queue, 2)?;
    let mut copy = Buffer::zeroed(queue.device(), 2)?;
    let factors = [None, weights.as_ref()];
    let task = weigh::task(factors, Some(7), Some(&mut rejected), Some(&mut copy), &mut out);
    queue.enqueue(division, task)?;
    same(queue.download(&out)?, [9, 10])?;
    same(queue.download(&copy)?, [9, 10])?;
    same(rejected.to_vec(queue)?, [1])
}

#[device]
#[derive(Clone, Copy)]
struct Tiles<'a> {
    offsets: View<'a, u32>,
    content: View<'a, u32>,
}

#[device]
impl Tiles<'_> {
    fn first_in(self, tile: usize) -> u32 {
        self.content[self.offsets[tile] as usize]
    }
}

#[device]
struct Outputs<'a, T: Element>(ViewMut<'a, T>, AtomicView<'a, u32>);

/// A type that is private, in a struct that is not.
#[device]
#[derive(Clone, Copy, Element)]
struct Scale {
    factor: u32,
    is_used: bool,
}

#[device]
pub struct Job<'a, const N: usize = 2> {
    tiles: Tiles<'a>,
    fallback: Option<Tiles<'a>>,
    scale: Scale,
    terms: [View<'a, u32>; N],
    out: Outputs<'a, u32>,
}

#[kernel]
fn look_up<A: Acc>(acc: &A, mut job: Job) {
    for i in acc.elements(job.out.0.len()) {
        let factor = if job.scale.is_used { job.scale.factor } else { 1 };
        let extra = job.fallback.map_or(0, |tiles| tiles.first_in(i.get()));
        job.out.0[i] =
            factor * job.tiles.first_in(i.get()) + job.terms[0][i] * job.terms[1][i] + extra;
        job.out.1.fetch_add(0, 1);
    }
}

pub fn structs_of_views<B: Backend>(queue: &Queue<B>) -> Outcome {
    let offsets = queue.upload(&[2, 0])?;
    let content = queue.upload(&[5, 6, 7])?;
    let mut found = Buffer::zeroed(queue.device(), 2)?;
    let mut count = Buffer::zeroed(queue.device(), 1)?;
    for (has_fallback, expected) in [(false, [80, 50]), (true, [87, 55])] {
        let tiles = || Arguments::<Tiles, _> { offsets: &offsets, content: &content };
        let job = Arguments::<Job, _> {
            tiles: tiles(),
            fallback: has_fallback.then(tiles),
            scale: Scale { factor: 10, is_used: true },
            terms: [&offsets, &content],
            out: Arguments::<Outputs<u32>, _> { 0: &mut found, 1: &mut count },
        };
        queue.enqueue(WorkDiv::covering(2), look_up::task(job))?;
        same(queue.download(&found)?, expected)?;
    }
    same(queue.download(&count)?, [4])
}

#[device]
struct Stack<'a, const N: usize> {
    layers: [Tiles<'a>; N],
    scales: [Scale; 2],
}

#[kernel]
fn look_up_all<A: Acc, const N: usize>(
    acc: &A,
    stack: Stack<N>,
    spares: Option<[Tiles; 1]>,
    metrics: [Metric<i32>; 2],
    grid: [[View<u32>; 2]; 1],
    scales: [Scale; 2],
    mut outputs: [Outputs<u32>; N],
) {
    for i in acc.elements(outputs[0].0.len()) {
        for (k, (layer, out)) in stack.layers.iter().zip(&mut outputs).enumerate() {
            let spare = spares.map_or(0, |[tiles]| tiles.first_in(i));
            out.0[i] = stack.scales[k].factor * layer.first_in(i) + spare + grid[0][k][i];
            out.1.fetch_add(0, measured(Some(metrics[k]), 4) as u32 * scales[k].factor);
        }
    }
}

pub fn arrays_of_structs_of_views<B: Backend>(queue: &Queue<B>) -> Outcome {
    let offsets = [queue.upload(&[2, 0])?, queue.upload(&[1, 1])?];
    let content = queue.upload(&[5, 6, 7])?;
    let tiles = |k: usize| Arguments::<Tiles, _> { offsets: &offsets[k], content: &content };
    let scales = [10, 100].map(|factor| Scale { factor, is_used: true });
    let metrics = [Metric::Euclid, Metric::Weighted(3, [10, 2])];
    for (has_spares, spare) in [(false, 0), (true, 6)] {
        let mut found = [queue.upload(&[0, 0])?, queue.upload(&[0, 0])?];
        let mut sums = [queue.upload(&[0])?, queue.upload(&[0])?];
        let [first_found, second_found] = &mut found;
        let [first_sum, second_sum] = &mut sums;
        let outputs = [
            Arguments::<Outputs<u32>, _> { 0: first_found, 1: first_sum },
            Arguments::<Outputs<u32>, _> { 0: second_found, 1: second_sum },
        ];
        let stack = Arguments::<Stack<2>, _> { layers: [tiles(0), tiles(1)], scales };
        let spares = has_spares.then(|| [tiles(1)]);
        let grid = [[&content, &offsets[0]]];
        let task = look_up_all::task(stack, spares, metrics, grid, scales, outputs);
        queue.enqueue(WorkDiv::covering(2), task)?;
        same(queue.download(&found[0])?, [75 + spare, 56 + spare])?;
        same(queue.download(&found[1])?, [602 + spare, 600 + spare])?;
        same([queue.download(&sums[0])?[0], queue.download(&sums[1])?[0]], [80, 4000])?;
    }
    Ok(())
}

/// Types that no kernel can take. They must compile all the same.
#[expect(private_interfaces, reason = "a private field must not be an error")]
mod no_parameters {
    use super::*;

    #[device]
    struct Private(f32);

    #[device]
    pub struct WithLanes<'a, A: Acc> {
        lanes: A::F32,
        private: Private,
        view: View<'a, f32>,
    }

    #[device]
    pub struct Borrowing<'a, T: ?Sized>(Option<&'a T>, PhantomData<fn(&u8) -> &'a u8>);

    #[device]
    pub struct Bound<'a, T: 'a, F>(View<'a, T>, F)
    where
        F: Fn(&T) -> T;

    pub trait Family {
        type Member<'a>;
    }

    #[device]
    pub struct Projected<'a, F: Family>(F::Member<'a>, View<'static, u8>);

    #[device]
    pub enum Holding<A: Acc> {
        Lanes(A::F32),
        Other(Private, Option<&'static u8>),
        Parameters(Option<u8>, Metric<i32>),
    }

    #[device]
    pub struct Unsized<'a>(View<'a, u8>, [u8]);
}
