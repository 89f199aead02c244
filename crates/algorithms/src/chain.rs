//! Chains on the host: their start, and the steps that run nothing yet.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use vicugna_kernel::{Element, Float, Soa, SoaField};
use vicugna_memory::{Aosoa, Buffer, Jagged, List, SoaBuffer, Transfer};
use vicugna_runtime::{Backend, Error, Queue};
use vicugna_workdiv::WorkDiv;

use crate::closure::Static;
use crate::steps::adaptors::{Enumerate, FilterMap, Map, Where, Zip};
use crate::steps::lanes::LaneMap;
use crate::steps::sources::{Listed, Numbers, Records, SoaRows, Values};
use crate::{Apply, ApplyToLanes, Capture, Closure, Dense, Items, LaneItems, Rows, Target};

/// The number of a chain's places, as far as the host knows it.
#[derive(Clone, Copy, Debug)]
pub enum Length {
    Exact(usize),
    AtMost(usize),
}

impl Length {
    pub fn most(self) -> usize {
        let (Self::Exact(len) | Self::AtMost(len)) = self;
        len
    }

    /// That of two things which must be equally long. What the host cannot tell, a kernel checks.
    pub fn with(self, other: Self) -> Result<Self, Error> {
        match (self, other) {
            (Self::AtMost(a), Self::AtMost(b)) => Ok(Self::AtMost(a.min(b))),
            (Self::Exact(a), Self::Exact(b)) if a == b => Ok(self),
            (Self::Exact(len), Self::AtMost(most)) | (Self::AtMost(most), Self::Exact(len))
                if len <= most =>
            {
                Ok(Self::Exact(len))
            }
            _ => Err(Error::LengthMismatch(self.most(), other.most())),
        }
    }
}

/// Items `S` that a queue is to work on, with the collections and values `O` that they come from.
///
/// Like an iterator it does nothing until an algorithm ends it, which also reports its errors. An
/// algorithm may run the steps more than once for an item.
#[must_use = "a chain does nothing until an algorithm such as `collect` or `reduce` ends it"]
pub struct Chain<'a, B: Backend, S, O> {
    pub(crate) queue: &'a Queue<B>,
    pub(crate) operands: O,
    pub(crate) length: Result<Length, Error>,
    pub(crate) division: Option<WorkDiv>,
    items: PhantomData<fn() -> S>,
}

impl<B: Backend, S, O> fmt::Debug for Chain<'_, B, S, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chain").field("length", &self.length).finish_non_exhaustive()
    }
}

impl<'a, B: Backend, S: Items, O> Chain<'a, B, S, O> {
    pub(crate) fn new(queue: &'a Queue<B>, operands: O, length: Length) -> Self {
        Self { queue, operands, length: Ok(length), division: None, items: PhantomData }
    }

    /// A chain that keeps what was `made` for it, or else the error.
    pub(crate) fn owning<M>(
        queue: &'a Queue<B>,
        made: Result<M, Error>,
        length: Length,
        operands: impl FnOnce(Option<M>) -> O,
    ) -> Self {
        let checked = made.as_ref().map(|_| length).map_err(Error::clone);
        Self { length: checked, ..Self::new(queue, operands(made.ok()), length) }
    }

    /// The most places that it can have.
    pub(crate) fn capacity(&self) -> Result<usize, Error> {
        self.length.clone().map(Length::most)
    }

    pub(crate) fn then<U, P>(self, operands: impl FnOnce(O) -> P) -> Chain<'a, B, U, P> {
        let Self { queue, length, division, .. } = self;
        Chain { queue, operands: operands(self.operands), length, division, items: PhantomData }
    }

    /// Turns each item into another.
    pub fn map<F: Apply<S::Item>, C>(self, f: Closure<F, C>) -> Chain<'a, B, Map<S, F>, (O, C)> {
        self.then(|operands| (operands, f.captures))
    }

    /// [`Self::map`] from floats to a float. A CPU runs it on lanes if the result goes straight to a buffer.
    pub fn map_lanes<F: Float, G, C>(
        self,
        f: Closure<G, C>,
    ) -> Chain<'a, B, LaneMap<S, G, F>, (O, C)>
    where
        S: LaneItems<F>,
        G: ApplyToLanes<F, S::Arity>,
    {
        self.then(|operands| (operands, f.captures))
    }

    /// Keeps the items for which `f` holds, in order.
    #[expect(clippy::type_complexity, reason = "the type is the program")]
    pub fn filter<F: Apply<S::Item, Output = bool>, C>(
        self,
        f: Closure<F, C>,
    ) -> Chain<'a, B, FilterMap<S, Where<F>, S::Item>, (O, C)> {
        self.then(|operands| (operands, f.captures))
    }

    /// Keeps what `f` makes of the items, where that is something, in order.
    pub fn filter_map<T, F: Apply<S::Item, Output = Option<T>>, C>(
        self,
        f: Closure<F, C>,
    ) -> Chain<'a, B, FilterMap<S, F, T>, (O, C)> {
        self.then(|operands| (operands, f.captures))
    }

    /// Pairs each item with one of `other`, which must have as many.
    #[expect(clippy::type_complexity, reason = "the type is the program")]
    pub fn zip<U: IntoChain<'a, B, Items: Dense>>(
        self,
        other: U,
    ) -> Chain<'a, B, Zip<S, U::Items>, (O, U::Operands)>
    where
        S: Dense,
    {
        let other = other.into_chain(self.queue);
        let length = self.length.clone().and_then(|length| length.with(other.length?));
        Chain { length, ..self.then(|operands| (operands, other.operands)) }
    }

    /// Pairs each item's index with it.
    pub fn enumerate(self) -> Chain<'a, B, Enumerate<S>, O>
    where
        S: Dense,
    {
        self.then(|operands| operands)
    }

    /// Chooses the work division of a map, an update or a histogram. The other algorithms have their own.
    /// It never changes the result, so one with no blocks is not used.
    pub fn with_work_div(self, division: WorkDiv) -> Self {
        Self { division: (!division.is_empty()).then_some(division), ..self }
    }
}

/// What a chain can start from: a reference to a collection on the device, a slice on the host, a
/// range, or another chain.
pub trait IntoChain<'a, B: Backend> {
    /// The chain's items.
    type Items: Items;
    /// What it keeps.
    type Operands: Capture<Static<<Self::Items as Items>::State>, B>;

    /// The chain.
    fn into_chain(self, queue: &'a Queue<B>) -> Chain<'a, B, Self::Items, Self::Operands>;
}

macro_rules! collections {
    ($($collection:ident<$bound:ident>: $items:ident, $length:ident;)*) => {$(
        impl<'a, T: $bound, B: Backend> IntoChain<'a, B> for &'a $collection<T, B> {
            type Items = $items<T>;
            type Operands = Self;

            fn into_chain(self, queue: &'a Queue<B>) -> Chain<'a, B, $items<T>, Self> {
                Chain::new(queue, self, Length::$length(self.len()))
            }
        }
    )*};
}

collections! {
    Buffer<Element>: Values, Exact;
    List<Element>: Listed, AtMost;
    SoaBuffer<Soa>: SoaRows, AtMost;
    Aosoa<SoaField>: Records, Exact;
}

macro_rules! slices {
    ($([$($len:ident)?] $slice:ty),*) => {$(
        impl<'a, T: Element, B: Backend $(, const $len: usize)?> IntoChain<'a, B> for &$slice {
            type Items = Values<T>;
            type Operands = Option<Buffer<T, B>>;

            fn into_chain(self, queue: &'a Queue<B>) -> Chain<'a, B, Values<T>, Self::Operands> {
                Chain::owning(queue, queue.upload(self), Length::Exact(self.len()), |buffer| buffer)
            }
        }
    )*};
}

slices!([] [T], [] Vec<T>, [N] [T; N]);

impl<'a, B: Backend> IntoChain<'a, B> for Range<usize> {
    type Items = Numbers;
    type Operands = [usize; 2];

    fn into_chain(self, queue: &'a Queue<B>) -> Chain<'a, B, Numbers, [usize; 2]> {
        Chain::new(queue, [self.start, self.len()], Length::Exact(self.len()))
    }
}

impl<'a, B: Backend, S: Items, O: Capture<Static<S::State>, B>> IntoChain<'a, B>
    for Chain<'a, B, S, O>
{
    type Items = S;
    type Operands = O;

    fn into_chain(self, _: &'a Queue<B>) -> Self {
        self
    }
}

/// The methods of a queue that start chains.
pub trait Chains<B: Backend> {
    /// The items of `source`. A slice is copied to the device.
    fn iter<'a, U: IntoChain<'a, B>>(&'a self, source: U) -> Chain<'a, B, U::Items, U::Operands>;

    /// The rows of a jagged collection.
    fn rows<'a, R: SoaField>(&'a self, rows: &'a Jagged<R, B>) -> Rows<'a, R, B>;

    /// Replaces each element of `target` with what `f` makes of it.
    fn update<T: Copy + 'static, F, C>(
        &self,
        target: &mut (impl Target<T, B> + ?Sized),
        f: Closure<F, C>,
    ) -> Result<(), Error>
    where
        F: Apply<T, Output = T>,
        C: Capture<Static<F::State>, B>;
}

impl<B: Backend> Chains<B> for Queue<B> {
    fn iter<'a, U: IntoChain<'a, B>>(&'a self, source: U) -> Chain<'a, B, U::Items, U::Operands> {
        source.into_chain(self)
    }

    fn rows<'a, R: SoaField>(&'a self, rows: &'a Jagged<R, B>) -> Rows<'a, R, B> {
        Rows { queue: self, rows }
    }

    fn update<T: Copy + 'static, F, C>(
        &self,
        target: &mut (impl Target<T, B> + ?Sized),
        f: Closure<F, C>,
    ) -> Result<(), Error>
    where
        F: Apply<T, Output = T>,
        C: Capture<Static<F::State>, B>,
    {
        target.update_alone(self, f)
    }
}
