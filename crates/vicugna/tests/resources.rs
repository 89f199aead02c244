//! The CPU backends at the limits of the host: its stacks, its memory, and `fork`.
//!
//! The tests run one after another, as a child of `fork` would inherit the locks that another holds.
#![cfg(target_os = "linux")]

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use vicugna::prelude::*;
use vicugna::{Buffer, DeviceOptions, Error, Platform, Queue};
use vicugna::{rayon_async, serial_sync};

#[kernel]
fn count_at_barrier<A: Acc>(acc: &A, total: AtomicView<u32>) {
    let threads = acc.sync_block_count(true);
    if acc.once_per_block() {
        total.fetch_add(0, threads);
    }
}

fn counted<B: Backend>(queue: &Queue<B>, blocks: usize, threads: usize) -> Result<u32, Error> {
    let mut total = queue.upload(&[0])?;
    queue.enqueue(WorkDiv::new(blocks, threads, 1), count_at_barrier::task(&mut total))?;
    Ok(queue.download(&total)?[0])
}

fn barriers_run_on_256_cores_and_on_many_queues() -> Result<()> {
    let options = DeviceOptions { threads: 256.try_into().ok(), ..DeviceOptions::default() };
    let device = rayon_async::Platform::device_with(0, &options)?;
    assert_eq!(counted(&Queue::new(&device)?, 1024, 1024)?, 1 << 20);
    let queues = (0..40).map(|_| Queue::new(&device)).collect::<Result<Vec<_>, _>>()?;
    for queue in &queues {
        assert_eq!(counted(queue, 1, 1024)?, 1024);
    }
    Ok(())
}

#[kernel]
fn large_locals<A: Acc>(acc: &A, waits: bool, places: View<u32>, mut out: ViewMut<f32>) {
    let mut table = [0.0f32; 1 << 20];
    table[places[0] as usize] = 1.0;
    if waits {
        acc.sync_block();
    }
    for i in acc.elements(out.len()) {
        out[i] = table[places[1] as usize];
    }
}

fn large_locals_need_no_stack_of_the_caller() -> Result<()> {
    let queue = serial_sync::Queue::new(&serial_sync::Platform::device(0)?)?;
    let places = queue.upload(&[5, 5])?;
    for waits in [false, true] {
        let mut out = queue.upload(&[0.0; 2])?;
        queue.enqueue(WorkDiv::new(1, 2, 1), large_locals::task(waits, &places, &mut out))?;
        assert_eq!(queue.download(&out)?, [1.0; 2]);
    }
    Ok(())
}

fn the_host_stays_near_its_queue() -> Result<()> {
    let queue = rayon_async::Queue::new(&rayon_async::Platform::device(0)?)?;
    let done = Arc::new(AtomicUsize::new(0));
    for submitted in 1..=20_000 {
        let own = done.clone();
        queue.enqueue_host(move || {
            std::thread::yield_now();
            own.fetch_add(1, Ordering::Relaxed);
        })?;
        assert!(submitted - done.load(Ordering::Relaxed) < 5000);
    }
    Ok(queue.wait()?)
}

#[kernel]
fn count_down<A: Acc>(acc: &A, rounds: u32, mut values: ViewMut<u32>) {
    for i in acc.elements(1) {
        for round in 0..rounds {
            values[i] = values[i].rotate_left(5) ^ round;
        }
    }
}

fn dropped_buffers_do_not_pile_up_behind_a_queue() -> Result<()> {
    let device = rayon_async::Platform::device(0)?;
    let queue = Queue::new(&device)?;
    let alive = Arc::new(());
    let most = 20;
    for _ in 0..4 * most {
        let mut values = Buffer::zeroed(&device, 8 << 20)?;
        queue.enqueue(WorkDiv::covering(1), count_down::task(100_000, &mut values))?;
        let held = alive.clone();
        queue.enqueue_host(move || drop(held))?;
        assert!(Arc::strong_count(&alive) <= most);
    }
    Ok(queue.wait()?)
}

/// Whether `test` holds in a forked child, within a minute.
fn in_child(test: impl FnOnce() -> bool) -> bool {
    let mut status = 0;
    // SAFETY: the child runs only `test`, and ends without the parent's cleanup.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(60);
            libc::_exit(i32::from(!test()));
        }
        libc::waitpid(child, &mut status, 0);
    }
    status == 0
}

fn after_fork<B: Backend>() -> Result<()> {
    let device = Platform::<B>::device(0)?;
    let queue = Queue::new(&device)?;
    assert_eq!(counted(&queue, 8, 2)?, 16);
    assert_eq!(counted(&Queue::new(&device)?, 8, 2)?, 16);
    assert!(in_child(|| {
        let inherited = [counted(&queue, 8, 2).map(drop), queue.wait()];
        drop(queue);
        let devices = [Ok(device), Platform::<B>::device(0)];
        let new = devices.map(|device| counted(&Queue::new(&device?)?, 8, 2));
        inherited == [Err(Error::Forked), Err(Error::Forked)] && new == [Ok(16), Ok(16)]
    }));
    Ok(())
}

fn a_forked_child_makes_its_own_queues() -> Result<()> {
    after_fork::<serial_sync::Backend>()?;
    after_fork::<rayon_async::Backend>()
}

fn a_download_that_does_not_fit_is_an_error() {
    assert!(in_child(|| {
        let download = || {
            let queue = serial_sync::Queue::new(&serial_sync::Platform::device(0)?)?;
            let values = Buffer::<u8, _>::zeroed(queue.device(), 1 << 30)?;
            let limit = libc::rlimit { rlim_cur: 1 << 30, rlim_max: 1 << 30 };
            // SAFETY: the limit is a valid one, and holds only for this child.
            unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) };
            queue.download(&values)
        };
        matches!(download(), Err(Error::OutOfMemory { bytes: 0x4000_0000, .. }))
    }));
}

#[test]
fn limits_of_the_host() -> Result<()> {
    a_download_that_does_not_fit_is_an_error();
    a_forked_child_makes_its_own_queues()?;
    barriers_run_on_256_cores_and_on_many_queues()?;
    large_locals_need_no_stack_of_the_caller()?;
    the_host_stays_near_its_queue()?;
    dropped_buffers_do_not_pile_up_behind_a_queue()
}
