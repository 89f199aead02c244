//! `From`, `TryFrom`, `AsRef` and their kin, `Default` and `Clone`.

use std::array::TryFromSliceError;
use std::cmp::{Ordering, Reverse};
use std::marker::PhantomData;
use std::num::{FpCategory, TryFromIntError, Wrapping};

use vicugna_ir::Scalar;
use vicugna_macros::device;

use super::integer::{Integer, Internal};
use super::support::{retyped, select, subarray};
use crate::__private::builtin::cast;
use crate::__private::traits::{StdAsMut, StdAsRef, StdClone, StdDefault, StdTryFrom, StdTryInto};
use crate::__private::{CastTarget, Lift};

/// # Safety
/// The twin does what `From::from` does.
#[device(unsafe twins_only)]
#[diagnostic::on_unimplemented(
    message = "device code cannot convert `{S}` to `{Self}`",
    note = "if the `impl From` is yours, put `#[device]` on it"
)]
pub unsafe trait FromMethods<S>: Sized {
    fn from(value: S) -> Self;
}

/// # Safety
/// The twin does what `Into::into` does.
#[device(unsafe twins_only)]
pub unsafe trait IntoMethods<T>: Sized {
    fn into(self) -> T;
}

/// # Safety
/// The twin does what `TryFrom::try_from` does.
#[device(unsafe twins_only)]
#[diagnostic::on_unimplemented(
    message = "device code cannot try to convert `{S}` to `{Self}`",
    note = "if the `impl TryFrom` is yours, put `#[device]` on it"
)]
pub unsafe trait TryFromMethods<S>: StdTryFrom<S> {
    fn try_from(value: S) -> Result<Self, Self::Error>;
}

/// # Safety
/// The twin does what `TryInto::try_into` does.
#[device(unsafe twins_only)]
pub unsafe trait TryIntoMethods<T>: StdTryInto<T> {
    fn try_into(self) -> Result<T, Self::Error>;
}

#[device(unsafe twins_only)]
impl<T> From<T> for T {
    fn from(value: T) -> T {
        value
    }
}

#[device(unsafe twins_only)]
impl<S, T: FromMethods<S>> Into<T> for S {
    fn into(self) -> T {
        <T as FromMethods<S>>::from(self)
    }
}

#[device(unsafe twins_only)]
impl<S, T: TryFromMethods<S>> TryInto<T> for S {
    fn try_into(self) -> Result<T, T::Error> {
        <T as TryFromMethods<S>>::try_from(self)
    }
}

macro_rules! widenings {
    ($($source:ty: $($target:ty),*;)*) => {$($(
        #[device(unsafe twins_only)]
        impl From<$source> for $target {
            #[builtin(unsafe { |t, a| cast(t, <$target as CastTarget>::SCALAR, a) })]
            fn from(value: $source) -> Self {}
        }
    )*)*};
}

widenings! {
    bool: u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64;
    u8: u16, u32, u64, usize, i16, i32, i64, isize, f32, f64, char;
    u16: u32, u64, usize, i32, i64, f32, f64;
    u32: u64, i64, f64;
    i8: i16, i32, i64, isize, f32, f64;
    i16: i32, i64, isize, f32, f64;
    i32: i64, f64;
    f32: f64;
    char: u32, u64;
}

impl CastTarget for char {
    const SCALAR: Scalar = Scalar::U32;
}

#[device(unsafe twins_only)]
impl<S: Integer, T: Integer + StdTryFrom<S>> TryFrom<S> for T {
    fn try_from(value: S) -> Result<T, T::Error> {
        let converted = value.cast::<T>();
        let fits = converted.cast::<S>() == value && (converted < T::ZERO) == (value < S::ZERO);
        select(fits, Ok(converted), Err(retyped(())))
    }
}

#[device(unsafe twins_only)]
impl<'a, T, const N: usize> TryFrom<&'a [T]> for &'a [T; N] {
    fn try_from(slice: &'a [T]) -> Result<Self, TryFromSliceError> {
        if slice.len() == N { Ok(unsafe { subarray(slice, 0) }) } else { Err(retyped(())) }
    }
}

#[device(unsafe twins_only)]
impl<'a, T, const N: usize> TryFrom<&'a mut [T]> for &'a mut [T; N] {
    fn try_from(slice: &'a mut [T]) -> Result<Self, TryFromSliceError> {
        retyped(<&[T; N]>::try_from(&*slice))
    }
}

#[device(unsafe twins_only)]
impl<T: Copy, const N: usize> TryFrom<&[T]> for [T; N] {
    fn try_from(slice: &[T]) -> Result<Self, TryFromSliceError> {
        <&[T; N]>::try_from(slice).copied()
    }
}

#[device(unsafe twins_only)]
impl<T: Copy, const N: usize> TryFrom<&mut [T]> for [T; N] {
    fn try_from(slice: &mut [T]) -> Result<Self, TryFromSliceError> {
        <&[T; N]>::try_from(&*slice).copied()
    }
}

#[device(unsafe twins_only)]
impl<T> From<T> for Option<T> {
    fn from(value: T) -> Self {
        Some(value)
    }
}

/// # Safety
/// The twin does what `AsRef::as_ref` does.
#[device(unsafe twins_only)]
pub unsafe trait AsRefMethods<T: ?Sized>: StdAsRef<T> {
    fn as_ref(&self) -> &T {
        retyped(self)
    }
}

/// # Safety
/// The twin does what `AsMut::as_mut` does.
#[device(unsafe twins_only)]
pub unsafe trait AsMutMethods<T: ?Sized>: StdAsMut<T> {
    fn as_mut(&mut self) -> &mut T {
        retyped(self)
    }
}

// SAFETY: the tracer takes a reference to an array for one to its slice.
unsafe impl<T, const N: usize> AsRefMethods<[T]> for [T; N] {}
// SAFETY: the tracer takes a reference to an array for one to its slice.
unsafe impl<T, const N: usize> AsMutMethods<[T]> for [T; N] {}
// SAFETY: it gives the same reference.
unsafe impl<T> AsRefMethods<[T]> for [T] {}
// SAFETY: it gives the same reference.
unsafe impl<T> AsMutMethods<[T]> for [T] {}

#[device(unsafe twins_only)]
impl<S: AsRef<T> + ?Sized, T: ?Sized> AsRef<T> for &S {
    fn as_ref(&self) -> &T {
        S::as_ref(*self)
    }
}

#[device(unsafe twins_only)]
impl<S: AsMut<T> + ?Sized, T: ?Sized> AsMut<T> for &mut S {
    fn as_mut(&mut self) -> &mut T {
        S::as_mut(*self)
    }
}

/// A default that is derived is a constant, and so is evaluated on the host.
///
/// # Safety
/// The twin does what `Default::default` does.
#[device(unsafe twins_only)]
#[diagnostic::on_unimplemented(
    message = "device code has no default of `{Self}`",
    note = "if the type is yours, put `#[device]` above its `#[derive]`, or on its `impl Default`"
)]
pub unsafe trait DefaultMethods: Lift + Sized + StdDefault {
    #[builtin(unsafe { |_, _| Ok(<Self as Default>::default().lift()) })]
    fn default() -> Self;
}

macro_rules! constant_defaults {
    ($([$($params:tt)*] $ty:ty),*) => {$(
        // SAFETY: the provided twin is the default that the host computes.
        unsafe impl<$($params)*> DefaultMethods for $ty where Self: Lift + Default {}
    )*};
}

constant_defaults! {
    [] bool, [] char, [] (), [] f32, [] f64, [] &str,
    [] u8, [] u16, [] u32, [] u64, [] usize, [] i8, [] i16, [] i32, [] i64, [] isize,
    [T] Option<T>, [T, const N: usize] [T; N], [T] &[T], [T] &mut [T], [T] Wrapping<T>,
    [T: ?Sized] PhantomData<T>, [T] std::ops::Range<T>,
    [A, B] (A, B), [A, B, C] (A, B, C), [A, B, C, D] (A, B, C, D)
}

/// # Safety
/// The twins do what the methods of `Clone` do.
#[device(unsafe twins_only)]
#[diagnostic::on_unimplemented(
    message = "device code cannot clone `{Self}`",
    note = "if the type is yours, put `#[device]` above its `#[derive]`, or on its `impl Clone`",
    note = "to clone a type parameter, bound it by `Clone` without `Copy`; or copy it"
)]
pub unsafe trait CloneMethods: StdClone {
    fn clone(&self) -> Self {
        *self
    }

    fn clone_from(&mut self, source: &Self) {
        *self = Self::clone(source);
    }
}

macro_rules! copies {
    ($([$($params:tt)*] $ty:ty),*) => {$(
        // SAFETY: the type is `Copy`, and std clones it by a copy.
        unsafe impl<$($params)*> CloneMethods for $ty {}
    )*};
}

copies! {
    [] bool, [] char, [] (), [] f32, [] f64, [] half::f16, [] half::bf16,
    [] u8, [] u16, [] u32, [] u64, [] usize, [] i8, [] i16, [] i32, [] i64, [] isize,
    [] Ordering, [] FpCategory, [] TryFromIntError, [] TryFromSliceError,
    [T: ?Sized] &T, [T: ?Sized] PhantomData<T>, [T: Copy] num_complex::Complex<T>,
    [T: Copy] Wrapping<T>, [T: Copy] Reverse<T>, [T: Copy] std::ops::Range<T>,
    [T: Copy] std::ops::RangeFrom<T>
}

#[device(unsafe twins_only)]
impl<T: Clone, const N: usize> Clone for [T; N] {
    fn clone(&self) -> Self {
        std::array::from_fn(|index| T::clone(&self[index]))
    }
}

macro_rules! tuples {
    ($(($($field:tt: $ty:ident),*))*) => {$(
        #[device(unsafe twins_only)]
        impl<$($ty: Clone),*> Clone for ($($ty,)*) {
            fn clone(&self) -> Self {
                ($($ty::clone(&self.$field),)*)
            }
        }

        #[device(unsafe twins_only)]
        impl<T> From<[T; [$($field),*].len()]> for ($(tuples!(@same $ty, T),)*) {
            fn from(array: [T; [$($field),*].len()]) -> Self {
                ($(array[$field],)*)
            }
        }

        #[device(unsafe twins_only)]
        impl<T> From<($(tuples!(@same $ty, T),)*)> for [T; [$($field),*].len()] {
            fn from(tuple: ($(tuples!(@same $ty, T),)*)) -> Self {
                [$(tuple.$field),*]
            }
        }
    )*};
    (@same $ignored:ident, $ty:ty) => { $ty };
}

tuples!((0: A) (0: A, 1: B) (0: A, 1: B, 2: C) (0: A, 1: B, 2: C, 3: D));
