//! Platforms and their devices.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::str::FromStr;

use vicugna_simd::Level;
use vicugna_workdiv::Limits;

use crate::raw::BackendTable;
use crate::{Backend, CacheStats, Error, Feature, RawDevice, Space};

/// The devices of one backend.
#[derive(Debug)]
pub struct Platform<B>(PhantomData<B>);

impl<B: Backend> Platform<B> {
    /// The number of devices. If there is none, the error says what is missing.
    pub fn device_count() -> Result<usize, Error> {
        B::device_count()
    }

    /// A device, with default options.
    pub fn device(index: usize) -> Result<Device<B>, Error> {
        Self::device_with(index, &DeviceOptions::default())
    }

    /// A device. All handles with one index share their buffers, whatever their options.
    pub fn device_with(index: usize, options: &DeviceOptions) -> Result<Device<B>, Error> {
        RawDevice::open(BackendTable::of::<B>(), index, options).map(Device::new)
    }

    /// Every device.
    pub fn devices() -> Result<Vec<Device<B>>, Error> {
        (0..B::device_count()?).map(Self::device).collect()
    }
}

/// How a CPU device runs kernels. Other devices ignore it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DeviceOptions {
    /// The threads of a parallel backend. By default, one for each core.
    pub threads: Option<NonZeroUsize>,
    /// The instruction set. By default the one in `VICUGNA_SIMD`, or else the best.
    pub simd: Option<Level>,
    /// The threads in a warp: a power of two up to 64. By default 32.
    pub warp_size: Option<usize>,
    /// The form in which kernels run. By default the one in `VICUGNA_FORM`, or else whichever proves faster.
    pub form: Option<Form>,
}

/// A form of a kernel on a CPU. Both give the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The function as rustc compiled it.
    Rustc,
    /// Its IR as LLVM compiles it at run time, with a gang of threads or elements in vector lanes.
    /// A kernel that has no such form runs as [`Self::Rustc`].
    Gangs,
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rustc => "rustc",
            Self::Gangs => "gangs",
        })
    }
}

impl FromStr for Form {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = [Self::Rustc, Self::Gangs]
            .into_iter()
            .find(|form| form.to_string().eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::UnknownForm(name.to_owned()))
    }
}

/// What a device is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceInfo {
    /// The name that its maker gives it.
    pub name: String,
    /// The size of its memory in bytes.
    pub memory: usize,
    /// Whether its memory is the host's, so that a host buffer moves to it without a copy.
    pub shares_host_memory: bool,
    /// Whether it is a program that imitates a GPU, and so is slow.
    pub is_emulated: bool,
    /// What it cannot do.
    pub lacks: Vec<Feature>,
    /// The size of the largest buffer or collection that a kernel can take.
    pub max_view_bytes: usize,
    /// The largest work division that it runs.
    pub limits: Limits,
    /// How it runs kernels.
    pub accelerator: Accelerator,
}

impl DeviceInfo {
    /// Whether it has a feature.
    pub fn has(&self, feature: Feature) -> bool {
        !self.lacks.contains(&feature)
    }

    /// Whether `error` refuses a feature that [`Self::lacks`] lists.
    pub fn explains(&self, error: &Error) -> bool {
        matches!(error, Error::Unsupported { lacks: Some(feature), .. } if !self.has(*feature))
    }
}

/// How a device runs kernels: the host's handle on the `A` that they see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Accelerator {
    /// The instruction set, on a CPU.
    pub simd: Option<Level>,
    /// The form in which a CPU runs every kernel, if it does not choose.
    pub form: Option<Form>,
    /// The value of `A::LANES`.
    pub lanes: usize,
    /// The threads of a CPU backend, or the multiprocessors of a GPU. Under wgpu it can be a guess.
    pub units: usize,
    /// The threads in a warp.
    pub warp_size: usize,
    /// Whether it looks for races, overflow and other faults that other devices let pass.
    pub sanitizes: bool,
}

/// A handle on a device.
#[repr(transparent)]
pub struct Device<B: Backend> {
    raw: RawDevice,
    backend: PhantomData<fn() -> B>,
}

impl<B: Backend> Device<B> {
    fn new(raw: RawDevice) -> Self {
        Self { raw, backend: PhantomData }
    }

    /// The same handle with a backend's type. Work is refused if it mixes two backends.
    #[doc(hidden)]
    pub fn from_raw(raw: &RawDevice) -> &Self {
        // SAFETY: `Self` is a transparent wrapper of `RawDevice`.
        unsafe { &*std::ptr::from_ref(raw).cast() }
    }

    /// The same handle without its backend's type.
    #[doc(hidden)]
    pub fn raw(&self) -> &RawDevice {
        &self.raw
    }

    /// The name of its backend.
    pub fn backend_name(&self) -> &'static str {
        self.raw.backend().name
    }

    /// Its index on its platform.
    pub fn index(&self) -> usize {
        self.raw.index()
    }

    /// What it is.
    pub fn info(&self) -> &DeviceInfo {
        self.raw.info()
    }

    /// Another handle on the same device, with other options.
    pub fn with_options(&self, options: &DeviceOptions) -> Result<Self, Error> {
        RawDevice::open(*self.raw.backend(), self.index(), options).map(Self::new)
    }

    /// The bytes that the driver has left, on the device or on its host. Cached blocks count as used.
    pub fn free_memory(&self, space: Space) -> Result<usize, Error> {
        self.raw.0.driver.free_memory(space)
    }

    /// Blocks until the work so far on all its queues is done, and reports a failure of any.
    ///
    /// Each queue still reports its own failure at its next wait.
    pub fn wait(&self) -> Result<(), Error> {
        self.raw.wait()
    }

    /// Blocks until the work so far on every CUDA or HIP stream of the device is done, whichever library
    /// has made the stream. On other backends it does nothing.
    pub fn wait_for_streams(&self) -> Result<(), Error> {
        self.raw.wait_for_streams()
    }

    /// The state of the allocator's cache. On a CPU both spaces share one.
    pub fn cache_stats(&self, space: Space) -> CacheStats {
        self.raw.cache_stats(space)
    }

    /// Sets the most bytes that are kept for reuse, and frees the rest. Zero turns the cache off.
    pub fn set_cache_limit(&self, space: Space, bytes: usize) {
        self.raw.set_cache_limit(space, bytes);
    }
}

impl<B: Backend> Clone for Device<B> {
    fn clone(&self) -> Self {
        Self::new(self.raw.clone())
    }
}

impl<B: Backend> fmt::Debug for Device<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raw.fmt(f)
    }
}
