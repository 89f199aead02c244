//! `PartialEq`, `PartialOrd`, `Ord` and `Ordering`.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::cmp::Reverse;
use std::marker::PhantomData;

use vicugna_ir::BinaryOp;
use vicugna_macros::device;

use super::support::{as_number, select};
use crate::__private::builtin::binary;
use crate::__private::traits::{StdOrd, StdPartialEq, StdPartialOrd};

/// # Safety
/// The twins do what the methods of `PartialEq` do.
#[device(unsafe twins_only)]
#[diagnostic::on_unimplemented(
    message = "device code cannot compare `{Self}` with `{R}`",
    note = "if the type is yours, put `#[device]` above its `#[derive]`, or on its `impl PartialEq`"
)]
pub unsafe trait PartialEqMethods<R: ?Sized = Self>: StdPartialEq<R> {
    fn eq(&self, other: &R) -> bool;

    fn ne(&self, other: &R) -> bool {
        !PartialEqMethods::eq(self, other)
    }
}

/// `eq` and `ne` as methods, for the types to which no user can add methods of those names.
///
/// Whether another type hides them cannot be checked, as `Type::eq` is ambiguous for an iterator.
#[device(unsafe twins_only)]
pub trait EqualityMethods<R: ?Sized>: PartialEq<R> {
    fn eq(&self, other: &R) -> bool {
        *self == *other
    }

    fn ne(&self, other: &R) -> bool {
        *self != *other
    }
}

macro_rules! with_equality_methods {
    ($([$($params:tt)*] $ty:ty),*) => {$(
        impl<R: ?Sized, $($params)*> EqualityMethods<R> for $ty where Self: PartialEqMethods<R> {}
    )*};
    ($($ty:ty),*) => { with_equality_methods!($([] $ty),*); };
}

with_equality_methods!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);
with_equality_methods!(bool, char, str, Ordering, half::f16, half::bf16);
with_equality_methods!([T: ?Sized] &T, [T: ?Sized] &mut T, [T] [T], [T, const N: usize] [T; N]);
with_equality_methods!([T] Option<T>, [T, E] Result<T, E>, [T] num_complex::Complex<T>);
with_equality_methods!([T] Reverse<T>, [T] std::num::Wrapping<T>);
with_equality_methods!([A](A,), [A, B](A, B), [A, B, C](A, B, C), [A, B, C, D](A, B, C, D));
with_equality_methods!([A, B, C, D, E](A, B, C, D, E), [A, B, C, D, E, F](A, B, C, D, E, F));

/// # Safety
/// The twins do what the methods of `PartialOrd` do.
#[device(unsafe twins_only)]
#[diagnostic::on_unimplemented(
    message = "device code cannot order `{Self}` and `{R}`",
    note = "if the type is yours, put `#[device]` above its `#[derive]`, or on its `impl PartialOrd`"
)]
pub unsafe trait PartialOrdMethods<R: ?Sized = Self>:
    PartialEqMethods<R> + StdPartialOrd<R>
{
    fn partial_cmp(&self, other: &R) -> Option<Ordering>;

    fn lt(&self, other: &R) -> bool {
        matches!(self.partial_cmp(other), Some(Less))
    }

    fn le(&self, other: &R) -> bool {
        matches!(self.partial_cmp(other), Some(Less | Equal))
    }

    fn gt(&self, other: &R) -> bool {
        matches!(self.partial_cmp(other), Some(Greater))
    }

    fn ge(&self, other: &R) -> bool {
        matches!(self.partial_cmp(other), Some(Greater | Equal))
    }
}

/// # Safety
/// The twins do what the methods of `Ord` do.
#[device(unsafe twins_only)]
#[diagnostic::on_unimplemented(
    message = "device code has no total order of `{Self}`",
    note = "if the type is yours, put `#[device]` above its `#[derive]`, or on its `impl Ord`"
)]
pub unsafe trait OrdMethods: PartialOrdMethods + StdOrd {
    fn cmp(&self, other: &Self) -> Ordering;

    fn max(self, other: Self) -> Self
    where
        Self: Sized,
    {
        if other < self { self } else { other }
    }

    fn min(self, other: Self) -> Self
    where
        Self: Sized,
    {
        if other < self { other } else { self }
    }

    fn clamp(self, min: Self, max: Self) -> Self
    where
        Self: Sized,
    {
        assert!(min <= max);
        if self < min {
            min
        } else if self > max {
            max
        } else {
            self
        }
    }
}

/// The order of two numbers, neither of which is NaN.
#[device(unsafe twins_only)]
fn order<T: PartialOrd>(a: &T, b: &T) -> Ordering {
    select(*a < *b, Less, select(*a > *b, Greater, Equal))
}

/// Compares types that the tracer holds as one scalar. `Ord` gets the methods in braces.
macro_rules! scalars {
    ($($ty:ty),*) => {$(
        #[device(unsafe twins_only)]
        impl PartialEq for $ty {
            #[builtin(unsafe { |t, a| binary(t, BinaryOp::Eq, a) })]
            fn eq(&self, other: &Self) -> bool {}
        }

        #[device(unsafe twins_only)]
        impl PartialOrd for $ty {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                select(*self == *self && *other == *other, Some(order(self, other)), None)
            }

            #[builtin(unsafe { |t, a| binary(t, BinaryOp::Lt, a) })]
            fn lt(&self, other: &Self) -> bool {}
            #[builtin(unsafe { |t, a| binary(t, BinaryOp::Le, a) })]
            fn le(&self, other: &Self) -> bool {}
            #[builtin(unsafe { |t, a| binary(t, BinaryOp::Gt, a) })]
            fn gt(&self, other: &Self) -> bool {}
            #[builtin(unsafe { |t, a| binary(t, BinaryOp::Ge, a) })]
            fn ge(&self, other: &Self) -> bool {}
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        scalars!($ty);

        #[device(unsafe twins_only)]
        impl Ord for $ty {
            fn cmp(&self, other: &Self) -> Ordering {
                order(self, other)
            }

            #[builtin(unsafe { |t, a| binary(t, BinaryOp::Max, a) })]
            fn max(self, other: Self) -> Self {}
            #[builtin(unsafe { |t, a| binary(t, BinaryOp::Min, a) })]
            fn min(self, other: Self) -> Self {}

            fn clamp(self, min: Self, max: Self) -> Self {
                assert!(min <= max, "min > max. min = {min:?}, max = {max:?}");
                self.max(min).min(max)
            }
        }
    )*};
}

scalars!(f32, f64, bool, char, Ordering);
integers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

macro_rules! totally_ordered {
    ($($ty:ty),*) => {$(
        #[device(unsafe twins_only)]
        impl Ord for $ty {
            fn cmp(&self, other: &Self) -> Ordering {
                order(self, other)
            }
        }
    )*};
}

totally_ordered!(bool, char, Ordering);

#[device(unsafe twins_only)]
impl PartialEq for std::num::FpCategory {
    fn eq(&self, other: &Self) -> bool {
        as_number(self) == as_number(other)
    }
}

#[device(unsafe twins_only)]
#[named(OrderingMethods)]
impl Ordering {
    fn is_eq(self) -> bool {
        self == Equal
    }

    fn is_ne(self) -> bool {
        self != Equal
    }

    fn is_lt(self) -> bool {
        self == Less
    }

    fn is_gt(self) -> bool {
        self == Greater
    }

    fn is_le(self) -> bool {
        self != Greater
    }

    fn is_ge(self) -> bool {
        self != Less
    }

    fn reverse(self) -> Ordering {
        Equal.cmp(&self)
    }

    fn then(self, other: Ordering) -> Ordering {
        select(self == Equal, other, self)
    }

    fn then_with<F: FnOnce() -> Ordering>(self, other: F) -> Ordering {
        if self == Equal { other() } else { self }
    }
}

/// Compares a type as it does its `$inner` part, which `$a` and `$b` are of the two sides.
macro_rules! compared_by {
    ($([$($params:tt)*] $ty:ty, $right:ty: |$own:ident, $other:ident| $a:expr, $b:expr;)*) => {$(
        #[device(unsafe twins_only)]
        impl<$($params)*> PartialEq<$right> for $ty where A: PartialEq<B>, Self: StdPartialEq<$right> {
            fn eq(&self, $other: &$right) -> bool {
                let $own = self;
                $a == $b
            }

            fn ne(&self, $other: &$right) -> bool {
                let $own = self;
                $a != $b
            }
        }

        #[device(unsafe twins_only)]
        impl<$($params)*> PartialOrd<$right> for $ty where A: PartialOrd<B>, Self: StdPartialOrd<$right> {
            fn partial_cmp(&self, $other: &$right) -> Option<Ordering> {
                let $own = self;
                PartialOrdMethods::partial_cmp(&$a, &$b)
            }

            fn lt(&self, $other: &$right) -> bool {
                let $own = self;
                $a < $b
            }

            fn le(&self, $other: &$right) -> bool {
                let $own = self;
                $a <= $b
            }

            fn gt(&self, $other: &$right) -> bool {
                let $own = self;
                $a > $b
            }

            fn ge(&self, $other: &$right) -> bool {
                let $own = self;
                $a >= $b
            }
        }
    )*};
}

compared_by! {
    ['a, 'b, A: ?Sized, B: ?Sized] &'a A, &'b B: |own, other| **own, **other;
    ['a, 'b, A: ?Sized, B: ?Sized] &'a mut A, &'b B: |own, other| **own, **other;
    ['a, 'b, A: ?Sized, B: ?Sized] &'a A, &'b mut B: |own, other| **own, **other;
    ['a, 'b, A: ?Sized, B: ?Sized] &'a mut A, &'b mut B: |own, other| **own, **other;
}

#[device(unsafe twins_only)]
impl<T: Ord + ?Sized> Ord for &T {
    fn cmp(&self, other: &Self) -> Ordering {
        T::cmp(*self, *other)
    }
}

#[device(unsafe twins_only)]
impl<T: Ord + ?Sized> Ord for &mut T {
    fn cmp(&self, other: &Self) -> Ordering {
        T::cmp(*self, *other)
    }
}

#[device(unsafe twins_only)]
impl<T: PartialEq> PartialEq for Reverse<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

#[device(unsafe twins_only)]
impl<T: PartialOrd> PartialOrd for Reverse<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        T::partial_cmp(&other.0, &self.0)
    }
}

#[device(unsafe twins_only)]
impl<T: Ord> Ord for Reverse<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        T::cmp(&other.0, &self.0)
    }
}

/// Compares types that have one value.
macro_rules! all_equal {
    ($([$($params:tt)*] $ty:ty),*) => {$(
        #[device(unsafe twins_only)]
        impl<$($params)*> PartialEq for $ty {
            fn eq(&self, _: &Self) -> bool {
                true
            }
        }

        #[device(unsafe twins_only)]
        impl<$($params)*> PartialOrd for $ty where for<'any> Self: StdPartialOrd {
            fn partial_cmp(&self, _: &Self) -> Option<Ordering> {
                Some(Equal)
            }
        }

        #[device(unsafe twins_only)]
        impl<$($params)*> Ord for $ty where for<'any> Self: StdOrd {
            fn cmp(&self, _: &Self) -> Ordering {
                Equal
            }
        }
    )*};
}

all_equal!([](), [T: ?Sized] PhantomData<T>, [] std::convert::Infallible, [] std::num::TryFromIntError);

/// Compares tuples, the first fields first.
macro_rules! tuples {
    ([$($field:tt: $ty:ident),*] $last:tt: $last_ty:ident) => {
        #[device(unsafe twins_only)]
        impl<$($ty: PartialEq,)* $last_ty: PartialEq> PartialEq for ($($ty,)* $last_ty,) {
            fn eq(&self, other: &Self) -> bool {
                $(self.$field == other.$field &&)* self.$last == other.$last
            }
        }

        #[device(unsafe twins_only)]
        impl<$($ty: PartialOrd,)* $last_ty: PartialOrd> PartialOrd for ($($ty,)* $last_ty,) {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                let mut order = Some(Equal);
                $(if order == Some(Equal) {
                    order = $ty::partial_cmp(&self.$field, &other.$field);
                })*
                if order == Some(Equal) { $last_ty::partial_cmp(&self.$last, &other.$last) } else { order }
            }
        }

        #[device(unsafe twins_only)]
        impl<$($ty: Ord,)* $last_ty: Ord> Ord for ($($ty,)* $last_ty,) {
            fn cmp(&self, other: &Self) -> Ordering {
                Equal
                    $(.then_with(|| $ty::cmp(&self.$field, &other.$field)))*
                    .then_with(|| $last_ty::cmp(&self.$last, &other.$last))
            }
        }
    };
}

tuples!([] 0: A);
tuples!([0: A] 1: B);
tuples!([0: A, 1: B] 2: C);
tuples!([0: A, 1: B, 2: C] 3: D);
tuples!([0: A, 1: B, 2: C, 3: D] 4: E);
tuples!([0: A, 1: B, 2: C, 3: D, 4: E] 5: F);
