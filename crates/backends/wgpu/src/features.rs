//! Vicugna's features in terms of wgpu's.

use vicugna_codegen::wgsl::{Need, Target};
use vicugna_runtime::{Error, Feature, Support};
use wgpu::Features;

use crate::link::Link;

/// What the adapter must have for a feature. Only the probe can tell about some.
fn flags(feature: Feature) -> Option<Features> {
    match feature {
        Feature::Float64 => Some(Features::SHADER_F64),
        Feature::Atomics64 => Some(Features::SHADER_INT64_ATOMIC_ALL_OPS),
        Feature::DeviceFence => Some(Features::MEMORY_DECORATION_COHERENT),
        Feature::Warps => Some(Features::SUBGROUP),
        Feature::EventTimes => Some(Features::TIMESTAMP_QUERY),
        _ => None,
    }
}

pub fn support(feature: Feature) -> Support {
    match flags(feature).and_then(|flags| flags.iter_names().next()) {
        Some((name, _)) => Support::With(name),
        None if feature == Feature::Subnormals => Support::With("a driver that keeps them"),
        None if feature == Feature::LargeLocalArrays => Support::With("a driver that has room"),
        None => Support::Never,
    }
}

/// The features that a device lacks.
pub fn lacks(link: &Link, target: &Target) -> Vec<Feature> {
    let has = |feature| match feature {
        Feature::Subnormals => !target.arithmetic.iter().any(|floats| floats.flushes),
        Feature::LargeLocalArrays => link.max_local_bytes() >= Feature::LARGE_LOCAL_BYTES as u64,
        Feature::Warps => target.warp_size > 1,
        _ => flags(feature).is_some_and(|flags| link.features.contains(flags)),
    };
    Feature::ALL.iter().copied().filter(|feature| !has(*feature)).collect()
}

/// Succeeds if the device has what the kernel `name` needs.
pub fn check(link: &Link, name: &str, need: Need) -> Result<(), Error> {
    let feature = match need {
        Need::Float64 => Feature::Float64,
        Need::Atomics64 => Feature::Atomics64,
        Need::Coherence => Feature::DeviceFence,
    };
    match flags(feature) {
        Some(flags) if !link.features.contains(flags) => {
            Err(link.lacks(Some(feature), format!("`{name}`"), format!("{feature} ({flags})")))
        }
        _ => Ok(()),
    }
}
