//! The generated batch, on the interpreter, on a GPU and through NVRTC.

use vicugna::BackendKind;
use vicugna_fuzz::compare;
use vicugna_testing::{Target, compile_with_nvrtc, test};

#[allow(warnings, clippy::all, arithmetic_overflow, unconditional_panic)]
mod batch {
    use vicugna::prelude::*;
    use vicugna_fuzz::support::*;
    use vicugna_fuzz::{Input, Kernel, Output, Program};

    include!(concat!(env!("OUT_DIR"), "/batch.rs"));
}

fn main() {
    let [checked, cuda] =
        [BackendKind::Checked, BackendKind::Cuda].map(|kind| Target { kind, simd: None });
    let mut tests = Vec::new();
    for kernel in batch::KERNELS {
        let (programs, first) = (kernel.programs, kernel.programs[0].seed);
        tests.extend([
            test(format!("checked/{first:05}"), move || {
                compare(&checked.device()?, programs, kernel.checked)
            }),
            test(format!("cuda/{first:05}"), move || {
                compare(&cuda.device()?, programs, kernel.cuda)
            }),
            test(format!("nvrtc/{first:05}"), || compile_with_nvrtc(&(kernel.trace)()?)),
        ]);
    }
    vicugna_testing::run(tests)
}
