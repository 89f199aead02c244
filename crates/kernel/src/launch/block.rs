//! A block on a CPU: its threads take turns on one thread of the operating system.
//!
//! They run one after another on one stack, until one has to wait for the others. Only
//! then do those become coroutines, so a kernel that never waits pays nothing.

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::{io, ptr};

use corosensei::{CoroutineResult, Yielder};

use super::scheduler::{Scheduler, Wait, Worker};
use super::stack::{Lease, Stack};

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line {
    _bytes: [u8; 64],
}

/// Zeroed memory that is only ever used through its address.
struct SharedMemory {
    _lines: Vec<Line>,
    address: u64,
}

impl SharedMemory {
    fn new(bytes: usize) -> Self {
        let mut lines = Vec::new();
        let fits = lines.try_reserve_exact(bytes.div_ceil(64)).is_ok();
        assert!(fits, "cannot allocate {bytes} bytes of shared memory");
        lines.resize(bytes.div_ceil(64), Line { _bytes: [0; 64] });
        Self { address: lines.as_mut_ptr().expose_provenance() as u64, _lines: lines }
    }
}

/// A type that is unique to one use of `shared!`, and the type that it declares.
type Declaration = (TypeId, TypeId);
type Coroutine = corosensei::Coroutine<(), Wait, (), Stack>;
type Body<'a> = &'a dyn Fn(Member);

/// The state of the block that is running, which the next one reuses.
pub struct Block {
    /// Dropped first, since a suspended thread refers to the rest. Worker `n` is at `n - 1`.
    coroutines: RefCell<Vec<Option<Coroutine>>>,
    /// The stacks of the coroutines, once a thread has waited.
    lease: RefCell<Option<Lease>>,
    threads: usize,
    started: Cell<usize>,
    /// Whether some thread has waited, so that the scheduler is in use.
    cooperates: Cell<bool>,
    scheduler: RefCell<Scheduler>,
    /// Points at the `Body` of [`Self::run`], while that runs.
    body: Cell<*const ()>,
    arrays: RefCell<Vec<(Declaration, SharedMemory)>>,
    dynamic: (SharedMemory, usize),
}

impl Block {
    pub fn new(threads: usize, warp_size: usize, shared_bytes: usize) -> Self {
        Self {
            coroutines: RefCell::default(),
            lease: RefCell::default(),
            threads,
            started: Cell::new(0),
            cooperates: Cell::new(false),
            scheduler: RefCell::new(Scheduler::new(threads, warp_size)),
            body: Cell::new(ptr::null()),
            arrays: RefCell::default(),
            dynamic: (SharedMemory::new(shared_bytes), shared_bytes),
        }
    }

    /// Runs one block. `body` runs threads for as long as its member can start one.
    #[inline]
    pub fn run(&self, body: Body<'_>) {
        /// After a panic, the waiting threads must unwind while `body` lives.
        struct Ending<'a>(&'a Block);
        impl Drop for Ending<'_> {
            #[inline]
            fn drop(&mut self) {
                if self.0.cooperates.replace(false) {
                    self.0.coroutines.borrow_mut().clear();
                }
            }
        }
        let _ending = Ending(self);
        self.started.set(0);
        self.body.set(ptr::from_ref(&body).cast());
        body(Member { block: self, yielder: ptr::null(), thread: 0 });
        if self.cooperates.get() {
            self.schedule(false);
        }
    }

    /// Runs the other workers until it is the turn of the one on this stack, or, if that one is
    /// not waiting, until all have ended.
    #[track_caller]
    fn schedule(&self, is_waiting: bool) {
        // A coroutine never touches this list, so the borrow may last while one runs.
        let mut coroutines = self.coroutines.borrow_mut();
        let mut next = self.scheduler.borrow_mut().next();
        loop {
            let worker = match next {
                Some(0) => return,
                Some(worker) => worker,
                None if self.started.get() < self.threads => self.spawn(&mut coroutines),
                None if !is_waiting && self.scheduler.borrow().is_done() => return,
                None => panic!(
                    "deadlock: some threads of a warp wait at a barrier, and others in a warp operation"
                ),
            };
            // The thread says what it waits for, rather than doing the books itself. The CPU can
            // then find the next thread without waiting for anything on this one's stack.
            let slot = &mut coroutines[worker - 1];
            let outcome = slot.as_mut().map(|coroutine| coroutine.resume(()));
            let mut scheduler = self.scheduler.borrow_mut();
            match outcome {
                Some(CoroutineResult::Yield(wait)) => scheduler.arrive(worker, wait),
                _ => {
                    if let (Some(done), Some(lease)) = (slot.take(), &mut *self.lease.borrow_mut())
                    {
                        lease.give_back(done.into_stack());
                    }
                }
            }
            next = scheduler.next();
        }
    }

    fn take_stack(&self, number: usize) -> io::Result<Stack> {
        let mut lease = self.lease.borrow_mut();
        let lease = match &mut *lease {
            Some(lease) => lease,
            none => {
                // The first thread's frames lie between the `Body` of `run` and this variable.
                let depth = self.body.get().addr().abs_diff(ptr::from_ref(&number).addr());
                none.insert(Lease::new(self.threads - 1, depth)?)
            }
        };
        lease.take(number)
    }

    #[track_caller]
    fn spawn(&self, coroutines: &mut Vec<Option<Coroutine>>) -> Worker {
        let stack = match self.take_stack(coroutines.len()) {
            Ok(stack) => stack,
            Err(error) => panic!(
                "no stack for a waiting thread ({error}); use smaller blocks or smaller local arrays"
            ),
        };
        let (block, body) = (ptr::from_ref(self), self.body.get());
        coroutines.push(Some(Coroutine::with_stack(
            stack,
            move |yielder: &Yielder<(), Wait>, ()| {
                // SAFETY: a coroutine is resumed only inside the `run` that set this pointer.
                let body = unsafe { *body.cast::<Body<'_>>() };
                body(Member { block, yielder, thread: 0 });
            },
        )));
        coroutines.len()
    }
}

/// A thread's handle on its block. It lives in an accelerator, and so only while the thread runs.
#[derive(Clone, Copy)]
pub struct Member {
    block: *const Block,
    /// Null on the stack of [`Block::run`], which is worker 0.
    yielder: *const Yielder<(), Wait>,
    thread: usize,
}

impl Member {
    #[inline(always)]
    fn block(&self) -> &Block {
        // SAFETY: members exist only inside `Block::run`, which borrows the block.
        unsafe { &*self.block }
    }

    /// Becomes the next thread that nothing has started, if there is one.
    #[inline(always)]
    pub(super) fn start_thread(&mut self) -> Option<usize> {
        self.thread = self.block().started.get();
        (self.thread < self.block().threads).then(|| self.block().started.replace(self.thread + 1))
    }

    #[inline(always)]
    pub(super) fn end_thread(self) {
        if self.block().cooperates.get() {
            self.block().scheduler.borrow_mut().end(self.thread);
        }
    }

    /// Tells the scheduler what this thread waits for, and returns when that has happened.
    #[inline(always)]
    #[track_caller]
    fn wait(self, wait: Wait) {
        // SAFETY: a yielder lives as long as the coroutine on whose stack this thread runs.
        if let Some(yielder) = unsafe { self.yielder.as_ref() } {
            return yielder.suspend(wait);
        }
        let block = self.block();
        if !block.cooperates.replace(true) {
            block.scheduler.borrow_mut().start(self.thread);
        }
        block.scheduler.borrow_mut().arrive(0, wait);
        block.schedule(true);
    }

    /// Waits for the block, and returns the number of votes.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn barrier(self, vote: bool) -> u32 {
        if self.block().threads == 1 {
            return vote.into();
        }
        self.wait(Wait::Barrier(vote));
        self.block().scheduler.borrow().votes()
    }

    /// Waits for the warp. Returns a bit for each lane that gave a value other than zero, and the
    /// value that `lane` gave.
    #[inline]
    #[track_caller]
    pub(crate) fn exchange(self, value: u64, lane: usize) -> (u64, u64) {
        self.wait(Wait::Warp(self.thread as u32, value));
        self.block().scheduler.borrow().exchanged(self.thread, lane)
    }

    /// The address of a static shared array.
    #[inline]
    pub(crate) fn shared(self, declaration: Declaration, bytes: usize) -> u64 {
        let mut arrays = self.block().arrays.borrow_mut();
        match arrays.iter().find(|array| array.0 == declaration) {
            Some(array) => array.1.address,
            None => arrays.push_mut((declaration, SharedMemory::new(bytes))).1.address,
        }
    }

    /// The address and size of the dynamic shared memory.
    #[inline]
    pub(crate) fn dynamic_shared(self) -> (u64, usize) {
        let (memory, bytes) = &self.block().dynamic;
        (memory.address, *bytes)
    }
}
