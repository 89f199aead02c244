//! From the types that probes have seen to the tracer's hooks.

use std::any::type_name;

use vicugna_ir::trace::{Body, Function, Hook, Receiver};

use super::{Discrete, Lift, Op, Probe, Resolve};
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
