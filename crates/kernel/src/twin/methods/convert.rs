//! `From`, `Into` and `Default`.

// Under its own name, the macro would add the trait below as its own supertrait.
use std::default::Default as HostDefault;

use vicugna_macros::device;

use crate::__private::builtin::cast;
use crate::__private::{Lift, Primitive};
use crate::Number;

/// # Safety
/// The twin does what `From::from` does.
#[device(unsafe twins_only)]
pub unsafe trait FromMethods<S>: Sized {
    fn from(value: S) -> Self;
}

#[device(unsafe twins_only)]
unsafe impl<S: Primitive, T: Number> FromMethods<S> for T {
    #[builtin(unsafe { |t, a| cast(t, T::TYPE, a) })]
    fn from(value: S) -> Self {}
}

/// # Safety
/// The twin does what `Into::into` does.
#[device(unsafe twins_only)]
pub unsafe trait IntoMethods<T>: Sized {
    fn into(self) -> T;
}

#[device(unsafe twins_only)]
unsafe impl<S, T: FromMethods<S>> IntoMethods<T> for S {
    fn into(self) -> T {
        <T as FromMethods<S>>::from(self)
    }
}

/// A default that is derived is a constant, and so is evaluated on the host.
///
/// # Safety
/// The twin does what `Default::default` does.
#[device(unsafe twins_only)]
pub unsafe trait DefaultMethods: Lift + Sized + HostDefault {
    #[builtin(unsafe { |_, _| Ok(<Self as Default>::default().lift()) })]
    fn default() -> Self;
}

macro_rules! constant_defaults {
    ($($ty:ty),*) => {$(
        // SAFETY: the provided twin is the default that the host computes.
        unsafe impl DefaultMethods for $ty {}
    )*};
}

constant_defaults!(bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);

// SAFETY: the provided twin is the default that the host computes.
unsafe impl<T: Lift> DefaultMethods for Option<T> {}
// SAFETY: the provided twin is the default that the host computes.
unsafe impl<T: DefaultMethods, const N: usize> DefaultMethods for [T; N] where Self: Default {}
