//! The algorithms beside CUB and rayon's iterators, and chains from 10 to 2^25 elements.

#[path = "native/iterators.rs"]
mod iterators;
mod support;

use anyhow::{Result, ensure};
use vicugna::algorithms::SUM;
use vicugna::prelude::*;
use vicugna::{Buffer, List, Platform, Queue, cuda_async, rayon_async, serial_sync};
use vicugna_app::Times;
use vicugna_benches::baseline::{NVCC, run_program};
use vicugna_benches::{Native, Rate, Timer};

use support::{Suite, print_ratio};

const NAMES: [&str; 4] = ["reduce", "scan", "filter", "sort"];

fn main() -> Result<()> {
    let suite = Suite::new();
    if Native::open()?.is_some() {
        let cub = run_program(NVCC, include_str!("native/cub.cu"))?;
        let theirs = NAMES.map(|name| Rate::of(1 << 26, &Times(cub[name].clone())));
        let queue = open::<cuda_async::Backend>()?;
        report("CUB", ours(&suite, &queue, &values(1 << 26))?, theirs);
        by_length(&suite, &queue)?;
    }
    let queue = open::<rayon_async::Backend>()?;
    let values = values(1 << 24);
    report("rayon", ours(&suite, &queue, &values)?, with_rayon(&suite, &values)?);
    by_length(&suite, &queue)
}

fn open<B: Backend>() -> Result<Queue<B>> {
    let device = Platform::device(0)?;
    println!("{device:?}");
    Ok(Queue::new(&device)?)
}

fn values(len: u32) -> Vec<u32> {
    let mixed = (0..len).map(|i| i.wrapping_mul(0x9e37_79b1));
    mixed.map(|x| (x ^ x >> 15).wrapping_mul(0x85eb_ca6b)).collect()
}

fn report(peer: &str, ours: [Rate; 4], theirs: [Rate; 4]) {
    for ((name, ours), theirs) in NAMES.into_iter().zip(ours).zip(theirs) {
        print_ratio(&format!("{name} over {peer}"), ours, theirs);
    }
}

/// The rate of `work` on `len` items, with the queue's time to finish it, and one of its results.
fn timed<B: Backend, T>(
    suite: &Suite,
    queue: &Queue<B>,
    name: &str,
    len: usize,
    mut work: impl FnMut() -> Result<T, vicugna::Error>,
) -> Result<(Rate, T)> {
    let rate = suite.timer(B::NAME, &format!("{name}/{len}")).rate(len, &mut |times| {
        (0..times).try_for_each(|_| work().map(drop))?;
        Ok(queue.wait()?)
    })?;
    Ok((rate, work()?))
}

fn total(values: &[u32]) -> u32 {
    values.iter().fold(0, |sum, &x| sum.wrapping_add(x))
}

fn is_low(x: u32) -> bool {
    x < 1 << 31
}

fn is_scan_of(values: &[u32], sums: &[u32]) -> bool {
    let mut steps = sums.windows(2).zip(&values[1..]);
    sums[0] == values[0] && steps.all(|(pair, &x)| pair[0].wrapping_add(x) == pair[1])
}

fn is_filter_of(values: &[u32], kept: &[u32]) -> bool {
    kept.iter().eq(values.iter().filter(|&&x| is_low(x)))
}

fn is_sort_of(values: &[u32], sorted: &[u32]) -> bool {
    sorted.is_sorted() && total(sorted) == total(values)
}

fn ours<B: Backend>(suite: &Suite, queue: &Queue<B>, values: &[u32]) -> Result<[Rate; 4]> {
    let buffer = queue.upload(values)?;
    let len = values.len();
    let all = || queue.iter(&buffer);
    let (reduce, sum) = timed(suite, queue, "reduce", len, || all().reduce_on_device(0, SUM))?;
    ensure!(queue.download(&sum)? == [total(values)]);
    let (scan, sums) =
        timed(suite, queue, "scan", len, || all().inclusive_scan::<Buffer<_, B>>(0, SUM))?;
    ensure!(is_scan_of(values, &queue.download(&sums)?));
    let is_low = closure!(|x: u32| -> bool { x < 1 << 31 });
    let (filter, low) =
        timed(suite, queue, "filter", len, || all().filter(is_low).collect::<List<_, B>>())?;
    ensure!(is_filter_of(values, &low.to_vec(queue)?));
    let (sort, sorted) = timed(suite, queue, "sort", len, || all().sorted::<Buffer<_, B>>())?;
    ensure!(is_sort_of(values, &queue.download(&sorted)?));
    Ok([reduce, scan, filter, sort])
}

fn with_rayon(suite: &Suite, values: &[u32]) -> Result<[Rate; 4]> {
    // This memory is aligned, and in huge pages, as that of Vicugna's algorithms is.
    let host = serial_sync::Platform::device(0)?;
    let input = serial_sync::HostBuffer::from_slice(&host, values)?;
    let mut output = serial_sync::HostBuffer::from_slice(&host, values)?;
    let values = input.read()?;
    let out = output.write()?;
    let time = |name, work: &mut dyn FnMut()| {
        suite.timer("iterators", name).rate(values.len(), &mut |times| {
            (0..times).for_each(|_| work());
            Ok(())
        })
    };

    let mut sum = 0;
    let reduce = time("reduce", &mut || sum = iterators::reduce(values))?;
    ensure!(sum == total(values));
    let scan = time("scan", &mut || iterators::scan(values, out))?;
    ensure!(is_scan_of(values, out));
    let mut kept = 0;
    let filter = time("filter", &mut || kept = iterators::filter(values, out, is_low))?;
    ensure!(is_filter_of(values, &out[..kept]));
    let sort = time("sort", &mut || iterators::sort(values, out))?;
    ensure!(is_sort_of(values, out));
    Ok([reduce, scan, filter, sort])
}

fn by_length<B: Backend>(suite: &Suite, queue: &Queue<B>) -> Result<()> {
    for len in [10, 1000, 100_000, 1 << 20, 1 << 25] {
        axpy::<f32, B>(suite, queue, "saxpy", len)?;
        axpy::<f64, B>(suite, queue, "daxpy", len)?;
        chain(suite, queue, len)?;
    }
    Ok(())
}

fn axpy<F: Float, B: Backend>(
    suite: &Suite,
    queue: &Queue<B>,
    name: &str,
    len: usize,
) -> Result<()> {
    let x = queue.upload(&vec![F::of(2.0); len])?;
    let mut y = Buffer::zeroed(queue.device(), len)?;
    let a = F::of(0.5);
    let mut expected = F::of(0.0);
    let f = closure!(<F: Float> [a: F] |x: F, y: F| -> F { a * x + y });
    timed(suite, queue, name, len, || {
        expected += F::of(1.0);
        queue.iter(&x).update(&mut y, f)
    })?;
    ensure!(queue.download(&y)?.iter().all(|&y| y == expected));
    Ok(())
}

fn chain<B: Backend>(suite: &Suite, queue: &Queue<B>, len: usize) -> Result<()> {
    let host: Vec<_> =
        values(len as u32).into_iter().map(|x| (x >> 8) as f32 / (1 << 24) as f32).collect();
    let x = queue.upload(&host)?;
    let shift = closure!(|x: f32| -> f32 { x - 0.5 });
    let is_positive = closure!(|x: f32| -> bool { x > 0.0 });
    let square = closure!(|x: f32| -> f32 { x * x });
    let fused = timed(suite, queue, "fused", len, || {
        queue.iter(&x).map(shift).filter(is_positive).map(square).sum()
    })?;
    let apart = timed(suite, queue, "apart", len, || {
        let shifted: Buffer<_, B> = queue.iter(&x).map(shift).collect()?;
        let positive: List<_, B> = queue.iter(&shifted).filter(is_positive).collect()?;
        let squares: List<_, B> = queue.iter(&positive).map(square).collect()?;
        queue.iter(&squares).sum()
    })?;
    let expected: f64 = host.iter().map(|&x| (f64::from(x) - 0.5).max(0.0).powi(2)).sum();
    ensure!([fused.1, apart.1].iter().all(|&sum| (f64::from(sum) / expected - 1.0).abs() < 1e-5));
    print_ratio(&format!("{} fused over apart, {len} elements", B::NAME), fused.0, apart.0);
    Ok(())
}
