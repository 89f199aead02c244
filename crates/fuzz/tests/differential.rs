//! The generated batch, on every backend that traces, and through NVRTC.

use vicugna::{BackendKind, Error};
use vicugna_fuzz::compare;
use vicugna_testing::{Compiler, Skip, Target, test};

#[allow(warnings, clippy::all, arithmetic_overflow, unconditional_panic)]
mod batch {
    use vicugna::prelude::*;
    use vicugna_fuzz::support::*;
    use vicugna_fuzz::{Input, Kernel, Output, Program};

    include!(concat!(env!("OUT_DIR"), "/batch.rs"));
}

fn skip_if_unsupported(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref() {
        Some(Error::Unsupported { .. }) => Skip(error.to_string()).into(),
        _ => error,
    }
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
                        .map_err(skip_if_unsupported)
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
