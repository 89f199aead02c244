//! The baselines that `vicugna bench` compiles on a user's GPU are accepted by NVRTC.

use vicugna_testing::{Compiler, test};

fn main() {
    let (fit, rkn) = (include_str!("../native/fit.cu"), include_str!("../native/rkn.cu"));
    let forms = [
        ("p2z", fit, ["SURFACE Disk", "PREFETCH 1"]),
        ("p2r", fit, ["SURFACE Cylinder", "PREFETCH 2"]),
        ("rkn", rkn, ["REAL float", "COVARIANCE 1"]),
    ];
    let compiles = |(name, source, own): (&str, &str, [&str; 2])| {
        let macros = own.into_iter().chain(["THREADS 128", "MIN_BLOCKS 1"]);
        let source = macros.map(|line| format!("#define {line}\n")).collect::<String>() + source;
        test(format!("nvrtc/{name}"), move || Compiler::Nvrtc(90).accepts_source("native", &source))
    };
    vicugna_testing::run(forms.map(compiles).into())
}
