//! Structures of arrays.

use vicugna::prelude::*;
use vicugna::{HostSoa, Queue, SoaBuffer};

use crate::case::{Outcome, fault, holds, same};

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Beam {
    z: f64,
    run: u16,
}

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Soa)]
struct Cluster {
    size: i16,
    charge: f64,
}

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Soa)]
#[soa(scalars = Beam)]
struct Hit {
    layer: u8,
    x: f32,
    errors: [[f32; 2]; 2],
    cluster: Cluster,
    uses: u32,
}

#[device]
fn hit(i: usize) -> Hit {
    let (x, cluster) = (i as f32, Cluster { size: -(i as i16), charge: i as f64 / 4.0 });
    Hit { layer: (i % 10) as u8, x, errors: [[x, 1.0], [2.0, -x]], cluster, uses: 0 }
}

#[kernel]
fn shift<A: Acc>(acc: &A, from: SoaView<Hit>, mut to: SoaViewMut<Hit>) {
    for i in acc.elements(from.filled()) {
        to.set_row(i, from.row(from.len() - 1 - i.get()));
        to.set(i, Hit::X, to.row(i).x + from.scalars().z as f32);
    }
}

pub fn soa_rows<B: Backend>(queue: &Queue<B>) -> Outcome {
    for len in [0, 1, 128, 129, 1000] {
        let rows: Vec<_> = (0..len).map(hit).collect();
        let mut host = HostSoa::from_slice(queue.device(), &rows)?;
        *host.scalars_mut()? = Beam { z: 0.5, run: 7 };
        host.column_mut(Hit::USES)?.fill(3);
        holds(host.column(Hit::X)?.as_ptr().addr().is_multiple_of(64), "a column is misaligned")?;
        let (from, mut to) = (queue.to_device(host)?, SoaBuffer::zeroed(queue.device(), len)?);
        queue.enqueue(WorkDiv::covering(len), shift::task(&from, &mut to))?;
        let expected = rows.iter().rev().map(|row| Hit { x: row.x + 0.5, uses: 3, ..*row });
        same(queue.to_host(to)?.to_vec()?, expected)?;
    }
    Ok(())
}

#[kernel]
fn select<A: Acc>(acc: &A, count: usize, hits: AtomicSoaView<Hit>) {
    for i in acc.elements(count) {
        if i.get().is_multiple_of(3) {
            hits.push(hit(i.get()));
        }
    }
    if acc.once_per_grid() {
        hits.set_scalars(Beam { z: -1.5, run: 9 });
    }
}

#[kernel]
fn keep_first<A: Acc>(acc: &A, hits: AtomicSoaView<Hit>) {
    hits.fetch_add(0, Hit::USES, 1);
    if acc.once_per_grid() {
        hits.set(0, Hit::CLUSTER, Cluster { size: 5, charge: 6.0 });
        hits.set_filled(1);
    }
}

pub fn soa_length_on_device<B: Backend>(queue: &Queue<B>) -> Outcome {
    for count in [0, 100, 150] {
        let mut hits = SoaBuffer::unfilled(queue, 50)?;
        queue.enqueue(WorkDiv::covering(count.max(1)), select::task(count, &mut hits))?;
        let host = queue.to_host(hits)?;
        let mut rows = host.to_vec()?;
        rows.sort_by(|a, b| a.x.total_cmp(&b.x));
        same(rows, (0..count).step_by(3).map(hit))?;
        same([host.scalars()?], [Beam { z: -1.5, run: 9 }])?;
    }
    let mut hits = queue.to_device(HostSoa::from_slice(queue.device(), &[hit(1), hit(2)])?)?;
    queue.enqueue(WorkDiv::new(3, 4, 1), keep_first::task(&mut hits))?;
    let cluster = Cluster { size: 5, charge: 6.0 };
    same(queue.to_host(hits)?.to_vec()?, [Hit { cluster, uses: 12, ..hit(1) }])?;

    let mut hits = SoaBuffer::unfilled(queue, 50)?;
    let full = fault(queue, queue.enqueue(WorkDiv::covering(151), select::task(151, &mut hits)))?;
    holds(full.message.contains("50"), full)
}
