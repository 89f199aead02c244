//! The stacks on which a CPU runs a kernel's threads.
//!
//! Stacks are large, since only the pages that a thread touches take memory. A guard page lies below
//! each, so each takes two of the few mappings that Linux allows a process. The stacks of waiting
//! threads therefore come from one pool, and a block waits its turn if too many are in use.

use std::cell::Cell;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};

use corosensei::stack::{self, DefaultStack, StackPointer};

/// The stack on which the threads of a block run until one of them waits.
const MAIN_BYTES: usize = 256 << 20;
/// The largest array that a kernel can declare. A debug build makes several copies of one.
const MAX_ARRAY_BYTES: usize = 32 << 20;
/// The address space that the waiting threads of a block share, unless they need more.
const BLOCK_BYTES: usize = 8 << 30;
/// The least that a waiting thread has beyond what the first has used.
const SPARE_BYTES: usize = 1 << 20;
/// The memory that the waiting threads of all blocks may use. One block may use twice as much.
const MAX_TOUCHED_BYTES: usize = 4 << 30;
/// Half of Linux's default limit of mappings.
const MAX_STACKS: usize = 16_384;
/// The stacks that are kept between launches: so many for each core, up to half of the most.
const KEPT_PER_CORE: usize = 1024;
/// Stacks that have been used to this depth are not kept.
const MAX_KEPT_DEPTH: usize = 64 << 10;
/// Stacks start at different places in this much room. At one place, the frames of all threads
/// would compete for the same few sets of the cache.
const STAGGER: usize = 64 << 10;

/// Returns a kernel's local array, and does not compile if that could overflow the stack.
#[doc(hidden)]
#[inline(always)]
pub const fn local_array<T, const N: usize>(array: [T; N]) -> [T; N] {
    const {
        assert!(
            size_of::<[T; N]>() <= MAX_ARRAY_BYTES,
            "a local array of device code has at most 32 MiB; keep larger data in a buffer"
        );
    }
    array
}

/// Whether address space is free, as it is unless the process has a limit on it.
static IS_ROOMY: LazyLock<bool> = LazyLock::new(|| {
    cfg_select! {
        unix => {
            let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
            // SAFETY: the call only writes to `limit`.
            unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
            limit.rlim_cur == libc::RLIM_INFINITY
        }
        _ => { true }
    }
});

pub struct Stack {
    memory: DefaultStack,
    offset: usize,
}

impl Stack {
    /// `number` chooses its place within [`STAGGER`].
    fn new(bytes: usize, number: usize) -> io::Result<Self> {
        let memory = DefaultStack::new(bytes + STAGGER)?;
        #[cfg(target_os = "linux")]
        {
            use stack::Stack as _;
            let start = memory.limit().get();
            let address = std::ptr::with_exposed_provenance_mut(start);
            // SAFETY: the range is this stack's, and the advice changes no contents. Without it, a
            // thread's first frame could take a huge page.
            unsafe { libc::madvise(address, memory.base().get() - start, libc::MADV_NOHUGEPAGE) };
        }
        Ok(Self { memory, offset: if cfg!(unix) { number * 7 * 64 % STAGGER } else { 0 } })
    }
}

thread_local! {
    static MAIN: Cell<Option<Stack>> = const { Cell::new(None) };
}

/// Runs `work` on this thread's own large stack.
pub fn on_main_stack(work: impl FnOnce()) -> io::Result<()> {
    let bytes = if *IS_ROOMY { MAIN_BYTES } else { MAIN_BYTES / 8 };
    // While the thread ends it has none, and after a panic it has lost it.
    let kept = MAIN.try_with(Cell::take).ok().flatten();
    let mut stack = kept.map_or_else(|| Stack::new(bytes, 0), Ok)?;
    corosensei::on_stack(&mut stack, work);
    let _ = MAIN.try_with(|main| main.set(Some(stack)));
    Ok(())
}

/// The stacks of one block's waiting threads.
struct Set {
    stacks: Vec<Stack>,
    /// The size of each.
    bytes: usize,
}

struct Pool {
    /// A fresh stack costs a thousand times as much as a barrier.
    idle: Vec<Set>,
    /// The stacks that blocks have reserved, and the memory that they expect to touch.
    reserved: usize,
    touched: usize,
    /// The process whose blocks those are, which after a `fork` is another.
    process: u32,
}

static POOL: Mutex<Pool> =
    Mutex::new(Pool { idle: Vec::new(), reserved: 0, touched: 0, process: 0 });
static RETURNED: Condvar = Condvar::new();

fn pool() -> MutexGuard<'static, Pool> {
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pool {
    /// Removes the oldest idle sets until the rest have at most `limit` stacks. The caller frees them.
    fn shrink(&mut self, limit: usize) -> Vec<Set> {
        let mut kept = 0;
        let fits = |set: &&Set| {
            kept += set.stacks.len();
            kept <= limit
        };
        let newest = self.idle.iter().rev().take_while(fits).count();
        self.idle.drain(..self.idle.len() - newest).collect()
    }
}

/// Frees the stacks that later launches are unlikely to need.
pub fn trim_stacks() {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    if HAS_GROWN.load(Ordering::Relaxed) && HAS_GROWN.swap(false, Ordering::Relaxed) {
        let surplus = pool().shrink((*CORES * KEPT_PER_CORE).min(MAX_STACKS / 2));
        drop(surplus);
    }
}

/// Whether a set has been returned since the pool was trimmed.
static HAS_GROWN: AtomicBool = AtomicBool::new(false);

/// A block's right to some stacks, which go back to the pool on drop.
pub struct Lease {
    set: Set,
    count: usize,
    /// The bytes that the block's first thread had used when it waited.
    depth: usize,
}

impl Lease {
    /// Waits until `count` stacks can be had, for threads that use about `depth` bytes.
    pub fn new(count: usize, depth: usize) -> io::Result<Self> {
        let touched = count.saturating_mul(depth);
        if touched > 2 * MAX_TOUCHED_BYTES {
            return Err(io::Error::other(format!("{count} threads need {depth} bytes each")));
        }
        let share = if *IS_ROOMY { (BLOCK_BYTES / (count + 1)).min(MAIN_BYTES) } else { 0 };
        let bytes = share.max((2 * depth + SPARE_BYTES).next_multiple_of(SPARE_BYTES));

        let mut pool = pool();
        if pool.process != std::process::id() {
            (pool.reserved, pool.touched, pool.process) = (0, 0, std::process::id());
        }
        let is_full = |pool: &mut Pool| {
            let fits =
                pool.reserved + count <= MAX_STACKS && pool.touched + touched <= MAX_TOUCHED_BYTES;
            !fits && pool.reserved > 0
        };
        let mut pool = RETURNED.wait_while(pool, is_full).unwrap_or_else(PoisonError::into_inner);
        pool.reserved += count;
        pool.touched += touched;
        let suits = |set: &Set| set.bytes >= bytes && set.stacks.len() <= count;
        let found = pool.idle.iter().rposition(suits).map(|index| pool.idle.remove(index));
        let room = MAX_STACKS.saturating_sub(pool.reserved);
        let surplus = pool.shrink(room);
        drop(pool);
        drop(surplus);
        Ok(Self { set: found.unwrap_or(Set { stacks: Vec::new(), bytes }), count, depth })
    }

    /// A stack for the waiting thread with this number.
    pub fn take(&mut self, number: usize) -> io::Result<Stack> {
        self.set.stacks.pop().map_or_else(|| Stack::new(self.set.bytes, number), Ok)
    }

    pub fn give_back(&mut self, stack: Stack) {
        self.set.stacks.push(stack);
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.depth > MAX_KEPT_DEPTH {
            self.set.stacks.clear();
        }
        let stacks = std::mem::take(&mut self.set.stacks);
        let mut pool = pool();
        if !stacks.is_empty() {
            pool.idle.push(Set { stacks, bytes: self.set.bytes });
            HAS_GROWN.store(true, Ordering::Relaxed);
        }
        pool.reserved -= self.count;
        pool.touched -= self.count * self.depth;
        RETURNED.notify_all();
    }
}

// SAFETY: this is a `DefaultStack`, guard page included, without an aligned part of its start.
unsafe impl stack::Stack for Stack {
    fn base(&self) -> StackPointer {
        StackPointer::new(self.memory.base().get() - self.offset)
            .expect("the offset lies in the stack")
    }

    fn limit(&self) -> StackPointer {
        self.memory.limit()
    }

    #[cfg(windows)]
    fn teb_fields(&self) -> stack::StackTebFields {
        self.memory.teb_fields()
    }

    #[cfg(windows)]
    fn update_teb_fields(&mut self, stack_limit: usize, guaranteed_stack_bytes: usize) {
        self.memory.update_teb_fields(stack_limit, guaranteed_stack_bytes);
    }
}
