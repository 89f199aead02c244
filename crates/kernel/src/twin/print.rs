//! The values in messages. The device sends their numbers, and the host makes values of them again.

use std::array::TryFromSliceError;
use std::cmp::{Ordering, Reverse};
use std::convert::Infallible;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::num::{FpCategory, TryFromIntError, Wrapping};
use std::ops::Range;
use std::slice::GetDisjointMutError;
use std::sync::Arc;

use num_complex::Complex;
use vicugna_ir::Shown;
use vicugna_ir::trace::Hook;

use super::{Discrete, TypeOf, text};
use crate::Number;

#[diagnostic::on_unimplemented(
    message = "device code cannot put `{Self}` in a message",
    note = "messages take numbers, and device types that hold no references; pass the parts one by one"
)]
pub trait Printable {
    /// What is printed in its place.
    type Plain;

    /// # Safety
    /// A device sent these numbers for a value of this type. Others could break what the type
    /// promises, as a token does that it is owned.
    unsafe fn decode(shown: Shown<'_>) -> Option<Self::Plain>;
}

/// What `{:?}` can print.
pub trait Debuggable: Printable<Plain: Debug + 'static> {}

impl<T: Printable<Plain: Debug + 'static>> Debuggable for T {}

/// # Safety
/// The result is called only as [`Printable::decode`] may be.
pub unsafe fn decoder<T: Printable + ?Sized>(_: TypeOf<T>) -> fn(Shown<'_>) -> Option<T::Plain> {
    // SAFETY: the caller promises that.
    |shown| unsafe { T::decode(shown) }
}

pub fn message(format: impl Fn(&[Shown<'_>]) -> Option<String> + Send + Sync + 'static) -> Hook {
    Hook::Format(Arc::new(move |shown: &[Shown<'_>]| {
        format(shown).unwrap_or_else(|| "a message with an invalid value".to_owned())
    }))
}

/// Whether the enum that was sent is `variant`.
pub fn is_discriminant(shown: Shown<'_>, variant: &impl Discrete) -> bool {
    // A narrow constant comes without the sign that a sent number has.
    let number = variant.number();
    shown.bits() == number as u64
        || i32::try_from(number).is_ok() && shown.bits() == number as u32 as u64
}

macro_rules! printable {
    ($([$($params:tt)*] $ty:ty => $plain:ty: |$shown:ident| $value:expr;)*) => {$(
        impl<$($params)*> Printable for $ty {
            type Plain = $plain;

            #[allow(unused_unsafe)]
            unsafe fn decode($shown: Shown<'_>) -> Option<$plain> {
                // SAFETY: each part of what was sent is decoded as the type of that part.
                unsafe { $value }
            }
        }
    )*};
}

macro_rules! numbers {
    ($($ty:ty),*) => { printable!($([] $ty => $ty: |shown| Some(Self::from_word(shown.bits()));)*); };
}

numbers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);

fn among<T: Discrete, const N: usize>(shown: Shown<'_>, all: [T; N]) -> Option<T> {
    all.into_iter().find(|variant| is_discriminant(shown, variant))
}

printable! {
    [] bool => bool: |shown| Some(shown.bits() != 0);
    [] char => char: |shown| char::from_u32(shown.bits() as u32);
    [] str => &'static str: |shown| text::find(shown.bits());
    [] () => (): |_shown| Some(());
    [] Infallible => Self: |_shown| None;
    [] TryFromIntError => Self: |_shown| u8::try_from(-1).err();
    [] TryFromSliceError => Self: |_shown| <[u8; 1]>::try_from(&[][..]).err();
    [] Ordering => Self: |shown| among(shown, [Self::Less, Self::Equal, Self::Greater]);
    [] GetDisjointMutError => Self: |shown| among(shown, [Self::IndexOutOfBounds, Self::OverlappingIndices]);
    [] FpCategory => Self: |shown| {
        among(shown, [Self::Nan, Self::Infinite, Self::Zero, Self::Subnormal, Self::Normal])
    };
    [T: ?Sized] PhantomData<T> => Self: |_shown| Some(PhantomData);
    [T: Printable + ?Sized] &T => T::Plain: |shown| T::decode(shown);
    [T: Printable + ?Sized] &mut T => T::Plain: |shown| T::decode(shown);
    [T: Printable] Wrapping<T> => Wrapping<T::Plain>: |shown| T::decode(shown.field("0")).map(Wrapping);
    [T: Printable] Reverse<T> => Reverse<T::Plain>: |shown| T::decode(shown.field("0")).map(Reverse);
    [T: Printable] Range<T> => Range<T::Plain>: |shown| {
        Some(T::decode(shown.field("start"))?..T::decode(shown.field("end"))?)
    };
    [T: Printable] Complex<T> => Complex<T::Plain>: |shown| {
        Some(Complex { re: T::decode(shown.field("re"))?, im: T::decode(shown.field("im"))? })
    };
    [T: Printable] [T] => Vec<T::Plain>: |shown| {
        (0..shown.count()).map(|index| T::decode(shown.part(index))).collect()
    };
    [T: Printable, const N: usize] [T; N] => [T::Plain; N]: |shown| <[T]>::decode(shown)?.try_into().ok();
    [T: Printable] Option<T> => Option<T::Plain>: |shown| match shown.variant() {
        (0, _) => Some(None),
        (_, fields) => T::decode(fields.field("0")).map(Some),
    };
    [T: Printable, E: Printable] Result<T, E> => Result<T::Plain, E::Plain>: |shown| match shown.variant() {
        (0, fields) => T::decode(fields.field("0")).map(Ok),
        (_, fields) => E::decode(fields.field("0")).map(Err),
    };
}

macro_rules! tuples {
    ($(($($field:literal: $ty:ident),*))*) => {
        printable!($([$($ty: Printable),*] ($($ty,)*) => ($($ty::Plain,)*): |shown| {
            Some(($($ty::decode(shown.field($field))?,)*))
        };)*);
    };
}

tuples!(("0": A) ("0": A, "1": B) ("0": A, "1": B, "2": C) ("0": A, "1": B, "2": C, "3": D));
