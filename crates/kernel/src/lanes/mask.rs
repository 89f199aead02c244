//! Conditions per lane.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, Not};

use vicugna_macros::device;
use vicugna_simd::{IntegerMask, Integers};

use super::{IntegerLanes, inherent};
use crate::__private::Primitive;
use crate::__private::builtin::{cast, identity};
use crate::unroll::from_fn;

/// A condition per lane; with one lane, a `bool`.
#[device(unsafe sealed)]
pub trait Mask:
    Copy
    + Primitive
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + BitAndAssign
    + BitOrAssign
    + 'static
{
    /// A `u32` for each of these lanes.
    type U32: IntegerLanes<Mask = Self>;

    /// The same in every lane.
    #[builtin(unsafe { identity })]
    fn uniform(value: bool) -> Self;

    /// Whether some lane holds. Use it to skip work that no lane needs.
    #[builtin(unsafe { identity })]
    fn any(self) -> bool;

    /// A bit for each lane that holds, from the lowest.
    #[builtin(unsafe { |tracer, arguments| {
        tracer.may_differ_from_native();
        cast(tracer, vicugna_ir::Scalar::U32, arguments)
    } })]
    fn bits(self) -> u32;

    /// Whether every lane holds.
    #[builtin(unsafe { identity })]
    fn all(self) -> bool {
        !(!self).any()
    }

    /// `a` in the lanes that hold, and `b` in the others.
    #[builtin(unsafe { |tracer, arguments| {
        let condition = tracer.operand(&arguments[0])?;
        tracer.select(condition, &arguments[1], &arguments[2])
    } })]
    fn select<V: Select<Self>>(self, a: V, b: V) -> V {
        V::blend(self, a, b)
    }
}

impl Mask for bool {
    type U32 = u32;

    #[inline(always)]
    fn uniform(value: bool) -> bool {
        value
    }

    #[inline(always)]
    fn any(self) -> bool {
        self
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        self.into()
    }
}

impl<M: IntegerMask> Mask for vicugna_simd::Mask<M> {
    type U32 = Integers<M::U32>;

    inherent! {
        any() -> bool;
        bits() -> u32;
    }

    #[inline(always)]
    fn uniform(value: bool) -> Self {
        Self::splat(value)
    }
}

/// What a mask `M` can choose between: lanes, and arrays, pairs and records of them.
///
/// # Safety
/// `blend` chooses each number by the mask, as its twin does.
#[diagnostic::on_unimplemented(
    message = "this mask cannot select `{Self}`",
    note = "it selects lanes, and arrays, pairs and `#[derive(Record)]` structs of them"
)]
pub unsafe trait Select<M>: Copy {
    #[doc(hidden)]
    fn blend(mask: M, a: Self, b: Self) -> Self;
}

// SAFETY: `blend` chooses each number by the mask.
unsafe impl<T: crate::Number> Select<bool> for T {
    #[inline(always)]
    fn blend(mask: bool, a: T, b: T) -> T {
        if mask { a } else { b }
    }
}

// SAFETY: `blend` chooses each number by the mask.
unsafe impl<M: Copy, V: Select<M>, const N: usize> Select<M> for [V; N] {
    #[inline(always)]
    fn blend(mask: M, a: Self, b: Self) -> Self {
        from_fn(
            #[inline(always)]
            |i| V::blend(mask, a[i], b[i]),
        )
    }
}

// SAFETY: `blend` chooses each number by the mask.
unsafe impl<M: Copy, U: Select<M>, V: Select<M>> Select<M> for (U, V) {
    #[inline(always)]
    fn blend(mask: M, a: Self, b: Self) -> Self {
        (U::blend(mask, a.0, b.0), V::blend(mask, a.1, b.1))
    }
}
