//! BabelStream beside the same operations in OpenMP and in CUDA. It needs `cc`, and nvcc for a GPU.

use anyhow::Result;
use vicugna::{Backend, Float, Platform, Queue, cuda_async, rayon_async};
use vicugna_benches::Native;
use vicugna_benches::baseline::stream::{Place, measure};

const LEN: usize = 1 << 25;

fn main() -> Result<()> {
    if Native::open()?.is_some() {
        compare::<f64, cuda_async::Backend>(Place::Cuda(0), 100)?;
        compare::<f32, cuda_async::Backend>(Place::Cuda(0), 100)?;
    }
    let cores = Place::Cpu(rayon::current_num_threads());
    compare::<f64, rayon_async::Backend>(cores, 20)?;
    compare::<f32, rayon_async::Backend>(cores, 20)
}

fn compare<F: Float, B: Backend>(place: Place, times: u32) -> Result<()> {
    let native = measure::<F>(place, LEN, times)?;
    let queue = Queue::new(&Platform::<B>::device(0)?)?;
    println!("{:?}, {}, GB/s", queue.device(), std::any::type_name::<F>());
    for timing in vicugna_stream::measure::<F, B>(&queue, LEN, times)? {
        let function = format!("{:?}", timing.function);
        let moved = 1e-9 * (timing.function.accesses() * LEN * size_of::<F>()) as f64;
        let [ours, by_hand] = [&timing.seconds, &native[&function]]
            .map(|runs| runs.iter().map(|seconds| moved / seconds).fold(0.0, f64::max));
        println!(
            "  {function}: Vicugna {ours:.1}, by hand {by_hand:.1}, ratio {:.3}",
            ours / by_hand
        );
    }
    Ok(())
}
