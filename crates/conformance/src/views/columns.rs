//! Named columns, in kernels and as arguments.

use vicugna::prelude::*;
use vicugna::{Buffer, Error, HostSoa, Queue, SoaBuffer, f16};

use crate::case::{Outcome, fault, holds, same};

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Soa)]
struct Seed {
    index: u32,
    weight: f64,
}

/// Its fields have the names of a view's methods, and of what a view is made of.
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Soa)]
struct Point {
    len: u8,
    x: f32,
    memory: [u16; 3],
    seed: Seed,
    rho: f32,
}

fn point(i: usize) -> Point {
    let seed = Seed { index: i as u32 % 7, weight: 0.0 };
    Point { len: i as u8 % 3, x: i as f32, memory: [1, 2, i as u16], seed, rho: 0.0 }
}

fn points<B: Backend>(queue: &Queue<B>, len: usize) -> Result<SoaBuffer<Point, B>, Error> {
    let rows: Vec<_> = (0..len).map(point).collect();
    queue.to_device(HostSoa::from_slice(queue.device(), &rows)?)
}

#[device]
fn mirrored(x: View<f32>, i: usize) -> f32 {
    x[x.len() - 1 - i]
}

#[kernel]
fn mirror<A: Acc>(acc: &A, from: SoaView<Point>, mut to: SoaViewMut<Point>) {
    let mut to = to.columns_mut();
    for i in acc.elements(from.len()) {
        let chosen = |i: usize| from.memory[usize::from(from.len[i])][i];
        to.rho[i] = mirrored(from.x, i.get());
        to.memory[1][i] += chosen(i.get());
        to.seed.weight[i] = f64::from(from.row(i).seed.index + from.seed.index[i]);
    }
}

#[kernel]
fn tally<A: Acc>(acc: &A, points: AtomicSoaView<Point>) {
    for i in acc.elements(points.filled()) {
        points.seed.index.fetch_max(0, 100 + u32::from(points.len.get(i)) + i.get() as u32);
        points.x.set(i, -points.x.get(i));
    }
}

pub fn named_columns<B: Backend>(queue: &Queue<B>) -> Outcome {
    for len in [0, 1, 129, 250] {
        let mut to = points(queue, len)?;
        queue.enqueue(WorkDiv::covering(len), mirror::task(&points(queue, len)?, &mut to))?;
        queue.enqueue(WorkDiv::covering(len), tally::task(&mut to))?;
        let greatest = (0..len).map(|i| 100 + i % 3 + i).max().unwrap_or(0) as u32;
        let expected = (0..len).map(|i| {
            let mut row = point(i);
            row.rho = (len - 1 - i) as f32;
            row.memory[1] += row.memory[i % 3];
            row.seed.weight = f64::from(2 * row.seed.index);
            row.seed.index = if i == 0 { greatest } else { row.seed.index };
            Point { x: -row.x, ..row }
        });
        same(queue.to_host(to)?.to_vec()?, expected)?;
    }
    Ok(())
}

#[kernel]
fn square<A: Acc>(acc: &A, from: SoaView<Point>, mut to: SoaViewMut<Point>) {
    let mut to = to.columns_mut();
    for lanes in acc.lanes(from.len()) {
        to.rho.store(lanes, from.x.load(lanes) * to.x.load(lanes));
    }
}

pub fn columns_in_lanes<B: Backend>(queue: &Queue<B>) -> Outcome {
    for len in [1, 33, 128, 200] {
        let mut to = points(queue, len)?;
        queue.enqueue(WorkDiv::new(2, 3, 5), square::task(&points(queue, len)?, &mut to))?;
        let expected = (0..len).map(|i| Point { rho: (i * i) as f32, ..point(i) });
        same(queue.to_host(to)?.to_vec()?, expected)?;
    }
    Ok(())
}

#[kernel]
fn density<A: Acc>(acc: &A, x: View<f32>, mut rho: ViewMut<f32>, seeds: AtomicView<u32>) {
    for i in acc.elements(rho.len()) {
        rho[i] = x[i] + 2.0 * mirrored(x, i.get());
        seeds.fetch_add(0, 1);
    }
}

pub fn columns_as_buffers<B: Backend>(queue: &Queue<B>) -> Outcome {
    for len in [0, 1, 200] {
        let mut rows = points(queue, len)?;
        let mut columns = rows.columns_mut();
        let task = density::task(&columns.x, &mut columns.rho, &mut columns.seed.index);
        queue.enqueue(WorkDiv::covering(len), task)?;
        same(queue.download(&rows.columns().memory[2])?, 0..len as u16)?;
        let expected = (0..len).map(|i| {
            let mut row = Point { rho: (i + 2 * (len - 1 - i)) as f32, ..point(i) };
            row.seed.index += if i == 0 { len as u32 } else { 0 };
            row
        });
        same(queue.to_host(rows)?.to_vec()?, expected)?;
    }
    Ok(())
}

#[device]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u16)]
enum Quality {
    Loose = 1,
    Tight = 300,
}

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Soa)]
struct Track {
    is_fake: bool,
    quality: Quality,
    eta: f16,
}

#[kernel]
fn promote<A: Acc>(acc: &A, from: SoaView<Track>, mut to: SoaViewMut<Track>) {
    for i in acc.elements(from.len()) {
        let quality = if from.is_fake[i] { from.quality[i] } else { Quality::Tight };
        to.set_row(i, Track { quality, ..from.row(i) });
        to.columns_mut().is_fake[i] = quality == Quality::Loose;
    }
}

pub fn flag_columns<B: Backend>(queue: &Queue<B>) -> Outcome {
    let track = |is_fake, quality| Track { is_fake, quality, eta: f16::from_f32(1.5) };
    let rows =
        [track(false, Quality::Loose), track(true, Quality::Loose), track(true, Quality::Tight)];
    let from = queue.to_device(HostSoa::from_slice(queue.device(), &rows)?)?;
    let mut to = queue.to_device(HostSoa::from_slice(queue.device(), &rows)?)?;
    queue.enqueue(WorkDiv::covering(3), promote::task(&from, &mut to))?;
    let host = queue.to_host(to)?;
    same(host.column(Track::QUALITY)?, [Quality::Tight, Quality::Loose, Quality::Tight])?;
    same(host.to_vec()?, [track(false, Quality::Tight), rows[1], track(false, Quality::Tight)])
}

#[kernel]
fn fill_unwritten<A: Acc>(_: &A, tracks: AtomicSoaView<Track>) {
    tracks.set_filled(1);
}

#[kernel]
fn read_past<A: Acc>(_: &A, points: SoaView<Point>, out: AtomicView<f32>) {
    out.set(0, points.x[points.len()]);
}

pub fn column_failures<B: Backend>(queue: &Queue<B>) -> Outcome {
    let once = WorkDiv::new(1, 1, 1);
    let zeroed = SoaBuffer::<Track, B>::zeroed(queue.device(), 1);
    holds(matches!(zeroed, Err(Error::ZeroIsInvalid { .. })), zeroed)?;

    // No variant of `Quality` is zero, so a row that was never written is invalid.
    let mut tracks = SoaBuffer::<Track, B>::unfilled(queue, 1)?;
    queue.enqueue(once, fill_unwritten::task(&mut tracks))?;
    let mut out = SoaBuffer::unfilled(queue, 1)?;
    let invalid = fault(queue, queue.enqueue(once, copy_row::task(&tracks, &mut out)))?;
    holds(invalid.message.contains("Quality"), invalid)?;
    let rows = queue.to_host(tracks)?.to_vec();
    holds(matches!(rows, Err(Error::InvalidValue(_))), rows)?;

    // The column has room for more rows than the collection has.
    let mut out = Buffer::zeroed(queue.device(), 1)?;
    let outside = fault(queue, queue.enqueue(once, read_past::task(&points(queue, 5)?, &mut out)))?;
    holds(outside.message.contains("the len is 5 but the index is 5"), outside)
}

#[kernel]
fn copy_row<A: Acc>(_: &A, from: SoaView<Track>, to: AtomicSoaView<Track>) {
    to.push(from.row(0));
}
