//! Runs a kernel as rustc compiled it, or in gangs if those prove faster.
//!
//! A kernel starts in rustc's form. Once it has used enough time to repay LLVM, its gangs are compiled
//! in the background. Both forms give the same results, and blocks are independent, so the program's own
//! blocks then take turns in the two forms until one has won, within a launch if that is long.

mod background;
mod choice;
mod kernel;
mod trial;

use std::ops::Range;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use vicugna_gang::{Failure, Launch, Variant};
use vicugna_runtime::backend::Program;
use vicugna_runtime::{Error, Fault, Form, Space};
use vicugna_workdiv::Grid;

use crate::{HostLaunch, HostProgram, fault};
use choice::Choice;
use kernel::Kernel;

/// Blocks are timed in groups that take about this long, so that the clock costs little.
const SAMPLE: Duration = Duration::from_micros(100);

/// The [`HostProgram`] of `serial` and `rayon`.
#[derive(Clone, Copy, Debug)]
pub struct Native;

impl HostProgram for Native {
    type Prepared = &'static Kernel;

    fn prepare(name: &'static str, program: Program) -> Result<&'static Kernel, Error> {
        Ok(Kernel::of(name, program))
    }

    fn declares_shared(kernel: &&'static Kernel) -> bool {
        kernel.survey().declares_shared
    }

    fn is_short(kernel: &&'static Kernel, grid: &Grid) -> bool {
        kernel.is_short(grid)
    }

    unsafe fn run(kernel: &&'static Kernel, launch: &HostLaunch<'_>) -> Result<(), Error> {
        let run = Run { kernel, launch, gangs: OnceLock::new() };
        // A debug build keeps to the function that a debugger can step through.
        let form = launch.form.or(cfg!(debug_assertions).then_some(Form::Rustc));
        let form = match form {
            Some(Form::Gangs) => Some(kernel.compile_now(|| run.variant())?),
            other => other,
        };
        let count = launch.block_count();
        let is_short = kernel.is_short(launch.grid);
        let start = Instant::now();
        match form {
            Some(form) => {
                launch.executor.execute(count, is_short, &|blocks| run.blocks(form, blocks))?
            }
            None if is_short => {
                let threads = kernel.threads_for(launch.grid, launch.executor.threads().min(count));
                _ = run.sample(count, threads, |form| run.short(form, threads))?;
            }
            None => launch.executor.execute(count, false, &|blocks| run.in_samples(blocks))?,
        }
        let time = start.elapsed();
        kernel.count_launch(launch.grid, time);
        if let (None, Some(Some(gangs))) = (form, run.gangs.get()) {
            gangs.choice.count_launch(time);
        }
        Ok(())
    }
}

/// One launch, for whose grid and memory the caller of [`Native::run`] has vouched.
struct Run<'a> {
    kernel: &'static Kernel,
    launch: &'a HostLaunch<'a>,
    /// Set once the kernel has been traced, to nothing if it can have no gangs.
    gangs: OnceLock<Option<Gangs>>,
}

struct Gangs {
    variant: Variant,
    choice: &'static Choice,
    words: Vec<u64>,
}

impl Run<'_> {
    fn describe(&self) -> Launch {
        let HostLaunch { grid, warp_size, simd, is_covering, has_large_buffer, executor, .. } =
            *self.launch;
        let is_parallel = executor.threads() > 1;
        Launch {
            grid: *grid,
            warp_size,
            level: simd.level(),
            is_covering,
            is_parallel,
            has_large_buffer,
        }
    }

    /// What is known of the kernel's gangs, once it has been traced.
    fn gangs(&self) -> Option<&Option<Gangs>> {
        let source = self.kernel.source.get()?;
        Some(self.gangs.get_or_init(|| {
            let (variant, words) =
                source.as_ref()?.prepare(&self.describe(), self.launch.arguments.words());
            Some(Gangs { variant, choice: self.kernel.choice(variant), words })
        }))
    }

    fn variant(&self) -> Option<Variant> {
        self.gangs()?.as_ref().map(|gangs| gangs.variant)
    }

    /// The form that has won, unless the contest is still open.
    fn winner(&self) -> Option<Form> {
        self.gangs()?.as_ref().map_or(Some(Form::Rustc), |gangs| gangs.choice.winner())
    }

    /// Runs all blocks of a short launch, on the caller alone if `threads` is 1, and notes the pace of the first.
    fn short(&self, form: Form, threads: usize) -> Result<(), Error> {
        let count = self.launch.block_count();
        if self.launch.executor.threads() == 1 {
            return self.blocks(form, 0..count);
        }
        let run = |blocks: Range<usize>| {
            let start = (blocks.start == 0).then(Instant::now);
            let elements = self.elements_in(blocks.len());
            self.blocks(form, blocks)?;
            start.inspect(|start| self.kernel.note_pace(start.elapsed(), elements));
            Ok(())
        };
        if threads == 1 { run(0..count) } else { self.launch.executor.execute(count, true, &run) }
    }

    fn elements_in(&self, blocks: usize) -> usize {
        let grid = self.launch.grid;
        blocks * grid.threads.0.iter().product::<usize>() * grid.elements
    }

    /// Runs blocks a few at a time, until a form has won.
    fn in_samples(&self, mut blocks: Range<usize>) -> Result<(), Error> {
        let mut count = 1;
        while !blocks.is_empty() {
            count = if self.winner().is_some() { blocks.len() } else { blocks.len().min(count) };
            let some = blocks.start..blocks.start + count;
            blocks.start = some.end;
            if self.sample(count, 1, |form| self.blocks(form, some))? < SAMPLE {
                count *= 2;
            }
        }
        Ok(())
    }

    /// Has `run` run `count` blocks on so many threads in the form whose turn it is, and learns from its time.
    fn sample(
        &self,
        count: usize,
        threads: usize,
        run: impl FnOnce(Form) -> Result<(), Error>,
    ) -> Result<Duration, Error> {
        if let Some(form) = self.winner() {
            return run(form).map(|()| Duration::ZERO);
        }
        let choice = self.gangs().and_then(Option::as_ref).map(|gangs| gangs.choice);
        let turn = choice.and_then(Choice::next_turn);
        let start = Instant::now();
        run(turn.unwrap_or(Form::Rustc))?;
        let time = start.elapsed() * threads as u32;
        match choice.zip(turn) {
            Some((choice, form)) => choice.report(form, time, self.elements_in(count)),
            None if choice.map_or(&self.kernel.wait, |choice| &choice.wait).is_over_after(time) => {
                let arguments = self.launch.arguments.words().to_vec();
                self.kernel.compile_later(self.describe(), arguments, self.variant());
            }
            None => {}
        }
        Ok(time)
    }

    /// Runs blocks that the executor has handed out.
    fn blocks(&self, form: Form, blocks: Range<usize>) -> Result<(), Error> {
        let Kernel { name, program, .. } = *self.kernel;
        let gangs = (form == Form::Gangs).then(|| self.gangs()).flatten().and_then(Option::as_ref);
        let Some((gang, words)) =
            gangs.and_then(|gangs| Some((gangs.choice.gang()?, &gangs.words)))
        else {
            let native = program.native()?;
            // SAFETY: the caller of `Native::run` vouches for the launch, and an executor runs no block twice.
            return fault::catch(name, || unsafe {
                native.run(self.launch.simd, self.launch.blocks(blocks))
            });
        };
        // SAFETY: the same holds here, and the gang is that of the variant which came with the words.
        unsafe { gang.run(self.launch.grid, words, blocks) }.map_err(|failure| match failure {
            Failure::Kernel(site, words) => Error::Kernel(Fault::sent(name, site, &words)),
            Failure::OutOfMemory(bytes) => Space::Host.out_of_memory(bytes as u128),
        })
    }
}
