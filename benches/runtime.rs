//! The cost of launches, allocations and copies, and a long run of the stress test.

mod support;

use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use cudarc::driver::{CudaFunction, CudaStream, LaunchConfig, PushKernelArg, result};
use vicugna::prelude::*;
use vicugna::{
    BackendKind, Buffer, Device, HostBuffer, Platform, Queue, Space, cuda_async, with_backend,
};
use vicugna_app::stopwatch;
use vicugna_benches::{Native, Rate, Timer};

use support::{Suite, print_ratio};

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

fn launch<B: Backend>(queue: &Queue<B>, times: u32) -> Result<()> {
    (0..times).try_for_each(|_| queue.enqueue(WorkDiv::new(1, 1, 1), empty::task()))?;
    Ok(queue.wait()?)
}

fn overheads<B: Backend>(suite: &Suite, device: &Device<B>) -> Result<()> {
    let queue = Queue::new(device)?;
    println!("{}: first launch {:.1?}", B::NAME, stopwatch(|| launch(&queue, 1))?);
    suite.timer(B::NAME, "empty-launch").rate(1, &mut |times| launch(&queue, times))?;
    let misses = device.cache_stats(Space::Device).misses;
    suite.timer(B::NAME, "allocation").rate(1, &mut |times| {
        Ok((0..times).try_for_each(|_| Buffer::<u32, B>::zeroed_on(&queue, 1000).map(drop))?)
    })?;
    ensure!(device.cache_stats(Space::Device).misses <= misses + 1, "the cache was not used");
    Ok(())
}

fn beside_the_driver(suite: &Suite, native: &Native, queue: &cuda_async::Queue) -> Result<()> {
    let kernel = native.compile("extern \"C\" __global__ void native() {}", &[])?;
    let config = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (1, 1, 1), shared_mem_bytes: 0 };
    let raw = suite.timer("launch", "driver").rate(1, &mut |times| {
        // SAFETY: the kernel has no parameters.
        native.repeat(times, || unsafe {
            Ok(native.stream.launch_builder(&kernel).launch(config).map(drop)?)
        })
    })?;
    let ours = suite.timer("launch", "vicugna").rate(1, &mut |times| launch(queue, times))?;
    print_ratio("empty launches over the driver's", ours, raw);

    let host = HostBuffer::from_slice(queue.device(), &vec![1u8; COPY_BYTES])?;
    let mut device = Buffer::like(queue.device(), &host)?;
    let ours = suite.timer("pinned-copy", "vicugna").rate(COPY_BYTES, &mut |times| {
        (0..times).try_for_each(|_| queue.copy(&host, &mut device))?;
        Ok(queue.wait()?)
    })?;
    ensure!(queue.download(&device)? == host.read()?, "the copy is wrong");
    let from = host.read()?;
    let stream = native.stream.cu_stream();
    // SAFETY: the target is as large as the source, which is pinned, and is freed after the copies.
    let raw = unsafe {
        let to = result::malloc_sync(COPY_BYTES)?;
        let rate = suite.timer("pinned-copy", "driver").rate(COPY_BYTES, &mut |times| {
            native.repeat(times, || Ok(result::memcpy_htod_async(to, from, stream)?))
        })?;
        result::free_sync(to)?;
        rate
    };
    print_ratio("pinned copies over the driver's", ours, raw);
    Ok(())
}

/// Copies between a `Vec` and a new buffer, in both directions.
fn pageable(suite: &Suite, native: &Native, queue: &cuda_async::Queue, bytes: usize) -> Result<()> {
    let values: Vec<u32> = (0..bytes as u32 / 4).collect();
    let stream = &native.stream;
    let ours = queue.upload(&values)?;
    let mut theirs = stream.clone_htod(&values)?;
    ensure!(queue.download(&ours)? == values, "the copy is wrong");
    let rate = |direction: &str, name, copy: &mut dyn FnMut() -> Result<()>| {
        let group = format!("pageable-{direction}/{bytes}");
        suite.timer(&group, name).rate(bytes, &mut |times| (0..times).try_for_each(|_| copy()))
    };

    let upload =
        rate("upload", "vicugna", &mut || Ok(queue.upload(&values).and_then(|_| queue.wait())?))?;
    let driver = rate("upload", "driver", &mut || {
        stream.memcpy_htod(&values, &mut theirs)?;
        Ok(stream.synchronize()?)
    })?;
    print_ratio(&format!("pageable uploads of {bytes} bytes over the driver's"), upload, driver);
    let download = rate("download", "vicugna", &mut || Ok(queue.download(&ours).map(drop)?))?;
    let driver = rate("download", "driver", &mut || {
        let copy = stream.clone_dtoh(&theirs)?;
        Ok(stream.synchronize().map(|()| drop(copy))?)
    })?;
    print_ratio(
        &format!("pageable downloads of {bytes} bytes over the driver's"),
        download,
        driver,
    );
    Ok(())
}

/// A chain of small kernels, each into a new buffer.
fn event<B: Backend>(queue: &Queue<B>) -> Result<()> {
    let _gathering = queue.gather();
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
    timer: &dyn Timer,
    queues: &[Q],
    event: impl Fn(&Q) -> Result<()> + Sync + Copy + Send,
) -> Result<Rate> {
    timer.rate(queues.len(), &mut |times| {
        std::thread::scope(|scope| {
            let start = |queue| scope.spawn(move || (0..times).try_for_each(|_| event(queue)));
            let running: Vec<_> = queues.iter().map(start).collect();
            running.into_iter().try_for_each(|thread| thread.join().expect("no event panics"))
        })
    })
}

fn allocators<B: Backend>(suite: &Suite, native: &Native, device: &Device<B>) -> Result<()> {
    let kernel = native.compile(include_str!("native/successor.cu"), &[])?;
    let limits = [Space::Host, Space::Device].map(|space| (space, device.cache_stats(space).limit));
    for threads in [1, 2, 4, 8, 16] {
        let queues: Vec<_> = (0..threads).map(|_| Queue::new(device)).collect::<Result<_, _>>()?;
        let group = format!("events/{threads}");
        let rate = |name, is_cached| {
            for (space, limit) in limits {
                device.set_cache_limit(space, if is_cached { limit } else { 0 });
            }
            events_per_second(&suite.timer(&group, name), &queues, event)
        };
        rate("plain", false)?;
        let cached = rate("cached", true)?;
        let streams: Vec<_> =
            (0..threads).map(|_| native.context.new_stream()).collect::<Result<_, _>>()?;
        let ordered =
            events_per_second(&suite.timer(&group, "stream-ordered"), &streams, |stream| {
                native_event(stream, &kernel)
            })?;
        print_ratio(&format!("{group}, cached over stream-ordered"), cached, ordered);
    }
    Ok(())
}

fn stress<B: Backend>(device: &Device<B>) -> Result<()> {
    for seed in 0..4 {
        let time = stopwatch(|| vicugna_conformance::stress(device, seed, 250_000))
            .map_err(|why| anyhow!("{why:?}"))?;
        let stats = device.cache_stats(Space::Device);
        ensure!(stats.live_bytes == 0, "buffers are left: {stats:?}");
        let cached = stats.cached_bytes;
        println!("{}: 250,000 random operations in {time:.1?}, {cached} bytes cached", B::NAME);
    }
    Ok(())
}

fn main() -> Result<()> {
    let suite = Suite::new();
    let is_timed =
        |kind: &BackendKind| *kind != BackendKind::Checked && kind.device_count().is_ok();
    let kinds: Vec<_> = BackendKind::ALL.iter().copied().filter(is_timed).collect();
    for &kind in &kinds {
        with_backend!(kind, B => overheads(&suite, &Platform::<B>::device(0)?))?;
    }
    if let Some(native) = Native::open()? {
        let device = cuda_async::Platform::device(0)?;
        beside_the_driver(&suite, &native, &Queue::new(&device)?)?;
        for bytes in [1 << 20, 16 << 20, COPY_BYTES] {
            pageable(&suite, &native, &Queue::new(&device)?, bytes)?;
        }
        allocators(&suite, &native, &device)?;
    }
    for kind in kinds {
        with_backend!(kind, B => stress(&Platform::<B>::device(0)?))?;
    }
    Ok(())
}
