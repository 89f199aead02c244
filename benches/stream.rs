//! BabelStream beside the same operations in OpenMP and in CUDA. It needs `cc`, and nvcc for a GPU.
//!
//! Both sides are whole programs that run the operations in turn and time each, as BabelStream does.

use anyhow::Result;
use vicugna::{Backend, Float, Platform, Queue, cuda_async, rayon_async};
use vicugna_app::Clock;
use vicugna_benches::Native;
use vicugna_benches::baseline::stream::{Place, by_hand, ours};
use vicugna_stream::Function::{Add, Copy, Dot, Mul, Nstream, Triad};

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

fn compare<F: Float, B: Backend>(place: Place, runs: u32) -> Result<()> {
    let clock = Clock { warmups: 2, runs };
    let theirs = by_hand::<F>(place, LEN, clock)?;
    let queue = Queue::new(&Platform::<B>::device(0)?)?;
    let ours = ours::<F, B>(&queue, LEN, clock)?;
    println!("{:?}, {}, GB/s", queue.device(), std::any::type_name::<F>());
    for function in [Copy, Mul, Add, Triad, Dot, Nstream] {
        let name = format!("{function:?}");
        let moved = 1e-9 * (function.accesses() * LEN * size_of::<F>()) as f64;
        let [ours, theirs] = [&ours, &theirs].map(|all| moved / all[&name].mean());
        println!("  {name}: Vicugna {ours:.1}, by hand {theirs:.1}, ratio {:.3}", ours / theirs);
    }
    Ok(())
}
