//! The host's threads.

use std::cell::Cell;
use std::io;
use std::sync::Arc;

use async_task::Runnable;
use crossbeam_channel::Sender;
use vicugna_runtime::{PerProcess, STACK_BYTES};

thread_local! {
    static MAY_BLOCK: Cell<bool> = const { Cell::new(false) };
}

/// Whether the caller is in a pool with a thread for each stream, so that no event needs its thread.
pub fn may_block() -> bool {
    MAY_BLOCK.get()
}

/// Threads that poll futures, first come first served. They end once this and its futures have.
#[derive(Clone, Debug)]
pub struct Pool {
    threads: usize,
    streams: usize,
    sender: Arc<PerProcess<Sender<Runnable>>>,
}

impl Pool {
    pub fn new(threads: usize, streams: usize) -> io::Result<Self> {
        Ok(Self { threads, streams, sender: Arc::new(PerProcess::new(start(threads, streams)?)) })
    }

    /// It fails only in a child of `fork`, which has to start its own threads.
    pub fn spawn(&self, future: impl Future<Output = ()> + Send + 'static) -> io::Result<()> {
        let sender = self.sender.get(|| start(self.threads, self.streams))?.clone();
        let (first, task) = async_task::spawn(future, move |task| _ = sender.send(task));
        task.detach();
        first.schedule();
        Ok(())
    }
}

fn start(threads: usize, streams: usize) -> io::Result<Sender<Runnable>> {
    let (sender, ready) = crossbeam_channel::unbounded::<Runnable>();
    for index in 0..threads {
        let ready = ready.clone();
        let name = format!("vicugna-host-{index}");
        // The serial backend runs kernels on them.
        let thread = std::thread::Builder::new().name(name).stack_size(STACK_BYTES);
        thread.spawn(move || {
            MAY_BLOCK.set(threads >= streams);
            ready.iter().for_each(|task| _ = task.run());
        })?;
    }
    Ok(sender)
}
