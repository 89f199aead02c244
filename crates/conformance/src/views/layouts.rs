//! Each kind of row in each layout, with each access.

use vicugna::prelude::*;
use vicugna::{Aosoa, Buffer, HostAosoa, HostJagged, HostSoa, List, Queue};

use crate::case::{Outcome, fault, holds, same};

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Soa)]
struct Digi {
    is_noisy: bool,
    charge: f32,
    place: [i16; 2],
    uses: u32,
}

#[device]
fn digi(i: usize) -> Digi {
    Digi { is_noisy: i.is_multiple_of(3), charge: i as f32, place: [-1, i as i16], uses: 0 }
}

#[kernel]
fn reverse<A: Acc>(acc: &A, from: AosoaView<Digi>, mut to: AosoaViewMut<Digi>) {
    for i in acc.elements(to.len()) {
        to.set_row(i, from.row(from.len() - 1 - i.get()));
        to.set(i, Digi::PLACE, [from.columns().place[1][i], to.row(i).place[1]]);
    }
    let mut to = to.columns_mut();
    for lanes in acc.lanes(from.len()) {
        let sum = to.charge.load(lanes) + from.columns().charge.load(lanes);
        to.charge.store(lanes, sum);
    }
}

#[kernel]
fn count_uses<A: Acc>(acc: &A, digis: AtomicAosoaView<Digi>) {
    let last = digis.len() - 1;
    for _ in acc.elements(digis.len()) {
        digis.fetch_add(last, Digi::USES, 3);
        digis.columns().uses.fetch_sub(last, 1);
    }
}

pub fn rows_in_batches<B: Backend>(queue: &Queue<B>) -> Outcome {
    for len in [1, 32, 77] {
        let rows: Vec<_> = (0..len).map(digi).collect();
        let from = queue.to_device(HostAosoa::from_slice(queue.device(), &rows)?)?;
        let mut to = Aosoa::zeroed(queue.device(), len)?;
        queue.enqueue(WorkDiv::new(2, 2, 7), reverse::task(&from, &mut to))?;
        queue.enqueue(WorkDiv::covering(len), count_uses::task(&mut to))?;
        let last = len - 1;
        let expected = (0..len).map(|i| Digi {
            charge: last as f32,
            place: [i as i16, (last - i) as i16],
            uses: if i == last { 2 * len as u32 } else { 0 },
            ..digi(last - i)
        });
        same(queue.to_host(to)?.read()?.iter().collect::<Vec<_>>(), expected)?;
    }
    Ok(())
}

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Ray<T: Real> {
    at: [T; 2],
    id: T::U32,
}

#[kernel]
fn swap_axes<A: Acc>(acc: &A, from: SoaView<Ray<f32>>, mut to: SoaViewMut<Ray<f32>>) {
    for lanes in acc.lanes(from.len()) {
        let ray = from.load(lanes);
        to.store(lanes, Ray { at: [ray.at[1], to.load(lanes).at[0]], id: ray.id });
    }
}

pub fn records_in_columns<B: Backend>(queue: &Queue<B>) -> Outcome {
    let rays = |len, sign: f32| {
        let ray = |i| Ray { at: [sign * i as f32, sign], id: if sign > 0.0 { i } else { 0 } };
        let rows: Vec<_> = (0..len).map(ray).collect();
        queue.to_device(HostSoa::from_slice(queue.device(), &rows)?)
    };
    for len in [1, 31, 128, 150] {
        let mut to = rays(len, -1.0)?;
        queue.enqueue(WorkDiv::new(2, 2, 37), swap_axes::task(&rays(len, 1.0)?, &mut to))?;
        let expected = (0..len).map(|id| Ray { at: [1.0, -(id as f32)], id });
        same(queue.to_host(to)?.to_vec()?, expected)?;
    }
    Ok(())
}

#[kernel]
fn fill_next<A: Acc>(acc: &A, digis: AtomicJaggedView<Digi>) {
    for i in acc.elements(digis.len()) {
        let row = (i.get() + 1) % digis.len();
        for k in 0..digis.len_of(row) {
            digis.set(row, k, digi(row + k));
        }
    }
}

#[kernel]
fn use_record<A: Acc>(acc: &A, row: usize, k: usize, digis: AtomicJaggedView<Digi>) {
    for _ in acc.elements(digis.len()) {
        digis.columns(row).uses.fetch_add(k, 1);
    }
}

#[kernel]
fn total_charge<A: Acc>(acc: &A, digis: JaggedView<Digi>, mut totals: ViewMut<f32>) {
    for i in acc.elements(digis.len()) {
        let charge = digis.columns(i).charge;
        for k in 0..charge.len() {
            totals[i] += charge[k] + digis.get(i, k).uses as f32;
        }
    }
}

pub fn jagged_atomics<B: Backend>(queue: &Queue<B>) -> Outcome {
    let lengths: Vec<u32> = (0..70).map(|row| row % 4).collect();
    let all = WorkDiv::covering(70);
    let mut digis = queue.to_device(HostJagged::with_lengths(queue.device(), &lengths)?)?;
    let mut totals = Buffer::zeroed(queue.device(), 70)?;
    queue.enqueue(all, fill_next::task(&mut digis))?;
    queue.enqueue(all, use_record::task(39, 2, &mut digis))?;
    queue.enqueue(all, total_charge::task(&digis, &mut totals))?;
    let total = |row: usize| (row..row + row % 4).sum::<usize>() + if row == 39 { 70 } else { 0 };
    same(queue.download(&totals)?, (0..70).map(|row| total(row) as f32))?;

    // The batch has a slot for that record, but the row does not have it.
    let outside = fault(queue, queue.enqueue(all, use_record::task(38, 2, &mut digis)))?;
    holds(outside.message.contains("the len is 2 but the index is 2"), outside)
}

#[kernel]
fn push_some<A: Acc>(acc: &A, count: usize, list: AtomicListView<u32>) {
    for i in acc.elements(count) {
        list.push(i.get() as u32);
    }
}

#[kernel]
fn double_values<A: Acc>(acc: &A, beyond: usize, mut list: ListViewMut<u32>) {
    let mut values = list.values_mut();
    for i in acc.elements(values.len() + beyond) {
        values[i] *= 2;
    }
}

pub fn list_written_by_token<B: Backend>(queue: &Queue<B>) -> Outcome {
    let all = WorkDiv::covering(50);
    let mut list = List::unfilled(queue, 50)?;
    queue.enqueue(all, push_some::task(20, &mut list))?;
    queue.enqueue(all, double_values::task(0, &mut list))?;
    let mut values = list.to_vec(queue)?;
    values.sort_unstable();
    same(values, (0..40).step_by(2))?;
    let unfilled = fault(queue, queue.enqueue(all, double_values::task(1, &mut list)))?;
    holds(unfilled.message.contains("the len is 20 but the index is 20"), unfilled)
}

/// Appends a run of `i % 4` elements for each `i`, and then one that knows its own index.
#[kernel]
fn push_runs<A: Acc>(
    acc: &A,
    excess: i32,
    runs: AtomicListView<[u32; 2]>,
    own: AtomicListView<usize>,
) {
    for i in acc.elements(8) {
        let count = i.get() as u32 % 4;
        runs.push_many(count, |slots| {
            for k in 0..count as i32 + excess {
                slots.push([i.get() as u32, k as u32]);
            }
        });
        own.push_with(|index| index);
    }
}

pub fn list_runs<B: Backend>(queue: &Queue<B>) -> Outcome {
    let launch = |excess, runs: &mut List<_, B>, own: &mut List<_, B>| {
        queue.enqueue(WorkDiv::covering(8), push_runs::task(excess, runs, own))
    };
    let mut runs = List::unfilled(queue, 12)?;
    let mut own = List::unfilled(queue, 8)?;
    launch(0, &mut runs, &mut own)?;
    same(own.to_vec(queue)?, 0..8)?;
    let values = runs.to_vec(queue)?;
    let mut found: Vec<_> = values.chunk_by(|a, b| a[0] == b[0]).map(<[_]>::to_vec).collect();
    found.sort_unstable();
    same(found, [1, 2, 3, 5, 6, 7].map(|i| (0..i % 4).map(|k| [i, k]).collect()))?;

    // What does not fit is still counted.
    launch(0, &mut runs, &mut own)?;
    same(queue.download(&runs.pushed())?, [24])?;
    holds(runs.to_vec(queue).is_err(), "a list that overflowed was read")?;

    for (excess, message) in [(-1, "given fewer"), (1, "given more")] {
        let launched =
            launch(excess, &mut List::unfilled(queue, 12)?, &mut List::unfilled(queue, 8)?);
        let miscounted = fault(queue, launched)?;
        holds(miscounted.message.contains(message), miscounted)?;
    }
    Ok(())
}
