//! The methods of arrays, slices, ranges and their iterators.

use std::ops::{Add, Mul, Range, RangeInclusive};
use std::{iter, slice};

use vicugna_ir::trace::{Adaptor, Value};
use vicugna_macros::device;

use crate::__private::builtin::{cast, identity};
use crate::__private::{Op, Primitive, Sequence, op};
use crate::Number;

#[device(unsafe twins_only)]
pub trait SliceMethods<T> {
    #[builtin(unsafe { |t, a| t.array_len(&a[0]).map(Value::scalar) })]
    fn len(&self) -> usize;
    #[builtin(unsafe { |t, a| t.adapt(Adaptor::Iter, a) })]
    fn iter(&self) -> slice::Iter<'_, T>;
    #[builtin(unsafe { |t, a| t.adapt(Adaptor::Iter, a) })]
    fn iter_mut(&mut self) -> slice::IterMut<'_, T>;
    fn is_empty(&self) -> bool;
    fn swap(&mut self, a: usize, b: usize);
    fn fill(&mut self, value: T)
    where
        T: Copy;
}

#[device(unsafe twins_only)]
impl<T> SliceMethods<T> for [T] {
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[track_caller]
    fn swap(&mut self, a: usize, b: usize) {
        (self[a], self[b]) = (self[b], self[a]);
    }

    fn fill(&mut self, value: T)
    where
        T: Copy,
    {
        for element in self {
            *element = value;
        }
    }
}

#[device(unsafe twins_only)]
pub trait ArrayMethods<T, const N: usize>: Sized {
    #[builtin(unsafe { identity })]
    fn into_iter(self) -> std::array::IntoIter<T, N>;

    #[builtin(unsafe { |tracer, arguments| {
        let elements = tracer.elements(&arguments[0])?;
        tracer.map(&arguments[1], &elements)
    } })]
    fn map<F: FnMut(T) -> U, U>(self, map: F) -> [U; N];
}

impl<T, const N: usize> ArrayMethods<T, N> for [T; N] {}

#[device(unsafe twins_only)]
impl<T: PartialEq, const N: usize> PartialEq for [T; N] {
    fn eq(&self, other: &Self) -> bool {
        (0..N).fold(true, |equal, i| equal && self[i] == other[i])
    }
}

#[device(unsafe twins_only)]
pub trait RangeMethods<T> {
    fn contains(&self, value: &T) -> bool;
}

#[device(unsafe twins_only)]
impl<T: PartialOrd> RangeMethods<T> for Range<T> {
    fn contains(&self, value: &T) -> bool {
        self.start <= *value && *value < self.end
    }
}

/// An inclusive range as the tracer holds it.
struct Inclusive<T> {
    start: T,
    last: T,
}

#[device(unsafe twins_only)]
trait Bounds<T> {
    #[builtin(unsafe { identity })]
    fn bounds(&self) -> &Inclusive<T>;
}

impl<T> Bounds<T> for RangeInclusive<T> {}

#[device(unsafe twins_only)]
impl<T: PartialOrd> RangeMethods<T> for RangeInclusive<T> {
    fn contains(&self, value: &T) -> bool {
        self.bounds().start <= *value && *value <= self.bounds().last
    }
}

#[device(unsafe twins_only)]
pub trait SequenceMethods: Iterator + Sequence + Sized {
    #[builtin(unsafe { |t, a| t.adapt(Adaptor::Copied, a) })]
    fn copied(self) -> iter::Copied<Self>;
    #[builtin(unsafe { |t, a| t.adapt(Adaptor::Enumerate, a) })]
    fn enumerate(self) -> iter::Enumerate<Self>;
    #[builtin(unsafe { |t, a| t.adapt(Adaptor::Rev, a) })]
    fn rev(self) -> iter::Rev<Self>;
    #[builtin(unsafe { |t, a| t.adapt(Adaptor::Skip, a) })]
    fn skip(self, count: usize) -> iter::Skip<Self>;
    #[builtin(unsafe { |t, a| t.adapt(Adaptor::StepBy, a) })]
    fn step_by(self, step: usize) -> iter::StepBy<Self>;
    #[builtin(unsafe { |t, a| t.adapt(Adaptor::Take, a) })]
    fn take(self, count: usize) -> iter::Take<Self>;
    #[builtin(unsafe { |t, a| t.adapt(Adaptor::Zip, a) })]
    fn zip<U: IntoIterator + Sequence>(self, other: U) -> iter::Zip<Self, U::IntoIter>;
    #[builtin(unsafe { |t, a| t.adapt(Adaptor::Map, a) })]
    fn map<B, F: FnMut(Self::Item) -> B>(self, map: F) -> iter::Map<Self, F>;
}

impl<I: Iterator + Sequence + Op<op::Next, I>> SequenceMethods for I {}

/// What consumes any iterator that a `for` loop can.
#[device(unsafe twins_only)]
pub trait IteratorMethods: Iterator + Sized {
    fn sum<S: Number + Add<Self::Item, Output = S>>(self) -> S
    where
        Self::Item: Primitive,
    {
        // std's float sums start at −0.0, which is the identity.
        self.fold(constant::<S>(-0.0), |sum, item| sum + item)
    }

    fn product<S: Number + Mul<Self::Item, Output = S>>(self) -> S
    where
        Self::Item: Primitive,
    {
        self.fold(constant::<S>(1.0), |product, item| product * item)
    }

    fn fold<B, F: FnMut(B, Self::Item) -> B>(self, mut total: B, mut step: F) -> B {
        for item in self {
            total = step(total, item);
        }
        total
    }

    fn for_each<F: FnMut(Self::Item)>(self, mut body: F) {
        for item in self {
            body(item);
        }
    }

    fn count(self) -> usize {
        self.fold(0, |count, _| count + 1)
    }
}

/// No type has it.
#[diagnostic::on_unimplemented(
    message = "device code has no `any`, `all`, `find`, `position` or `filter` on iterators",
    label = "write a `for` loop, with `break` or `continue`"
)]
pub trait NeedsLoop {}

/// What a newcomer tries, and why it fails. A sequence keeps no position, as these would need.
#[device(unsafe twins_only)]
pub trait RefusedMethods: Iterator + Sized {
    #[builtin(unsafe { identity })]
    fn any<F: FnMut(Self::Item) -> bool + NeedsLoop>(self, test: F) -> bool;
    #[builtin(unsafe { identity })]
    fn all<F: FnMut(Self::Item) -> bool + NeedsLoop>(self, test: F) -> bool;
    #[builtin(unsafe { identity })]
    fn find<F: FnMut(&Self::Item) -> bool + NeedsLoop>(self, test: F) -> Option<Self::Item>;
    #[builtin(unsafe { identity })]
    fn position<F: FnMut(Self::Item) -> bool + NeedsLoop>(self, test: F) -> Option<usize>;
    #[builtin(unsafe { identity })]
    fn filter<F: FnMut(&Self::Item) -> bool + NeedsLoop>(self, test: F) -> Self;
}

impl<I: Iterator + Op<op::Next, I>> RefusedMethods for I {}

impl<I: Iterator + Op<op::Next, I>> IteratorMethods for I {}

#[device]
#[builtin(unsafe { |t, a| cast(t, T::TYPE, a) })]
fn constant<T: Number>(value: f64) -> T {
    T::from_word(vicugna_ir::Constant::float(T::TYPE, value).bits())
}
