//! What a child inherits from `fork`: the parent's memory, but none of its threads.

use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Once, OnceLock};

use crate::Error;

/// The forks between the first process and this one.
static GENERATION: AtomicUsize = AtomicUsize::new(0);

/// The process in which something was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Process(usize);

impl Process {
    pub fn current() -> Self {
        static IS_COUNTING: Once = Once::new();
        IS_COUNTING.call_once(count_forks);
        Self(GENERATION.load(Ordering::Relaxed))
    }

    /// Whether the caller is in a child of this process.
    pub fn is_ancestor(self) -> bool {
        self.0 != GENERATION.load(Ordering::Relaxed)
    }

    /// Refuses the use of something that the caller has inherited.
    pub fn check(self) -> Result<(), Error> {
        if self.is_ancestor() { Err(Error::Forked) } else { Ok(()) }
    }
}

#[cfg(unix)]
fn count_forks() {
    extern "C" fn in_child() {
        GENERATION.fetch_add(1, Ordering::Relaxed);
    }
    // SAFETY: the handler only changes an atomic, which is allowed straight after a fork.
    unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
}

#[cfg(not(unix))]
fn count_forks() {}

/// A value that owns threads, and so is made anew in each child of `fork`. A child leaks its parent's.
#[derive(Debug)]
pub struct PerProcess<T> {
    process: Process,
    value: ManuallyDrop<T>,
    in_child: OnceLock<Box<Self>>,
}

impl<T> PerProcess<T> {
    /// The value for this process.
    pub fn new(value: T) -> Self {
        Self {
            process: Process::current(),
            value: ManuallyDrop::new(value),
            in_child: OnceLock::new(),
        }
    }

    /// The value for the caller's process, which `make` gives if there is none yet.
    pub fn get<E>(&self, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
        if !self.process.is_ancestor() {
            return Ok(&self.value);
        }
        if let Some(in_child) = self.in_child.get() {
            return in_child.get(make);
        }
        let made = Box::new(Self::new(make()?));
        Ok(&self.in_child.get_or_init(|| made).value)
    }
}

impl<T> Drop for PerProcess<T> {
    fn drop(&mut self) {
        if !self.process.is_ancestor() {
            // SAFETY: nothing uses the value after this.
            unsafe { ManuallyDrop::drop(&mut self.value) }
        }
    }
}
