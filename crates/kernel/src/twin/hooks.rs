//! From the types that probes have seen to the tracer's hooks.

use std::any::{TypeId, type_name};
use std::sync::Arc;

use vicugna_ir::trace::syntax::Source;
use vicugna_ir::trace::{Body, Function, Hook, Receiver};

use super::{Lift, Matchable, Message, Op, Probe, Resolve, Twin, op};
use crate::Number;

/// The number of `&` at the start of a type. Generic code can learn it only from the name.
fn depth<T: ?Sized>() -> usize {
    references(type_name::<T>())
}

fn references(name: &str) -> usize {
    let names = std::iter::successors(Some(name), |name| {
        let referent = name.strip_prefix('&')?;
        Some(referent.strip_prefix("mut ").unwrap_or(referent))
    });
    names.count() - 1
}

pub fn function<S: ?Sized>(receiver: Receiver, body: Body) -> Function {
    Function { receiver, self_depth: depth::<S>(), body }
}

/// The type of a value, without its lifetimes.
pub fn type_of<T>(_: &T) -> TypeId {
    typeid::of::<T>()
}

/// A function's hooks, in the order of their numbers. Each method appends one.
///
/// No method is inlined, so that a twin compiles to one short call for each hook.
#[derive(Default)]
pub struct Hooks(Vec<Hook>);

impl Hooks {
    #[inline(never)]
    pub fn push(&mut self, hook: Hook) {
        self.0.push(hook);
    }

    #[inline(never)]
    pub fn lift<T: Lift>(&mut self, _: Probe<T>, value: &T) {
        self.push(Hook::Constant(value.lift()));
    }

    /// A constant in a pattern.
    #[inline(never)]
    pub fn pattern<T: Matchable>(&mut self, value: &T) {
        self.push(Hook::Constant(value.lift()));
    }

    /// An integer literal in a pattern.
    #[inline(never)]
    pub fn integer(&mut self, value: i128) {
        self.push(Hook::Integer(value));
    }

    /// A float literal in a pattern, in both precisions.
    #[inline(never)]
    pub fn float(&mut self, single: f32, double: f64) {
        self.push(Hook::Float(single, double));
    }

    #[inline(never)]
    pub fn callee<C: Resolve>(&mut self, _: Probe<C>) {
        self.push(Hook::Call(C::function));
    }

    /// A call of the free function `F`, which `C` must be the twin of.
    #[inline(never)]
    pub fn free_callee<C: Resolve, F>(&mut self, _: Probe<C>, _: Probe<F>) {
        let is_its_twin = C::identity().is_none_or(|function| function == typeid::of::<F>());
        self.push(if is_its_twin { Hook::Call(C::function) } else { Hook::Call(hidden) });
    }

    #[inline(never)]
    pub fn operator<O, L: Op<O, R> + ?Sized, R: ?Sized>(
        &mut self,
        _: Probe<O>,
        _: Probe<L>,
        _: Probe<R>,
    ) {
        self.push(L::hook());
    }

    /// `!` on a `bool`.
    #[inline(never)]
    pub fn not(&mut self) {
        self.push(<bool as Op<op::Not, bool>>::hook());
    }

    #[inline(never)]
    pub fn cast<T: Number>(&mut self, _: Probe<T>) {
        self.push(Hook::Type(T::TYPE));
    }

    #[inline(never)]
    pub fn length<T, const N: usize>(&mut self, _: Probe<[T; N]>) {
        self.push(Hook::Count(N));
    }

    #[inline(never)]
    pub fn flag(&mut self, holds: bool) {
        self.push(Hook::Count(holds.into()));
    }

    #[inline(never)]
    pub fn deref<T: Reference>(&mut self, _: Probe<T>) {
        self.push(Hook::Count(depth::<T>() - 1));
    }

    #[inline(never)]
    pub fn finish(self, source: &'static Source) -> Body {
        Body::Source(source, self.0.into())
    }
}

/// Stands in for a function that has no twin, but hides an imported one that has.
fn hidden() -> Function {
    Function::builtin(|tracer, _| {
        tracer.error(
            "this function hides an imported device function of the same name; \
             put `#[device]` on it",
        )
    })
}

/// Tells whether a probe's type is `Copy`, as far as the code around it can know. Method resolution
/// takes the `impl` for a reference only when the other does not apply.
pub trait IsCopy {
    fn __is_copy(self) -> bool;
}

impl<T: Copy> IsCopy for Probe<T> {
    fn __is_copy(self) -> bool {
        true
    }
}

impl<T: ?Sized> IsCopy for &Probe<T> {
    fn __is_copy(self) -> bool {
        false
    }
}

#[diagnostic::on_unimplemented(
    message = "device code cannot dereference `{Self}`",
    note = "only references can be dereferenced"
)]
pub trait Reference: private::IsReference {}

impl<T: ?Sized> Reference for &T {}
impl<T: ?Sized> Reference for &mut T {}

mod private {
    pub trait IsReference {}

    impl<T: ?Sized> IsReference for &T {}
    impl<T: ?Sized> IsReference for &mut T {}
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

pub fn decoder<T: Printable + ?Sized>(_: Probe<T>) -> fn(u64) -> T::Plain {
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
