//! The usual operations of reductions and scans.

use std::ops::{Add, Mul};

use vicugna_kernel::Element;
use vicugna_macros::device;

use crate::{Apply, Closure, For, Nothing};

/// The code of [`SUM`].
#[derive(Debug)]
pub enum Sum {}
/// The code of [`PRODUCT`].
#[derive(Debug)]
pub enum Product {}
/// The code of [`MIN`].
#[derive(Debug)]
pub enum Min {}
/// The code of [`MAX`].
#[derive(Debug)]
pub enum Max {}

/// Adds. As with any operation here, an algorithm may change the order of the operands.
pub const SUM: Closure<Sum, Nothing> = Closure::new([]);
/// Multiplies.
pub const PRODUCT: Closure<Product, Nothing> = Closure::new([]);
/// Keeps the lesser. A NaN loses, as in `f32::min`.
pub const MIN: Closure<Min, Nothing> = Closure::new([]);
/// Keeps the greater. A NaN loses.
pub const MAX: Closure<Max, Nothing> = Closure::new([]);

/// Whether a value is a NaN, or like one.
#[device]
#[expect(clippy::eq_op, reason = "that is the test")]
pub(crate) fn is_unordered<T: PartialOrd + PartialEq + Copy>(value: T) -> bool {
    value != value
}

#[device]
impl<T: Element + Add<Output = T>> Apply<(T, T)> for Sum {
    type State = Nothing;
    type Output = T;
    const COMMUTES: bool = true;

    fn call(_: &For<'_, Nothing>, (a, b): (T, T)) -> T {
        a + b
    }
}

#[device]
impl<T: Element + Mul<Output = T>> Apply<(T, T)> for Product {
    type State = Nothing;
    type Output = T;
    const COMMUTES: bool = true;

    fn call(_: &For<'_, Nothing>, (a, b): (T, T)) -> T {
        a * b
    }
}

#[device]
impl<T: Element + PartialOrd + PartialEq> Apply<(T, T)> for Min {
    type State = Nothing;
    type Output = T;
    const COMMUTES: bool = true;

    fn call(_: &For<'_, Nothing>, (a, b): (T, T)) -> T {
        if b < a || is_unordered(a) { b } else { a }
    }
}

#[device]
impl<T: Element + PartialOrd + PartialEq> Apply<(T, T)> for Max {
    type State = Nothing;
    type Output = T;
    const COMMUTES: bool = true;

    fn call(_: &For<'_, Nothing>, (a, b): (T, T)) -> T {
        if b > a || is_unordered(a) { b } else { a }
    }
}

/// Gives its argument.
pub(crate) enum Identity {}

#[device]
impl<T: Copy + 'static> Apply<T> for Identity {
    type State = Nothing;
    type Output = T;

    fn call(_: &For<'_, Nothing>, value: T) -> T {
        value
    }
}

/// Gives 1.
pub(crate) enum Count {}

#[device]
impl<T> Apply<T> for Count {
    type State = Nothing;
    type Output = u32;

    fn call(_: &For<'_, Nothing>, _: T) -> u32 {
        1
    }
}

/// Of two indices with their values, keeps the first with the least value, or with the greatest.
/// The index `usize::MAX` stands for none.
pub enum Extreme<const GREATEST: bool> {}

#[device]
impl<T: Element + PartialOrd + PartialEq, const GREATEST: bool> Apply<((usize, T), (usize, T))>
    for Extreme<GREATEST>
{
    type State = Nothing;
    type Output = (usize, T);

    fn call(_: &For<'_, Nothing>, (a, b): ((usize, T), (usize, T))) -> (usize, T) {
        let beats =
            if GREATEST { b.1 > a.1 } else { b.1 < a.1 } || is_unordered(a.1) && !is_unordered(b.1);
        if a.0 == usize::MAX || b.0 != usize::MAX && beats { b } else { a }
    }
}
