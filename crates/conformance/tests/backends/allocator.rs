//! The caching allocator, on a backend with little memory.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{
    Buffer, Device, DeviceInfo, DeviceOptions, Error, Platform, Queue, QueueKind, Space,
};
use vicugna_cpu::CpuDevice;
use vicugna_runtime::backend::{Allocation, DeviceDriver, Launcher};
use vicugna_testing::{Trial, test};

const MIB: usize = 1 << 20;
const MEMORY: usize = 100 * MIB;

/// Each test has a device of its own.
enum Small {}

// SAFETY: the streams and the memory are `vicugna-cpu`'s.
unsafe impl Backend for Small {
    const NAME: &'static str = "small";
    const QUEUE: QueueKind = QueueKind::NonBlocking;
    const IS_NATIVE: bool = true;

    fn device_count() -> Result<usize, Error> {
        Ok(usize::MAX)
    }

    fn open(_: usize, options: &DeviceOptions) -> Result<Arc<dyn DeviceDriver>, Error> {
        let cpu =
            Arc::new(CpuDevice::<_, vicugna_cpu::Native>::new(vicugna_serial::Serial, options)?);
        Ok(Arc::new(Metered { cpu, used: AtomicUsize::new(0) }))
    }
}

struct Metered {
    cpu: Arc<dyn DeviceDriver>,
    used: AtomicUsize,
}

impl DeviceDriver for Metered {
    fn info(&self) -> &DeviceInfo {
        self.cpu.info()
    }

    fn free_memory(&self, _: Space) -> Result<usize, Error> {
        Ok(MEMORY.saturating_sub(self.used.load(Relaxed)))
    }

    fn allocate(self: Arc<Self>, space: Space, bytes: usize) -> Result<Box<dyn Allocation>, Error> {
        if bytes > self.free_memory(space)? {
            return Err(space.out_of_memory(bytes as u128));
        }
        let memory = self.cpu.clone().allocate(space, bytes)?;
        self.used.fetch_add(bytes, Relaxed);
        Ok(Box::new(Lease { memory, bytes, device: self }))
    }

    fn stream(self: Arc<Self>, kind: QueueKind) -> Result<Box<dyn Launcher>, Error> {
        self.cpu.clone().stream(kind)
    }
}

struct Lease {
    memory: Box<dyn Allocation>,
    bytes: usize,
    device: Arc<Metered>,
}

impl Allocation for Lease {
    fn address(&self) -> u64 {
        self.memory.address()
    }

    fn is_zeroed(&self) -> bool {
        self.memory.is_zeroed()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.device.used.fetch_sub(self.bytes, Relaxed);
    }
}

type Bytes = Buffer<u8, Small>;

fn used(device: &Device<Small>) -> Result<usize> {
    Ok(MEMORY - device.free_memory(Space::Device)?)
}

fn sizes_and_limit(device: &Device<Small>) -> Result<()> {
    for len in [1, 256, 257, 65 * MIB + 1, 65 * MIB + 1, 300] {
        Bytes::zeroed(device, len)?;
    }
    let (stats, kept) = (device.cache_stats(Space::Device), 256 + 512 + 65 * MIB + 1);
    let found = (stats.hits, stats.misses, stats.live_bytes, stats.cached_bytes, used(device)?);
    ensure!(found == (3, 3, 0, kept, kept), "{found:?}");
    device.set_cache_limit(Space::Device, 1000);
    Bytes::zeroed(device, 1001)?;
    ensure!(used(device)? == 768, "{:?}", device.cache_stats(Space::Device));
    Ok(())
}

fn queue_order(device: &Device<Small>) -> Result<()> {
    let (own, other) = (Queue::new(device)?, Queue::new(device)?);
    let (_gate, opened) = mpsc::channel::<()>();
    own.enqueue_host(move || _ = opened.recv())?;
    for _ in 0..10 {
        own.zero(&mut Bytes::zeroed_on(&own, MIB)?)?;
    }
    ensure!(used(device)? == MIB, "a queue did not reuse its own block");
    let _foreign = Bytes::zeroed_on(&other, MIB)?;
    ensure!(used(device)? == 2 * MIB, "a queue was given a block for which it must wait");
    Ok(())
}

fn out_of_memory(device: &Device<Small>) -> Result<()> {
    let queue = Queue::new(device)?;
    queue.zero(&mut Bytes::zeroed(device, 64 * MIB)?)?;
    let large = Bytes::zeroed(device, 90 * MIB)?;
    let refused = Bytes::zeroed(device, 16 * MIB);
    ensure!(matches!(refused, Err(Error::OutOfMemory { .. })), "{refused:?}");
    drop(large);
    ensure!(queue.download(&queue.upload(&vec![3u8; 16 * MIB])?)? == vec![3; 16 * MIB]);
    Ok(())
}

fn nothing_is_left(device: &Device<Small>) -> Result<()> {
    vicugna_conformance::stress(device, 2, 8000).map_err(|why| anyhow::anyhow!("{why:?}"))?;
    device.set_cache_limit(Space::Device, 0);
    ensure!(used(device)? == 0, "{} bytes are left", used(device)?);
    Ok(())
}

/// A blocking queue works on its caller's thread, here until the allocation has returned.
fn beside_a_busy_queue(device: &Device<Small>) -> Result<()> {
    let queue = Queue::with_kind(device, QueueKind::Blocking)?;
    let ((start, started), (end, ended)) = (mpsc::channel(), mpsc::channel::<()>());
    let work =
        move |_| start.send(()).map(|()| _ = ended.recv()).map_err(|error| error.to_string());
    // SAFETY: the work touches no buffer, and does not call Vicugna.
    let busy = std::thread::spawn(move || unsafe {
        queue.enqueue_native(vicugna::NativeCall::default(), work)
    });
    started.recv()?;
    let _buffer = Buffer::<u8, _>::zeroed(device, MIB)?;
    drop(end);
    ensure!(
        busy.join().is_ok_and(|outcome| outcome.is_ok())
            && device.cache_stats(Space::Device).misses == 1
    );
    Ok(())
}

pub fn tests() -> Vec<Trial> {
    let bodies =
        [sizes_and_limit, queue_order, out_of_memory, nothing_is_left, beside_a_busy_queue];
    let names = [
        "sizes-and-limit",
        "queue-order",
        "out-of-memory",
        "nothing-is-left",
        "beside-a-busy-queue",
    ];
    let trial = |(index, name)| {
        test(format!("allocator/{name}"), move || {
            let device = Platform::device(index)?;
            device.set_cache_limit(Space::Device, MEMORY);
            bodies[index](&device)
        })
    };
    names.into_iter().enumerate().map(trial).collect()
}
