//! A kernel's loop over its elements as two loops on a CPU: over the thread's runs, and within each.
//!
//! The inner loop only counts, so rustc can vectorise it. `#[kernel]` writes the code that uses this.

use std::iter::{Once, once};
use std::marker::PhantomData;
use std::ops::Range;

use super::points::point_at;
use super::{ElementIndex, Elements, ElementsIn, Issuer};

/// What a loop goes over. Unless it is [`Elements`] or [`ElementsIn`], the method of [`OneRun`] applies.
#[derive(Debug)]
pub struct LoopItems<I>(pub I);

impl<'a> LoopItems<Elements<'a>> {
    /// The thread's runs.
    #[inline(always)]
    pub fn runs(self) -> Runs<'a> {
        Runs(self.0)
    }
}

impl<'a, const D: usize> LoopItems<ElementsIn<'a, D>> {
    /// The thread's runs, cut where a row ends.
    #[inline(always)]
    pub fn runs(self) -> Rows<'a, D> {
        Rows { runs: Runs(self.0.elements), rest: 0..0, extent: self.0.extent }
    }
}

/// Makes one run of the items of any other type that has a method `elements` or `elements_in`.
pub trait OneRun<I: IntoIterator> {
    /// That run.
    fn runs(self) -> Once<Run<I::IntoIter>>;
}

impl<I: IntoIterator> OneRun<I> for LoopItems<I> {
    #[inline(always)]
    fn runs(self) -> Once<Run<I::IntoIter>> {
        once(Run { items: self.0.into_iter(), has_ended: false })
    }
}

/// The runs of consecutive elements that a thread owns.
#[derive(Debug)]
pub struct Runs<'a>(Elements<'a>);

impl<'a> Iterator for Runs<'a> {
    type Item = Run<Tokens<'a>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let elements = &mut self.0;
        if elements.next >= elements.end {
            if elements.gap >= elements.len - elements.end {
                return None;
            }
            elements.start_next_run();
        }
        let indices = elements.next..elements.end;
        elements.next = elements.end;
        Some(Run { items: Tokens { indices, issuer: PhantomData }, has_ended: false })
    }
}

/// The tokens of one run.
#[derive(Debug)]
pub struct Tokens<'a> {
    indices: Range<usize>,
    issuer: Issuer<'a>,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = ElementIndex<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        Some(ElementIndex { index: self.indices.next()?, issuer: self.issuer })
    }
}

/// The parts of rows that a thread owns.
#[derive(Debug)]
pub struct Rows<'a, const D: usize> {
    runs: Runs<'a>,
    /// What is left of the current run.
    rest: Range<usize>,
    extent: [usize; D],
}

impl<'a, const D: usize> Iterator for Rows<'a, D> {
    type Item = Run<Points<'a, D>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.rest.is_empty() {
            self.rest = self.runs.next()?.items.indices;
        }
        let start = self.rest.start;
        let point = point_at(start, self.extent);
        let left_in_row = self.extent.last().zip(point.last()).map_or(1, |(width, x)| width - x);
        self.rest.start += left_in_row.min(self.rest.len());
        let tokens = Tokens { indices: start..self.rest.start, issuer: PhantomData };
        Some(Run { items: Points { tokens, point }, has_ended: false })
    }
}

/// The tokens of one part of a row, with their coordinates.
#[derive(Debug)]
pub struct Points<'a, const D: usize> {
    tokens: Tokens<'a>,
    point: [usize; D],
}

impl<'a, const D: usize> Iterator for Points<'a, D> {
    type Item = (ElementIndex<'a>, [usize; D]);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let item = (self.tokens.next()?, self.point);
        if let Some(x) = self.point.last_mut() {
            *x += 1;
        }
        Some(item)
    }
}

/// The items of the inner loop.
#[derive(Debug)]
pub struct Run<I> {
    items: I,
    /// Whether the loop has come to their end, and was not left by `break`.
    pub has_ended: bool,
}

impl<I: Iterator> Iterator for Run<I> {
    type Item = I::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<I::Item> {
        let item = self.items.next();
        self.has_ended = item.is_none();
        item
    }
}
