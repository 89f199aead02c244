//! A kernel's `name::trace()` as source code, as it is compiled for `WorkDiv::covering` of all its elements
//! and for any sizes below 2³⁰. None of this needs a GPU, LLVM, or the backend's feature.

use vicugna_codegen::Variant;
use vicugna_codegen::cpp::{self, Dialect};
use vicugna_codegen::wgsl::{self, Target};
pub use vicugna_gang::Unsuited;
use vicugna_gang::{Launch, Source};
use vicugna_ir::{LaunchConstants, Shape, ShapeId};
use vicugna_workdiv::Grid;

use crate::{Simd, ValidModule};

fn for_any_shape(kernel: &ValidModule) -> ValidModule {
    let (module, _) = LaunchConstants::extract(kernel);
    Shape::of(&module).applied(ShapeId::default(), &module).into_owned()
}

/// CUDA C++, for NVRTC or nvcc.
pub fn cuda(kernel: &ValidModule) -> String {
    cpp::write(&for_any_shape(kernel), Variant::COVERING, Dialect::Cuda)
}

/// HIP C++, for hiprtc. Warps have 64 threads on Instinct GPUs, and 32 on Radeon ones.
pub fn hip(kernel: &ValidModule, warp_size: usize) -> String {
    cpp::write(&for_any_shape(kernel), Variant::COVERING, Dialect::Hip { warp_size })
}

/// WGSL, for a usual GPU under Vulkan.
pub fn wgsl(kernel: &ValidModule) -> String {
    wgsl::write(&for_any_shape(kernel), Variant::COVERING, &Target::USUAL).source
}

/// LLVM's assembly language for the kernel's gangs on a CPU with an instruction set, before it is optimised.
pub fn gangs(kernel: &ValidModule, simd: Simd) -> Result<String, Unsuited> {
    let launch = Launch {
        grid: Grid::covering(1 << 15, 1, 1 << 13, usize::MAX),
        warp_size: 32,
        level: simd,
        is_covering: true,
        is_parallel: true,
        has_large_buffer: false,
    };
    let source = Source::new(kernel)?;
    let usual_sizes = vec![1 << 8; kernel.params.len()];
    Ok(source.write(source.prepare(&launch, &usual_sizes).0)?.text)
}
