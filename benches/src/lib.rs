//! What the benchmarks share: a clock, and CUDA without Vicugna.

use std::collections::HashMap;
use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use cudarc::driver::{CudaContext, CudaFunction, CudaStream};
use cudarc::nvrtc::Ptx;
use rayon::prelude::*;
use vicugna::{BATCH, Float};

/// The median seconds for one repetition. `run` does that many, and waits for them.
pub fn seconds(repetitions: u32, mut run: impl FnMut(u32) -> Result<()>) -> Result<f64> {
    run(2)?;
    let mut samples = [0.0; 7];
    for sample in &mut samples {
        let start = Instant::now();
        run(repetitions)?;
        *sample = start.elapsed().as_secs_f64() / f64::from(repetitions);
    }
    samples.sort_by(f64::total_cmp);
    Ok(samples[samples.len() / 2])
}

/// Whole batches of rows of equal length, with each batch stored column by column.
pub fn batched<F: Float>(rows: usize, row: impl Fn(usize) -> Vec<F> + Sync) -> Vec<F> {
    let width = row(0).len();
    let mut all = vec![F::default(); rows * width];
    all.par_chunks_mut(BATCH * width).enumerate().for_each(|(batch, columns)| {
        for lane in 0..BATCH {
            let slots = columns[lane..].iter_mut().step_by(BATCH);
            slots.zip(row(batch * BATCH + lane)).for_each(|(slot, value)| *slot = value);
        }
    });
    all
}

/// The command for a [`baseline`] in CUDA.
pub const NVCC: &str = "nvcc -O3 -std=c++17 -arch=native --extended-lambda -x cu";

/// Builds a program that prints lines of a name and seconds, runs it, and gives the least for each
/// name. `compiler` is a command that ends with the language of its input.
pub fn baseline(compiler: &str, source: &str) -> Result<HashMap<String, f64>> {
    let folder = tempfile::tempdir()?;
    let (input, program) = (folder.path().join("source"), folder.path().join("program"));
    std::fs::write(&input, source)?;
    let mut words = compiler.split(' ');
    let mut command = Command::new(words.next().context("no compiler")?);
    let built = command.args(words).arg(&input).arg("-o").arg(&program).status();
    ensure!(built.with_context(|| compiler.to_owned())?.success(), "`{compiler}` failed");
    let output = Command::new(program).output()?;
    ensure!(output.status.success(), "the baseline failed: {output:?}");
    let mut best = HashMap::new();
    for line in String::from_utf8(output.stdout)?.lines() {
        let (name, time) = line.split_once(' ').context("no time")?;
        let least = best.entry(name.to_owned()).or_insert(f64::INFINITY);
        *least = time.parse::<f64>()?.min(*least);
    }
    Ok(best)
}

/// The first NVIDIA GPU, through cudarc alone.
pub struct Native {
    /// Its context.
    pub context: Arc<CudaContext>,
    /// A stream on it.
    pub stream: Arc<CudaStream>,
}

impl Native {
    /// The GPU, or `None` after printing why the benchmark is skipped.
    pub fn open() -> Result<Option<Self>> {
        if let Err(error) = vicugna::BackendKind::Cuda.device_count() {
            println!("skipped: {error}");
            return Ok(None);
        }
        let context = CudaContext::new(0)?;
        // SAFETY: the benchmarks order their own streams. Tracking would slow the baselines down.
        unsafe { context.disable_event_tracking() };
        println!("{}", context.name()?);
        Ok(Some(Self { stream: context.new_stream()?, context }))
    }

    /// Compiles the kernel `native` in `source`, with these macros and Vicugna's compiler options.
    pub fn compile(&self, source: &str, macros: &[(&str, String)]) -> Result<CudaFunction> {
        let defines: String =
            macros.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
        let (major, minor) = self.context.compute_capability()?;
        let image =
            vicugna::cuda_async::compile(&(defines + source), "native", 10 * major + minor)?;
        Ok(self.context.load_module(Ptx::from_binary(image))?.load_function("native")?)
    }

    /// The median seconds for what `submit` puts on the stream.
    pub fn seconds(&self, repetitions: u32, mut submit: impl FnMut() -> Result<()>) -> Result<f64> {
        seconds(repetitions, |times| {
            (0..times).try_for_each(|_| submit())?;
            Ok(self.stream.synchronize()?)
        })
    }

    /// The bytes per second of a copy on the device, counting reads and writes, and of one to it.
    pub fn bandwidths(&self) -> Result<(f64, f64)> {
        const BYTES: usize = 1 << 29;
        let (from, mut to) =
            (self.stream.alloc_zeros::<u8>(BYTES)?, self.stream.alloc_zeros::<u8>(BYTES)?);
        // SAFETY: the next line fills it.
        let mut host = unsafe { self.context.alloc_pinned::<u8>(BYTES)? };
        host.as_mut_slice()?.fill(1);
        let memory = self.seconds(10, || Ok(self.stream.memcpy_dtod(&from, &mut to)?))?;
        let link = self.seconds(3, || Ok(self.stream.memcpy_htod(&host, &mut to)?))?;
        Ok((2.0 * BYTES as f64 / memory, BYTES as f64 / link))
    }
}
