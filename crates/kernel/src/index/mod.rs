//! Tokens, which prove that a thread owns an index, and the loops that yield them.
//!
//! Index `i` belongs to thread `(i / run) % threads`, whichever loop reaches it and however long
//! that loop is. No two threads hold tokens for one index, which is what makes `ViewMut` sound.

pub mod conversion;
mod groups;
mod number;
mod points;
pub(crate) mod runs;

use std::marker::PhantomData;

use vicugna_ir::BinaryOp;
use vicugna_ir::trace::Value;
use vicugna_macros::device;

pub use groups::{Group, GroupElements, Groups};
pub use points::ElementsIn;

use crate::__private::builtin::wrapping;
use crate::__private::methods::support::{for_each_element, for_each_some, is_certain};
use crate::{Acc, Lanes, Mask};

/// Ties a token to the accelerator that issued it, and so to its thread.
type Issuer<'a> = PhantomData<&'a *const ()>;

/// An index that this thread owns.
///
/// It mixes with `usize` in arithmetic and comparisons, and indexes arrays. A result such as `i + 1`
/// is a plain `usize`, which can read a `View` but not write a `ViewMut`. In device code, a variable
/// that holds a token can also be cast, bound a range, and stand where a `usize` is expected.
#[device]
#[derive(Clone, Copy)]
pub struct ElementIndex<'a> {
    index: usize,
    issuer: Issuer<'a>,
}

#[device]
impl ElementIndex<'_> {
    /// The index.
    pub fn get(self) -> usize {
        self.index
    }
}

/// The loop of [`Acc::elements`].
#[device]
#[derive(Debug)]
pub struct Elements<'a> {
    next: usize,
    /// The end of the current run, or `len` if that comes first.
    end: usize,
    len: usize,
    run: usize,
    /// The indices of other threads between two runs.
    gap: usize,
    has_one_run: bool,
    /// Whether it has given no element yet.
    is_fresh: bool,
    issuer: Issuer<'a>,
}

#[device]
impl Elements<'_> {
    /// `threads * run` does not overflow: `Grid::check` refuses such a launch.
    pub(crate) fn new(thread: usize, threads: usize, run: usize, len: usize) -> Self {
        let next = thread * run;
        let (end, gap) = (len.min(next + run), (threads - 1) * run);
        let has_one_run = gap >= len - end;
        Self { next, end, len, run, gap, has_one_run, is_fresh: true, issuer: PhantomData }
    }

    /// Becomes what it is just after it has given `index`.
    #[expect(dead_code, reason = "only a twin calls it")]
    fn resume_after(&mut self, index: usize) {
        let left_in_run = self.run - quotient_and_remainder(index, self.run).1;
        self.next = index;
        self.end = index + left_in_run.min(self.len - index);
        self.advance(1);
    }

    /// Becomes what it is when it has given all its elements.
    #[expect(dead_code, reason = "only a twin calls it")]
    fn exhaust(&mut self) {
        self.next = self.len;
        self.end = self.len;
        self.is_fresh = false;
    }

    /// The next indices, as far as they lie in one aligned group of `width`: the group's start,
    /// and their first and end in it.
    fn advance(&mut self, width: usize) -> Option<(usize, usize, usize)> {
        self.is_fresh = false;
        if self.is_strided() {
            let index = self.next;
            self.next = index.saturating_add(self.gap + 1);
            return if index < self.len { Some((index, 0, 1)) } else { None };
        }
        if self.next >= self.end {
            if width == 1 && self.is_plain() || self.gap >= self.len - self.end {
                return None;
            }
            self.start_next_run();
        }
        let first = self.next % width;
        let base = self.next - first;
        let end = if width == 1 { 1 } else { width.min(self.end - base) };
        self.next = base + end;
        Some((base, first, end))
    }

    /// Moves on to the thread's next run, which exists.
    fn start_next_run(&mut self) {
        self.next = self.end + self.gap;
        self.end = self.next + self.run.min(self.len - self.next);
    }

    /// Whether this is a CPU's usual loop. As the answer never changes, rustc writes that loop apart,
    /// and can then vectorise it.
    #[traced_as(unsafe { false })]
    fn is_plain(&self) -> bool {
        self.has_one_run
    }

    /// Whether this is a GPU's usual loop, which needs fewer registers when it is written apart.
    #[traced_as(unsafe { self.run == 1 })]
    fn is_strided(&self) -> bool {
        false
    }
}

/// `(dividend / divisor, dividend % divisor)`, for a divisor that cannot be zero. Its twin has no check.
#[device]
#[builtin(unsafe { |tracer, arguments| {
    let [quotient, remainder] = [BinaryOp::Div, BinaryOp::Rem].map(|op| wrapping(tracer, op, arguments));
    Ok(Value::tuple([quotient?, remainder?]))
} })]
fn quotient_and_remainder(dividend: usize, divisor: usize) -> (usize, usize) {
    (dividend / divisor, dividend % divisor)
}

#[device]
impl<'a> Elements<'a> {
    fn next_token(&mut self) -> Option<ElementIndex<'a>> {
        let (index, ..) = self.advance(1)?;
        Some(ElementIndex { index, issuer: PhantomData })
    }
}

impl<'a> Iterator for Elements<'a> {
    type Item = ElementIndex<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.next_token()
    }
}

#[device(unsafe twins_only)]
impl<'a> Iterator for Elements<'a> {
    fn next(&mut self) -> Option<ElementIndex<'a>> {
        self.next_token()
    }

    /// A whole loop is a construct of the IR, so that a backend can share out its elements as suits it.
    fn __each(&mut self, body: &dyn Fn(ElementIndex<'a>)) {
        if !is_certain(self.is_fresh) {
            return for_each_some(&|| self.next_token(), body);
        }
        for_each_element(self.len, &|index| {
            self.resume_after(index);
            body(ElementIndex { index, issuer: PhantomData });
        });
        self.exhaust();
    }
}

/// Consecutive indices that this thread owns, one to a lane.
///
/// At the end of the data some lanes are idle. They load unspecified numbers and store nothing.
#[device]
#[derive(Debug)]
pub struct LaneIndex<'a, A> {
    /// The index of lane 0, a multiple of `A::LANES`.
    pub(crate) base: usize,
    /// The lanes `first..end` are active, and there is at least one.
    pub(crate) first: usize,
    pub(crate) end: usize,
    issuer: PhantomData<&'a *const A>,
}

impl<A> Clone for LaneIndex<'_, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for LaneIndex<'_, A> {}

#[device]
impl<A: Acc> LaneIndex<'_, A> {
    /// The last index that is active.
    pub(crate) fn last(self) -> usize {
        self.base + (self.end - 1)
    }

    /// Whether every lane is active.
    pub(crate) fn is_whole(self) -> bool {
        self.end - self.first == A::LANES
    }

    /// The lanes that are active.
    #[builtin(unsafe { |_, _| Ok(Value::scalar(true)) })]
    pub fn active(self) -> A::Mask {
        let lane = lane_numbers::<A>();
        lane.at_least(self.first as u32) & lane.less_than(self.end as u32)
    }

    /// The index of each lane. An idle lane has that of an active one, so all are in bounds.
    ///
    /// An index that does not fit a `u32` is a failure.
    #[track_caller]
    pub fn indices(self) -> A::U32 {
        let last = self.last();
        assert!(last <= u32::MAX as usize, "the index {last} does not fit the `u32` of a lane");
        let all = lane_numbers::<A>() + self.base as u32;
        if self.is_whole() { all } else { self.active().select(all, A::U32::splat(last as u32)) }
    }
}

/// 0 in the first lane, 1 in the second, and so on.
#[device]
#[traced_as(unsafe { A::U32::splat(0) })]
fn lane_numbers<A: Acc>() -> A::U32 {
    A::U32::load(
        &const {
            let mut numbers = [0; crate::BATCH];
            let mut lane = 0;
            while lane < numbers.len() {
                numbers[lane] = lane as u32;
                lane += 1;
            }
            numbers
        },
    )
}

/// The loop of [`Acc::lanes`].
#[device]
#[derive(Debug)]
pub struct LaneRuns<'a, A> {
    elements: Elements<'a>,
    width: PhantomData<A>,
}

#[device]
impl<'a, A> LaneRuns<'a, A> {
    pub(crate) fn new(elements: Elements<'a>) -> Self {
        Self { elements, width: PhantomData }
    }
}

#[device]
impl<'a, A: Acc> Iterator for LaneRuns<'a, A> {
    type Item = LaneIndex<'a, A>;

    fn next(&mut self) -> Option<Self::Item> {
        let (base, first, end) = self.elements.advance(A::LANES)?;
        Some(LaneIndex { base, first, end, issuer: PhantomData })
    }
}
