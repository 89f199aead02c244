//! Operators, indexing and `for` on the types that the tracer knows itself.

use std::ops::Range;

use vicugna_ir::trace::{Builtin, Function, Hook};
use vicugna_simd::{Floats, Integers, Mask};

use crate::sealed::Sealed;

/// The twin of the operator `O`, with `R` on its right. A unary one has `Self` there.
#[diagnostic::on_unimplemented(
    message = "device code cannot do this with `{Self}`",
    label = "this operator or loop has no device implementation",
    note = "put `#[device]` on the `impl` that provides it"
)]
pub trait Op<O, R: ?Sized> {
    fn hook() -> Hook;
}

/// A type that is one scalar to the tracer.
pub trait Primitive: Sealed {}

pub trait ScalarOp {
    const BUILTIN: Builtin;
}

impl<O: ScalarOp, L: Primitive, R: Primitive> Op<O, R> for L {
    fn hook() -> Hook {
        Hook::Call(|| Function::builtin(O::BUILTIN))
    }
}

macro_rules! primitives {
    ($($ty:ty $(where $param:ident)?),*) => {$(
        impl$(<$param>)? Sealed for $ty {}
        impl$(<$param>)? Primitive for $ty {}
    )*};
}

primitives!(bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);
primitives!(Floats<R> where R, Integers<R> where R, Mask<R> where R);

impl<P: Primitive> Sealed for &P {}
impl<P: Primitive> Primitive for &P {}

macro_rules! indexing {
    ($($op:ident),*) => {$(
        impl<T> Op<op::$op, usize> for [T] {
            fn hook() -> Hook {
                Hook::Native
            }
        }

        impl<T, const N: usize> Op<op::$op, usize> for [T; N] {
            fn hook() -> Hook {
                Hook::Native
            }
        }

        impl<T: Op<op::$op, I> + ?Sized, I> Op<op::$op, I> for &T {
            fn hook() -> Hook {
                T::hook()
            }
        }

        impl<T: Op<op::$op, I> + ?Sized, I> Op<op::$op, I> for &mut T {
            fn hook() -> Hook {
                T::hook()
            }
        }
    )*};
}

indexing!(Index, IndexMut);

impl<T> Op<op::Next, Self> for Range<T> {
    fn hook() -> Hook {
        Hook::Native
    }
}

/// A type for each operator, named after std's trait or method.
pub mod op {
    use vicugna_ir::trace::Builtin;
    use vicugna_ir::{BinaryOp, UnaryOp};

    use super::super::builtin::{binary, compound, unary};
    use super::ScalarOp;

    pub enum Index {}
    pub enum IndexMut {}
    pub enum Next {}

    macro_rules! scalar_ops {
        ($builtin:ident, $kind:ident: $($name:ident = $op:ident),*) => {$(
            pub enum $name {}

            impl ScalarOp for $name {
                const BUILTIN: Builtin = |tracer, arguments| $builtin(tracer, $kind::$op, arguments);
            }
        )*};
    }

    scalar_ops!(unary, UnaryOp: Neg = Neg, Not = Not);
    scalar_ops!(binary, BinaryOp: Eq = Eq, Lt = Lt, Le = Le, Gt = Gt, Ge = Ge);
    scalar_ops!(binary, BinaryOp: Add = Add, Sub = Sub, Mul = Mul, Div = Div, Rem = Rem);
    scalar_ops!(binary, BinaryOp: BitAnd = And, BitOr = Or, BitXor = Xor, Shl = Shl, Shr = Shr);
    scalar_ops!(compound, BinaryOp: AddAssign = Add, SubAssign = Sub, MulAssign = Mul);
    scalar_ops!(compound, BinaryOp: DivAssign = Div, RemAssign = Rem, ShlAssign = Shl, ShrAssign = Shr);
    scalar_ops!(compound, BinaryOp: BitAndAssign = And, BitOrAssign = Or, BitXorAssign = Xor);
}
