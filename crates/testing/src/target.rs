//! The backends and instruction sets on which tests run.

use std::fmt;

use vicugna::{
    AnyDevice, Backend, BackendKind, Device, DeviceOptions, Form, Llvm, Platform, Simd,
    with_backend,
};

use crate::{Skip, is_full, missing_tool};

/// A backend to test, and on a CPU its instruction set.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The backend.
    pub kind: BackendKind,
    /// The instruction set, if it is not the default.
    pub simd: Option<Simd>,
    /// Whether every kernel that can must run in gangs.
    pub has_gangs: bool,
}

impl Target {
    /// Every backend of this build. A full run has rayon with each instruction set of this architecture.
    pub fn wanted() -> Vec<Self> {
        let is_arm = cfg!(target_arch = "aarch64");
        let is_of_architecture =
            |simd: &Simd| *simd == Simd::Portable || (*simd == Simd::Neon) == is_arm;
        let mut wanted = Vec::new();
        for &kind in BackendKind::ALL {
            if kind == BackendKind::Rayon && is_full() {
                let levels = Simd::ALL.into_iter().filter(is_of_architecture);
                wanted.extend(levels.map(|simd| Self { kind, simd: Some(simd), has_gangs: false }));
            } else {
                wanted.push(Self { kind, simd: None, has_gangs: false });
            }
        }
        wanted
    }

    /// Those of [`Self::wanted`] that this machine has. It prints the names of the others.
    ///
    /// This crate's test `machine` has a skip for each of those, with the reason.
    pub fn all() -> Vec<Self> {
        let (present, absent): (Vec<_>, Vec<_>) =
            Self::wanted().into_iter().partition(|target| target.require().is_ok());
        if !absent.is_empty() {
            let names: Vec<_> = absent.iter().map(Self::to_string).collect();
            eprintln!("not tested, since this machine lacks them: {}", names.join(", "));
        }
        present
    }

    /// The CPU backends of [`Self::all`] with gangs, whether or not LLVM is there. `portable` has none.
    pub fn in_gangs() -> Vec<Self> {
        let is_native = |kind| matches!(kind, BackendKind::Serial | BackendKind::Rayon);
        let mut targets = Self::wanted();
        targets.retain(|it| {
            is_native(it.kind) && it.simd != Some(Simd::Portable) && it.require().is_ok()
        });
        targets.into_iter().map(|target| Self { has_gangs: true, ..target }).collect()
    }

    /// [`Self::all`] with one instruction set, for tests that do not depend on it.
    pub fn each_backend() -> Vec<Self> {
        let mut targets = Self::all();
        targets.dedup_by_key(|target| target.kind);
        targets
    }

    /// Skips if this machine lacks the hardware. wgpu needs none, as `ci/test --full` installs lavapipe.
    pub fn require(self) -> anyhow::Result<()> {
        match self.kind.device_count() {
            Err(error) if self.kind.name() == "wgpu" => return Err(missing_tool(error)),
            found => found.map_err(|error| Skip(error.to_string()))?,
        };
        self.simd.map(Simd::supported).transpose().map_err(|error| Skip(error.to_string()))?;
        self.has_gangs.then(Llvm::get).transpose().map_err(missing_tool)?;
        Ok(())
    }

    /// The first device. `B` is the backend that `kind` stands for.
    pub fn device<B: Backend>(self) -> anyhow::Result<Device<B>> {
        self.require()?;
        // Left to itself, an optimised build would change the form in the middle of a test.
        let form = Some(if self.has_gangs { Form::Gangs } else { Form::Rustc });
        Ok(Platform::device_with(
            0,
            &DeviceOptions { simd: self.simd, form, ..DeviceOptions::default() },
        )?)
    }

    /// The first device, for [`on_device!`](crate::on_device).
    pub fn any_device(self) -> anyhow::Result<AnyDevice> {
        with_backend!(self.kind, B => Ok(AnyDevice::of(&self.device::<B>()?)))
    }
}

/// Evaluates an expression with a name bound to the first device of a [`Target`].
///
/// The expression is compiled twice, however many backends there are.
#[macro_export]
macro_rules! on_device {
    ($target:expr, $device:ident => $body:expr) => {
        match &$target.any_device()? {
            vicugna::AnyDevice::Native($device) => $body,
            vicugna::AnyDevice::Traced($device) => $body,
        }
    };
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.kind)?;
        self.simd.map_or(Ok(()), |simd| write!(f, "-{simd}"))?;
        f.write_str(if self.has_gangs { "-gangs" } else { "" })
    }
}
