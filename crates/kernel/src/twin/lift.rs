//! Constants, as the tracer holds them.

use std::marker::PhantomData;
use std::ops::Range;

use vicugna_ir::trace::Value;
use vicugna_ir::{Constant, Scalar};

use crate::Number;

#[diagnostic::on_unimplemented(
    message = "device code cannot use a constant of type `{Self}`",
    note = "a struct or an enum needs `#[device]`; to pass a function, wrap it in a closure"
)]
pub trait Lift {
    fn lift(&self) -> Value;
}

/// What a constant in a pattern can be.
#[diagnostic::on_unimplemented(
    message = "device code cannot match a constant of type `{Self}`",
    note = "an enum needs `#[device]`; compare other values in a guard"
)]
pub trait Discrete {
    fn number(&self) -> i128;
}

macro_rules! lift_numbers {
    ($($ty:ty),*) => {$(
        impl Lift for $ty {
            fn lift(&self) -> Value {
                Value::scalar(self.constant())
            }
        }
    )*};
}

macro_rules! discrete {
    ($($ty:ty),*) => {$(
        impl Discrete for $ty {
            fn number(&self) -> i128 {
                *self as i128
            }
        }
    )*};
}

lift_numbers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);
discrete!(bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, i128);

/// A variant of an enum whose discriminants are `all`.
pub fn variant(discriminant: i128, all: &[i128]) -> Value {
    let holds_all = |ty: &Scalar| all.iter().all(|d| (ty.range().0..=ty.range().1).contains(d));
    let ty = [Scalar::I32, Scalar::I64].into_iter().find(holds_all).unwrap_or(Scalar::U64);
    Value::scalar(Constant::integer(ty, discriminant))
}

impl Lift for bool {
    fn lift(&self) -> Value {
        Value::scalar(*self)
    }
}

impl<T: Lift> Lift for Range<T> {
    fn lift(&self) -> Value {
        Value::structure([("start", self.start.lift()), ("end", self.end.lift())])
    }
}

impl<T: ?Sized> Lift for PhantomData<T> {
    fn lift(&self) -> Value {
        Value::unit()
    }
}

impl<T: Lift + ?Sized> Lift for &T {
    fn lift(&self) -> Value {
        T::lift(self).reference()
    }
}

impl<T: Lift> Lift for [T] {
    fn lift(&self) -> Value {
        Value::array(self.iter().map(T::lift))
    }
}

impl<T: Lift, const N: usize> Lift for [T; N] {
    fn lift(&self) -> Value {
        self[..].lift()
    }
}

impl<T: Lift> Lift for Option<T> {
    fn lift(&self) -> Value {
        Value::option(self.as_ref().map(T::lift))
    }
}

macro_rules! lift_tuples {
    ($(($($field:tt: $ty:ident),*))*) => {$(
        impl<$($ty: Lift),*> Lift for ($($ty,)*) {
            fn lift(&self) -> Value {
                Value::structure([$((stringify!($field), self.$field.lift())),*])
            }
        }
    )*};
}

lift_tuples!(() (0: A) (0: A, 1: B) (0: A, 1: B, 2: C) (0: A, 1: B, 2: C, 3: D));
