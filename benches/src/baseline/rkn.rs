//! The stepper, 100 steps forward and back: in Vicugna, in scalar Rust and in CUDA.

use std::hint::black_box;

use anyhow::{Context, Result, ensure};
use cudarc::driver::{DeviceRepr, PushKernelArg, ValidAsZeroBits};
use rayon::prelude::*;
use vicugna::{BATCH, Backend, DeviceInfo, Float, Queue};
use vicugna_matrix::Symmetric;
use vicugna_simd::{Isa, Job};
use vicugna_tracking::app::rkn::{Course, Goal, RoundTrip, simulated};
use vicugna_tracking::{Flight, Free, Stepper, Uniform};

use super::cuda::covering;
use super::{Disagreement, Native, batched, pool, position, scalar};
use crate::{Rate, Timer, best_rate};

const STEPS: u32 = 100;

/// The x of a track at the far end, its variance there or 0, and its x when it is back.
pub type Outcome = [f64; 3];

/// What `rkn` does by default. No version knows that the field is along z.
pub struct Trip<F> {
    course: Course<F>,
    starts: Vec<Free<F>>,
}

impl<F: Float> Trip<F> {
    /// One of so many tracks, rounded up to whole batches.
    pub fn new(tracks: usize, has_covariance: bool) -> Self {
        let course = Course {
            stepper: Stepper { max_step: F::of(25.0), ..Stepper::default() },
            goal: Goal::Steps(STEPS),
            uniform: Uniform([0.0, 0.0, 2.0].map(F::of)),
            map: None,
            errors: has_covariance.then_some([0.05, 0.1, 0.001, 0.01]),
        };
        let numbers = 0..tracks.max(1).next_multiple_of(BATCH) as u64;
        Self { course: black_box(course), starts: numbers.map(|k| simulated(1, k)).collect() }
    }

    /// The stepper and the goal of each direction.
    fn legs(&self) -> [(Stepper<F>, F); 2] {
        let stepper = self.course.stepper;
        [(Stepper { max_steps: STEPS, ..stepper }, F::of(f64::INFINITY)), (stepper, F::of(0.0))]
    }

    /// Vicugna's rate, and its outcomes. Every track must come back to its start.
    pub fn ours<B: Backend>(
        &self,
        timer: &dyn Timer,
        queue: &Queue<B>,
    ) -> Result<(Rate, Vec<Outcome>)> {
        let (mut trip, tracks) =
            (RoundTrip::new(queue, &self.course, &self.starts)?, self.starts.len());
        let rate = timer.rate(tracks, &mut |times| {
            (0..times).try_for_each(|_| trip.launch(tracks))?;
            Ok(queue.wait()?)
        })?;
        let [(far, covariances), (back, _)] = trip.finish()?;
        let (ends, covariances) =
            (far.read()?.iter().zip(back.read()?.iter()), covariances.read()?);
        let outcome = |(k, (far, back)): (usize, (Flight<F>, Flight<F>))| {
            let miss: f64 = (back.state.position[0] - self.starts[k].position[0]).into();
            ensure!(far.path.into() > 0.0 && miss.abs() < 0.1, "track {k} does not come back");
            let variance = covariances.get(k).map_or(F::of(0.0), |covariance| covariance[(0, 0)]);
            Ok([far.state.position[0], variance, back.state.position[0]].map(F::into))
        };
        Ok((rate, ends.enumerate().map(outcome).collect::<Result<_>>()?))
    }

    /// The rate of `rkn.rs` on the threads and the instruction set of `cpu`.
    pub fn in_scalars(
        &self,
        timer: &dyn Timer,
        cpu: &DeviceInfo,
        ours: &[Outcome],
    ) -> Result<Rate> {
        let simd = cpu.accelerator.simd.context("it is not a CPU")?.supported()?;
        let round_trip = |start| simd.run(ScalarTrip { trip: self, start });
        let (pool, mut theirs) = (pool(cpu)?, Vec::new());
        let rate = timer.rate(ours.len(), &mut |times| {
            for _ in 0..times {
                pool.install(|| {
                    self.starts.par_iter().map(round_trip).collect_into_vec(&mut theirs)
                });
            }
            Ok(())
        })?;
        check(ours, |track| theirs[track]).map(|()| rate)
    }

    /// The rate of the best of 8 tunings of `rkn.cu`.
    pub fn on_cuda(&self, timer: &dyn Timer, gpu: &Native, ours: &[Outcome]) -> Result<Rate>
    where
        F: DeviceRepr + ValidAsZeroBits,
    {
        let Self { course, starts } = self;
        let tunings =
            [(64, 1), (128, 1), (128, 4), (128, 5), (128, 6), (128, 8), (128, 10), (256, 1)];
        let compile = |(threads, blocks): (u32, u32)| {
            let has_covariance = course.errors.is_some().into();
            let numbers =
                [("COVARIANCE", has_covariance), ("THREADS", threads), ("MIN_BLOCKS", blocks)];
            let mut macros = numbers.map(|(name, number)| (name, number.to_string())).to_vec();
            macros.push(("REAL", if size_of::<F>() == 4 { "float" } else { "double" }.to_owned()));
            Ok((threads, gpu.compile(include_str!("../../native/rkn.cu"), &macros)?))
        };
        let kernels = tunings.into_par_iter().map(compile).collect::<Result<Vec<_>>>()?;

        let (stream, tracks) = (&gpu.stream, starts.len());
        // The kernel's offsets have 32 bits.
        let count = u32::try_from(tracks * 36)? / 36;
        let flight =
            |k: usize| [&starts[k].to_array()[..], &[0.0, f64::INFINITY].map(F::of)].concat();
        let errors =
            |k: usize| course.covariance(&starts[k]).map_or([F::of(0.0); 36], |all| all.0).to_vec();
        let first = [
            stream.clone_htod(&batched(tracks, flight))?,
            stream.clone_htod(&batched(tracks, errors))?,
        ];
        let blank = |width: usize| stream.alloc_zeros::<F>(tracks * width);
        let (far, back) = ([blank(10)?, blank(36)?], [blank(10)?, blank(36)?]);
        let mut constants = Vec::new();
        for (Stepper { tolerance, max_step, mass, max_steps }, goal) in self.legs() {
            let all = [&course.uniform.0[..], &[tolerance, max_step, mass, goal]].concat();
            constants.push((max_steps, stream.clone_htod(&all)?));
        }

        let mut steps = stream.alloc_zeros::<u32>(2 * tracks)?;
        let rate = best_rate(timer, tracks, &kernels, |(threads, kernel), times| {
            gpu.repeat(times, || {
                for ((limit, leg), [from, to]) in
                    constants.iter().zip([[&first, &far], [&far, &back]])
                {
                    let mut launch = stream.launch_builder(kernel);
                    launch.arg(&count).arg(limit).arg(leg).arg(&from[0]).arg(&to[0]);
                    launch.arg(&mut steps).arg(&from[1]).arg(&to[1]);
                    // SAFETY: these are the kernel's parameters, with the sizes that it assumes.
                    unsafe { launch.launch(covering(count, *threads)) }?;
                }
                Ok(())
            })
        })?;
        let fetch = |rows| stream.clone_dtoh(rows);
        let all = [(fetch(&far[0])?, 10), (fetch(&far[1])?, 36), (fetch(&back[0])?, 10)];
        check(ours, |k| all.each_ref().map(|(rows, width)| rows[position(*width, k, 0)].into()))?;
        Ok(rate)
    }
}

/// One track's trip in scalar code, which is compiled for each instruction set.
struct ScalarTrip<'a, F> {
    trip: &'a Trip<F>,
    start: &'a Free<F>,
}

impl<F: Float> Job for ScalarTrip<'_, F> {
    type Output = Outcome;

    #[inline(always)]
    fn run<I: Isa>(self) -> Outcome {
        let course = &self.trip.course;
        let mut flight = Flight::new(*self.start);
        let mut covariance = course.covariance(self.start).unwrap_or(Symmetric([F::of(0.0); 36]));
        let mut ends = [[F::of(0.0); 2]; 2];
        for (end, (stepper, goal)) in ends.iter_mut().zip(self.trip.legs()) {
            let leg = (stepper, course.uniform.0, goal);
            if course.errors.is_some() {
                scalar::leg::<F, true>(leg, &mut flight, &mut covariance);
            } else {
                scalar::leg::<F, false>(leg, &mut flight, &mut covariance);
            }
            black_box((&flight, &covariance));
            *end = [flight.state.position[0], covariance[(0, 0)]];
        }
        let [far, back] = ends;
        [far[0], far[1], back[0]].map(F::into)
    }
}

/// In `f32`, rounding moves the length of each adaptive step by a part in a thousand.
fn check(ours: &[Outcome], theirs: impl Fn(usize) -> Outcome) -> Result<()> {
    for (track, ours) in ours.iter().enumerate() {
        let (theirs, limits) = (theirs(track), [2.0, 0.02 * ours[1] + 1e-3, 0.05]);
        ensure!((0..3).all(|i| (ours[i] - theirs[i]).abs() <= limits[i]), Disagreement);
    }
    Ok(())
}
