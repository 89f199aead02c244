//! Operators and indexing on the types that the tracer knows itself.

use vicugna_ir::trace::{Builtin, Function, Hook};
use vicugna_simd::{Floats, Integers, Mask};

use super::Probe;
use super::traits::{PartialEqMethods, PartialOrdMethods};
use crate::sealed::Sealed;

/// The twin of the operator `O`, with `R` on its right. A unary one has `Self` there.
///
/// # Safety
/// The twin has the types of that operator, and does what it does.
#[diagnostic::on_unimplemented(
    message = "device code cannot do this with `{Self}`",
    label = "this operator has no device implementation",
    note = "if the `impl` that provides it is yours, put `#[device]` on that; if it is derived, above the `#[derive]`",
    note = "a `View` can only be read; to write an element, take a `ViewMut`"
)]
pub unsafe trait Op<O, R: ?Sized> {
    fn hook() -> Hook;
}

/// A type that is one scalar to the tracer.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number",
    note = "the number of an `ElementIndex` is `.get()`"
)]
pub trait Primitive: Sealed {}

pub trait ScalarOp: Sealed {
    const BUILTIN: Builtin;
}

// SAFETY: the tracer does this operation on this type as Rust does.
#[diagnostic::do_not_recommend]
unsafe impl<O: ScalarOp, L: Primitive, R: Primitive> Op<O, R> for L {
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
        // SAFETY: the tracer does this operation on this type as Rust does.
        unsafe impl<T> Op<op::$op, usize> for [T] {
            fn hook() -> Hook {
                Hook::Native
            }
        }

        // SAFETY: the tracer does this operation on this type as Rust does.
        unsafe impl<T, const N: usize> Op<op::$op, usize> for [T; N] {
            fn hook() -> Hook {
                Hook::Native
            }
        }

        // SAFETY: the tracer does this operation on this type as Rust does.
        unsafe impl<T: Op<op::$op, I> + ?Sized, I> Op<op::$op, I> for &T {
            fn hook() -> Hook {
                T::hook()
            }
        }

        // SAFETY: the tracer does this operation on this type as Rust does.
        unsafe impl<T: Op<op::$op, I> + ?Sized, I> Op<op::$op, I> for &mut T {
            fn hook() -> Hook {
                T::hook()
            }
        }
    )*};
}

indexing!(Index, IndexMut);

/// The comparisons, whose twins are those of their traits.
macro_rules! comparisons {
    ($($op:ident: $trait:ident::$twin:ident;)*) => {$(
        // SAFETY: the operator calls that method.
        unsafe impl<L: $trait<R> + ?Sized, R: ?Sized> Op<op::$op, R> for L {
            fn hook() -> Hook {
                Hook::Call(L::$twin)
            }
        }
    )*};
}

comparisons! {
    Eq: PartialEqMethods::__twin_of_eq;
    Ne: PartialEqMethods::__twin_of_ne;
    Lt: PartialOrdMethods::__twin_of_lt;
    Le: PartialOrdMethods::__twin_of_le;
    Gt: PartialOrdMethods::__twin_of_gt;
    Ge: PartialOrdMethods::__twin_of_ge;
}

/// The types on the two sides of a compound assignment.
pub struct Operands<L: ?Sized, R>(Probe<L>, Probe<R>);

pub fn operands<L: ?Sized, R>(left: Probe<L>, right: Probe<R>) -> Operands<L, R> {
    Operands(left, right)
}

/// Rust evaluates the right side first only if it can see that both sides are primitive. So does
/// method resolution here: it takes the `impl` for a reference only when the other does not apply.
pub trait EvaluationOrder {
    fn __is_right_first(self) -> bool;
}

pub trait Concrete: Sealed {}

impl<L: Concrete, R: Concrete> EvaluationOrder for Operands<L, R> {
    fn __is_right_first(self) -> bool {
        true
    }
}

impl<L: ?Sized, R> EvaluationOrder for &Operands<L, R> {
    fn __is_right_first(self) -> bool {
        false
    }
}

macro_rules! concrete {
    ($($ty:ty),*) => {$(impl Concrete for $ty {})*};
}

concrete!(bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);

/// A type for each operator, named after std's trait or method.
pub mod op {
    use vicugna_ir::trace::Builtin;
    use vicugna_ir::{BinaryOp, UnaryOp};

    use super::super::builtin::{binary, compound, unary};
    use super::ScalarOp;

    pub enum Index {}
    pub enum IndexMut {}
    pub enum Eq {}
    pub enum Ne {}
    pub enum Lt {}
    pub enum Le {}
    pub enum Gt {}
    pub enum Ge {}

    macro_rules! scalar_ops {
        ($builtin:ident, $kind:ident: $($name:ident = $op:ident),*) => {$(
            pub enum $name {}

            impl crate::sealed::Sealed for $name {}

            impl ScalarOp for $name {
                const BUILTIN: Builtin = |tracer, arguments| $builtin(tracer, $kind::$op, arguments);
            }
        )*};
    }

    scalar_ops!(unary, UnaryOp: Neg = Neg, Not = Not);
    scalar_ops!(binary, BinaryOp: Add = Add, Sub = Sub, Mul = Mul, Div = Div, Rem = Rem);
    scalar_ops!(binary, BinaryOp: BitAnd = And, BitOr = Or, BitXor = Xor, Shl = Shl, Shr = Shr);
    scalar_ops!(compound, BinaryOp: AddAssign = Add, SubAssign = Sub, MulAssign = Mul);
    scalar_ops!(compound, BinaryOp: DivAssign = Div, RemAssign = Rem, ShlAssign = Shl, ShrAssign = Shr);
    scalar_ops!(compound, BinaryOp: BitAndAssign = And, BitOrAssign = Or, BitXorAssign = Xor);
}
