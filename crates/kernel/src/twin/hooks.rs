//! From the types that probes have seen to the tracer's hooks.

use std::any::type_name;
use std::sync::Arc;

use vicugna_ir::trace::{Body, Function, Hook, Receiver};

use super::{Discrete, Lift, Message, Op, Probe, Resolve, Twin};
use crate::Number;

/// The number of `&` at the start of a type. Generic code can learn it only from the name.
fn depth<T: ?Sized>() -> usize {
    let names = std::iter::successors(Some(type_name::<T>()), |name| {
        let referent = name.strip_prefix('&')?;
        Some(referent.strip_prefix("mut ").unwrap_or(referent))
    });
    names.count() - 1
}

pub fn function<S: ?Sized>(receiver: Receiver, body: Body) -> Function {
    Function { receiver, self_depth: depth::<S>(), body }
}

pub fn lift<T: Lift>(_: Probe<T>, value: &T) -> Hook {
    Hook::Constant(value.lift())
}

pub fn callee<C: Resolve>(_: Probe<C>) -> Hook {
    Hook::Call(C::function)
}

pub fn operator<O, L: Op<O, R> + ?Sized, R: ?Sized>(_: Probe<O>, _: Probe<L>, _: Probe<R>) -> Hook {
    L::hook()
}

pub fn cast<T: Number>(_: Probe<T>) -> Hook {
    Hook::Type(T::TYPE)
}

pub fn length<T, const N: usize>(_: Probe<[T; N]>) -> Hook {
    Hook::Count(N)
}

pub fn equal_to(value: &impl Discrete) -> Hook {
    Hook::Range(value.number(), value.number())
}

#[diagnostic::on_unimplemented(
    message = "device code cannot dereference `{Self}`",
    note = "only references can be dereferenced"
)]
pub trait Reference {}

impl<T: ?Sized> Reference for &T {}
impl<T: ?Sized> Reference for &mut T {}

pub fn deref<T: Reference>(_: Probe<T>) -> Hook {
    Hook::Count(depth::<T>() - 1)
}

/// The twin of the free device function that `F` holds, as a hook.
pub fn free_function<F: Twin<0, ()>>() -> Hook {
    Hook::Call(F::function)
}

#[diagnostic::on_unimplemented(
    message = "device code cannot put `{Self}` in a message",
    note = "messages take numbers, `bool` and device enums; pass the fields one by one"
)]
pub trait Printable {
    type Plain;

    fn decode(bits: u64) -> Self::Plain;
}

macro_rules! printable {
    ($($ty:ty),*) => {$(
        impl Printable for $ty {
            type Plain = Self;

            fn decode(bits: u64) -> Self {
                Self::from_word(bits)
            }
        }
    )*};
}

printable!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);

impl Printable for bool {
    type Plain = bool;

    fn decode(bits: u64) -> bool {
        bits != 0
    }
}

impl<T: Printable> Printable for &T {
    type Plain = T::Plain;

    fn decode(bits: u64) -> T::Plain {
        T::decode(bits)
    }
}

pub fn decoder<T: Printable>(_: Probe<T>) -> fn(u64) -> T::Plain {
    T::decode
}

pub fn message(format: impl Fn(&[u64]) -> String + Send + Sync + 'static) -> Hook {
    Hook::Message(Message::Formatted(Arc::new(format)))
}

#[cfg(test)]
mod tests {
    use super::depth;

    #[test]
    fn depth_counts_only_leading_references() {
        assert_eq!(
            [depth::<f32>(), depth::<&[&u8]>(), depth::<&mut &&mut Option<&u8>>()],
            [0, 1, 3]
        );
    }
}
