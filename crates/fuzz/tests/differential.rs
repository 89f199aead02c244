//! The generated batch, on every backend that traces, and through NVRTC.

use vicugna::BackendKind;
use vicugna_fuzz::compare;
use vicugna_testing::{Compiler, Target, test};

#[allow(warnings, clippy::all, arithmetic_overflow, unconditional_panic)]
mod batch {
    use vicugna::prelude::*;
    use vicugna_fuzz::support::*;
    use vicugna_fuzz::{Input, Kernel, Output, Program};

    include!(concat!(env!("OUT_DIR"), "/batch.rs"));
}

fn main() {
    let mut tests = Vec::new();
    for kernel in batch::KERNELS {
        let (programs, first) = (kernel.programs, kernel.programs[0].seed);
        macro_rules! on {
            ($kind:ident, $launch:ident) => {{
                let target = Target { kind: BackendKind::$kind, simd: None };
                test(format!("{target}/{first:05}"), move || {
                    compare(&target.device()?, programs, kernel.$launch)
                })
            }};
        }
        tests.extend([on!(Checked, checked), on!(Cuda, cuda), on!(Hip, hip), on!(Wgpu, wgpu)]);
        tests.push(test(format!("nvrtc/{first:05}"), || {
            Compiler::Nvrtc.accepts(&(kernel.trace)()?)
        }));
    }
    vicugna_testing::run(tests)
}
