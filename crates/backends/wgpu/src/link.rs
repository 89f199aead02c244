//! An open device, with wgpu's errors as values.

use std::sync::Arc;

use vicugna_runtime::{Error, Feature};
use wgpu::{Adapter, Backend, ErrorFilter, Features};

use crate::adapters::is_software;
use crate::batch::Batches;
use crate::unavailable;

/// `usize` has 64 bits, and arguments travel with the launch.
const REQUIRED: Features = Features::SHADER_INT64.union(Features::IMMEDIATES);

/// The features that `VICUGNA_WGPU_WITHOUT` names, to try a program as on a lesser device.
fn withheld() -> Features {
    let names = std::env::var("VICUGNA_WGPU_WITHOUT").unwrap_or_default();
    names
        .split(',')
        .filter_map(|name| Features::from_name(name.trim()))
        .fold(Features::empty(), Features::union)
}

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
    pub batches: Arc<Batches>,
}

impl Link {
    pub fn open(index: usize, adapter: &Adapter) -> Result<Self, Error> {
        let info = adapter.get_info();
        let name = format!("{} ({:?})", info.name, info.backend);
        if !adapter.features().contains(REQUIRED) {
            let advice = match info.backend {
                Backend::Dx12 => "; under DX12, 64-bit integers need dxcompiler.dll on the PATH",
                _ => "",
            };
            let lacking = REQUIRED - adapter.features();
            return Err(unavailable(format!("{name} lacks {lacking}{advice}")));
        }
        let mut optional = Features::SHADER_F64
            | Features::SHADER_INT64_ATOMIC_ALL_OPS
            | Features::SHADER_INT64_ATOMIC_MIN_MAX
            | Features::SHADER_FLOAT32_ATOMIC
            | Features::SUBGROUP
            | Features::SUBGROUP_BARRIER
            | Features::MEMORY_DECORATION_COHERENT
            | Features::TIMESTAMP_QUERY
            | Features::PASSTHROUGH_SHADERS;
        // A timed event is an empty pass, for which Metal gives a time of zero.
        if info.backend == Backend::Metal {
            optional.remove(Features::TIMESTAMP_QUERY);
        }
        let features = REQUIRED | (optional & (adapter.features() - withheld()));
        let limits = adapter.limits();
        let request = wgpu::DeviceDescriptor {
            required_features: features,
            required_limits: limits.clone(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&request))
            .map_err(|error| unavailable(format!("{name} cannot be opened: {error}")))?;

        let batches = Batches::start(device.clone(), queue.clone(), is_software(adapter))?;
        Ok(Self {
            #[cfg(not(target_vendor = "apple"))]
            strictness: crate::vulkan::Strictness::of(adapter)
                .filter(|_| features.contains(Features::PASSTHROUGH_SHADERS)),
            index,
            name,
            adapter: adapter.clone(),
            device,
            queue,
            features,
            limits,
            batches,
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

    /// The number of the device's multiprocessors, or that of a usual GPU if the API does not tell.
    pub fn multiprocessors(&self) -> usize {
        #[cfg(not(target_vendor = "apple"))]
        if let Some(count) = crate::vulkan::multiprocessors(&self.adapter) {
            return count as usize;
        }
        32
    }

    /// The room for the arrays of one thread.
    pub fn max_local_bytes(&self) -> u64 {
        cfg_select! {
            target_vendor = "apple" => u64::MAX,
            _ => crate::vulkan::max_local_bytes(&self.adapter).unwrap_or(u64::MAX),
        }
    }

    /// The error for something that this device cannot do.
    pub fn lacks(
        &self,
        lacks: Option<Feature>,
        what: impl Into<String>,
        feature: impl Into<String>,
    ) -> Error {
        Error::Unsupported {
            what: what.into(),
            feature: feature.into(),
            device: self.name.clone(),
            lacks,
        }
    }

    /// What `work` gives, unless wgpu objects to one of its calls.
    pub fn scoped<T>(&self, work: impl FnOnce() -> T) -> Result<T, wgpu::Error> {
        let filters = [ErrorFilter::Internal, ErrorFilter::Validation, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let errors = scopes.into_iter().rev().map(|scope| pollster::block_on(scope.pop()));
        errors.fold(None, Option::or).map_or(Ok(result), Err)
    }
}
