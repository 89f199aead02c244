//! A kernel's `name::trace()` as source code, as it is compiled for `WorkDiv::covering`. None of this
//! needs a GPU, or the backend's feature.

use vicugna_codegen::Variant;
use vicugna_codegen::cpp::{self, Dialect};
use vicugna_codegen::wgsl::{self, Target};

use crate::ValidModule;

/// CUDA C++, for NVRTC or nvcc.
pub fn cuda(kernel: &ValidModule) -> String {
    cpp::write(kernel, Variant::COVERING, Dialect::Cuda)
}

/// HIP C++, for hiprtc. Warps have 64 threads on Instinct GPUs, and 32 on Radeon ones.
pub fn hip(kernel: &ValidModule, warp_size: usize) -> String {
    cpp::write(kernel, Variant::COVERING, Dialect::Hip { warp_size })
}

/// WGSL, for a usual GPU under Vulkan.
pub fn wgsl(kernel: &ValidModule) -> String {
    wgsl::write(kernel, Variant::COVERING, &Target::USUAL).source
}
