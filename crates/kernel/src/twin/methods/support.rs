//! What the twins of std's types are written in. None of these functions exists outside twins.

use vicugna_ir::trace::{Steps, Stop, Value};
use vicugna_macros::device;

use super::integer::Integer;
use crate::__private::builtin::identity;

/// A type of std whose fields are private, and which the tracer holds as the struct `Fields`.
pub trait Mirrored {
    type Fields;
}

/// The fields of `value`.
#[device(unsafe twins_only)]
#[builtin(unsafe { identity })]
pub fn fields<'a, M: Mirrored>(value: &M) -> &'a mut M::Fields {}

/// The value of std's type that has these fields.
#[device(unsafe twins_only)]
#[builtin(unsafe { identity })]
pub fn from_fields<M: Mirrored>(fields: M::Fields) -> M {}

/// The same value, as another type that the tracer holds alike: `&mut T` for `&T`, for one.
#[device(unsafe twins_only)]
#[builtin(unsafe { identity })]
pub fn retyped<A, B>(value: A) -> B {}

/// Stands where control cannot get.
#[device(unsafe twins_only)]
#[builtin(unsafe { |_, _| Err(Stop::Diverged) })]
pub fn impossible() -> ! {}

/// `if condition { a } else { b }`, without a branch.
#[device(unsafe twins_only)]
#[builtin(unsafe { |tracer, arguments| {
    let condition = tracer.operand(&arguments[0])?;
    tracer.select(condition, &arguments[1], &arguments[2])
} })]
pub fn select<T>(condition: bool, a: T, b: T) -> T {}

/// The discriminant of an enum without fields, in whichever integer type the tracer holds it.
#[device(unsafe twins_only)]
#[builtin(unsafe { |tracer, arguments| tracer.referent(&arguments[0]) })]
pub fn as_number<T: ?Sized>(value: &T) -> i64 {}

/// Calls `body` with each `step`th integer from `start` to `end`.
#[device(unsafe twins_only)]
#[builtin(unsafe { |tracer, arguments| {
    let start = tracer.operand(&arguments[0])?;
    let end = tracer.operand(&arguments[1])?;
    let step = tracer.operand(&arguments[2])?;
    tracer.for_each_step(Steps { start, end, is_inclusive: IS_INCLUSIVE, step }, &arguments[3])
} })]
pub fn for_each_step<T: Integer, const IS_INCLUSIVE: bool>(
    start: T,
    end: T,
    step: usize,
    body: &dyn Fn(T),
) {
}

/// Calls `body` with the index of each of the thread's elements below `len`.
#[device(unsafe twins_only)]
#[builtin(unsafe { |tracer, arguments| {
    let len = tracer.operand(&arguments[0])?;
    tracer.for_each_element(len, &arguments[1])
} })]
pub fn for_each_element(len: usize, body: &dyn Fn(usize)) {}

/// Whether `condition` is known to hold while tracing.
#[device(unsafe twins_only)]
#[builtin(unsafe { |tracer, arguments| Ok(Value::scalar(tracer.operand(&arguments[0])?.known() == Some(1))) })]
pub fn is_certain(condition: bool) -> bool {}

/// Notes that the twin that calls this need not give the bits of the function that it stands for.
#[device(unsafe twins_only)]
#[builtin(unsafe { |tracer, _| {
    tracer.may_differ_from_native();
    Ok(Value::unit())
} })]
pub fn may_differ_from_native() {}

/// `while let Some(item) = next() { body(item) }`, unrolled if it has a few known rounds.
#[device(unsafe twins_only)]
#[builtin(unsafe { |tracer, arguments| tracer.for_each_some(&arguments[0], &arguments[1]) })]
pub fn for_each_some<T>(next: &dyn Fn() -> Option<T>, body: &dyn Fn(T)) {}

/// Calls `usual`, or `together` if that has a barrier or a warp operation in it.
#[device(unsafe twins_only)]
#[builtin(unsafe { |tracer, arguments| tracer.unless_threads_meet(&arguments[0], &arguments[1]) })]
pub fn unless_threads_meet(usual: &dyn Fn(), together: &dyn Fn()) {}

/// An element of a slice. Its index is not checked.
#[device(unsafe twins_only)]
#[builtin(unsafe { |tracer, arguments| {
    let index = tracer.operand(&arguments[1])?;
    tracer.element_reference(&arguments[0], index)
} })]
pub unsafe fn element<'a, T>(slice: &[T], index: usize) -> &'a mut T {}

/// `len` elements of a slice. They are not checked to exist.
#[device(unsafe twins_only)]
#[builtin(unsafe { |tracer, arguments| {
    let start = tracer.operand(&arguments[1])?;
    let len = tracer.operand(&arguments[2])?;
    tracer.subslice(&arguments[0], start, len)
} })]
pub unsafe fn subslice<'a, T>(slice: &[T], start: usize, len: usize) -> &'a mut [T] {}

/// The same for `N` elements, as an array.
#[device(unsafe twins_only)]
#[builtin(unsafe { |tracer, arguments| {
    let start = tracer.operand(&arguments[1])?;
    tracer.subarray(&arguments[0], start, N)
} })]
pub unsafe fn subarray<'a, T, const N: usize>(slice: &[T], start: usize) -> &'a mut [T; N] {}

/// The slice whose elements `element` gives references to. That gets only indices below `len`.
#[device(unsafe twins_only)]
#[builtin(unsafe { |tracer, arguments| {
    Ok(Value::looked_up(tracer.operand(&arguments[0])?, arguments[1].clone()))
} })]
pub unsafe fn looked_up<'a, T, R>(len: usize, element: &dyn Fn(usize) -> R) -> &'a mut [T] {}

/// Declares which struct holds each of std's types. Each is cloned by a copy.
macro_rules! mirrors {
    ($([$($params:tt)*] $ty:ty => $fields:ty;)*) => {$(
        impl<$($params)*> $crate::__private::methods::support::Mirrored for $ty {
            type Fields = $fields;
        }

        #[::vicugna_macros::device(unsafe twins_only)]
        impl<$($params)*> Clone for $ty where Self: $crate::__private::traits::StdClone {
            fn clone(&self) -> Self {
                *self
            }
        }
    )*};
}

pub(super) use mirrors;
