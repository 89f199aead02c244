//! The stacks of threads that wait.

use std::cell::{Cell, RefCell};
use std::io;

use corosensei::stack::{self, DefaultStack, StackPointer};

/// Address space that a thread may use; only the pages that it touches take memory.
const BYTES: usize = 1 << 20;
/// Stacks start at different places in this much room. At one place, the frames of all threads
/// would compete for the same few sets of the cache.
const STAGGER: usize = 64 << 10;

thread_local! {
    /// A fresh stack costs a thousand times as much as a barrier.
    static POOL: RefCell<Vec<Stack>> = const { RefCell::new(Vec::new()) };
    static NEXT_OFFSET: Cell<usize> = const { Cell::new(0) };
}

pub struct Stack {
    memory: DefaultStack,
    offset: usize,
}

impl Stack {
    pub fn take() -> io::Result<Self> {
        POOL.with_borrow_mut(Vec::pop).map(Ok).unwrap_or_else(|| {
            let offset = NEXT_OFFSET.replace((NEXT_OFFSET.get() + 7 * 64) % STAGGER);
            Ok(Self {
                memory: DefaultStack::new(BYTES + STAGGER)?,
                offset: if cfg!(unix) { offset } else { 0 },
            })
        })
    }

    pub fn recycle(self) {
        POOL.with_borrow_mut(|pool| pool.push(self));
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
