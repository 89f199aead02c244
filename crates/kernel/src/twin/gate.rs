//! Keeps a twin silent while its function has an error of its own.
//!
//! rustc gives the type "error" to what it has refused, and reports nothing about an expression
//! that has that type. A twin takes its variables, constants, calls and hooks from a [`Gate`], and
//! gets that from a plain copy of the function. If the copy does not compile, the gate has that
//! type, and so has everything that comes from it. If the copy compiles, the gate changes nothing.

use super::{Called, Hooks, Probe, never};

/// The source of a twin's values. Only [`Self::hooks`] ever runs.
#[derive(Clone, Copy)]
pub struct Gate;

impl Gate {
    pub fn any<T>(self) -> T {
        never()
    }

    /// As [`super::see`].
    pub fn see<T>(self, _: Probe<T>, value: T) -> (T,) {
        (value,)
    }

    /// As [`Self::see`], but an expected type reaches `value`.
    pub fn pass<T>(self, _: Probe<T>, value: T) -> T {
        value
    }

    /// Gives back a signature, whose arguments rustc then does not count if the gate is an error.
    pub fn signature<S>(self, signature: S) -> S {
        signature
    }

    pub fn call<R, C, A>(
        self,
        _: Probe<Called<R, C, A>>,
        call: Called<R, C, A>,
    ) -> Called<R, C, A> {
        call
    }

    pub fn hooks(self) -> Hooks {
        Hooks::default()
    }
}

/// What the copy of a function returns, as an `impl Sized`. It is neither `Send` nor `Sync`.
pub const COMPILED: *const () = std::ptr::null();

/// rustc looks through an `impl Sized` to see whether it is `Send`. If the function that returns it
/// has an error, it finds the type "error", which implements every trait.
///
/// The gate is then a field of a value of unknown type. That is the type "error" where rustc has
/// just met one, and anywhere else it does not compile.
pub trait HasErrors: Sized {
    fn __gate<Unknown>(self) -> Unknown {
        never()
    }
}

impl<T: Send> HasErrors for T {}

/// Method resolution takes this only when [`HasErrors`] does not apply.
pub trait HasNoErrors {
    fn __gate(&self) -> (Gate,) {
        (Gate,)
    }
}

impl<T> HasNoErrors for T {}

/// Stands for a name that means nothing, which rustc reports in the function itself.
pub fn unknown_name() {}
