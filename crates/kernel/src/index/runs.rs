//! A kernel's loop over its elements as two loops on a CPU: over the thread's runs, and within each.
//!
//! The inner loop only counts, so rustc can vectorise it. `#[kernel]` writes the code that uses this.

use std::iter::{Once, once};
use std::marker::PhantomData;
use std::ops::Range;

use super::{ElementIndex, Elements, Issuer};

/// What a loop goes over. Unless it is [`Elements`], the method of [`OneRun`] applies.
#[derive(Debug)]
pub struct LoopItems<I>(pub I);

impl<'a> LoopItems<Elements<'a>> {
    /// The thread's runs.
    #[inline(always)]
    pub fn runs(self) -> Runs<'a> {
        Runs(self.0)
    }
}

/// Makes one run of the items of any other type that has a method `elements`.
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
