//! The stepper on a million tracks, 100 steps forward and back: on one core beside plain scalar
//! Rust, and on CUDA beside the best of several tunings of `native/rkn.cu`.
//!
//! The argument `cpu` or `cuda` runs only that part.

#[path = "native/rkn.rs"]
mod scalar;

use std::any::type_name;
use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, ensure};
use cudarc::driver::{DeviceRepr, LaunchConfig, PushKernelArg, ValidAsZeroBits};
use rayon::prelude::*;
use vicugna::prelude::*;
use vicugna::{BATCH, Platform, Queue, cuda_async, serial_sync};
use vicugna_benches::{Native, batched, seconds};
use vicugna_matrix::Symmetric;
use vicugna_tracking::app::rkn::{Course, Goal, RoundTrip, simulated};
use vicugna_tracking::{Flight, Free, Stepper, Uniform};

const TRACKS: usize = 1_000_000;
const STEPS: u32 = 100;

/// The x of a track at the far end, its variance there or 0, and its x when it is back.
type Outcome = [f64; 3];

fn main() -> Result<()> {
    let wants = |part: &str| {
        std::env::args().any(|word| word == part)
            || !std::env::args().any(|word| word == "cpu" || word == "cuda")
    };
    if wants("cpu") {
        on_one_core::<f32, false>()?;
        on_one_core::<f32, true>()?;
        on_one_core::<f64, false>()?;
        on_one_core::<f64, true>()?;
    }
    if wants("cuda")
        && let Some(native) = Native::open()?
    {
        for covariance in [false, true] {
            on_cuda::<f32>(&native, "float", covariance)?;
            on_cuda::<f64>(&native, "double", covariance)?;
        }
    }
    Ok(())
}

/// What `rkn` does by default. Neither version knows that the field is along z.
fn setting<F: Float>(covariance: bool) -> (Course<F>, Vec<Free<F>>) {
    let course = Course {
        stepper: Stepper { max_step: F::of(25.0), ..Stepper::default() },
        goal: Goal::Steps(STEPS),
        uniform: Uniform([0.0, 0.0, 2.0].map(F::of)),
        map: None,
        errors: covariance.then_some([0.05, 0.1, 0.001, 0.01]),
    };
    (black_box(course), (0..TRACKS as u64).map(|k| simulated(1, k)).collect())
}

/// The stepper and the goal of each direction.
fn legs<F: Float>(course: &Course<F>) -> [(Stepper<F>, F); 2] {
    [
        (Stepper { max_steps: STEPS, ..course.stepper }, F::of(f64::INFINITY)),
        (course.stepper, F::of(0.0)),
    ]
}

/// Vicugna's seconds, as `time` measures them, and its outcomes.
fn ours<F: Float, B: Backend>(
    (course, starts): &(Course<F>, Vec<Free<F>>),
    time: impl FnOnce(&mut dyn FnMut(u32) -> Result<()>) -> Result<f64>,
) -> Result<(f64, Vec<Outcome>)> {
    let queue = Queue::new(&Platform::<B>::device(0)?)?;
    let mut trip = RoundTrip::new(&queue, course, starts)?;
    let time = time(&mut |times| {
        (0..times).try_for_each(|_| trip.launch(TRACKS))?;
        Ok(queue.wait()?)
    })?;
    let [(far, covariances), (back, _)] = trip.finish()?;
    let (ends, covariances) = (far.read()?.iter().zip(back.read()?.iter()), covariances.read()?);
    let outcome = |(k, (far, back)): (usize, (Flight<F>, Flight<F>))| {
        let variance = covariances.get(k).map_or(F::of(0.0), |covariance| covariance[(0, 0)]);
        [far.state.position[0], variance, back.state.position[0]].map(F::into)
    };
    Ok((time, ends.enumerate().map(outcome).collect()))
}

/// In `f32`, rounding moves the length of each adaptive step by a part in a thousand.
fn check(ours: &[Outcome], theirs: impl Fn(usize) -> Outcome) -> Result<()> {
    for (track, ours) in ours.iter().enumerate() {
        let theirs = theirs(track);
        let limits = [2.0, 0.02 * ours[1] + 1e-3, 0.05];
        let agrees = (0..3).all(|i| (ours[i] - theirs[i]).abs() <= limits[i]);
        ensure!(agrees, "the two versions disagree on track {track}: {ours:?} and {theirs:?}");
    }
    Ok(())
}

fn print<F>(place: &str, covariance: bool, ours: f64, by_hand: f64) {
    let [our_rate, their_rate] = [ours, by_hand].map(|seconds| TRACKS as f64 / seconds / 1e6);
    println!(
        "{place}, {}{}, million tracks/s: Vicugna {our_rate:.3}, by hand {their_rate:.3}, ratio {:.3}",
        type_name::<F>(),
        if covariance { " with covariance" } else { "" },
        by_hand / ours
    );
}

fn on_one_core<F: Float, const COVARIANCE: bool>() -> Result<()> {
    let setting @ (course, starts) = &setting::<F>(COVARIANCE);
    let (time, outcomes) = ours::<F, serial_sync::Backend>(setting, |run| {
        run(1)?;
        let start = Instant::now();
        run(1).map(|()| start.elapsed().as_secs_f64())
    })?;

    let start = Instant::now();
    let round_trip = |start: &Free<F>| {
        let mut flight = Flight::new(*start);
        let mut covariance = course.covariance(start).unwrap_or(Symmetric([F::of(0.0); 36]));
        let [far, back] = legs(course).map(|(stepper, goal)| {
            scalar::leg::<F, COVARIANCE>(
                (stepper, course.uniform.0, goal),
                &mut flight,
                &mut covariance,
            );
            black_box((&flight, &covariance));
            [flight.state.position[0], covariance[(0, 0)]]
        });
        [far[0], far[1], back[0]].map(F::into)
    };
    let theirs: Vec<Outcome> = starts.iter().map(round_trip).collect();
    let by_hand = start.elapsed().as_secs_f64();
    check(&outcomes, |track| theirs[track])?;
    let simd = serial_sync::Platform::device(0)?.info().accelerator.simd;
    print::<F>(simd.map_or("none", |simd| simd.name()), COVARIANCE, time, by_hand);
    Ok(())
}

fn on_cuda<F: Float + DeviceRepr + ValidAsZeroBits>(
    native: &Native,
    real: &str,
    covariance: bool,
) -> Result<()> {
    let setting @ (course, starts) = &setting::<F>(covariance);
    let (time, outcomes) = ours::<F, cuda_async::Backend>(setting, |run| seconds(5, run))?;

    let tunings =
        [(64u32, 1), (128, 1), (128, 4), (128, 5), (128, 6), (128, 8), (128, 10), (256, 1)];
    let compile = |&(threads, blocks): &(u32, u32)| {
        let numbers =
            [("COVARIANCE", covariance.into()), ("THREADS", threads), ("MIN_BLOCKS", blocks)];
        let mut macros = numbers.map(|(name, number)| (name, number.to_string())).to_vec();
        macros.push(("REAL", real.to_owned()));
        native.compile(include_str!("native/rkn.cu"), &macros)
    };
    let kernels = tunings.par_iter().map(compile).collect::<Result<Vec<_>>>()?;

    let stream = &native.stream;
    let flight = |k: usize| [&starts[k].to_array()[..], &[0.0, f64::INFINITY].map(F::of)].concat();
    let errors =
        |k: usize| course.covariance(&starts[k]).map_or([F::of(0.0); 36], |all| all.0).to_vec();
    let first = (
        stream.clone_htod(&batched(TRACKS, flight))?,
        stream.clone_htod(&batched(TRACKS, errors))?,
    );
    let blank = || {
        Result::<_>::Ok((
            stream.alloc_zeros::<F>(TRACKS * 10)?,
            stream.alloc_zeros::<F>(TRACKS * 36)?,
        ))
    };
    let mut constants = Vec::new();
    for (Stepper { tolerance, max_step, mass, max_steps }, goal) in legs(course) {
        let all = [&course.uniform.0[..], &[tolerance, max_step, mass, goal]].concat();
        constants.push((max_steps, stream.clone_htod(&all)?));
    }

    let (tracks, mut counts, mut best) =
        (TRACKS as u32, stream.alloc_zeros::<u32>(2 * TRACKS)?, f64::INFINITY);
    for ((threads, blocks), kernel) in tunings.into_iter().zip(kernels) {
        let (grid_dim, block_dim) = ((tracks.div_ceil(threads), 1, 1), (threads, 1, 1));
        let (far, back) = (blank()?, blank()?);
        let by_hand = native.seconds(5, || {
            for ((max_steps, leg), (from, to)) in
                constants.iter().zip([(&first, &far), (&far, &back)])
            {
                let mut launch = stream.launch_builder(&kernel);
                launch.arg(&tracks).arg(max_steps).arg(leg).arg(&from.0).arg(&to.0);
                launch.arg(&mut counts).arg(&from.1).arg(&to.1);
                // SAFETY: these are the kernel's parameters, with the sizes that it assumes.
                unsafe {
                    launch.launch(LaunchConfig { grid_dim, block_dim, shared_mem_bytes: 0 })
                }?;
            }
            Ok(())
        })?;
        let all = [
            (stream.clone_dtoh(&far.0)?, 10),
            (stream.clone_dtoh(&far.1)?, 36),
            (stream.clone_dtoh(&back.0)?, 10),
        ];
        check(&outcomes, |k| {
            all.each_ref().map(|(rows, width)| rows[k / BATCH * BATCH * width + k % BATCH].into())
        })?;
        println!(
            "  {threads} threads, {blocks} blocks: {} registers, {:.0} µs",
            kernel.num_regs()?,
            by_hand * 1e6
        );
        best = best.min(by_hand);
    }
    print::<F>("CUDA", covariance, time, best);
    Ok(())
}
