//! What the macros' checks that a name has one meaning refer to. None of it ever runs.

use std::marker::PhantomData;

use super::{Probe, never};
use crate::{Element, View};

/// The result of a method that no other method hides.
pub struct Unhidden;

/// The value of one of several variables that have one name.
pub struct Declaration<const NUMBER: usize>;

/// Stands for no receiver in a [`Route`].
pub struct Nothing;

/// The receivers that Rust tries, for a method call on `Self`, before the type `Taken`.
#[diagnostic::on_unimplemented(
    message = "device code cannot call a method that takes `{Taken}` on `{Self}`",
    note = "it follows at most two references, and no `Deref`; write `*` or name the field"
)]
pub trait Route<Taken> {
    type Earlier;
    /// One more, which may be unsized.
    type Last: ?Sized;
}

macro_rules! routes {
    ($([$($params:tt)*] $from:ty => $taken:ty: [$($earlier:ty),*] $last:ty;)*) => {$(
        impl<$($params)*> Route<$taken> for $from {
            type Earlier = ($($earlier,)* Nothing, Nothing, Nothing, Nothing, Nothing);
            type Last = $last;
        }
    )*};
}

routes! {
    [S] S => S: [] Nothing;
    [S: ?Sized] S => &S: [] S;
    ['a, S: ?Sized + 'a] S => &'a mut S: [&'a S] S;
    ['a, S] &'a S => S: [&'a S, &'a &'a S, &'a mut &'a S] Nothing;
    ['a, S] &'a mut S => S: [&'a mut S, &'a &'a mut S, &'a mut &'a mut S] Nothing;
    ['a, S: ?Sized] &'a mut S => &S: [&'a mut S, &'a &'a mut S, &'a mut &'a mut S] S;
    ['a, S] &'a &'a S => S: [&'a &'a S, &'a &'a &'a S, &'a mut &'a &'a S, &'a S, &'a mut &'a S] Nothing;
    ['a, S] &'a &'a mut S => S:
        [&'a &'a mut S, &'a &'a &'a mut S, &'a mut &'a &'a mut S, &'a mut S, &'a mut &'a mut S] Nothing;
    ['a, S: ?Sized] &'a &'a mut S => &S:
        [&'a &'a mut S, &'a &'a &'a mut S, &'a mut &'a &'a mut S, &'a mut S, &'a mut &'a mut S] S;
    ['a, S] &'a mut &'a S => S:
        [&'a mut &'a S, &'a &'a mut &'a S, &'a mut &'a mut &'a S, &'a S, &'a &'a S] Nothing;
    ['a, S] &'a mut &'a mut S => S:
        [&'a mut &'a mut S, &'a &'a mut &'a mut S, &'a mut &'a mut &'a mut S, &'a mut S, &'a &'a mut S] Nothing;
    ['a, S: ?Sized] &'a mut &'a mut S => &S:
        [&'a mut &'a mut S, &'a &'a mut &'a mut S, &'a mut &'a mut &'a mut S, &'a mut S, &'a &'a mut S] S;

    // A view comes before its slice.
    ['a, 'v: 'a, T: Element] View<'v, T> => &'a [T]: [View<'v, T>, &'a View<'v, T>, &'a mut View<'v, T>] Nothing;
    ['a, 'v, T: Element] &'a View<'v, T> => &[T]:
        [&'a View<'v, T>, &'a &'a View<'v, T>, &'a mut &'a View<'v, T>, View<'v, T>, &'a mut View<'v, T>] Nothing;

    // An array comes before its slice.
    ['a, T: 'a, const N: usize] [T; N] => &'a [T]: [&'a [T; N], &'a mut [T; N]] [T; N];
    ['a, T: 'a, const N: usize] [T; N] => &'a mut [T]: [&'a [T; N], &'a mut [T; N], &'a [T]] [T; N];
    ['a, T, const N: usize] &'a [T; N] => &[T]:
        [&'a [T; N], &'a &'a [T; N], &'a mut &'a [T; N], &'a mut [T; N]] [T; N];
    ['a, T, const N: usize] &'a mut [T; N] => &[T]:
        [&'a mut [T; N], &'a &'a mut [T; N], &'a mut &'a mut [T; N], &'a [T; N]] [T; N];
    ['a, T, const N: usize] &'a mut [T; N] => &mut [T]:
        [&'a mut [T; N], &'a &'a mut [T; N], &'a mut &'a mut [T; N], &'a [T; N], &'a [T]] [T; N];
    ['a, T, const N: usize] &'a &'a [T; N] => &[T]:
        [&'a &'a [T; N], &'a &'a &'a [T; N], &'a [T; N], &'a mut &'a [T; N], &'a mut [T; N]] [T; N];
    ['a, T, const N: usize] &'a &'a mut [T; N] => &[T]:
        [&'a &'a mut [T; N], &'a &'a &'a mut [T; N], &'a mut [T; N], &'a mut &'a mut [T; N], &'a [T; N]] [T; N];
    ['a, T, const N: usize] &'a mut &'a mut [T; N] => &[T]:
        [&'a mut &'a mut [T; N], &'a &'a mut &'a mut [T; N], &'a mut [T; N], &'a &'a mut [T; N], &'a [T; N]] [T; N];
    ['a, T, const N: usize] &'a mut &'a mut [T; N] => &mut [T]:
        [&'a mut &'a mut [T; N], &'a mut [T; N], &'a &'a mut [T; N], &'a [T; N], &'a [T]] [T; N];
}

pub fn route<R: Route<Taken> + ?Sized, Taken>(
    _: Probe<R>,
    _: Probe<Taken>,
) -> (R::Earlier, Probe<R::Last>) {
    never()
}

/// Gives a value of a probe's type, or [`Nothing`] if that is unsized. Method resolution takes the
/// `impl` for a reference only when the other does not apply.
pub trait IfSized: Sized {
    type Value;

    fn __if_sized(self) -> Self::Value {
        never()
    }
}

impl<T> IfSized for Probe<T> {
    type Value = T;
}

impl<T: ?Sized> IfSized for &Probe<T> {
    type Value = Nothing;
}

#[diagnostic::on_unimplemented(
    message = "the type has a method of its own with the same name as one of a trait that device code uses",
    label = "a call would mean the type's own method, which device code may not have",
    note = "rename the type's own method"
)]
pub trait SameMethod<F> {}

impl<F> SameMethod<F> for F {}

pub fn same_method<F, G: SameMethod<F>>(_: F, _: G) {}

#[diagnostic::on_unimplemented(
    message = "this has the name of an item of std, but is another",
    label = "device code would take it for std's",
    note = "if it is yours, put `#[device]` on it"
)]
pub trait SameFunction<F> {}

impl<F> SameFunction<F> for F {}

/// Gives a probe the type of a constant, and that the type of what it is matched with.
pub fn same_referent<T>(probe: Probe<T>, _: &T, _: &T) -> Probe<T> {
    probe
}

/// Two functions or constants, whose `__verdict` is [`Same`] or [`Different`].
pub struct Pair<A, B>(pub A, pub B);

pub struct Same;
pub struct Different;

/// Method resolution takes the `impl` for a reference only when the other does not apply.
pub trait Verdict: Sized {
    type Outcome;

    fn __verdict(self) -> Self::Outcome {
        never()
    }
}

impl<A> Verdict for Pair<A, A> {
    type Outcome = Same;
}

impl<A, B> Verdict for &Pair<A, B> {
    type Outcome = Different;
}

/// The verdicts on whether a type's method and its signature are those of a trait of std.
#[diagnostic::on_unimplemented(
    message = "the type has a method of its own with the name of one of a trait of std that it implements",
    label = "a call would mean the type's own method, which is not device code",
    note = "put `#[device]` on the `impl` that has the type's own method, or rename that"
)]
pub trait HasItsTwin {}

#[diagnostic::do_not_recommend]
impl<Signature> HasItsTwin for (Same, Signature) {}
#[diagnostic::do_not_recommend]
impl HasItsTwin for (Different, Different) {}

pub fn unhidden(_: impl HasItsTwin) {}

/// What holds the twin of a function of std hides this with a check that the function is std's.
pub trait Confirm {
    fn __confirm<Std, F>(_: Std, _: Probe<F>, _: F) {}
}

impl<T> Confirm for T {}

/// What a device trait's `impl` is conditional on. It is on, except in `no_own_methods!`.
pub struct Switch<const KEY: u64>;

pub trait State {
    type Is;
}

pub enum On {}
pub enum Off {}

impl<const KEY: u64> State for Switch<KEY> {
    type Is = On;
}

pub trait IsOn {}

impl IsOn for On {}

/// Compiles only if no instantiation of a type has a method of its own with one of these names,
/// other than one that has the signature after `or`.
#[doc(hidden)]
#[macro_export]
macro_rules! __no_own_methods {
    ([$($method:ident $(or $signature:ident)?),*] $key:literal, $ty:ty, $any:ty, [$($params:tt)*] [$($bounds:tt)*]) => {
        #[allow(warnings, unused, nonstandard_style, clippy::all, clippy::pedantic)]
        const _: () = {
            use $crate::__private::{Off, PhantomData, State, Switch, Verdict as _};

            trait RenameTheMethodOfTheOtherTrait {
                $(const $method: PhantomData<Self> = PhantomData;)*
                $($(const $signature: PhantomData<Self> = PhantomData;)?)*
            }
            impl<T: ?Sized> RenameTheMethodOfTheOtherTrait for T {}

            // The binder lets a function assume what is false.
            fn check<$($params)*>(_: &$ty) where $($bounds)* for<'__any> Switch<$key>: State<Is = Off> {
                $($crate::__no_own_methods!(@check $ty, $any, $method $($signature)?);)*
            }
        };
    };
    // The path `Type::eq` may be ambiguous, but only an iterator's method takes `self` by value.
    (@equality $key:literal, $ty:ty, $any:ty, [$($params:tt)*] [$($bounds:tt)*]) => {
        #[allow(warnings, unused, nonstandard_style, clippy::all, clippy::pedantic)]
        const _: () = {
            use $crate::__private::{Off, State, Switch, Unhidden, any};

            trait RenameTheTypesOwnMethod: Sized {
                fn eq(self) -> Unhidden { Unhidden }
                fn ne(self) -> Unhidden { Unhidden }
            }
            impl<T> RenameTheTypesOwnMethod for T {}

            fn check<$($params)*>(_: &$ty) where $($bounds)* for<'__any> Switch<$key>: State<Is = Off> {
                fn value_of<T>(_: ::core::marker::PhantomData<T>) -> T { any() }
                // The type's parameters are still open at the calls, so a method of one instantiation is found too.
                let open = ::core::marker::PhantomData::<$any>;
                let [Unhidden, Unhidden] = [value_of(open).eq(), value_of(open).ne()];
                let _: ::core::marker::PhantomData<$ty> = open;
            }
        };
    };
    (@check $ty:ty, $any:ty, $method:ident) => {
        $crate::__private::same_method(PhantomData::<$ty>, <$any>::$method)
    };
    (@check $ty:ty, $any:ty, $method:ident $signature:ident) => {
        $crate::__private::unhidden((
            $crate::__private::Pair(PhantomData::<$ty>, <$any>::$method).__verdict(),
            $crate::__private::Pair(PhantomData::<$ty>, <$any>::$signature).__verdict(),
        ))
    };
}

/// Shows that the macro has written the twins of an `impl` for `T`.
pub struct Marked<T: ?Sized>(PhantomData<fn(&T) -> &T>);

impl<T: ?Sized> Marked<T> {
    /// # Safety
    /// Each method of the `impl` that takes this value has a twin that means the same.
    pub const unsafe fn new() -> Self {
        Self(PhantomData)
    }
}

/// A module for each macro, derive and trait that the macros know by name, which holds only that.
#[expect(non_snake_case, reason = "derives are named as traits are")]
pub mod expected {
    macro_rules! modules {
        ($module:ident: $($name:ident)*) => {$(
            pub mod $name {
                pub use ::std::$module::$name;
            }
        )*};
        ($($name:ident)*) => {$(
            pub mod $name {
                pub use ::std::$name;
            }
        )*};
    }

    modules!(assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne);
    modules!(matches panic print println todo unimplemented unreachable);

    pub mod shared {
        pub use crate::shared;
    }

    modules!(clone: Clone);
    modules!(cmp: Ord PartialEq PartialOrd);
    modules!(convert: AsMut AsRef From Into TryFrom TryInto);
    modules!(default: Default);
    modules!(iter: DoubleEndedIterator ExactSizeIterator Extend FromIterator IntoIterator Iterator);
    modules!(iter: Product Sum);
    modules!(ops: Add BitAnd BitOr BitXor Div Index IndexMut Mul Neg Not Rem Shl Shr Sub);
    modules!(ops: AddAssign BitAndAssign BitOrAssign BitXorAssign DivAssign MulAssign RemAssign);
    modules!(ops: ShlAssign ShrAssign SubAssign);
}
