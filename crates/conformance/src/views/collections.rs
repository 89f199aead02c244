//! Lanes of plain arrays, AoSoA collections and jagged ones.

use vicugna::prelude::*;
use vicugna::{Aosoa, HostAosoa, HostJagged, Jagged, Queue};

use crate::case::{Outcome, same};

#[kernel]
fn fold<A: Acc, F: Float>(acc: &A, len: usize, from: View<F>, mut to: ViewMut<F>) {
    for lanes in acc.lanes(len) {
        let x = from.load(lanes);
        to.store(lanes, x.greater_than(F::of(20.0)).select(-x, x * x));
    }
}

/// Every length of the last, partial, run of lanes, with sentinels behind it.
pub fn lane_tails<B: Backend>(queue: &Queue<B>) -> Outcome {
    fn check<B: Backend, F: Float>(queue: &Queue<B>, len: usize) -> Outcome {
        let values: Vec<F> = (0..len).map(|i| F::of(i as f64)).collect();
        let (from, mut to) = (queue.upload(&values)?, queue.upload(&[F::of(0.5); 100])?);
        queue.enqueue(WorkDiv::covering(len), fold::task::<F>(len, &from, &mut to))?;
        let folded = values.iter().map(|&x| if x > F::of(20.0) { -x } else { x * x });
        same(queue.download(&to)?, folded.chain(vec![F::of(0.5); 100 - len]))
    }
    (0..=65).try_for_each(|len| check::<B, f32>(queue, len).and(check::<B, f64>(queue, len)))
}

#[device]
#[derive(Clone, Copy, Record)]
struct Particle<T: Real> {
    id: T::U32,
    momentum: [T; 2],
    energy: T,
}

#[kernel]
fn boost<A: Acc>(acc: &A, from: AosoaView<Particle<f64>>, mut to: AosoaViewMut<Particle<f64>>) {
    for lanes in acc.lanes(from.len()) {
        let (particle, old) = (from.load(lanes), to.load(lanes));
        let [x, y] = particle.momentum;
        to.store(
            lanes,
            Particle { id: particle.id + old.id, momentum: [y, x], energy: old.energy + x * y },
        );
    }
}

pub fn aosoa_rows<B: Backend>(queue: &Queue<B>) -> Outcome {
    let rows: Vec<_> =
        (0..75).map(|id| Particle { id, momentum: [f64::from(id), 0.5], energy: 9.0 }).collect();
    let from = queue.to_device(HostAosoa::from_slice(queue.device(), &rows)?)?;
    let mut to = Aosoa::zeroed(queue.device(), rows.len())?;
    // The second division gives neighbouring lanes to different threads.
    for division in [WorkDiv::covering(rows.len()), WorkDiv::new(3, 2, 5)] {
        queue.enqueue(division, boost::task(&from, &mut to))?;
    }
    let found: Vec<_> =
        queue.to_host(to)?.read()?.iter().map(|row| (row.id, row.momentum, row.energy)).collect();
    same(found, (0..75).map(|id| (2 * id, [0.5, f64::from(id)], f64::from(id))))
}

#[kernel]
fn sum_rows<A: Acc>(
    acc: &A,
    lists: JaggedView<[f32; 2]>,
    mut sums: ViewMut<f32>,
    mut lengths: ViewMut<u32>,
) {
    for lanes in acc.lanes(lists.len()) {
        let (rows, mut sum) = (lists.rows(lanes), A::F32::of(0.0));
        for k in 0..rows.longest() {
            let [a, b] = rows.load(k);
            sum = rows.has(k).select(sum + a * b + A::F32::of(1.0), sum);
        }
        sums.store(lanes, sum);
        lengths.store(lanes, rows.lengths());
    }
}

pub fn jagged_rows<B: Backend>(queue: &Queue<B>) -> Outcome {
    // The second batch has only empty rows.
    let lengths: Vec<u32> =
        (0..107).map(|row| if row / 32 == 1 { 0 } else { row * 7 % 11 }).collect();
    let mut host = HostJagged::with_lengths(queue.device(), &lengths)?;
    let mut lists = host.write()?;
    for (row, &len) in lengths.iter().enumerate() {
        (0..len as usize).try_for_each(|k| lists.set(row, k, [row as f32, k as f32]))?;
    }
    let last: Vec<_> = host.read()?.get(106).into_iter().flatten().collect();
    same(last, (0..lengths[106]).map(|k| [106.0, k as f32]))?;

    let lists = queue.to_device(host)?;
    for division in [WorkDiv::covering(107), WorkDiv::new(2, 2, 11)] {
        let (mut sums, mut found) = (queue.upload(&[-1.0; 107])?, queue.upload(&[99; 107])?);
        queue.enqueue(division, sum_rows::task(&lists, &mut sums, &mut found))?;
        same(queue.download(&found)?, lengths.clone())?;
        same(
            queue.download(&sums)?,
            (0..)
                .zip(&lengths)
                .map(|(row, &len)| (0..len).map(|k| row * k + 1).sum::<u32>() as f32),
        )?;
    }
    Ok(())
}

/// Checks that a launch ends with a failure in its kernel.
fn fails<B: Backend>(queue: &Queue<B>, launched: Result<(), vicugna::Error>) -> Outcome {
    same([matches!(launched.and(queue.wait()), Err(vicugna::Error::Kernel(_)))], [true])
}

#[kernel]
fn number_rows<A: Acc>(acc: &A, shape: JaggedView<f32>, mut lists: JaggedViewMut<f32>) {
    for lanes in acc.lanes(lists.len()) {
        let rows = shape.rows(lanes);
        for k in 0..rows.longest() {
            let sum = lists.load(lanes, k) + A::F32::splat(k as f32 + 1.0);
            lists.store(lanes, k, sum);
        }
    }
}

pub fn jagged_lanes_written<B: Backend>(queue: &Queue<B>) -> Outcome {
    let lengths: Vec<u32> = (0..75).map(|row| row * 7 % 11).collect();
    let zeros = |lengths| queue.to_device(HostJagged::with_lengths(queue.device(), lengths)?);
    let (shape, mut lists) = (zeros(&lengths)?, zeros(&lengths)?);
    for division in [WorkDiv::covering(75), WorkDiv::new(2, 2, 11)] {
        queue.enqueue(division, number_rows::task(&shape, &mut lists))?;
    }
    let lists = queue.to_host(lists)?;
    let lists = lists.read()?;
    let found: Vec<_> = (0..75).flat_map(|row| lists.get(row)).flatten().collect();
    same(found, lengths.iter().flat_map(|&len| (1..=len).map(|k| 2.0 * k as f32)))?;

    let mut short = zeros(&[1; 75])?;
    fails(queue, queue.enqueue(WorkDiv::covering(75), number_rows::task(&shape, &mut short)))
}

pub fn jagged_made_on_device<B: Backend>(queue: &Queue<B>) -> Outcome {
    let lengths: Vec<u32> = (0..75).map(|row| row * 7 % 11).collect();
    // The second round gets the memory that the first has written.
    for _ in 0..2 {
        let shape = Jagged::with_lengths_on(queue, &lengths)?;
        let mut lists = Jagged::with_lengths_on(queue, &lengths)?;
        queue.enqueue(WorkDiv::covering(75), number_rows::task(&shape, &mut lists))?;
        let lists = queue.fetch(&lists)?;
        let lists = lists.read()?;
        let found: Vec<_> = (0..75).flat_map(|row| lists.get(row)).flatten().collect();
        same(found, lengths.iter().flat_map(|&len| (1..=len).map(|k| k as f32)))?;
    }
    Ok(())
}

#[kernel]
fn mix_arrays<A: Acc>(
    acc: &A,
    from: View<[f32; 3]>,
    table: View<[f32; 2]>,
    mut to: ViewMut<[f32; 3]>,
) {
    for lanes in acc.lanes(from.len()) {
        let [x, y, place] = from.load(lanes);
        let [a, b] = table.gather::<A::F32>(place.to_u32());
        let [_, _, old] = to.load(lanes);
        to.store(lanes, [y + a, x + b, old + 1.0]);
    }
}

/// Views of arrays, with sentinels behind the last run of lanes.
pub fn lanes_of_arrays<B: Backend>(queue: &Queue<B>) -> Outcome {
    let pairs = [[100.0, 200.0], [300.0, 400.0], [500.0, 600.0]];
    let table = queue.upload(&pairs)?;
    for len in [1, 31, 32, 75] {
        let rows: Vec<[f32; 3]> = (0..len).map(|i| [i as f32, 0.5, (i % 3) as f32]).collect();
        let from = queue.upload(&rows)?;
        let mut to = queue.upload(&[[9.0; 3]; 80])?;
        // The second division gives neighbouring lanes to different threads.
        for division in [WorkDiv::covering(len), WorkDiv::new(3, 2, 5)] {
            queue.enqueue(division, mix_arrays::task(&from, &table, &mut to))?;
        }
        let mixed = (0..len).map(|i| [0.5 + pairs[i % 3][0], i as f32 + pairs[i % 3][1], 11.0]);
        same(queue.download(&to)?, mixed.chain(vec![[9.0; 3]; 80 - len]))?;
    }
    let past_the_table = queue.upload(&[[0.0, 0.0, 3.0]])?;
    let mut to = queue.upload(&[[9.0; 3]])?;
    fails(
        queue,
        queue.enqueue(WorkDiv::covering(1), mix_arrays::task(&past_the_table, &table, &mut to)),
    )
}

#[kernel]
fn look_up<A: Acc>(acc: &A, table: View<f32>, mut values: ViewMut<f32>, mut casts: ViewMut<u32>) {
    for lanes in acc.lanes(values.len()) {
        let cast = values.load(lanes).to_u32();
        let is_known = lanes.active() & cast.less_than(A::U32::splat(100));
        let [a, b] = table.gather::<A::F32, 2>(is_known.select(cast, A::U32::splat(0)));
        values.store(lanes, a + b);
        casts.store(lanes, cast);
    }
}

pub fn lanes_gather<B: Backend>(queue: &Queue<B>) -> Outcome {
    let table = queue.upload(&[1.0, 2.0, 10.0, 20.0, 100.0, 200.0, 7.0])?;
    let given = [2.9, -1.0, 1.0, f32::NAN, 3e9, 1e10, 0.99].repeat(6);
    let (mut values, mut casts) = (queue.upload(&given)?, queue.upload(&[9; 42])?);
    queue.enqueue(WorkDiv::covering(42), look_up::task(&table, &mut values, &mut casts))?;
    same(queue.download(&casts)?, given.iter().map(|&value| value as u32))?;
    same(queue.download(&values)?, [300.0, 3.0, 30.0, 3.0, 3.0, 3.0, 3.0].repeat(6))?;

    // The values are now indices past the last whole pair.
    fails(
        queue,
        queue.enqueue(WorkDiv::covering(42), look_up::task(&table, &mut values, &mut casts)),
    )
}

/// Lists the places of the values below `limit`. They end with a whole batch of others.
#[kernel]
fn search<A: Acc>(acc: &A, limit: f32, len: usize, values: View<f32>, places: AtomicListView<u32>) {
    for first in (1..len).step_by(A::LANES) {
        let mut bits = values.lanes_from::<A::F32>(first).less_than(A::F32::splat(limit)).bits();
        while bits != 0 && acc.once_per_grid() {
            places.push(first as u32 + bits.trailing_zeros());
            bits &= bits - 1;
        }
    }
}

pub fn lanes_search<B: Backend>(queue: &Queue<B>) -> Outcome {
    let values: Vec<f32> =
        (0..132u8).map(|i| if i < 100 { f32::from(i) * 7.0 % 11.0 } else { 99.0 }).collect();
    let (all, mut places) = (queue.upload(&values)?, vicugna::List::unfilled(queue, 132)?);
    queue.enqueue(WorkDiv::new(1, 1, 1), search::task(4.0, 100, &all, &mut places))?;
    same(places.to_vec(queue)?, (1..100).filter(|i| values[*i as usize] < 4.0))?;
    fails(queue, queue.enqueue(WorkDiv::new(1, 1, 1), search::task(0.0, 133, &all, &mut places)))
}
