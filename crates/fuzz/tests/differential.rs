//! The generated batch, on every backend that traces, in gangs, and through NVRTC.

use anyhow::{Result, ensure};
use vicugna::{AnyDevice, Device, Simd, emit};
use vicugna_fuzz::{Kernel, Traced, compare};
use vicugna_testing::{Compiler, Skip, Target, only_gangs, test};

#[allow(warnings, clippy::all, arithmetic_overflow, unconditional_panic)]
mod batch {
    use vicugna::prelude::*;
    use vicugna_fuzz::support::*;
    use vicugna_fuzz::{Input, Kernel, Output, Program};

    include!(concat!(env!("OUT_DIR"), "/batch.rs"));
}

/// Skips only if the kernel needs a feature that the device says it lacks.
fn compare_or_skip(device: &Device<Traced>, kernel: &Kernel) -> Result<()> {
    compare(device, kernel.programs, kernel.launch).map_err(|error| match error.downcast_ref() {
        Some(cause) if device.info().explains(cause) => Skip(error.to_string()).into(),
        _ => error,
    })
}

fn main() -> Result<()> {
    ensure!(!batch::KERNELS.is_empty(), "there are no programs; raise VICUGNA_FUZZ_COUNT");
    let name = |kernel: &Kernel| format!("{:05}", kernel.programs[0].seed);
    let mut tests = Vec::new();
    for target in Target::each_backend() {
        let AnyDevice::Traced(device) = target.any_device()? else { continue };
        for kernel in batch::KERNELS {
            let device = device.clone();
            let body = move || compare_or_skip(&device, kernel);
            tests.push(test(format!("{target}/{}", name(kernel)), body));
        }
    }
    ensure!(!tests.is_empty(), "no backend that traces kernels has a device");
    // The instruction sets take turns.
    for (kernel, target) in batch::KERNELS.iter().zip(Target::in_gangs().into_iter().cycle()) {
        tests.push(test(format!("{target}/{}", name(kernel)), move || {
            emit::gangs(&(kernel.trace)()?, Simd::Avx2)
                .map_err(|unsuited| Skip(unsuited.to_string()))?;
            compare(&only_gangs(target)?, kernel.programs, kernel.launch)
        }));
    }
    for kernel in batch::KERNELS {
        let body = || Compiler::Nvrtc(90).accepts(&(kernel.trace)()?);
        tests.push(test(format!("nvrtc/{}", name(kernel)), body));
    }
    vicugna_testing::run(tests)
}
