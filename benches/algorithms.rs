//! The algorithms beside CUB and rayon's iterators, and chains from 10 to 2^25 elements.

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use vicugna::algorithms::SUM;
use vicugna::prelude::*;
use vicugna::{Buffer, List, Platform, Queue, cuda_async, rayon_async};
use vicugna_benches::baseline::{NVCC, run_program};
use vicugna_benches::{Native, seconds};

fn main() -> Result<()> {
    if Native::open()?.is_some() {
        let (cub, queue) =
            (run_program(NVCC, include_str!("native/cub.cu"))?, open::<cuda_async::Backend>()?);
        let theirs = NAMES.map(|name| cub[name].iter().copied().fold(f64::INFINITY, f64::min));
        report("CUB", ours(&queue, &values(1 << 26), 20)?, theirs);
        by_length(&queue, 20)?;
    }
    let (queue, values) = (open::<rayon_async::Backend>()?, values(1 << 24));
    report("rayon", ours(&queue, &values, 1)?, with_rayon(&values)?);
    by_length(&queue, 1)
}

const NAMES: [&str; 4] = ["reduce", "scan", "filter", "sort"];

fn open<B: Backend>() -> Result<Queue<B>> {
    let device = Platform::device(0)?;
    println!("{device:?}");
    Ok(Queue::new(&device)?)
}

fn values(len: u32) -> Vec<u32> {
    let mixed = (0..len).map(|i| i.wrapping_mul(0x9e37_79b1));
    mixed.map(|x| (x ^ x >> 15).wrapping_mul(0x85eb_ca6b)).collect()
}

fn report(peer: &str, ours: [f64; 4], theirs: [f64; 4]) {
    for ((name, ours), theirs) in NAMES.into_iter().zip(ours).zip(theirs) {
        println!(
            "  {name}: Vicugna {:.3} ms, {peer} {:.3} ms, ratio {:.3}",
            ours * 1e3,
            theirs * 1e3,
            theirs / ours
        );
    }
}

/// The seconds for `work` and for the queue to finish it, and its last result.
fn timed<B: Backend, T>(
    queue: &Queue<B>,
    repetitions: u32,
    mut work: impl FnMut() -> Result<T, vicugna::Error>,
) -> Result<(f64, T)> {
    let time = seconds(repetitions, |times| {
        (0..times).try_for_each(|_| work().map(drop))?;
        Ok(queue.wait()?)
    })?;
    Ok((time, work()?))
}

fn ours<B: Backend>(queue: &Queue<B>, values: &[u32], repetitions: u32) -> Result<[f64; 4]> {
    let (buffer, is_low) = (queue.upload(values)?, closure!(|x: u32| -> bool { x < 1 << 31 }));
    let (all, add) = (|| queue.iter(&buffer), |a: u32, &b: &u32| a.wrapping_add(b));
    let (reduce, sum) = timed(queue, repetitions, || all().reduce_on_device(0, SUM))?;
    ensure!(queue.download(&sum)? == [values.iter().fold(0, add)]);
    let (scan, sums) = timed(queue, repetitions, || all().inclusive_scan::<Buffer<_, B>>(0, SUM))?;
    let sums = queue.download(&sums)?;
    ensure!(sums.windows(2).zip(&values[1..]).all(|(pair, x)| add(pair[0], x) == pair[1]));
    let (filter, low) = timed(queue, repetitions, || all().filter(is_low).collect::<List<_, B>>())?;
    ensure!(low.to_vec(queue)?.iter().eq(values.iter().filter(|&&x| x < 1 << 31)));
    let (sort, sorted) = timed(queue, repetitions, || all().sorted::<Buffer<_, B>>())?;
    let sorted = queue.download(&sorted)?;
    ensure!(sorted.is_sorted() && sorted.iter().fold(0, add) == values.iter().fold(0, add));
    Ok([reduce, scan, filter, sort])
}

fn with_rayon(values: &[u32]) -> Result<[f64; 4]> {
    let (mut out, total) = (values.to_vec(), values.iter().fold(0u32, |a, &b| a.wrapping_add(b)));
    let mut time = |work: &dyn Fn(&mut Vec<u32>) -> bool| {
        seconds(1, |times| {
            (0..times).try_for_each(|_| work(&mut out).then_some(()).context("a wrong result"))
        })
    };
    let reduce = time(&|_| values.par_iter().copied().reduce(|| 0, u32::wrapping_add) == total)?;
    // rayon has no scan, so this is the usual one of two passes.
    let scan = time(&|out| {
        let sum = |run: &[u32]| run.iter().fold(0u32, |a, &b| a.wrapping_add(b));
        let mut starts: Vec<_> = values.par_chunks(1 << 16).map(sum).collect();
        starts
            .iter_mut()
            .fold(0u32, |before, own| before.wrapping_add(std::mem::replace(own, before)));
        out.par_chunks_mut(1 << 16).zip(values.par_chunks(1 << 16)).zip(starts).for_each(
            |((out, run), mut sum)| {
                for (out, &x) in out.iter_mut().zip(run) {
                    sum = sum.wrapping_add(x);
                    *out = sum;
                }
            },
        );
        out.last() == Some(&total)
    })?;
    let filter = time(&|_| {
        values.par_iter().copied().filter(|&x| x < 1 << 31).collect::<Vec<_>>().len()
            > values.len() / 3
    })?;
    let sort = time(&|out| {
        out.par_chunks_mut(1 << 16)
            .zip(values.par_chunks(1 << 16))
            .for_each(|(out, run)| out.copy_from_slice(run));
        out.par_sort_unstable();
        out[..1000].is_sorted()
    })?;
    Ok([reduce, scan, filter, sort])
}

fn by_length<B: Backend>(queue: &Queue<B>, repetitions: u32) -> Result<()> {
    println!("  elements: saxpy, daxpy, map-filter-map-reduce fused, and apart, in µs");
    for len in [10, 1000, 100_000, 1 << 20, 1 << 25] {
        let repetitions = if len <= 100_000 { 200 } else { repetitions };
        let [fused, apart] = chain(queue, len, repetitions)?;
        let times = [
            axpy::<f32, B>(queue, len, repetitions)?,
            axpy::<f64, B>(queue, len, repetitions)?,
            fused,
            apart,
        ];
        println!(
            "  {len}: {:.1?}, fusing gains {:.2}",
            times.map(|time| time * 1e6),
            apart / fused
        );
    }
    Ok(())
}

fn axpy<F: Float, B: Backend>(queue: &Queue<B>, len: usize, repetitions: u32) -> Result<f64> {
    let (x, mut y) = (queue.upload(&vec![F::of(2.0); len])?, Buffer::zeroed(queue.device(), len)?);
    let (a, mut runs) = (F::of(0.5), 0.0);
    let f = closure!(<F: Float> [a: F] |x: F, y: F| -> F { a * x + y });
    let (time, ()) = timed(queue, repetitions, || {
        runs += 1.0;
        queue.iter(&x).update(&mut y, f)
    })?;
    ensure!(queue.download(&y)?.iter().all(|&y| y == F::of(runs)));
    Ok(time)
}

fn chain<B: Backend>(queue: &Queue<B>, len: usize, repetitions: u32) -> Result<[f64; 2]> {
    let host: Vec<_> =
        values(len as u32).into_iter().map(|x| (x >> 8) as f32 / (1 << 24) as f32).collect();
    let x = queue.upload(&host)?;
    let shift = closure!(|x: f32| -> f32 { x - 0.5 });
    let is_positive = closure!(|x: f32| -> bool { x > 0.0 });
    let square = closure!(|x: f32| -> f32 { x * x });
    let fused = timed(queue, repetitions, || {
        queue.iter(&x).map(shift).filter(is_positive).map(square).sum()
    })?;
    let apart = timed(queue, repetitions, || {
        let shifted: Buffer<_, B> = queue.iter(&x).map(shift).collect()?;
        let positive: List<_, B> = queue.iter(&shifted).filter(is_positive).collect()?;
        let squares: List<_, B> = queue.iter(&positive).map(square).collect()?;
        queue.iter(&squares).sum()
    })?;
    let expected: f64 = host.iter().map(|&x| (f64::from(x) - 0.5).max(0.0).powi(2)).sum();
    ensure!([fused.1, apart.1].iter().all(|&sum| (f64::from(sum) / expected - 1.0).abs() < 1e-5));
    Ok([fused.0, apart.0])
}
