//! Constants, as the tracer holds them.

use std::marker::PhantomData;
use std::ops::Range;

use vicugna_ir::Constant;
use vicugna_ir::trace::Value;

use crate::Number;
use crate::element::enums::discriminant_type;

/// # Safety
/// The value has the shape that the tracer gives this type, and the same contents.
#[diagnostic::on_unimplemented(
    message = "device code cannot use a constant of type `{Self}`",
    note = "a struct or an enum needs `#[device]`; to pass a function, wrap it in a closure"
)]
pub unsafe trait Lift {
    fn lift(&self) -> Value;
}

/// What a constant in a pattern can be.
#[diagnostic::on_unimplemented(
    message = "device code cannot match a constant of type `{Self}`",
    note = "an enum needs `#[device]`; compare other values in a guard"
)]
pub trait Matchable: Lift {}

impl<T: Discrete + Lift> Matchable for T {}
impl Matchable for f32 {}
impl Matchable for f64 {}

/// An integer, a `bool` or an enum without fields.
///
/// # Safety
/// Two values have one number only if they are the same.
pub unsafe trait Discrete {
    fn number(&self) -> i128;
}

macro_rules! lift_numbers {
    ($($ty:ty),*) => {$(
        // SAFETY: the tracer holds a value of this type in just this shape.
        unsafe impl Lift for $ty {
            fn lift(&self) -> Value {
                Value::scalar(self.constant())
            }
        }
    )*};
}

macro_rules! discrete {
    ($($ty:ty),*) => {$(
        // SAFETY: the cast loses nothing.
        unsafe impl Discrete for $ty {
            fn number(&self) -> i128 {
                *self as i128
            }
        }
    )*};
}

lift_numbers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);
discrete!(bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

/// A variant of an enum whose discriminants are `all`.
pub fn variant(discriminant: i128, all: &[i128]) -> Value {
    Value::scalar(Constant::integer(discriminant_type(all), discriminant))
}

// SAFETY: the tracer holds a value of this type in just this shape.
unsafe impl Lift for bool {
    fn lift(&self) -> Value {
        Value::scalar(*self)
    }
}

// SAFETY: the tracer holds a value of this type in just this shape.
unsafe impl<T: Lift> Lift for Range<T> {
    fn lift(&self) -> Value {
        Value::structure([("start", self.start.lift()), ("end", self.end.lift())])
    }
}

// SAFETY: the tracer holds a value of this type in just this shape.
unsafe impl<T: ?Sized> Lift for PhantomData<T> {
    fn lift(&self) -> Value {
        Value::unit()
    }
}

// SAFETY: the tracer holds a value of this type in just this shape.
unsafe impl<T: Lift + ?Sized> Lift for &T {
    fn lift(&self) -> Value {
        T::lift(self).reference()
    }
}

// SAFETY: the tracer holds a value of this type in just this shape.
unsafe impl<T: Lift> Lift for [T] {
    fn lift(&self) -> Value {
        Value::array(self.iter().map(T::lift))
    }
}

// SAFETY: the tracer holds a value of this type in just this shape.
unsafe impl<T: Lift, const N: usize> Lift for [T; N] {
    fn lift(&self) -> Value {
        self[..].lift()
    }
}

// SAFETY: the tracer holds a value of this type in just this shape.
unsafe impl<T: Lift> Lift for Option<T> {
    fn lift(&self) -> Value {
        Value::option(self.as_ref().map(T::lift))
    }
}

macro_rules! lift_tuples {
    ($(($($field:tt: $ty:ident),*))*) => {$(
        // SAFETY: the tracer holds a value of this type in just this shape.
        unsafe impl<$($ty: Lift),*> Lift for ($($ty,)*) {
            fn lift(&self) -> Value {
                Value::structure([$((stringify!($field), self.$field.lift())),*])
            }
        }
    )*};
}

lift_tuples!(() (0: A) (0: A, 1: B) (0: A, 1: B, 2: C) (0: A, 1: B, 2: C, 3: D));
