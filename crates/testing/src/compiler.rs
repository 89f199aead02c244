//! The real compilers of generated code.

use std::fmt;

use vicugna::{Error, ValidModule, emit};

use crate::{is_full, missing_tool};

/// The AMD architectures for which kernels are compiled, with the threads in a warp.
const AMD_GPUS: [(&str, usize); 4] =
    [("gfx90a", 64), ("gfx942", 64), ("gfx1030", 32), ("gfx1100", 32)];

/// A real compiler of generated code, which needs no GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiler {
    /// For CUDA, and a compute capability such as 90 for 9.0.
    Nvrtc(i32),
    /// For HIP, and an architecture with its warp size.
    Hiprtc(&'static str, usize),
    /// For WGSL.
    Naga,
}

impl Compiler {
    /// Those that this run uses: NVRTC, naga with the feature `wgpu`, and hiprtc in a full run.
    ///
    /// An optimised build uses none, since it generates the same code as a debug build.
    pub fn all() -> Vec<Self> {
        if !cfg!(debug_assertions) {
            return Vec::new();
        }
        let mut all = vec![Self::Nvrtc(90)];
        if cfg!(feature = "wgpu") {
            all.push(Self::Naga);
        }
        if is_full() {
            all.extend(AMD_GPUS.map(|(name, warp_size)| Self::Hiprtc(name, warp_size)));
        }
        all
    }

    /// Those for the conformance suite, which a full run also compiles for the oldest GPUs of
    /// NVRTC 12 and 13, and for the newest.
    pub fn for_the_suite() -> Vec<Self> {
        let mut all = Self::all();
        if is_full() && !all.is_empty() {
            all.extend([60, 75, 120].map(Self::Nvrtc));
        }
        all
    }

    /// Checks that it accepts the source that users see of a kernel.
    pub fn accepts(self, kernel: &ValidModule) -> anyhow::Result<()> {
        self.accepts_source(
            &kernel.name,
            &match self {
                Self::Nvrtc(_) => emit::cuda(kernel),
                Self::Hiprtc(_, warp_size) => emit::hip(kernel, warp_size),
                Self::Naga => emit::wgsl(kernel),
            },
        )
    }

    /// Checks that it accepts `source`, and makes machine code of it if it is C++.
    pub fn accepts_source(self, name: &str, source: &str) -> anyhow::Result<()> {
        let compiled = match self {
            Self::Nvrtc(capability) => vicugna::cuda_async::compile(source, name, capability),
            Self::Hiprtc(gpu, _) => vicugna::hip_async::compile(source, name, gpu),
            #[cfg(feature = "wgpu")]
            Self::Naga => return Ok(vicugna::wgpu_async::validate(source, name)?),
            #[cfg(not(feature = "wgpu"))]
            Self::Naga => anyhow::bail!("naga needs the feature `vicugna-testing/wgpu`"),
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
            Self::Nvrtc(capability) => write!(f, "nvrtc-sm_{capability}"),
            Self::Hiprtc(gpu, _) => write!(f, "hiprtc-{gpu}"),
            Self::Naga => f.write_str("naga"),
        }
    }
}
