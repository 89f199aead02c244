//! How the algorithms divide their work. It depends only on the length and the device, so that a
//! result has the same bits on every run.

use vicugna_kernel::Element;
use vicugna_memory::Buffer;
use vicugna_runtime::{Backend, Error, Queue};
use vicugna_workdiv::WorkDiv;

/// The most warps and threads in a block on a GPU.
pub const WARPS: usize = 8;
pub const THREADS: usize = 256;
/// The items that a block takes on a CPU, where it has one thread.
pub const RUN: usize = 8192;
/// So few items take less time than waking a thread.
const BRIEF: usize = 2048;

/// Blocks that each take one tile of consecutive items.
#[derive(Clone, Copy)]
pub struct Tiles {
    /// There is one even for no items.
    pub count: usize,
    pub division: WorkDiv,
}

impl Tiles {
    /// For threads that take `on_cpu` or `on_gpu` items each.
    pub fn new<B: Backend>(queue: &Queue<B>, len: usize, on_cpu: usize, on_gpu: usize) -> Self {
        let warp_size = queue.device().info().accelerator.warp_size;
        let (threads, each) =
            if B::IS_NATIVE { (1, on_cpu) } else { (THREADS.min(WARPS * warp_size), on_gpu) };
        let count = len.div_ceil(threads * each).max(1);
        Self { count, division: briefly(WorkDiv::new(count, threads, 1), len) }
    }
}

fn briefly(division: WorkDiv, len: usize) -> WorkDiv {
    if len <= BRIEF { division.brief() } else { division }
}

/// For a kernel that loops over `len` elements.
pub fn covering<B: Backend>(len: usize) -> WorkDiv {
    if B::IS_NATIVE && len <= BRIEF {
        WorkDiv::new(1, 1, BRIEF).brief()
    } else {
        WorkDiv::covering(len)
    }
}

/// A buffer that a kernel is to write whole.
pub fn scratch<T: Element, B: Backend>(
    queue: &Queue<B>,
    len: usize,
) -> Result<Buffer<T, B>, Error> {
    Buffer::zeroed_on(queue, len).map(Buffer::without_zeroing)
}

/// Succeeds if positions among `len` items fit a `u32`.
pub fn countable(len: usize) -> Result<(), Error> {
    u32::try_from(len)
        .map(drop)
        .map_err(|_| Error::TooMany { count: len, limit: u32::MAX as usize })
}

/// Any value, to stand where there is none.
pub fn filler<T: Element>() -> T {
    T::from_words(&mut || 0)
}
