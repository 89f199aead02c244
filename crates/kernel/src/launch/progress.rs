//! How far a kernel had got when it panicked on a CPU. `#[kernel]` writes the code that uses this.

use std::cell::Cell;
use std::ops::{Deref, Range};

use crate::{ElementIndex, LaneIndex};

thread_local! {
    static AT_PANIC: Cell<Option<Progress>> = const { Cell::new(None) };
}

/// Where a kernel's source is.
#[derive(Debug)]
pub struct KernelLines {
    /// The file.
    pub file: &'static str,
    /// The line on which it starts.
    pub first: u32,
    /// The number of its other lines.
    pub more: u32,
}

/// A place in a kernel's own body, and what the thread was working on there.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    kernel: &'static KernelLines,
    /// The line of the statement, or 0 if the kernel has ended.
    statement: u32,
    elements: HeldElements,
}

impl Progress {
    /// That of the first kernel that has panicked on this thread since the last call.
    pub fn take() -> Option<Self> {
        AT_PANIC.take()
    }

    /// The file and line of the statement, unless a failure at `failure` lies in the kernel itself.
    pub fn caller_of(&self, failure: Option<&(String, u32)>) -> Option<(&'static str, u32)> {
        let KernelLines { file, first, more } = *self.kernel;
        let is_in_kernel = failure.is_some_and(|(its_file, line)| {
            its_file == file && (first..=first + more).contains(line)
        });
        (!is_in_kernel).then_some((file, self.statement))
    }

    /// The elements of the innermost loop over the thread's own, if there is one.
    pub fn elements(&self) -> Range<usize> {
        self.elements.start..self.elements.end
    }
}

/// The range of a token's indices.
#[derive(Clone, Copy, Debug)]
pub struct HeldElements {
    start: usize,
    end: usize,
}

impl HeldElements {
    /// Outside every loop over tokens.
    pub const NONE: Self = Self { start: 0, end: 0 };
}

/// A local variable of each kernel, which publishes its progress if a panic unwinds it.
#[derive(Debug)]
pub struct ProgressGuard(Progress);

impl ProgressGuard {
    /// For a kernel that starts.
    #[inline(always)]
    pub fn new(kernel: &'static KernelLines) -> Self {
        Self(Progress { kernel, statement: 0, elements: HeldElements::NONE })
    }

    /// Notes that the statement on this line starts.
    #[inline(always)]
    pub fn note(&mut self, line: u32, elements: HeldElements) {
        self.0.statement = line;
        self.0.elements = elements;
    }

    /// Notes that the kernel ends. The compiler then sees that only a panic reads the notes.
    #[inline(always)]
    pub fn finish(&mut self) {
        self.0.statement = 0;
    }
}

// Keep this to one test and one call with a few numbers. LLVM inlines only the smallest drops into
// the paths of panics. If it does not, the guard lives in memory, and no loop of a kernel is vectorised.
impl Drop for ProgressGuard {
    #[inline(always)]
    fn drop(&mut self) {
        if self.0.statement != 0 {
            publish(self.0.kernel, self.0.statement, self.0.elements);
        }
    }
}

/// The threads that wait at a barrier unwind after the one that failed, so only the first counts.
#[cold]
#[inline(never)]
fn publish(kernel: &'static KernelLines, statement: u32, elements: HeldElements) {
    if std::thread::panicking() && AT_PANIC.get().is_none() {
        AT_PANIC.set(Some(Progress { kernel, statement, elements }));
    }
}

/// The item of a loop. Unless it is a token, method calls go on to `OtherItem`.
#[derive(Debug)]
pub struct LoopItem<'a, T>(pub &'a T);

impl LoopItem<'_, ElementIndex<'_>> {
    /// The token's index.
    #[inline(always)]
    pub fn elements(&self, _outer: HeldElements) -> HeldElements {
        HeldElements { start: self.0.get(), end: self.0.get() + 1 }
    }
}

impl<A> LoopItem<'_, LaneIndex<'_, A>> {
    /// The indices of the active lanes.
    #[inline(always)]
    pub fn elements(&self, _outer: HeldElements) -> HeldElements {
        let LaneIndex { base, first, end, .. } = *self.0;
        HeldElements { start: base + first, end: base + end }
    }
}

/// An item that is no token.
#[derive(Debug)]
pub struct OtherItem;

impl OtherItem {
    /// Those of the loop around this one.
    #[inline(always)]
    pub fn elements(&self, outer: HeldElements) -> HeldElements {
        outer
    }
}

impl<T> Deref for LoopItem<'_, T> {
    type Target = OtherItem;

    #[inline(always)]
    fn deref(&self) -> &OtherItem {
        &OtherItem
    }
}
