//! `From`, `Into` and `Default`.

// Under its own name, the macro would add the trait below as its own supertrait.
use std::default::Default as HostDefault;

use vicugna_macros::device;

use crate::__private::builtin::cast;
use crate::__private::{Lift, Primitive};
use crate::Number;

#[device(twins_only)]
pub trait FromMethods<S>: Sized {
    fn from(value: S) -> Self;
}

#[device(twins_only)]
impl<S: Primitive, T: Number> FromMethods<S> for T {
    #[builtin(|t, a| cast(t, T::TYPE, a))]
    fn from(value: S) -> Self {}
}

#[device(twins_only)]
pub trait IntoMethods<T>: Sized {
    fn into(self) -> T;
}

#[device(twins_only)]
impl<S, T: FromMethods<S>> IntoMethods<T> for S {
    fn into(self) -> T {
        <T as FromMethods<S>>::from(self)
    }
}

/// A default that is derived is a constant, and so is evaluated on the host.
#[device(twins_only)]
pub trait DefaultMethods: Lift + Sized + HostDefault {
    #[builtin(|_, _| Ok(<Self as Default>::default().lift()))]
    fn default() -> Self;
}

macro_rules! constant_defaults {
    ($($ty:ty),*) => {$(impl DefaultMethods for $ty {})*};
}

constant_defaults!(bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);

impl<T: Lift> DefaultMethods for Option<T> {}
impl<T: DefaultMethods, const N: usize> DefaultMethods for [T; N] where Self: Default {}
