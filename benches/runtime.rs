//! The cost of launches, allocations and copies, and a long run of the stress test.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use cudarc::driver::{CudaFunction, CudaStream, LaunchConfig, PushKernelArg, result};
use vicugna::prelude::*;
use vicugna::{
    BackendKind, Buffer, Device, HostBuffer, Platform, Queue, Space, cuda_async, with_backend,
};
use vicugna_benches::{Native, seconds};

const COPY_BYTES: usize = 1 << 28;
const KERNELS_PER_EVENT: u32 = 40;

#[kernel]
fn empty<A: Acc>(_acc: &A) {}

#[kernel]
fn successor<A: Acc>(acc: &A, from: View<u32>, mut to: ViewMut<u32>) {
    for i in acc.elements(to.len()) {
        to[i] = from[i] + 1;
    }
}

fn launch<B: Backend>(queue: &Queue<B>) -> Result<f64> {
    seconds(20_000, |times| {
        (0..times).try_for_each(|_| queue.enqueue(WorkDiv::new(1, 1, 1), empty::task()))?;
        Ok(queue.wait()?)
    })
}

fn overheads<B: Backend>(device: &Device<B>) -> Result<()> {
    let queue = Queue::new(device)?;
    let start = Instant::now();
    queue.enqueue(WorkDiv::new(1, 1, 1), empty::task())?;
    queue.wait()?;
    let (first, launch) = (start.elapsed(), launch(&queue)?);
    let hits = device.cache_stats(Space::Device).hits;
    let allocation = seconds(20_000, |times| {
        Ok((0..times).try_for_each(|_| Buffer::<u32, B>::zeroed_on(&queue, 1000).map(drop))?)
    })?;
    ensure!(device.cache_stats(Space::Device).hits > hits + 20_000, "the cache was not used");
    let [launch, allocation] = [launch, allocation].map(|time| time * 1e6);
    println!("{}: first launch {first:.1?}, empty launch {launch:.3} µs", B::NAME);
    println!("  allocation and free {allocation:.3} µs");
    Ok(())
}

fn beside_the_driver(native: &Native, queue: &cuda_async::Queue) -> Result<()> {
    let kernel = native.compile("extern \"C\" __global__ void native() {}", &[])?;
    let config = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (1, 1, 1), shared_mem_bytes: 0 };
    // SAFETY: the kernel has no parameters.
    let raw = native.seconds(20_000, || unsafe {
        Ok(native.stream.launch_builder(&kernel).launch(config).map(drop)?)
    })?;
    let ours = launch(queue)?;
    println!("empty launch {:.2} µs, raw {:.2} µs, ratio {:.2}", ours * 1e6, raw * 1e6, ours / raw);

    let host = HostBuffer::from_slice(queue.device(), &vec![1u8; COPY_BYTES])?;
    let mut device = Buffer::like(queue.device(), &host)?;
    let ours = seconds(3, |times| {
        (0..times).try_for_each(|_| queue.copy(&host, &mut device))?;
        Ok(queue.wait()?)
    })?;
    ensure!(queue.download(&device)? == host.read()?, "the copy is wrong");
    let (from, stream) = (host.read()?, native.stream.cu_stream());
    // SAFETY: the target is as large as the source, which is pinned, and is freed after the copies.
    let raw = unsafe {
        let to = result::malloc_sync(COPY_BYTES)?;
        let time = native.seconds(3, || Ok(result::memcpy_htod_async(to, from, stream)?))?;
        result::free_sync(to)?;
        time
    };
    let [ours, raw] = [ours, raw].map(|time| COPY_BYTES as f64 / time / 1e9);
    println!("pinned copy {ours:.1} GB/s, raw {raw:.1} GB/s, ratio {:.3}", ours / raw);
    Ok(())
}

/// A chain of small kernels, each into a new buffer.
fn event<B: Backend>(queue: &Queue<B>) -> Result<()> {
    let mut last = Buffer::zeroed_on(queue, 1000)?;
    for _ in 0..KERNELS_PER_EVENT {
        let mut next = Buffer::zeroed_on(queue, 1000)?;
        queue.enqueue(WorkDiv::covering(1000), successor::task(&last, &mut next))?;
        last = next;
    }
    ensure!(queue.download(&last)? == [KERNELS_PER_EVENT; 1000], "the event's result is wrong");
    Ok(())
}

/// The same through the driver's stream-ordered allocator, with nothing of Vicugna's.
fn native_event(stream: &Arc<CudaStream>, kernel: &CudaFunction) -> Result<()> {
    let config = LaunchConfig { grid_dim: (8, 1, 1), block_dim: (128, 1, 1), shared_mem_bytes: 0 };
    let mut last = stream.alloc_zeros::<u32>(1000)?;
    for _ in 0..KERNELS_PER_EVENT {
        let mut next = stream.alloc_zeros::<u32>(1000)?;
        // SAFETY: these are the kernel's parameters, with the size that it assumes.
        unsafe { stream.launch_builder(kernel).arg(&last).arg(&mut next).launch(config)? };
        last = next;
    }
    let result = stream.clone_dtoh(&last)?;
    stream.synchronize()?;
    ensure!(result == [KERNELS_PER_EVENT; 1000], "the event's result is wrong");
    Ok(())
}

/// Each queue gets a thread.
fn events_per_second<Q: Sync>(
    queues: &[Q],
    event: impl Fn(&Q) -> Result<()> + Sync + Copy + Send,
) -> Result<f64> {
    let time = seconds(8, |times| {
        std::thread::scope(|scope| {
            let start = |queue| scope.spawn(move || (0..times).try_for_each(|_| event(queue)));
            let running: Vec<_> = queues.iter().map(start).collect();
            running.into_iter().try_for_each(|thread| thread.join().expect("no event panics"))
        })
    })?;
    Ok(queues.len() as f64 / time)
}

fn allocators<B: Backend>(native: &Native, device: &Device<B>) -> Result<()> {
    let kernel = native.compile(include_str!("native/successor.cu"), &[])?;
    let limits = [Space::Host, Space::Device].map(|space| (space, device.cache_stats(space).limit));
    for threads in [1, 2, 4, 8, 16] {
        let queues: Vec<_> = (0..threads).map(|_| Queue::new(device)).collect::<Result<_, _>>()?;
        let rate = |is_cached| {
            for (space, limit) in limits {
                device.set_cache_limit(space, if is_cached { limit } else { 0 });
            }
            events_per_second(&queues, event)
        };
        let (plain, cached) = (rate(false)?, rate(true)?);
        let streams: Vec<_> =
            (0..threads).map(|_| native.context.new_stream()).collect::<Result<_, _>>()?;
        let ordered = events_per_second(&streams, |stream| native_event(stream, &kernel))?;
        println!(
            "{threads} threads, events/s: plain {plain:.0}, stream-ordered {ordered:.0}, cached {cached:.0}"
        );
    }
    Ok(())
}

fn stress<B: Backend>(device: &Device<B>) -> Result<()> {
    for seed in 0..4 {
        let start = Instant::now();
        vicugna_conformance::stress(device, seed, 250_000).map_err(|why| anyhow!("{why:?}"))?;
        let stats = device.cache_stats(Space::Device);
        ensure!(stats.live_bytes == 0, "buffers are left: {stats:?}");
        let (time, cached) = (start.elapsed(), stats.cached_bytes);
        println!("{}: 250,000 random operations in {time:.1?}, {cached} bytes cached", B::NAME);
    }
    Ok(())
}

fn main() -> Result<()> {
    let is_timed =
        |kind: &BackendKind| *kind != BackendKind::Checked && kind.device_count().is_ok();
    let kinds: Vec<_> = BackendKind::ALL.iter().copied().filter(is_timed).collect();
    for &kind in &kinds {
        with_backend!(kind, B => overheads(&Platform::<B>::device(0)?))?;
    }
    if let Some(native) = Native::open()? {
        let device = cuda_async::Platform::device(0)?;
        beside_the_driver(&native, &Queue::new(&device)?)?;
        allocators(&native, &device)?;
    }
    for kind in kinds {
        with_backend!(kind, B => stress(&Platform::<B>::device(0)?))?;
    }
    Ok(())
}
