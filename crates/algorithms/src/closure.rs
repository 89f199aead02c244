//! Device closures, and the way from what they capture to a kernel's parameters.

use std::fmt;
use std::marker::PhantomData;

use vicugna_kernel::access::Read;
use vicugna_kernel::launch::{Both, ByValue, Param};
use vicugna_kernel::{Element, Real, View};
use vicugna_macros::device;
use vicugna_memory::{Argument, Buffer, Stored, Viewed};
use vicugna_runtime::Backend;

/// The parameters that a step needs in its kernel.
pub trait State: Param<Static: Argument> + 'static {}

impl<P: Param<Static: Argument> + 'static> State for P {}

/// A state as a thread has it.
pub type For<'a, P> = <P as Param>::For<'a>;
/// The same, without its lifetime.
pub(crate) type Static<P> = <P as Param>::Static;
/// The same, as the host passes it.
pub(crate) type Host<'a, P, B> = <Static<P> as Argument>::Host<'a, B>;

/// The state of a step that needs none.
pub type Nothing = [u8; 0];

/// The code of a [`Closure`] that takes an `Input`. `closure!` implements it.
#[device]
#[diagnostic::on_unimplemented(
    message = "this closure does not take `{Input}`",
    note = "its arguments must have the types of the items; those of zipped collections follow one another"
)]
pub trait Apply<Input>: 'static {
    /// What it captures.
    type State: State;
    /// What it gives.
    type Output: Copy + 'static;
    /// Whether it takes two arguments, whose order does not matter.
    const COMMUTES: bool = false;

    /// Runs it.
    fn call(state: &For<'_, Self::State>, input: Input) -> Self::Output;
}

/// The code of a [`Closure`] from `N` floats to one, which can run on lanes.
#[device]
pub trait ApplyToLanes<F, N: Arity>: 'static {
    /// What it captures.
    type State: State;

    /// Runs it.
    fn call<T: Real<Scalar = F>>(state: &For<'_, Self::State>, input: N::Of<T>) -> T;
}

/// A number of zipped floats: [`One`], or a pair of such numbers.
pub trait Arity: 'static {
    /// So many of `T`.
    type Of<T: Copy + 'static>: Copy + 'static;
}

/// A single float.
#[derive(Debug)]
pub enum One {}

impl Arity for One {
    type Of<T: Copy + 'static> = T;
}

impl<M: Arity, N: Arity> Arity for (M, N) {
    type Of<T: Copy + 'static> = (M::Of<T>, N::Of<T>);
}

/// Device code `F` with the values that it captures, as `closure!` makes it.
pub struct Closure<F, C> {
    pub(crate) captures: C,
    code: PhantomData<fn() -> F>,
}

impl<F, C> Closure<F, C> {
    #[doc(hidden)]
    pub const fn new(captures: C) -> Self {
        Self { captures, code: PhantomData }
    }
}

impl<F, C: Copy> Clone for Closure<F, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F, C: Copy> Copy for Closure<F, C> {}

impl<F, C> fmt::Debug for Closure<F, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Closure").finish_non_exhaustive()
    }
}

/// A [`Closure`] that takes an `Input`, and whose captures are on the backend `B`.
pub trait Operation<Input, B: Backend> {
    /// What it gives.
    type Output;
    #[doc(hidden)]
    type Code: Apply<Input, Output = Self::Output>;
    #[doc(hidden)]
    type Captures: Capture<Static<<Self::Code as Apply<Input>>::State>, B>;

    #[doc(hidden)]
    fn captures(self) -> Self::Captures;
}

impl<Input, F: Apply<Input>, C: Capture<Static<F::State>, B>, B: Backend> Operation<Input, B>
    for Closure<F, C>
{
    type Output = F::Output;
    type Code = F;
    type Captures = C;

    fn captures(self) -> C {
        self.captures
    }
}

/// What the host keeps to pass as the parameter `P`, as often as an algorithm needs it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed as `{P}`",
    note = "a captured variable has the type given for it, or for a view is a reference to its collection"
)]
pub trait Capture<P: Argument, B: Backend> {
    /// The argument.
    fn pass(&self) -> P::Host<'_, B>;
}

impl<T: Element, B: Backend> Capture<ByValue<T>, B> for T {
    fn pass(&self) -> T {
        *self
    }
}

impl<P: State, Q: State, X: Capture<Static<P>, B>, Y: Capture<Static<Q>, B>, B: Backend>
    Capture<Both<'static, P, Q>, B> for (X, Y)
{
    fn pass(&self) -> (Host<'_, P, B>, Host<'_, Q, B>) {
        (self.0.pass(), self.1.pass())
    }
}

impl<T: 'static, L: Stored<T>, C: Viewed<T, L, B>, B: Backend> Capture<View<'static, T, L, Read>, B>
    for &C
{
    fn pass(&self) -> &L::Source<'_, B> {
        C::source(self)
    }
}

/// A buffer that a chain has made itself, unless that has failed. Such a chain never launches.
impl<T: Element, B: Backend> Capture<View<'static, T>, B> for Option<Buffer<T, B>> {
    fn pass(&self) -> &Buffer<T, B> {
        self.as_ref().expect("the chain has no error")
    }
}
