//! An open device and its one queue, with wgpu's errors as values.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use vicugna_runtime::{Error, lock, panic_message};
use wgpu::{Adapter, CommandEncoder, ErrorFilter, Features, PollError, PollType, SubmissionIndex};

use crate::unavailable;

/// `usize` has 64 bits, and arguments travel with the launch.
const REQUIRED: Features = Features::SHADER_INT64.union(Features::IMMEDIATES);

pub struct Link {
    pub index: usize,
    pub name: String,
    pub adapter: Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub features: Features,
    pub limits: wgpu::Limits,
    /// How to ask a Vulkan driver for IEEE arithmetic, if it can be.
    #[cfg(not(target_vendor = "apple"))]
    pub strictness: Option<crate::vulkan::Strictness>,
    latest: Mutex<Option<SubmissionIndex>>,
    /// Why nothing that the device does can be trusted any more.
    loss: Arc<OnceLock<String>>,
}

impl Link {
    pub fn open(index: usize, adapter: &Adapter) -> Result<Self, Error> {
        let info = adapter.get_info();
        let name = format!("{} ({:?})", info.name, info.backend);
        if !adapter.features().contains(REQUIRED) {
            return Err(unavailable(format!("{name} lacks {}", REQUIRED - adapter.features())));
        }
        let optional = Features::SHADER_F64
            | Features::SHADER_INT64_ATOMIC_ALL_OPS
            | Features::SHADER_INT64_ATOMIC_MIN_MAX
            | Features::SHADER_FLOAT32_ATOMIC
            | Features::SUBGROUP
            | Features::SUBGROUP_BARRIER
            | Features::MEMORY_DECORATION_COHERENT
            | Features::TIMESTAMP_QUERY
            | Features::PASSTHROUGH_SHADERS;
        let (features, limits) = (REQUIRED | (optional & adapter.features()), adapter.limits());
        let request = wgpu::DeviceDescriptor {
            required_features: features,
            required_limits: limits.clone(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&request))
            .map_err(|error| unavailable(format!("{name} cannot be opened: {error}")))?;

        let loss = Arc::<OnceLock<String>>::default();
        let (lost, failed) = (loss.clone(), loss.clone());
        device.set_device_lost_callback(move |_, message| _ = lost.set(message));
        device.on_uncaptured_error(Arc::new(move |error| _ = failed.set(error.to_string())));
        Ok(Self {
            #[cfg(not(target_vendor = "apple"))]
            strictness: crate::vulkan::Strictness::of(adapter),
            index,
            name,
            adapter: adapter.clone(),
            device,
            queue,
            features,
            limits,
            latest: Mutex::default(),
            loss,
        })
    }

    /// Whether the driver can be told to do arithmetic as it is written.
    pub fn is_strict(&self) -> bool {
        cfg_select! {
            target_vendor = "apple" => false,
            _ => self.strictness.is_some(),
        }
    }

    /// The size of the device's memory, or of the host's free memory if the API does not tell.
    pub fn memory(&self) -> usize {
        #[cfg(not(target_vendor = "apple"))]
        if let Some(bytes) = crate::vulkan::memory(&self.adapter) {
            return bytes as usize;
        }
        vicugna_cpu::free_host_memory()
    }

    /// The error for something that this device cannot do.
    pub fn lacks(&self, what: impl Into<String>, feature: impl Into<String>) -> Error {
        Error::Unsupported { what: what.into(), feature: feature.into(), device: self.name.clone() }
    }

    /// What `work` gives, unless wgpu objects to one of its calls.
    pub fn scoped<T>(&self, work: impl FnOnce() -> T) -> Result<T, wgpu::Error> {
        let filters = [ErrorFilter::Internal, ErrorFilter::Validation, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let errors = scopes.into_iter().rev().map(|scope| pollster::block_on(scope.pop()));
        errors.fold(None, Option::or).map_or(Ok(result), Err)
    }

    /// Runs the commands that `encode` writes, after all earlier ones.
    pub fn submit(
        &self,
        encode: impl FnOnce(&mut CommandEncoder) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let submitted = self.scoped(|| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encode(&mut encoder)?;
            let (commands, mut latest) = (encoder.finish(), lock(&self.latest));
            *latest = self.queue.submit([commands]).or(latest.take());
            Ok(())
        });
        self.check()?;
        submitted
            .map_err(|error| Error::Driver { call: "wgpu's submit", message: error.to_string() })?
    }

    /// The end of the work so far.
    pub fn latest(&self) -> Option<SubmissionIndex> {
        lock(&self.latest).clone()
    }

    /// Whether the work up to `end` is done within `timeout`.
    pub fn wait(
        &self,
        end: Option<SubmissionIndex>,
        timeout: Option<Duration>,
    ) -> Result<bool, Error> {
        let Some(end) = end else { return Ok(true) };
        let poll = || self.device.poll(PollType::Wait { submission_index: Some(end), timeout });
        // wgpu panics if the device is lost.
        let outcome = catch_unwind(AssertUnwindSafe(poll));
        self.check()?;
        let failed = |message| Err(Error::Driver { call: "wgpu's poll", message });
        match outcome {
            Ok(Ok(_)) => Ok(true),
            Ok(Err(PollError::Timeout)) if timeout.is_some() => Ok(false),
            Ok(Err(error)) => failed(error.to_string()),
            Err(payload) => failed(panic_message(&*payload)),
        }
    }

    fn check(&self) -> Result<(), Error> {
        let Some(cause) = self.loss.get() else { return Ok(()) };
        let message =
            format!("{cause}; a GPU that drives a display is reset if a kernel runs for seconds");
        Err(Error::Driver { call: "the wgpu device", message })
    }
}
