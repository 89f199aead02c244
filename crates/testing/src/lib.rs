//! A test harness that knows about backends, and reports what a machine lacks as a skip.

mod program;
mod recording;

use std::fmt;
use std::path::PathBuf;

pub use libtest_mimic::Trial;
use libtest_mimic::{Arguments, Completion};
pub use program::Program;
pub use recording::{Recording, record};
use vicugna::{
    Backend, BackendKind, Device, DeviceOptions, Error, Platform, Simd, ValidModule, emit,
};

/// The error that makes a test a skip.
#[derive(Debug)]
pub struct Skip(pub String);

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Skip {}

/// A test. It is skipped if it ends with a [`Skip`].
pub fn test(
    name: impl Into<String>,
    body: impl FnOnce() -> anyhow::Result<()> + Send + 'static,
) -> Trial {
    Trial::ignorable_test(name, || match body().map_err(anyhow::Error::downcast::<Skip>) {
        Ok(()) => Ok(Completion::Completed),
        Err(Ok(skip)) => Ok(Completion::ignored_with(skip)),
        Err(Err(error)) => Err(format!("{error:#}").into()),
    })
}

/// Runs the tests that the command line chooses, and exits.
pub fn run(tests: Vec<Trial>) -> ! {
    libtest_mimic::run(&Arguments::from_args(), tests).exit()
}

/// A skip for a tool that `ci/test` installs, or a failure if `VICUGNA_REQUIRE_TOOLS` is set.
pub fn missing_tool(reason: impl fmt::Display) -> anyhow::Error {
    match std::env::var_os("VICUGNA_REQUIRE_TOOLS") {
        Some(_) => anyhow::anyhow!("{reason}"),
        None => Skip(reason.to_string()).into(),
    }
}

/// The folder of reference data.
pub fn reference_data() -> Result<PathBuf, Skip> {
    let folder = std::env::var_os("VICUGNA_REFERENCE_DATA").map(PathBuf::from);
    folder.ok_or_else(|| Skip("VICUGNA_REFERENCE_DATA is not set".to_owned()))
}

/// The AMD architectures for which kernels are compiled, with the threads in a warp.
pub const AMD_GPUS: [(&str, usize); 4] =
    [("gfx90a", 64), ("gfx942", 64), ("gfx1030", 32), ("gfx1100", 32)];

/// A real compiler of generated code, which needs no GPU.
#[derive(Clone, Copy, Debug)]
pub enum Compiler {
    /// For CUDA.
    Nvrtc,
    /// For HIP, and one of [`AMD_GPUS`].
    Hiprtc(&'static str, usize),
    /// For WGSL.
    Naga,
}

impl Compiler {
    /// Each of them, for each architecture.
    pub fn all() -> Vec<Self> {
        let amd = AMD_GPUS.map(|(name, warp_size)| Self::Hiprtc(name, warp_size));
        [Self::Nvrtc, Self::Naga].into_iter().chain(amd).collect()
    }

    /// Checks that it accepts the source that users see of a kernel.
    pub fn accepts(self, kernel: &ValidModule) -> anyhow::Result<()> {
        self.accepts_source(
            &kernel.name,
            &match self {
                Self::Nvrtc => emit::cuda(kernel),
                Self::Hiprtc(_, warp_size) => emit::hip(kernel, warp_size),
                Self::Naga => emit::wgsl(kernel),
            },
        )
    }

    /// Checks that it accepts `source`, and makes machine code of it if it is C++.
    pub fn accepts_source(self, name: &str, source: &str) -> anyhow::Result<()> {
        let compiled = match self {
            Self::Nvrtc => vicugna::cuda_async::compile(source, name, 90),
            Self::Hiprtc(gpu, _) => vicugna::hip_async::compile(source, name, gpu),
            Self::Naga => return Ok(vicugna::wgpu_async::validate(source, name)?),
        };
        match compiled {
            Ok(image) if image.starts_with(b"\x7fELF") => Ok(()),
            Ok(_) => anyhow::bail!("{self} gave no machine code for {name}"),
            Err(error @ Error::Unavailable { .. }) => Err(missing_tool(error)),
            Err(error) => Err(error.into()),
        }
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nvrtc => f.write_str("nvrtc"),
            Self::Hiprtc(gpu, _) => write!(f, "hiprtc-{gpu}"),
            Self::Naga => f.write_str("naga"),
        }
    }
}

/// A backend to test, and on a CPU its instruction set.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The backend.
    pub kind: BackendKind,
    /// The instruction set, if it is not the default.
    pub simd: Option<Simd>,
}

impl Target {
    /// Every backend, and rayon with every instruction set of this architecture.
    pub fn all() -> Vec<Self> {
        let others = BackendKind::ALL.iter().filter(|kind| **kind != BackendKind::Rayon);
        let is_arm = cfg!(target_arch = "aarch64");
        let levels = Simd::ALL
            .into_iter()
            .filter(|&simd| simd == Simd::Portable || (simd == Simd::Neon) == is_arm);
        let rayon = levels.map(|simd| Self { kind: BackendKind::Rayon, simd: Some(simd) });
        others.map(|&kind| Self { kind, simd: None }).chain(rayon).collect()
    }

    /// Skips if this machine lacks the hardware. wgpu needs none, as `ci/test` installs lavapipe.
    pub fn require(self) -> anyhow::Result<()> {
        match self.kind.device_count() {
            Err(error) if self.kind == BackendKind::Wgpu => return Err(missing_tool(error)),
            found => found.map_err(|error| Skip(error.to_string()))?,
        };
        self.simd.map(Simd::supported).transpose().map_err(|error| Skip(error.to_string()))?;
        Ok(())
    }

    /// The first device. `B` is the backend that `kind` stands for.
    pub fn device<B: Backend>(self) -> anyhow::Result<Device<B>> {
        self.require()?;
        Ok(Platform::device_with(
            0,
            &DeviceOptions { simd: self.simd, ..DeviceOptions::default() },
        )?)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.kind)?;
        self.simd.map_or(Ok(()), |simd| write!(f, "-{simd}"))
    }
}
