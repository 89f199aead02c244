//! Structs and enums, and paths as values: constants, variants and functions.

use std::any::TypeId;
use std::cmp::Reverse;
use std::num::Wrapping;
use std::ops::ControlFlow;

use vicugna_ir::trace::{Body, Function, Hook, Value, Variant};

use super::{Called, Lift, NoTwin, Probe, Resolve, TypeOf, checked_twin, hidden, type_of};
use crate::sealed::Sealed;

/// A struct, or an enum with fields.
///
/// # Safety
/// The type implements neither `Drop` nor `Deref`, and this describes it truly.
#[diagnostic::on_unimplemented(
    message = "device code cannot construct `{Self}`",
    label = "this is not a device type",
    note = "if the type is yours, put `#[device]` on its definition, above `#[derive]`"
)]
pub unsafe trait Data {
    /// An enum's variants.
    const VARIANTS: &'static [Variant] = &[];

    /// The type of each constructor that is a function, with the index of its variant.
    fn constructors() -> Vec<(TypeId, usize)> {
        Vec::new()
    }

    /// The index of this value's variant, if that has no fields.
    fn case_without_fields(&self) -> Option<usize> {
        None
    }
}

/// The variant of `T` at `index`, or the struct `T`.
pub fn case<T: Data + ?Sized>(index: usize, fields: Value) -> Value {
    if T::VARIANTS.is_empty() { fields } else { Value::variant(T::VARIANTS, index, fields) }
}

macro_rules! tuple_variants {
    ($($ty:ident<$($param:ident),*>: $($variant:ident),*;)*) => {$(
        // SAFETY: these are its variants, and std implements neither trait for it.
        unsafe impl<$($param),*> Data for $ty<$($param),*> {
            const VARIANTS: &'static [Variant] =
                &[$(Variant { name: stringify!($variant), has_fields: true }),*];

            fn constructors() -> Vec<(TypeId, usize)> {
                [$(type_of(&Self::$variant)),*].into_iter().zip(0..).collect()
            }
        }

        // SAFETY: the tracer holds a value of this type in just this shape.
        unsafe impl<$($param: Lift),*> Lift for $ty<$($param),*> {
            fn lift(&self) -> Value {
                let (name, field) = match self { $(Self::$variant(field) => (stringify!($variant), field.lift())),* };
                let index = Self::VARIANTS.iter().take_while(|variant| variant.name != name).count();
                case::<Self>(index, Value::tuple([field]))
            }
        }
    )*};
}

// What `?` gives is in the first variant.
tuple_variants! {
    Result<T, E>: Ok, Err;
    ControlFlow<B, C>: Continue, Break;
}

// SAFETY: these are its variants, and std implements neither trait for it.
unsafe impl<T> Data for Option<T> {
    const VARIANTS: &'static [Variant] = Value::OPTION;

    fn constructors() -> Vec<(TypeId, usize)> {
        vec![(type_of(&Self::Some), 1)]
    }

    fn case_without_fields(&self) -> Option<usize> {
        self.is_none().then_some(0)
    }
}

macro_rules! newtypes {
    ($($ty:ident),*) => {$(
        // SAFETY: it is one public field, with neither trait.
        unsafe impl<T> Data for $ty<T> {
            fn constructors() -> Vec<(TypeId, usize)> {
                vec![(type_of(&Self), 0)]
            }
        }

        // SAFETY: the tracer holds a value of this type in just this shape.
        unsafe impl<T: Lift> Lift for $ty<T> {
            fn lift(&self) -> Value {
                Value::tuple([self.0.lift()])
            }
        }
    )*};
}

newtypes!(Reverse, Wrapping);

// SAFETY: it is two public fields, with neither trait.
unsafe impl<T> Data for std::ops::Range<T> {}

/// A function, by the tuple of its parameters.
#[diagnostic::on_unimplemented(
    message = "device code cannot use a constant of type `{Self}`",
    note = "if the type is yours, put `#[device]` on its definition, above `#[derive]`"
)]
pub trait Callable<Parameters> {
    type Output;
}

/// Parameters, and those of a signature for them. `First` is the receiver or `()`.
pub trait Parameters {
    type Probes;
    type OfSignature<First>;
}

macro_rules! callables {
    ($(($($param:ident),*))*) => {$(
        impl<Function: FnOnce($($param),*) -> R, R, $($param),*> Callable<($($param,)*)> for Function {
            type Output = R;
        }

        impl<$($param),*> Parameters for ($($param,)*) {
            type Probes = ($(Probe<$param>,)*);
            type OfSignature<First> = (First, $(Probe<$param>,)*);
        }
    )*};
}

callables!(()(A)(A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E)(A, B, C, D, E, F)(A, B, C, D, E, F, G));
callables!((A, B, C, D, E, F, G, H)(A, B, C, D, E, F, G, H, I)(A, B, C, D, E, F, G, H, I, J));

/// A hook that fails the trace where its constant is used.
fn refused<const IS_FUNCTION: bool>() -> Hook {
    Hook::Call(|| {
        Function::free(Body::Refused(match IS_FUNCTION {
            true => "device code takes a function with a capital for a constructor; rename it",
            false => "this constant has a field that is no device type; build the value here",
        }))
    })
}

// A capitalised path is one of three things. Method resolution takes the first that applies.

pub trait AsConstant<T> {
    fn __value(self, value: &T) -> Hook;
}

impl<T: Lift> AsConstant<T> for &&Probe<T> {
    fn __value(self, value: &T) -> Hook {
        Hook::Constant(value.lift())
    }
}

pub trait AsVariant<T> {
    fn __value(self, value: &T) -> Hook;
}

impl<T: Data> AsVariant<T> for &Probe<T> {
    fn __value(self, value: &T) -> Hook {
        match value.case_without_fields() {
            Some(index) => Hook::Constant(case::<T>(index, Value::unit())),
            None => refused::<false>(),
        }
    }
}

pub trait AsConstructor<F>: Sized {
    fn __value<P>(self, constructor: &F) -> Hook
    where
        F: Callable<P, Output: Data>,
    {
        let item = type_of(constructor);
        let Some((_, index)) = F::Output::constructors().into_iter().find(|known| known.0 == item)
        else {
            return refused::<true>();
        };
        let variants = F::Output::VARIANTS;
        let body = Body::Constructor((!variants.is_empty()).then_some((variants, index)));
        Hook::Constant(Value::function(Function::free(body), item))
    }
}

impl<F> AsConstructor<F> for Probe<F> {}

/// A path without a capital is a device function.
pub struct IsFunction;
/// It is not, and so can only be a constant.
pub struct IsConstant;

/// The kind of path of a type that holds a twin. [`NoTwin`] hides this with its own.
pub trait Holder {
    const __KIND: IsFunction = IsFunction;

    /// Compiles only if a signature's result has the type of the function's.
    fn __agree<R>(_: R, _: R) {}
}

impl<T> Holder for T {}

impl<T, const ARITY: usize> NoTwin<T, ARITY> {
    pub const __KIND: IsConstant = IsConstant;
}

/// The value of a path without a capital, whose type is `F`. `Self` is its kind, its signature, and
/// the parameters that they are inferred to have.
pub trait Named<F>: Sealed {
    fn hook(value: &F) -> Hook;
}

impl<K, S, P, First, C> Sealed for (K, S, P, First, C) {}

impl<F, S, P: Parameters, First, C: Resolve, A> Named<F> for (IsFunction, S, P, First, (C, A))
where
    F: Callable<P>,
    S: Callable<P::OfSignature<First>, Output = Called<F::Output, C, A>>,
{
    fn hook(function: &F) -> Hook {
        let item = type_of(function);
        let twin = match C::identity() {
            Some(identity) if identity != item => hidden,
            _ => checked_twin::<C, P::Probes, F::Output>(),
        };
        Hook::Constant(Value::function(twin(), item))
    }
}

#[diagnostic::on_unimplemented(
    message = "device code can only use device functions, and constants of device types",
    note = "if this function is yours, put `#[device]` on it; another crate's must be written out as one"
)]
pub trait PlainConstant: Lift {}

#[diagnostic::do_not_recommend]
impl<T: Lift> PlainConstant for T {}

impl<F: PlainConstant, S> Named<F> for (IsConstant, S, (), (), ())
where
    S: Fn(()) -> Called<(), NoTwin<(), 0>, ()>,
{
    fn hook(value: &F) -> Hook {
        Hook::Constant(value.lift())
    }
}

pub fn named<K, F, S, P, First, C>(_: TypeOf<(K, S, P, First, C)>, _: K, value: F, _: S) -> (F,)
where
    (K, S, P, First, C): Named<F>,
{
    (value,)
}
