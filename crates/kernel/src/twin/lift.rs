//! Constants, as the tracer holds them.

use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};

use vicugna_ir::Constant;
use vicugna_ir::trace::Value;

use crate::Number;
use crate::element::enums::discriminant_type;

/// # Safety
/// The value has the shape that the tracer gives this type, and the same contents.
#[diagnostic::on_unimplemented(
    message = "device code cannot use a constant of type `{Self}`",
    note = "if the type is yours, put `#[device]` on its definition, above `#[derive]`"
)]
pub unsafe trait Lift {
    fn lift(&self) -> Value;
}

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
lift_tuples!((0: A, 1: B, 2: C, 3: D, 4: E) (0: A, 1: B, 2: C, 3: D, 4: E, 5: F));

/// std's enums without fields.
macro_rules! enums {
    ($($ty:ty),*) => {$(
        // SAFETY: the cast gives the discriminant.
        unsafe impl Discrete for $ty {
            fn number(&self) -> i128 {
                self.clone() as i128
            }
        }

        // SAFETY: the tracer holds a value of this type in just this shape.
        unsafe impl Lift for $ty {
            fn lift(&self) -> Value {
                (self.number() as i32).lift()
            }
        }
    )*};
}

enums!(std::cmp::Ordering, std::num::FpCategory, std::slice::GetDisjointMutError);

// SAFETY: the tracer holds a value of this type in just this shape.
unsafe impl Lift for char {
    fn lift(&self) -> Value {
        u32::from(*self).lift()
    }
}

// SAFETY: the tracer holds a value of this type in just this shape.
unsafe impl<T: Lift + PartialOrd> Lift for RangeInclusive<T> {
    fn lift(&self) -> Value {
        let exhausted = (self.is_empty() && self.start() <= self.end()).lift();
        let (start, end) = (self.start().lift(), self.end().lift());
        Value::structure([("start", start), ("end", end), ("exhausted", exhausted)])
    }
}

// SAFETY: only an empty slice can be a constant of this type, so nothing is written through it.
unsafe impl<T: Lift> Lift for &mut [T] {
    fn lift(&self) -> Value {
        <[T]>::lift(self).reference()
    }
}
