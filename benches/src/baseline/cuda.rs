//! CUDA without Vicugna.

use std::sync::Arc;

use anyhow::Result;
use cudarc::driver::{CudaContext, CudaFunction, CudaStream, LaunchConfig};
use cudarc::nvrtc::Ptx;
use vicugna::{BackendKind, DeviceInfo};

/// An NVIDIA GPU, through cudarc alone.
pub struct Native {
    /// Its context.
    pub context: Arc<CudaContext>,
    /// A stream on it.
    pub stream: Arc<CudaStream>,
}

impl Native {
    fn new(index: usize) -> Result<Self> {
        let context = CudaContext::new(index)?;
        // SAFETY: the benchmarks order their own streams. Tracking would slow the baselines down.
        unsafe { context.disable_event_tracking() };
        Ok(Self { stream: context.new_stream()?, context })
    }

    /// The first GPU, or `None` after printing why the benchmark is skipped.
    pub fn open() -> Result<Option<Self>> {
        if let Err(error) = BackendKind::Cuda.device_count() {
            println!("skipped: {error}");
            return Ok(None);
        }
        let native = Self::new(0)?;
        println!("{}", native.context.name()?);
        Ok(Some(native))
    }

    /// The GPU that a backend has under this number, if CUDA knows it by the same name.
    pub fn like(index: usize, device: &DeviceInfo) -> Result<Option<Self>> {
        if BackendKind::Cuda.device_count().unwrap_or(0) <= index {
            return Ok(None);
        }
        let native = Self::new(index)?;
        Ok(device.name.starts_with(&native.context.name()?).then_some(native))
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

    /// Has `submit` put work on the stream so many times, and waits for it.
    pub fn repeat(&self, times: u32, mut submit: impl FnMut() -> Result<()>) -> Result<()> {
        (0..times).try_for_each(|_| submit())?;
        Ok(self.stream.synchronize()?)
    }
}

/// A thread for each track.
pub(super) fn covering(tracks: u32, threads: u32) -> LaunchConfig {
    let (grid_dim, block_dim) = ((tracks.div_ceil(threads), 1, 1), (threads, 1, 1));
    LaunchConfig { grid_dim, block_dim, shared_mem_bytes: 0 }
}
