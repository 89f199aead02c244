//! Every example on every backend. Each checks its own result.
#![expect(dead_code, reason = "each example has a `main`")]

#[path = "../examples/clue.rs"]
mod clue;
#[path = "../examples/convolution.rs"]
mod convolution;
#[path = "../examples/gauss_jordan.rs"]
mod gauss_jordan;
#[path = "../examples/heat_equation.rs"]
mod heat_equation;
#[path = "../examples/mandelbrot.rs"]
mod mandelbrot;
#[path = "../examples/matrix_product.rs"]
mod matrix_product;
#[path = "../examples/monte_carlo.rs"]
mod monte_carlo;
#[path = "../examples/n_body.rs"]
mod n_body;
#[path = "../examples/reduction.rs"]
mod reduction;
#[path = "../examples/vector_add.rs"]
mod vector_add;

use vicugna::{Backend, Device, DeviceOptions, Platform, with_backend};
use vicugna_testing::{Target, Trial, test};

type Example<B> = fn(&Device<B>) -> anyhow::Result<()>;

fn trials<B: Backend>(target: Target) -> Vec<Trial> {
    let examples: [(&str, Example<B>); 10] = [
        ("clue", clue::run),
        ("convolution", convolution::run),
        ("gauss_jordan", gauss_jordan::run),
        ("heat_equation", heat_equation::run),
        ("mandelbrot", |device| mandelbrot::run(device, std::io::sink())),
        ("matrix_product", matrix_product::run),
        ("monte_carlo", monte_carlo::run),
        ("n_body", n_body::run),
        ("reduction", reduction::run),
        ("vector_add", vector_add::run),
    ];
    let trial = |(name, run): (&str, Example<B>)| {
        test(format!("{target}::{name}"), move || run(&target.device()?))
    };
    let warps = test(format!("{target}::reduction_with_any_warp_size"), move || {
        target.require()?;
        [1, 8, 64].into_iter().try_for_each(|size| {
            let options = DeviceOptions {
                simd: target.simd,
                warp_size: Some(size),
                ..DeviceOptions::default()
            };
            reduction::run(&Platform::<B>::device_with(0, &options)?)
        })
    });
    examples.into_iter().map(trial).chain([warps]).collect()
}

fn main() {
    let on = |target: Target| with_backend!(target.kind, B => trials::<B>(target));
    vicugna_testing::run(Target::all().into_iter().flat_map(on).collect())
}
