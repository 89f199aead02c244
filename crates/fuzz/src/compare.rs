//! Runs programs on a device, and holds the results against rustc's.

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{Buffer, Device, Error, Queue};

use crate::native::{self, Outcome, is_overflow};
use crate::support::Buffers;
use crate::{Input, Launch, Output, Program, Traced};

#[derive(Default)]
struct Tally {
    runs: usize,
    /// The runs in which rustc's function panicked.
    panics: usize,
    skipped: usize,
    mismatches: Vec<String>,
}

struct Comparison {
    queue: Queue<Traced>,
    buffers: Buffers,
    launch: Launch,
    tally: Tally,
}

/// Compares every program of a kernel, and prints a line of counts.
pub fn compare(device: &Device<Traced>, programs: &[Program], launch: Launch) -> Result<()> {
    let queue = Queue::new(device)?;
    let buffers = Buffers::upload(&queue)?;
    let mut comparison = Comparison { queue, buffers, launch, tally: Tally::default() };
    for (which, program) in programs.iter().enumerate() {
        comparison.program(which, program)?;
    }
    let Tally { runs, panics, skipped, mismatches } = comparison.tally;
    println!(
        "\ncompared: {} programs, {runs} runs, {panics} panics, {skipped} skipped, {} mismatches",
        programs.len(),
        mismatches.len()
    );
    ensure!(mismatches.is_empty(), "{}", mismatches.join("\n"));
    ensure!(runs > 0, "no input was compared");
    Ok(())
}

impl Comparison {
    fn program(&mut self, which: usize, program: &Program) -> Result<()> {
        let cases = native::inputs(program.seed).into_iter();
        let (passing, mut alone): (Vec<_>, Vec<_>) =
            cases.map(|input| (input, native::run(program, input))).partition(|c| c.1.is_ok());

        // A failure spoils a whole launch, so only inputs that should pass can share one.
        let (inputs, outputs): (Vec<_>, Vec<_>) = passing
            .iter()
            .filter_map(|(input, outcome)| Some((*input, outcome.clone().ok()?)))
            .unzip();
        match self.run(which, &inputs)? {
            Ok(traced) => {
                self.tally.runs += inputs.len();
                if let Some(i) = (0..inputs.len()).find(|&i| traced[i] != outputs[i]) {
                    self.report(program, inputs[i], &Ok(outputs[i]), &Ok(traced[i]));
                    return Ok(());
                }
            }
            Err(_) => alone.extend(passing),
        }

        let wraps = !self.queue.device().info().accelerator.sanitizes;
        for (input, expected) in alone {
            if wraps && is_overflow(&expected) {
                self.tally.skipped += 1;
                continue;
            }
            let traced = self.run(which, &[input])?.map(|outputs| outputs[0]);
            // In a release build it is the host that wraps.
            if !cfg!(debug_assertions) && !wraps && is_overflow(&traced) {
                self.tally.skipped += 1;
                continue;
            }
            self.tally.runs += 1;
            self.tally.panics += usize::from(expected.is_err());
            if traced != expected {
                self.report(program, input, &expected, &traced);
                break;
            }
        }
        Ok(())
    }

    fn run(&self, which: usize, inputs: &[Input]) -> Result<Result<Vec<Output>, String>> {
        if inputs.is_empty() {
            return Ok(Ok(Vec::new()));
        }
        let queue = &self.queue;
        let (x, mut y) = (queue.upload(inputs)?, Buffer::zeroed(queue.device(), inputs.len())?);
        let task = (self.launch)(which, &self.buffers, &x, &mut y);
        let launched = queue.enqueue(WorkDiv::covering(inputs.len()), task);
        match launched.and_then(|()| queue.wait()) {
            Ok(()) => Ok(Ok(queue.download(&y)?)),
            Err(Error::Kernel(fault)) => Ok(Err(fault.message)),
            Err(error) => Err(error.into()),
        }
    }

    fn report(&mut self, program: &Program, input: Input, expected: &Outcome, traced: &Outcome) {
        let Program { seed, source, .. } = program;
        self.tally.mismatches.push(format!(
            "mismatch: seed {seed}, input {input:?}\n rustc: {expected:?}\ntraced: {traced:?}\n{source}"
        ));
    }
}
