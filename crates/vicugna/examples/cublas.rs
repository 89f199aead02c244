//! Calls cuBLAS on Vicugna's buffers, between two of its kernels and on the same queue.
//!
//! `cargo run --release --example cublas`

use std::ptr::with_exposed_provenance_mut as pointer;

use anyhow::{Result, ensure};
use cudarc::cublas::{result as cublas, sys};
use vicugna::NativeCall;
use vicugna::cuda_async as backend;
use vicugna::prelude::*;

const LEN: usize = 100_000;

#[kernel]
fn add_index<A: Acc>(acc: &A, mut values: ViewMut<f32>) {
    for i in acc.elements(values.len()) {
        values[i] += i.get() as f32;
    }
}

/// Puts `y += alpha x` on a stream. A real program would keep the handle.
///
/// # Safety
/// `x` and `y` are the addresses of `LEN` numbers on the stream's device.
unsafe fn axpy(stream: usize, alpha: f32, x: u64, y: u64) -> Result<(), cublas::CublasError> {
    let (handle, x, y) = (cublas::create_handle()?, pointer(x as usize), pointer(y as usize));
    // SAFETY: the caller's.
    unsafe {
        let outcome = cublas::set_stream(handle, pointer(stream))
            .and_then(|()| sys::cublasSaxpy_v2(handle, LEN as i32, &alpha, x, 1, y, 1).result());
        outcome.and(cublas::destroy_handle(handle))
    }
}

fn main() -> Result<()> {
    let queue = backend::Queue::new(&backend::Platform::device(0)?)?;
    // SAFETY: loading NVIDIA's library runs only its initialisers.
    ensure!(unsafe { sys::is_culib_present() }, "cuBLAS was not found; install the CUDA toolkit");
    let (mut x, mut y) = (queue.upload(&vec![1.0; LEN])?, queue.upload(&vec![0.5; LEN])?);
    queue.enqueue(WorkDiv::covering(LEN), add_index::task(&mut x))?;

    let mut call = NativeCall::new();
    let (from, to) = (x.address(&mut call), y.address_mut(&mut call));
    // SAFETY: cuBLAS works on this stream alone, and within the two buffers.
    unsafe {
        queue.enqueue_native(call, move |stream| {
            axpy(stream, 2.0, from, to).map_err(|error| error.to_string())
        })?;
    }

    queue.enqueue(WorkDiv::covering(LEN), add_index::task(&mut y))?;
    for (i, found) in queue.download(&y)?.into_iter().enumerate() {
        ensure!(found == 2.5 + 3.0 * i as f32, "element {i} is {found}");
    }
    println!("cuda: cuBLAS updated {LEN} elements between two kernels");
    Ok(())
}
