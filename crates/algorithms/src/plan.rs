//! How the algorithms divide their work. It depends only on the length and the device, so that a
//! result has the same bits on every run.

use vicugna_kernel::Element;
use vicugna_memory::{Buffer, List};
use vicugna_runtime::{Backend, Error, Queue};
use vicugna_workdiv::WorkDiv;

/// The warps and threads of a usual block on a GPU, and the items of each thread.
pub const WARPS: usize = 8;
pub const THREADS: usize = 256;
pub const ROUNDS: usize = 16;
/// The items that a block takes on a CPU, where it has one thread.
pub const RUN: usize = 4096;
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
    /// For a CPU's threads that take `run` items each.
    pub fn new<B: Backend>(queue: &Queue<B>, len: usize, run: usize) -> Self {
        if B::IS_NATIVE {
            return Self::of(len, 1, run);
        }
        Self::of(len, THREADS.min(WARPS * queue.device().info().accelerator.warp_size), ROUNDS)
    }

    /// For a kernel that can have any block. A GPU gets a larger one if that then takes all items,
    /// which saves launches.
    pub fn fewest<B: Backend>(queue: &Queue<B>, len: usize) -> Self {
        let (usual, info) = (Self::new(queue, len, RUN), queue.device().info());
        let threads = (4 * THREADS).min(4 * WARPS * info.accelerator.warp_size);
        let helps =
            usual.count > 1 && len <= threads * ROUNDS && threads <= info.limits.threads_per_block;
        if helps && !B::IS_NATIVE { Self::of(len, threads, ROUNDS) } else { usual }
    }

    fn of(len: usize, threads: usize, each: usize) -> Self {
        let count = len.div_ceil(threads * each).max(1);
        Self { count, division: briefly(WorkDiv::new(count, threads, 1), len) }
    }
}

fn briefly(division: WorkDiv, len: usize) -> WorkDiv {
    if len <= BRIEF { division.brief() } else { division }
}

/// One block, for a kernel that has `len` items to share among its threads.
pub fn one_block<B: Backend>(queue: &Queue<B>, len: usize) -> WorkDiv {
    let most = queue.device().info().limits.threads_per_block;
    let threads = if len > 32 * THREADS { 4 * THREADS } else { THREADS };
    briefly(WorkDiv::new(1, if B::IS_NATIVE { 1 } else { threads.min(most) }, 1), len)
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
#[expect(unsafe_code, reason = "zeroing would cost as much as the algorithm")]
pub fn scratch<T: Element, B: Backend>(
    queue: &Queue<B>,
    len: usize,
) -> Result<Buffer<T, B>, Error> {
    if !T::ZERO_IS_VALID {
        return Buffer::repeat(queue, filler(), len);
    }
    let buffer = Buffer::zeroed_on(queue, len)?;
    // SAFETY: this crate's kernels write all of it before any reads it. If one fails, it is poisoned.
    Ok(unsafe { buffer.without_zeroing() })
}

/// An empty list that a kernel is to fill from its start.
#[expect(unsafe_code, reason = "zeroing would cost as much as the algorithm")]
pub fn scratch_list<T: Element, B: Backend>(
    queue: &Queue<B>,
    room: usize,
) -> Result<List<T, B>, Error> {
    let list = List::unfilled(queue, room)?;
    // SAFETY: this crate's kernels write all that they count as filled.
    Ok(unsafe { list.without_zeroing() })
}

/// Shows that a call comes from this crate, which alone can make one.
#[vicugna_macros::device]
pub struct Permit(pub(crate) ());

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
