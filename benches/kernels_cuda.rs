//! Two of the examples on CUDA, each beside the best of several tunings of its twin in `native/`.

#[expect(dead_code, reason = "only the kernel is timed")]
#[path = "../crates/vicugna/examples/heat_equation.rs"]
mod heat_equation;
#[expect(dead_code, reason = "only the kernel is timed")]
#[path = "../crates/vicugna/examples/matrix_product.rs"]
mod matrix_product;
mod support;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cudarc::driver::{LaunchConfig, PushKernelArg};
use vicugna::Philox;
use vicugna::cuda_async as backend;
use vicugna::prelude::*;
use vicugna_app::stopwatch;
use vicugna_benches::{Native, Rate, Repeat, Timer, best_rate};

use support::{Suite, print_ratio};

const FIRST_LAUNCHES: u32 = 20;
/// By then a size that lasts has code of its own.
const TO_SETTLE: Duration = Duration::from_secs(5);

fn main() -> Result<()> {
    let suite = Suite::new();
    let Some(native) = Native::open()? else { return Ok(()) };
    let queue = backend::Queue::new(&backend::Platform::device(0)?)?;
    for shape in [[2048; 3], [4096; 3], [3001, 2050, 2999]] {
        compare_products(&suite, &native, &queue, shape)?;
    }
    for shape in [[4096; 2], [8191, 8200]] {
        compare_heat(&suite, &native, &queue, shape)?;
    }
    Ok(())
}

fn compare_products(
    suite: &Suite,
    native: &Native,
    queue: &backend::Queue,
    shape: [usize; 3],
) -> Result<()> {
    let [rows, inner, columns] = shape;
    let (a, b) = (random(1, rows * inner), random(2, inner * columns));
    let (our_a, our_b) = (queue.upload(&a)?, queue.upload(&b)?);
    let mut c = backend::Buffer::zeroed(queue.device(), rows * columns)?;
    let group = format!("matrix-product/{rows}x{inner}x{columns}");
    let operations = 2 * rows * inner * columns;
    let [at_first, ours] = rates(&suite.timer(&group, "vicugna"), operations, &mut |times| {
        (0..times)
            .try_for_each(|_| matrix_product::multiply(queue, shape, &our_a, &our_b, &mut c))?;
        Ok(queue.wait()?)
    })?;
    let expected = queue.download(&c)?;

    let stream = &native.stream;
    let (a, b) = (stream.clone_htod(&a)?, stream.clone_htod(&b)?);
    let sizes = shape.map(|size| size as i32);
    let mut kernels = Vec::new();
    let names =
        ["THREADS_Y", "THREADS_X", "PATCH_Y", "PATCH_X", "DEPTH", "MIN_BLOCKS", "EARLY_LOADS"];
    let tiles = [
        [16, 16, 4, 4, 16, 4],
        [16, 16, 8, 4, 16, 3],
        [16, 16, 8, 8, 8, 2],
        [16, 16, 8, 8, 16, 1],
        [16, 16, 8, 8, 16, 2],
        [16, 16, 8, 8, 32, 2],
        [8, 16, 8, 8, 16, 4],
    ];
    for (tile @ [y, x, patch_y, patch_x, ..], early) in
        tiles.into_iter().flat_map(|tile| [(tile, 0), (tile, 1)])
    {
        let tuning = tile.into_iter().chain([early]);
        let macros: Vec<_> = names.into_iter().zip(tuning.map(|n: u32| n.to_string())).collect();
        let kernel = native.compile(include_str!("native/matrix_product.cu"), &macros)?;
        kernels.push((kernel, covering([rows, columns], [y, x], [patch_y, patch_x])));
    }
    let mut c = stream.alloc_zeros::<f32>(rows * columns)?;
    let timer = suite.timer(&group, "by-hand");
    let by_hand = best_rate(&timer, operations, &kernels, |(kernel, config), times| {
        native.repeat(times, || {
            let mut launch = stream.launch_builder(kernel);
            launch.arg(&sizes[0]).arg(&sizes[1]).arg(&sizes[2]).arg(&a).arg(&b).arg(&mut c);
            // SAFETY: these are the kernel's parameters, with the sizes that it assumes.
            Ok(unsafe { launch.launch(*config) }.map(drop)?)
        })
    })?;
    // Both fuse the same terms in the same order.
    check(&stream.clone_dtoh(&c)?, &expected, 0.0)?;
    print_ratio(&format!("{group} over CUDA by hand"), ours, by_hand);
    print_ratio(&format!("{group} in its first launches"), at_first, by_hand);
    Ok(())
}

fn compare_heat(
    suite: &Suite,
    native: &Native,
    queue: &backend::Queue,
    shape: [usize; 2],
) -> Result<()> {
    let [rows, columns] = shape;
    let u = random(3, rows * columns);
    let (our_u, mut next) = (queue.upload(&u)?, backend::Buffer::zeroed(queue.device(), u.len())?);
    let group = format!("heat-equation/{rows}x{columns}");
    // Each cell is read once and written once.
    let bytes = 2 * size_of::<f32>() * rows * columns;
    let [at_first, ours] = rates(&suite.timer(&group, "vicugna"), bytes, &mut |times| {
        (0..times).try_for_each(|_| heat_equation::step(queue, shape, &our_u, &mut next))?;
        Ok(queue.wait()?)
    })?;
    let expected = queue.download(&next)?;

    let stream = &native.stream;
    let u = stream.clone_htod(&u)?;
    let sizes = shape.map(|size| size as i32);
    let mut kernels = Vec::new();
    let blocks = [[1, 128], [1, 256], [4, 64], [8, 32]].into_iter();
    for ([y, x], strip) in blocks.flat_map(|block| [1, 4, 8, 16].map(|strip: u32| (block, strip))) {
        let macros = [
            ("THREADS_Y", format!("{y}")),
            ("THREADS_X", format!("{x}")),
            ("STRIP", format!("{strip}")),
            ("RATE", format!("{:?}f", heat_equation::RATE)),
        ];
        let kernel = native.compile(include_str!("native/heat_equation.cu"), &macros)?;
        kernels.push((kernel, covering(shape, [y, x], [strip, 1])));
    }
    let mut next = stream.alloc_zeros::<f32>(rows * columns)?;
    let timer = suite.timer(&group, "by-hand");
    let by_hand = best_rate(&timer, bytes, &kernels, |(kernel, config), times| {
        native.repeat(times, || {
            let mut launch = stream.launch_builder(kernel);
            launch.arg(&sizes[0]).arg(&sizes[1]).arg(&u).arg(&mut next);
            // SAFETY: these are the kernel's parameters, with the sizes that it assumes.
            Ok(unsafe { launch.launch(*config) }.map(drop)?)
        })
    })?;
    check(&stream.clone_dtoh(&next)?, &expected, 1e-6)?;
    print_ratio(&format!("{group} over CUDA by hand"), ours, by_hand);
    print_ratio(&format!("{group} in its first launches"), at_first, by_hand);
    Ok(())
}

/// The rate of the first launches of a size, and that once the kernel has been compiled for it.
fn rates(timer: &dyn Timer, work: usize, repeat: &mut Repeat<'_>) -> Result<[Rate; 2]> {
    repeat(1)?;
    let time = stopwatch(|| repeat(FIRST_LAUNCHES))?;
    let mean = work as f64 * f64::from(FIRST_LAUNCHES) / time.as_secs_f64();
    let start = Instant::now();
    while start.elapsed() < TO_SETTLE {
        repeat(FIRST_LAUNCHES)?;
    }
    Ok([Rate { mean, deviation: 0.0 }, timer.rate(work, repeat)?])
}

fn random(seed: u64, len: usize) -> Vec<f32> {
    let mut rng = Philox::new(seed, 0);
    (0..len).map(|_| rng.uniform::<f32>() - 0.5).collect()
}

/// Blocks of `threads` that cover `shape`, with a `patch` to each thread. All are `[y, x]`.
fn covering(shape: [usize; 2], threads: [u32; 2], patch: [u32; 2]) -> LaunchConfig {
    let [y, x] = [0, 1].map(|axis| (shape[axis] as u32).div_ceil(threads[axis] * patch[axis]));
    LaunchConfig {
        grid_dim: (x, y, 1),
        block_dim: (threads[1], threads[0], 1),
        shared_mem_bytes: 0,
    }
}

fn check(native: &[f32], ours: &[f32], tolerance: f32) -> Result<()> {
    for (i, (native, ours)) in native.iter().zip(ours).enumerate() {
        ensure!((native - ours).abs() <= tolerance, "element {i} is {ours}, but {native} by hand");
    }
    Ok(())
}
