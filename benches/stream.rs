//! BabelStream beside the same operations in OpenMP and in CUDA. It needs `cc`, and nvcc for a GPU.

use anyhow::Result;
use vicugna::{Backend, Float, Platform, Queue, cuda_async, rayon_async};
use vicugna_benches::{NVCC, Native, baseline};

const LEN: usize = 1 << 25;

fn main() -> Result<()> {
    if Native::open()?.is_some() {
        let source = include_str!("native/stream.cu");
        compare::<f64, cuda_async::Backend>(NVCC, source, 100)?;
        compare::<f32, cuda_async::Backend>(NVCC, source, 100)?;
    }
    let (compiler, source) =
        ("cc -O3 -march=native -fopenmp -x c", include_str!("native/stream.c"));
    compare::<f64, rayon_async::Backend>(compiler, source, 20)?;
    compare::<f32, rayon_async::Backend>(compiler, source, 20)
}

fn compare<F: Float, B: Backend>(compiler: &str, source: &str, times: u32) -> Result<()> {
    let name = if size_of::<F>() == 4 { "float" } else { "double" };
    let settings = format!("typedef {name} T;\n#define LEN {LEN}ul\n#define TIMES {times}\n");
    let native = baseline(compiler, &(settings + source))?;
    let queue = Queue::new(&Platform::<B>::device(0)?)?;
    println!("{:?}, {name}, GB/s", queue.device());
    for timing in vicugna_stream::measure::<F, B>(&queue, LEN, times)? {
        let function = format!("{:?}", timing.function);
        let moved = 1e-9 * (timing.function.accesses() * LEN * size_of::<F>()) as f64;
        let (ours, by_hand) = (moved / timing.min, moved / native[&function]);
        println!(
            "  {function}: Vicugna {ours:.1}, by hand {by_hand:.1}, ratio {:.3}",
            ours / by_hand
        );
    }
    Ok(())
}
