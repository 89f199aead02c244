//! The adapters that count as devices.

use std::sync::LazyLock;

use wgpu::{Adapter, Backends, DeviceType, Instance, InstanceDescriptor, InstanceFlags};

pub fn is_software(adapter: &Adapter) -> bool {
    adapter.get_info().device_type == DeviceType::Cpu
}

/// Those of one API, so that no GPU counts twice, with the discrete ones first. Software adapters
/// count only if there is no other. `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` narrow the choice.
pub fn all() -> &'static [Adapter] {
    static ALL: LazyLock<Vec<Adapter>> = LazyLock::new(|| {
        let (backends, flags) = (Backends::PRIMARY, InstanceFlags::empty());
        let options = InstanceDescriptor {
            backends,
            flags,
            ..InstanceDescriptor::new_without_display_handle()
        };
        let mut all =
            pollster::block_on(Instance::new(options.with_env()).enumerate_adapters(backends));
        let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
        all.retain(|adapter| adapter.get_info().name.to_lowercase().contains(&wanted));

        let class = |adapter: &Adapter| (is_software(adapter), adapter.get_info().backend as u8);
        let best = all.iter().map(class).min();
        all.retain(|adapter| Some(class(adapter)) == best);
        all.sort_by_key(|adapter| adapter.get_info().device_type != DeviceType::DiscreteGpu);
        all
    });
    &ALL
}
