//! What witnesses call. Only the types matter: none of this ever runs.
//!
//! Results come wrapped in tuples. Taking the field stops rustc from passing an expected type
//! inwards, where it would apply a coercion before the probe has seen the original type.

use std::any::TypeId;
use std::marker::PhantomData;

use vicugna_ir::trace::Function;

use crate::sealed::Sealed;

/// Takes on the type of an expression.
pub struct Probe<T: ?Sized>(PhantomData<*mut T>);

/// A probe, in the functions that rustc quotes in its errors, by a name that tells a user something.
pub type TypeOf<T> = Probe<T>;

impl<T: ?Sized> Clone for Probe<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Probe<T> {}

impl<T: ?Sized> Probe<T> {
    #[expect(clippy::new_without_default, reason = "only generated code makes one")]
    pub const fn new() -> Self {
        Self(PhantomData)
    }
}

/// [`Probe::new`] as a free function, which rustc finds faster.
pub fn probe<T: ?Sized>() -> Probe<T> {
    Probe::new()
}

pub fn never() -> ! {
    unreachable!("a witness never runs")
}

pub fn any<T>() -> T {
    never()
}

pub fn any_reference<'a, T: ?Sized>(_: Probe<T>) -> &'a T {
    never()
}

pub fn any_of<T>(_: Probe<T>) -> T {
    never()
}

/// The probes of a group.
///
/// # Safety
/// `T` is a tuple of probes.
pub unsafe fn members<T>(_: Probe<T>) -> T {
    // SAFETY: a probe has no bytes, and is always valid.
    unsafe { std::mem::zeroed() }
}

pub fn see<T>(_: Probe<T>, value: T) -> (T,) {
    (value,)
}

pub fn place<T: ?Sized>(_: Probe<T>, place: &T) -> (&T,) {
    (place,)
}

pub fn option<T>(option: Option<T>) -> Option<T> {
    option
}

/// `[value; N]`, which Rust allows for a constant that is not `Copy`.
pub fn repeated<T, const N: usize>(_: Probe<[T; N]>, _: T, _: [(); N]) -> [T; N] {
    never()
}

/// The place to which an argument is assigned, with the coercions of a call.
pub fn parameter<'a, T>(_: Probe<T>) -> &'a mut T {
    never()
}

/// Gives the witness of a function with an `impl Trait` result its type.
pub fn returning<R>(_: Probe<R>, _: impl FnOnce() -> R) {}

pub trait Returns {
    type Output;
}

impl<R> Returns for fn() -> R {
    type Output = R;
}

/// The type `!`.
pub type Never = <fn() -> ! as Returns>::Output;

/// The type of a function's parameters, given as probes, and of its result.
pub fn types<Probes, R>(_: Probes, _: impl FnOnce() -> R) -> TypeId {
    typeid::of::<(Probes, R)>()
}

/// The twin of the function that `KEY` picks among those of `Self`, with the generics `G`.
///
/// # Safety
/// The twin has the types of that function, and does what it does.
pub unsafe trait Twin<const KEY: u64, G> {
    fn function() -> Function;

    /// What [`types`] gives for that function.
    fn types() -> TypeId;

    /// The type of the function itself, if it is a free one.
    fn identity() -> Option<TypeId> {
        None
    }
}

/// Names one [`Twin`].
pub struct Callee<Owner: ?Sized, const KEY: u64, G>(PhantomData<(G, *const Owner)>);

impl<Owner: ?Sized, const KEY: u64, G> Sealed for Callee<Owner, KEY, G> {}

#[diagnostic::on_unimplemented(
    message = "device code can only call device functions",
    label = "this is not a device function",
    note = "if it is yours, put `#[device]` on its definition; another crate's must be written out as one",
    note = "a `const fn` of constants can be called in a `const {{ … }}` block"
)]
pub trait Resolve: Sealed {
    fn function() -> Function;

    fn types() -> TypeId;

    fn identity() -> Option<TypeId> {
        None
    }
}

impl<Owner: Twin<KEY, G> + ?Sized, const KEY: u64, G> Resolve for Callee<Owner, KEY, G> {
    fn function() -> Function {
        Owner::function()
    }

    fn types() -> TypeId {
        Owner::types()
    }

    fn identity() -> Option<TypeId> {
        Owner::identity()
    }
}

/// What a signature returns: the function's result, its callee, and how it indexes its receiver.
pub struct Called<R, C, Indexing>(pub R, PhantomData<(C, Indexing)>);

pub fn called<Owner: ?Sized, const KEY: u64, G, R, Indexing>(
    _: G,
    result: R,
) -> Called<R, Callee<Owner, KEY, G>, Indexing> {
    Called(result, PhantomData)
}

pub fn method<R, C, A>(
    _: Probe<Called<R, C, A>>,
    _: Probe<A>,
    called: Called<R, C, A>,
) -> Called<R, C, A> {
    called
}

pub fn phantom<T: ?Sized>(_: &T) -> PhantomData<T> {
    PhantomData
}

/// Stands in for a function that has no twin, to give a better error than "not found".
pub struct NoTwin<T, const ARITY: usize>(T);

/// No type implements this. Its message stands in for "not found" where a method has no twin.
#[diagnostic::on_unimplemented(
    message = "device code cannot call this method of `{Self}`",
    label = "this is not a device function",
    note = "if it is yours, put `#[device]` on its `impl` block or above its `#[derive]`; any other, such as one of std's that needs a heap, must be written out"
)]
pub trait DeviceMethod {}

macro_rules! no_twins {
    ($($arity:literal($($argument:ident)*))*) => {$(
        impl<T> NoTwin<T, $arity> {
            #[allow(clippy::too_many_arguments)]
            pub fn signature<R, $($argument),*>(_: (), $(_: $argument),*) -> Called<R, Self, ()> {
                never()
            }
        }
    )*};
}

no_twins!(0() 1(A) 2(A B) 3(A B C) 4(A B C D) 5(A B C D E) 6(A B C D E F) 7(A B C D E F G) 8(A B C D E F G H));

impl<T, const ARITY: usize> Sealed for NoTwin<T, ARITY> {}

#[diagnostic::do_not_recommend]
impl<T: DeviceMethod, const ARITY: usize> Resolve for NoTwin<T, ARITY> {
    fn function() -> Function {
        never()
    }

    fn types() -> TypeId {
        never()
    }
}

/// Unit structs that carry a const parameter, each named after the parameter's type.
pub mod constant {
    macro_rules! carriers {
        ($($ty:ident),*) => {$(
            #[expect(non_camel_case_types)]
            pub struct $ty<const VALUE: core::primitive::$ty>;
        )*};
    }

    carriers!(bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
}
