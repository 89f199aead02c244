//! Elements in groups, one for each pass of a block, as CMSSW's `uniform_groups` has them.

use std::marker::PhantomData;

use vicugna_macros::device;

use super::{ElementIndex, Issuer};

/// The loop of [`Acc::groups`](crate::Acc::groups).
#[device]
#[derive(Debug)]
pub struct Groups<'a> {
    next: Group<'a>,
    blocks: usize,
}

/// As many consecutive elements as a block takes at once.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Group<'a> {
    index: usize,
    /// The elements in a group, and in the whole loop.
    size: usize,
    len: usize,
    /// This thread's part of each group.
    first: usize,
    run: usize,
    issuer: Issuer<'a>,
}

#[device]
impl Groups<'_> {
    pub(crate) fn new(
        [block, blocks]: [usize; 2],
        [thread, threads]: [usize; 2],
        run: usize,
        len: usize,
    ) -> Self {
        let next = Group {
            index: block,
            size: threads * run,
            len,
            first: thread * run,
            run,
            issuer: PhantomData,
        };
        Self { next, blocks }
    }
}

#[device]
impl<'a> Iterator for Groups<'a> {
    type Item = Group<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        let group = self.next;
        if group.index >= group.len.div_ceil(group.size) {
            return None;
        }
        self.next.index = group.index.saturating_add(self.blocks);
        Some(group)
    }
}

#[device]
impl<'a> Group<'a> {
    /// Its number among all groups.
    pub fn index(&self) -> usize {
        self.index
    }

    /// This thread's elements in it, each with its index in the group. There may be none.
    pub fn elements(&self) -> GroupElements<'a> {
        let start = self.index * self.size;
        let end = (self.first + self.run).min(self.len - start);
        GroupElements { start, next: self.first, end, issuer: PhantomData }
    }
}

/// The loop of [`Group::elements`].
#[device]
#[derive(Debug)]
pub struct GroupElements<'a> {
    start: usize,
    next: usize,
    end: usize,
    issuer: Issuer<'a>,
}

#[device]
impl<'a> Iterator for GroupElements<'a> {
    type Item = (ElementIndex<'a>, usize);

    fn next(&mut self) -> Option<Self::Item> {
        let local = self.next;
        if local >= self.end {
            return None;
        }
        self.next += 1;
        Some((ElementIndex { index: self.start + local, issuer: PhantomData }, local))
    }
}
