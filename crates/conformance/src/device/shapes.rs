//! Launches so large that they get code for their own sizes, and tiles.

use vicugna::prelude::*;
use vicugna::{Buffer, Queue};

use crate::case::{Outcome, fault, holds, same};

/// `rows`, or a few for the interpreter, which does the same with any size.
fn rows_for<B: Backend>(queue: &Queue<B>, rows: usize) -> usize {
    if queue.device().info().accelerator.sanitizes { 3 } else { rows }
}

#[kernel]
fn add_neighbours<A: Acc>(
    acc: &A,
    rows: usize,
    columns: usize,
    u: View<u32>,
    mut out: ViewMut<u32>,
) {
    for (i, [y, x]) in acc.elements_in([rows, columns]) {
        if x == 5 {
            continue;
        }
        let above = if y != 0 { u[i - columns] } else { 1 };
        let right = if x + 1 < columns { u[i + 1] } else { 2 };
        out[i] += above + 2 * right + u[(y + 1) % rows * columns + x];
    }
}

pub fn tiles_cover_all<B: Backend>(queue: &Queue<B>) -> Outcome {
    // The first two share a row's length, and end within a band.
    for [rows, columns] in [[2101, 1003], [70, 1003], [1030, 2048], [2101, 1003]] {
        let rows = rows_for(queue, rows);
        let len = rows * columns;
        let u = queue.upload(&Vec::from_iter(0..len as u32))?;
        let mut out = Buffer::zeroed(queue.device(), len)?;
        queue.enqueue(WorkDiv::covering(len), add_neighbours::task(rows, columns, &u, &mut out))?;
        let expected = (0..len).map(|i| {
            let above = i.checked_sub(columns).unwrap_or(1);
            let right = if (i + 1) % columns > 0 { i + 1 } else { 2 };
            if i % columns == 5 { 0 } else { (above + 2 * right + (i + columns) % len) as u32 }
        });
        same(queue.download(&out)?, expected)?;
    }
    Ok(())
}

#[kernel]
fn read_below<A: Acc>(acc: &A, rows: usize, columns: usize, u: View<u32>, mut out: ViewMut<u32>) {
    for (i, [y, x]) in acc.elements_in([rows, columns]) {
        out[i] = u[(y + 1) * columns + x];
    }
}

/// Code that has dropped a check for one length must not run for a shorter one.
pub fn failure_in_tile<B: Backend>(queue: &Queue<B>) -> Outcome {
    let rows = rows_for(queue, 2048);
    let columns = 1024;
    let len = rows * columns;
    let launch = |u_len| {
        let u = Buffer::zeroed(queue.device(), u_len)?;
        let mut out = Buffer::zeroed(queue.device(), len)?;
        queue.enqueue(WorkDiv::covering(len), read_below::task(rows, columns, &u, &mut out))
    };
    launch(len + columns)?;
    queue.wait()?;
    let last = len + columns - 1;
    let fault = fault(queue, launch(last))?;
    holds(fault.message.contains(&last.to_string()) && fault.elements == (len - 1..len), fault)
}

#[kernel]
fn filter<A: Acc>(acc: &A, taps: usize, gain: f32, signal: View<f32>, mut out: ViewMut<f32>) {
    for i in acc.elements(out.len()) {
        let own = signal[i];
        out[i] = own * own;
        for tap in 0..taps {
            out[i] += gain * own - signal[i + tap] * (tap as f32 + gain);
        }
    }
}

/// A large launch and a small one have different code, which must not show in the last bit.
pub fn shapes_round_alike<B: Backend>(queue: &Queue<B>) -> Outcome {
    let taps = 7;
    let large = 1024 * rows_for(queue, 64);
    let signal: Vec<_> = (0..large + taps).map(|i| (i as f32).sin()).collect();
    let signal = queue.upload(&signal)?;
    let filtered = |len| {
        let mut out = Buffer::zeroed(queue.device(), len)?;
        queue.enqueue(WorkDiv::covering(len), filter::task(taps, 0.3, &signal, &mut out))?;
        queue.download(&out)
    };
    let all = filtered(large)?;
    let exact: f64 = (0..taps).map(|tap| (tap as f64).sin() * (tap as f64 + 0.3)).sum();
    holds((f64::from(all[0]) + exact).abs() < 1e-5, all[0])?;
    same(&all[..1000], filtered(1000)?)
}

#[kernel]
fn add_to_totals<A: Acc>(
    acc: &A,
    terms: View<f32>,
    totals: AtomicView<f32>,
    wide: AtomicView<f64>,
) {
    let mut sum = 0.0;
    for i in acc.elements(terms.len()) {
        sum += terms[i];
        wide.fetch_add(1 + i.get() % 2, 0.5);
    }
    totals.fetch_add(0, sum);
    wide.fetch_sub(0, sum.into());
}

/// Every sum here is exact in any order.
pub fn totals_of_threads<B: Backend>(queue: &Queue<B>) -> Outcome {
    let len = 1024 * rows_for(queue, 20);
    let terms = queue.upload(&Vec::from_iter((0..len).map(|i| (i % 4) as f32)))?;
    for work_div in [WorkDiv::covering(len), WorkDiv::new(3, 64, 1), WorkDiv::new(3, 50, 1)] {
        let mut totals = queue.upload(&[7.0])?;
        let mut wide = queue.upload(&[0.0, -0.0, 1.0])?;
        queue.enqueue(work_div, add_to_totals::task(&terms, &mut totals, &mut wide))?;
        let len = len as f64;
        same(queue.download(&totals)?, [7.0 + 1.5 * len as f32])?;
        same(queue.download(&wide)?, [-1.5 * len, 0.25 * len, 1.0 + 0.25 * len])?;
    }
    Ok(())
}
