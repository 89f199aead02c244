//! `Wrapping` and `NonZero`, the orders and classes of floats, and operators called by name.

use std::cmp::Ordering;
use std::num::{FpCategory, NonZero, Wrapping};
use std::ops;

use vicugna_ir::trace::Value;
use vicugna_macros::device;

use super::integer::{IntegerMethods, Internal};
use super::support::retyped;
use crate::__private::Lift;

macro_rules! wrapping_operators {
    ($($trait:ident, $assign:ident($a:ident, $b:ident: $right:ty) $result:expr;)*) => {$(
        #[device(unsafe twins_only)]
        impl<T: IntegerMethods> $trait<$right> for Wrapping<T> {
            fn apply(self, $b: $right) -> Self {
                let $a = self.0;
                Wrapping($result)
            }
        }

        #[device(unsafe twins_only)]
        impl<T: IntegerMethods> $assign<$right> for Wrapping<T> {
            fn apply(&mut self, $b: $right) {
                let $a = self.0;
                self.0 = $result;
            }
        }
    )*};
}

wrapping_operators! {
    Add, AddAssign(a, b: Wrapping<T>) a.wrapping_add(b.0);
    Sub, SubAssign(a, b: Wrapping<T>) a.wrapping_sub(b.0);
    Mul, MulAssign(a, b: Wrapping<T>) a.wrapping_mul(b.0);
    Div, DivAssign(a, b: Wrapping<T>) a.wrapping_div(b.0);
    Rem, RemAssign(a, b: Wrapping<T>) a.wrapping_rem(b.0);
    BitAnd, BitAndAssign(a, b: Wrapping<T>) a & b.0;
    BitOr, BitOrAssign(a, b: Wrapping<T>) a | b.0;
    BitXor, BitXorAssign(a, b: Wrapping<T>) a ^ b.0;
    Shl, ShlAssign(a, b: usize) a.wrapping_shl(b.cast());
    Shr, ShrAssign(a, b: usize) a.wrapping_shr(b.cast());
}

macro_rules! assigning_a_number {
    ($($assign:ident $op:tt),*) => {$(
        #[device(unsafe twins_only)]
        impl<T: IntegerMethods> $assign<T> for Wrapping<T> where Self: ops::$assign {
            fn apply(&mut self, other: T) {
                *self $op Wrapping(other);
            }
        }
    )*};
}

assigning_a_number!(AddAssign +=, SubAssign -=, MulAssign *=, BitAndAssign &=, BitOrAssign |=, BitXorAssign ^=);

#[device(unsafe twins_only)]
impl<T: IntegerMethods> Not for Wrapping<T> {
    fn not(self) -> Self {
        Wrapping(!self.0)
    }
}

#[device(unsafe twins_only)]
impl<T: IntegerMethods> Neg for Wrapping<T> {
    fn neg(self) -> Self {
        Wrapping(self.0.wrapping_neg())
    }
}

#[device(unsafe twins_only)]
impl<T: PartialEq> PartialEq for Wrapping<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

#[device(unsafe twins_only)]
impl<T: PartialOrd> PartialOrd for Wrapping<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        T::partial_cmp(&self.0, &other.0)
    }
}

/// The tracer holds a `NonZero` as its number.
#[device(unsafe twins_only)]
pub trait NonZeroMethods<T: IntegerMethods>: Sized {
    fn new(number: T) -> Option<Self> {
        (number != T::ZERO).then_some(retyped(number))
    }

    fn get(self) -> T {
        retyped(self)
    }
}

macro_rules! non_zero {
    ($($ty:ty),*) => {$(
        impl NonZeroMethods<$ty> for NonZero<$ty> {}

        // SAFETY: the twins of its methods expect just this shape.
        unsafe impl Lift for NonZero<$ty> {
            fn lift(&self) -> Value {
                self.get().lift()
            }
        }

        #[device(unsafe twins_only)]
        impl PartialEq for NonZero<$ty> {
            fn eq(&self, other: &Self) -> bool {
                self.get() == other.get()
            }
        }
    )*};
}

non_zero!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

macro_rules! floats {
    ($($name:ident: $ty:ty, $signed:ty;)*) => {$(
        #[device(unsafe twins_only)]
        #[named($name)]
        impl $ty {
            fn total_cmp(&self, other: &Self) -> Ordering {
                // Without its sign, a negative number's bits grow as it falls.
                let key = |x: $ty| {
                    let bits = x.to_bits() as $signed;
                    if bits < 0 { bits ^ <$signed>::MAX } else { bits }
                };
                key(*self).cmp(&key(*other))
            }

            fn classify(self) -> FpCategory {
                match self {
                    x if x.is_nan() => FpCategory::Nan,
                    x if x.is_infinite() => FpCategory::Infinite,
                    x if x.is_subnormal() => FpCategory::Subnormal,
                    x if x.is_normal() => FpCategory::Normal,
                    _ => FpCategory::Zero,
                }
            }
        }
    )*};
}

floats! {
    SingleOrder: f32, i32;
    DoubleOrder: f64, i64;
}

/// For each operator, a trait through which a path such as `Add::add` finds its twin.
macro_rules! by_name {
    ($($name:ident: $trait:ident$(<$right:ident>)?::$method:ident |$a:ident $(, $b:ident)?| $result:expr;)*) => {$(
        #[device(unsafe twins_only)]
        pub trait $name<$($right = Self)?>: ops::$trait<$($right)?> + Sized {
            fn $method(self $(, $b: $right)?) -> Self::Output {
                let $a = self;
                $result
            }
        }

        #[device(unsafe twins_only)]
        impl<T: ops::$trait<$($right)?>, $($right)?> $name<$($right)?> for T {}
    )*};
}

pub mod operators {
    use super::{device, ops};

    by_name! {
        AddMethods: Add<R>::add |a, b| a + b;
        SubMethods: Sub<R>::sub |a, b| a - b;
        MulMethods: Mul<R>::mul |a, b| a * b;
        DivMethods: Div<R>::div |a, b| a / b;
        RemMethods: Rem<R>::rem |a, b| a % b;
        BitAndMethods: BitAnd<R>::bitand |a, b| a & b;
        BitOrMethods: BitOr<R>::bitor |a, b| a | b;
        BitXorMethods: BitXor<R>::bitxor |a, b| a ^ b;
        ShlMethods: Shl<R>::shl |a, b| a << b;
        ShrMethods: Shr<R>::shr |a, b| a >> b;
        NegMethods: Neg::neg |a| -a;
        NotMethods: Not::not |a| !a;
    }
}
