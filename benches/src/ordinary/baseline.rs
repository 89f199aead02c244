//! Builds and runs the programs of `native/ordinary/`.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};

use super::{Case, Comparison, Durations, Outcome};
use crate::baseline::stream::Place;
use crate::baseline::{NVCC, PINNED, Program};

/// The files of a program as one text, so that a binary needs nothing beside it.
macro_rules! source {
    ($($file:literal),*) => {
        concat!($(
            "#line 1 \"", $file, "\"\n",
            include_str!(concat!("../../native/ordinary/", $file)),
        )*)
    };
}

const OPENMP_SOURCE: &str =
    source!("common.h", "openmp.h", "first_set.cpp", "second_set.cpp", "inputs.h", "main.cpp");
const CUDA_SOURCE: &str =
    source!("common.h", "cuda.h", "first_set.cu", "second_set.cu", "inputs.h", "main.cpp");

/// One way to compile the baselines.
struct Build {
    name: &'static str,
    compiler: &'static str,
    source: &'static str,
}

const ON_CPUS: &[Build] = &[
    Build {
        name: "g++",
        compiler: "g++ -O3 -std=gnu++17 -march=native -fopenmp -x c++",
        source: OPENMP_SOURCE,
    },
    Build {
        name: "g++ -ffast-math",
        compiler: "g++ -O3 -std=gnu++17 -march=native -fopenmp -ffast-math -x c++",
        source: OPENMP_SOURCE,
    },
];
const ON_CUDA: &[Build] = &[Build { name: "CUDA", compiler: NVCC, source: CUDA_SOURCE }];

/// The baselines' programs, each built when it is first needed, and what they have measured.
#[derive(Default)]
pub struct Baselines {
    /// By the name of the build. One that has failed is `None`.
    programs: HashMap<&'static str, Option<Program>>,
    /// By the name of the build and the program's arguments. Variants of a kernel share an entry.
    outcomes: HashMap<(&'static str, [String; 5]), Outcome>,
}

impl Baselines {
    /// The fastest build's time. A build that cannot be compiled gets one `note`, and one whose
    /// checksum disagrees with `ours` is an error.
    pub(super) fn best(
        &mut self,
        case: Case,
        size: usize,
        place: Place,
        durations: Durations,
        ours: Outcome,
        note: &mut dyn FnMut(String),
    ) -> Result<Option<Comparison>> {
        let (builds, number) = match place {
            Place::Cpu(threads) => (ON_CPUS, threads),
            Place::Cuda(index) => (ON_CUDA, index),
        };
        let arguments = [
            case.baseline.to_owned(),
            size.to_string(),
            number.to_string(),
            durations.warm_up.to_string(),
            durations.timed.to_string(),
        ];
        let mut all = Vec::new();
        for build in builds {
            let program = self.programs.entry(build.name).or_insert_with(|| {
                Program::build(build.compiler, build.source)
                    .inspect_err(|error| note(format!("no baseline in {}: {error:#}", build.name)))
                    .ok()
            });
            let Some(program) = program else { continue };
            let key = (build.name, arguments.clone());
            let theirs = match self.outcomes.get(&key) {
                Some(known) => *known,
                None => measure(program, &arguments, place)
                    .with_context(|| format!("the baseline in {}", build.name))?,
            };
            self.outcomes.insert(key, theirs);
            ensure!(
                case.agrees(ours.checksum, theirs.checksum),
                "the checksum is {:e}, but {} gives {:e}, which differs by more than {:e} of it",
                ours.checksum,
                build.name,
                theirs.checksum,
                case.tolerance,
            );
            all.push(Comparison { code: build.name, ms: theirs.ms });
        }
        Ok(all.into_iter().min_by(|a, b| a.ms.total_cmp(&b.ms)))
    }
}

fn measure(program: &Program, arguments: &[String], place: Place) -> Result<Outcome> {
    let mut command = program.command();
    // A single thread is better left free to move away from a busy core.
    if let Place::Cpu(2..) = place {
        command.envs(PINNED);
    }
    let output = command.args(arguments).output()?;
    let log = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "it ended with {}: {}", output.status, log.trim());
    let printed = String::from_utf8(output.stdout)?;
    let (ms, checksum) = printed.trim().split_once(' ').context("it printed no checksum")?;
    Ok(Outcome { ms: ms.parse()?, checksum: checksum.parse()? })
}
