//! What the macros put around a variable that may be a token, where only a number would do.
//!
//! A macro sees no types, so method resolution chooses the [`Way`]: it follows `Deref` to the first
//! `__way` whose `impl` could apply. The first always keeps the value, so that a type which rustc
//! has yet to infer is never taken for a token.
#![expect(missing_docs, reason = "only generated code names these")]

use std::marker::PhantomData;
use std::ops::Deref;

use vicugna_ir::trace::{Function, Hook};

use super::ElementIndex;
use crate::__private::Probe;
use crate::__private::builtin::identity;
use crate::sealed::Sealed;

/// What is done with a value of the type `T`. No way makes a token of anything else.
pub trait Way<T: ?Sized>: Sealed {
    type Output: ?Sized;

    fn place(place: &T) -> &Self::Output;

    fn value(value: T) -> Self::Output
    where
        T: Sized,
        Self::Output: Sized;

    /// The twin of both.
    fn twin() -> Function;
}

/// Leaves a value as it is.
pub struct Keep;

/// Gives the number of a token.
pub struct Unwrap;

impl Sealed for Keep {}
impl Sealed for Unwrap {}

impl<T: ?Sized> Way<T> for Keep {
    type Output = T;

    #[inline(always)]
    fn place(place: &T) -> &T {
        place
    }

    #[inline(always)]
    fn value(value: T) -> T
    where
        T: Sized,
    {
        value
    }

    fn twin() -> Function {
        Function::builtin(identity)
    }
}

impl<'a> Way<ElementIndex<'a>> for Unwrap {
    type Output = usize;

    #[inline(always)]
    fn place<'b>(token: &'b ElementIndex<'a>) -> &'b usize {
        &token.index
    }

    #[inline(always)]
    fn value(token: ElementIndex<'a>) -> usize {
        token.index
    }

    fn twin() -> Function {
        Function::builtin(|tracer, arguments| tracer.field(&arguments[0], "index"))
    }
}

#[inline(always)]
pub fn value<T, W: Way<T, Output: Sized>>(_: W, value: T) -> W::Output {
    W::value(value)
}

#[inline(always)]
pub fn place<T: ?Sized, W: Way<T>>(_: W, place: &T) -> &W::Output {
    W::place(place)
}

/// The hook of a conversion, from the probes of its way and of its operand.
pub fn hook<T: ?Sized, W: Way<T>>(_: Probe<W>, _: Probe<T>) -> Hook {
    Hook::Call(W::twin)
}

/// Gives `value`. A probe that comes before it has by then the type that the context expects.
#[inline(always)]
pub fn in_context<T>(_: Probe<T>, value: T) -> T {
    value
}

/// Starts the choice of a way for an operand that cannot stay a token.
#[inline(always)]
pub fn for_number<T: ?Sized>(_: &T) -> UnlessSend<T> {
    UnlessSend(IfToken(Otherwise, PhantomData))
}

/// Starts the choice of a way for a value whose context expects the type `E`.
#[inline(always)]
pub fn for_context<T, E>(_: Probe<E>, _: &T) -> UnlessExpected<T, E> {
    UnlessExpected(IfToken(Otherwise, PhantomData))
}

/// Keeps what may be `Send`, which a token is not.
pub struct UnlessSend<T: ?Sized>(IfToken<T, usize>);

/// Keeps what may be of the expected type.
pub struct UnlessExpected<T, E>(IfToken<T, E>);

/// Unwraps a token, if a `usize` is expected.
pub struct IfToken<T: ?Sized, E>(Otherwise, PhantomData<(E, *const T)>);

/// Keeps anything else.
pub struct Otherwise;

macro_rules! choices {
    ($([$($params:tt)*] $step:ty => $way:ident;)*) => {$(
        impl<$($params)*> $step {
            #[inline(always)]
            pub fn __way(&self) -> $way {
                $way
            }
        }
    )*};
}

choices! {
    [T: Send + ?Sized] UnlessSend<T> => Keep;
    [T] UnlessExpected<T, T> => Keep;
    [] IfToken<ElementIndex<'_>, usize> => Unwrap;
    [] Otherwise => Keep;
}

macro_rules! steps {
    ($([$($params:tt)*] $step:ty => $next:ty;)*) => {$(
        impl<$($params)*> Deref for $step {
            type Target = $next;

            #[inline(always)]
            fn deref(&self) -> &$next {
                &self.0
            }
        }
    )*};
}

steps! {
    [T: ?Sized] UnlessSend<T> => IfToken<T, usize>;
    [T, E] UnlessExpected<T, E> => IfToken<T, E>;
    [T: ?Sized, E] IfToken<T, E> => Otherwise;
}
