//! From the types that probes have seen to the tracer's hooks.

use std::any::{TypeId, type_name};
use std::marker::PhantomData;

use vicugna_ir::Scalar;
use vicugna_ir::trace::syntax::Source;
use vicugna_ir::trace::{Body, Function, Hook, Receiver};

use super::methods::iter::drive;
use super::methods::result::Failure;
use super::traits::IntoIteratorMethods;
use super::{Called, Data, Lift, Named, Op, Probe, Resolve, Twin, TypeOf};
use crate::Number;
use crate::sealed::Sealed;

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
    pub fn lift<T: Lift>(&mut self, _: TypeOf<T>, value: &T) {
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

    /// A call, with a probe for each argument.
    #[inline(never)]
    pub fn callee<R, C: Resolve, A, Arguments>(
        &mut self,
        _: TypeOf<Called<R, C, A>>,
        _: Arguments,
    ) {
        self.push(Hook::Call(checked_twin::<C, Arguments, R>()));
    }

    /// A call of the free function `F`, which `C` must be the twin of.
    #[inline(never)]
    pub fn free_callee<R, C: Resolve, A, F>(&mut self, _: TypeOf<Called<R, C, A>>, _: TypeOf<F>) {
        let is_its_twin = C::identity().is_none_or(|function| function == typeid::of::<F>());
        self.push(Hook::Call(if is_its_twin { C::function } else { hidden }));
    }

    /// A path without a capital.
    #[inline(never)]
    pub fn named<N: Named<F>, F>(&mut self, _: TypeOf<N>, _: TypeOf<F>, value: &F) {
        self.push(N::hook(value));
    }

    /// A struct, or the variant of this name.
    #[inline(never)]
    pub fn data<T: Data>(&mut self, _: TypeOf<T>, name: &'static str) {
        self.push(if T::VARIANTS.is_empty() {
            Hook::Native
        } else {
            Hook::Variant(T::VARIANTS, name)
        });
    }

    /// A `for` loop.
    #[inline(never)]
    pub fn items<I: IntoIteratorMethods>(&mut self, _: TypeOf<I>) {
        self.push(Hook::Call(<drive as Twin<0, (PhantomData<I>,)>>::function));
    }

    /// The failure of a `?`, in a function that gives an `R`.
    #[inline(never)]
    pub fn failure<T: Failure<R>, R>(&mut self, _: TypeOf<T>, _: TypeOf<R>) {
        self.push(Hook::Call(T::__twin_of_failure));
    }

    /// The left side comes last. Otherwise rustc would refuse it before it knows the right, and then again.
    #[inline(never)]
    pub fn operator<O, L: Op<O, R> + ?Sized, R: ?Sized>(
        &mut self,
        _: TypeOf<O>,
        _: TypeOf<R>,
        _: TypeOf<L>,
    ) {
        self.push(L::hook());
    }

    #[inline(never)]
    pub fn cast<T: CastTarget>(&mut self, _: TypeOf<T>) {
        self.push(Hook::Type(T::SCALAR));
    }

    #[inline(never)]
    pub fn length<T, const N: usize>(&mut self, _: TypeOf<[T; N]>) {
        self.push(Hook::Count(N));
    }

    #[inline(never)]
    pub fn flag(&mut self, holds: bool) {
        self.push(Hook::Count(holds.into()));
    }

    #[inline(never)]
    pub fn deref<T: Reference>(&mut self, _: TypeOf<T>) {
        self.push(Hook::Count(depth::<T>() - 1));
    }

    #[inline(never)]
    pub fn depth<T: ?Sized>(&mut self, _: TypeOf<T>) {
        self.push(Hook::Count(depth::<T>()));
    }

    /// `instance` is the type of a closure, which is unique to the function's instantiation.
    #[inline(never)]
    pub fn finish(self, source: &'static Source, instance: TypeId) -> Body {
        Body::Source(source, self.0.into(), instance)
    }
}

/// The twin that `C` names, for a call with these probes of its arguments and this result.
///
/// A signature is an ordinary function, which could have been written by hand with other types.
pub(super) fn checked_twin<C: Resolve, Probes, R>() -> fn() -> Function {
    if C::types() == typeid::of::<(Probes, R)>() { C::function } else { forged }
}

fn forged() -> Function {
    Function::free(Body::Refused("this call's types are not those of the device function"))
}

/// Stands in for a function that has no twin, but hides an imported one that has.
pub(super) fn hidden() -> Function {
    Function::free(Body::Refused(
        "this function hides an imported device function of the same name; put `#[device]` on it",
    ))
}

/// What `as` can give.
#[diagnostic::on_unimplemented(
    message = "device code cannot cast to `{Self}`",
    note = "it has integers of up to 64 bits, `f32`, `f64` and `char`"
)]
pub trait CastTarget: Sealed {
    const SCALAR: Scalar;
}

#[diagnostic::do_not_recommend]
impl<T: Number> CastTarget for T {
    const SCALAR: Scalar = T::TYPE;
}

impl Sealed for char {}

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
