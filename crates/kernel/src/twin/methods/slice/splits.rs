//! The iterators that split a slice where a test holds.

use std::slice;

use vicugna_macros::device;

use super::super::support::{fields, from_fields, mirrors, retyped};

#[device]
pub struct Splitting<'a, T, P> {
    rest: &'a [T],
    test: P,
    /// The most parts that are still to come.
    parts: usize,
}

/// The next part before a separator, from the back or the front.
#[device(unsafe twins_only)]
fn separated<'a, T, P: FnMut(&T) -> bool>(
    state: &mut Splitting<'a, T, P>,
    from_back: bool,
) -> Option<&'a [T]> {
    state.parts = state.parts.checked_sub(1)?;
    let rest = state.rest;
    let test = |element| (state.test)(element);
    let found = match state.parts {
        0 => None,
        _ if from_back => rest.iter().rposition(test),
        _ => rest.iter().position(test),
    };
    let Some(index) = found else {
        state.parts = 0;
        return Some(rest);
    };
    let (before, after) = (&rest[..index], &rest[index + 1..]);
    state.rest = if from_back { before } else { after };
    Some(if from_back { after } else { before })
}

/// The next `len` elements, unless none is left.
#[device(unsafe twins_only)]
fn leading<'a, T, P>(state: &mut Splitting<'a, T, P>, len: usize) -> Option<&'a [T]> {
    let (part, rest) = state.rest.split_at(len.min(state.rest.len()));
    state.rest = rest;
    (!part.is_empty()).then_some(part)
}

macro_rules! iterators {
    ($($($ty:ident),*: $bound:path, |$state:ident| $next:expr;)*) => {$($(
        mirrors!(['a, T, P: $bound] slice::$ty<'a, T, P> => Splitting<'a, T, P>;);

        #[device(unsafe twins_only)]
        impl<'a, T, P: $bound> Iterator for slice::$ty<'a, T, P> {
            fn next(&mut self) -> Option<Self::Item> {
                let $state = fields(self);
                retyped($next)
            }
        }
    )*)*};
}

iterators! {
    Split, SplitMut, SplitN, SplitNMut: FnMut(&T) -> bool, |state| separated(state, false);
    RSplit, RSplitMut, RSplitN, RSplitNMut: FnMut(&T) -> bool, |state| separated(state, true);
    SplitInclusive, SplitInclusiveMut: FnMut(&T) -> bool, |state| {
        let last = state.rest.iter().position(|element| (state.test)(element));
        leading(state, last.map_or(usize::MAX, |last| last + 1))
    };
    ChunkBy, ChunkByMut: FnMut(&T, &T) -> bool, |state| {
        let last = state.rest.windows(2).position(|pair| !(state.test)(&pair[0], &pair[1]));
        leading(state, last.map_or(usize::MAX, |last| last + 1))
    };
}

macro_rules! from_the_back {
    ($($ty:ident: $from_back:literal),*) => {$(
        #[device(unsafe twins_only)]
        impl<'a, T, P: FnMut(&T) -> bool> DoubleEndedIterator for slice::$ty<'a, T, P> {
            fn next_back(&mut self) -> Option<Self::Item> {
                retyped(separated(fields(self), $from_back))
            }
        }
    )*};
}

from_the_back!(Split: true, SplitMut: true, RSplit: false, RSplitMut: false);

macro_rules! methods {
    (
        $($name:ident, $name_mut:ident($($parts:ident)?) -> $ty:ident, $ty_mut:ident: $bound:path;)*
    ) => {
        #[device(unsafe twins_only)]
        #[named(SplitMethods)]
        impl<T> [T] {$(
            fn $name<P: $bound>(&self, $($parts: usize,)? test: P) -> slice::$ty<'_, T, P> {
                from_fields(Splitting { rest: self, test, parts: usize::MAX $(.min($parts))? })
            }

            fn $name_mut<P: $bound>(&mut self, $($parts: usize,)? test: P) -> slice::$ty_mut<'_, T, P> {
                retyped(self.$name($($parts,)? test))
            }
        )*}
    };
}

methods! {
    split, split_mut() -> Split, SplitMut: FnMut(&T) -> bool;
    rsplit, rsplit_mut() -> RSplit, RSplitMut: FnMut(&T) -> bool;
    splitn, splitn_mut(parts) -> SplitN, SplitNMut: FnMut(&T) -> bool;
    rsplitn, rsplitn_mut(parts) -> RSplitN, RSplitNMut: FnMut(&T) -> bool;
    split_inclusive, split_inclusive_mut() -> SplitInclusive, SplitInclusiveMut: FnMut(&T) -> bool;
    chunk_by, chunk_by_mut() -> ChunkBy, ChunkByMut: FnMut(&T, &T) -> bool;
}
