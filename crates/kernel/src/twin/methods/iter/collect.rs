//! What iterators are gathered into.

use std::iter::{Product, Sum, from_fn};
use std::num::Wrapping;

use num_complex::Complex;
use vicugna_macros::device;

/// # Safety
/// The twin does what `Sum::sum` does.
#[device(unsafe twins_only)]
#[diagnostic::on_unimplemented(
    message = "device code cannot sum `{A}` to `{Self}`",
    note = "if the `impl Sum` is yours, put `#[device]` on it; or use `fold`"
)]
pub unsafe trait SumMethods<A = Self>: Sized {
    fn sum<I: Iterator<Item = A>>(items: I) -> Self;
}

/// # Safety
/// The twin does what `Product::product` does.
#[device(unsafe twins_only)]
#[diagnostic::on_unimplemented(
    message = "device code cannot multiply `{A}` to `{Self}`",
    note = "if the `impl Product` is yours, put `#[device]` on it; or use `fold`"
)]
pub unsafe trait ProductMethods<A = Self>: Sized {
    fn product<I: Iterator<Item = A>>(items: I) -> Self;
}

/// # Safety
/// The twin does what `FromIterator::from_iter` does.
#[device(unsafe twins_only)]
#[diagnostic::on_unimplemented(
    message = "device code cannot collect into `{Self}`",
    note = "device code has no heap; fill an array, as `array::from_fn` does"
)]
pub unsafe trait FromIteratorMethods<A>: Sized {
    fn from_iter<I: IntoIterator<Item = A>>(items: I) -> Self;
}

/// # Safety
/// The twin does what `Extend::extend` does.
#[device(unsafe twins_only)]
pub unsafe trait ExtendMethods<A> {
    fn extend<I: IntoIterator<Item = A>>(&mut self, items: I);
}

macro_rules! totals {
    ($([$($params:tt)*] $ty:ty: $zero:expr, $one:expr;)*) => {$(
        #[device(unsafe twins_only)]
        impl<$($params)*> Sum for $ty {
            fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
                items.fold($zero, |sum, item| sum + item)
            }
        }

        #[device(unsafe twins_only)]
        impl<'a, $($params)*> Sum<&'a Self> for $ty {
            fn sum<I: Iterator<Item = &'a Self>>(items: I) -> Self {
                items.fold($zero, |sum, item| sum + *item)
            }
        }

        #[device(unsafe twins_only)]
        impl<$($params)*> Product for $ty {
            fn product<I: Iterator<Item = Self>>(items: I) -> Self {
                items.fold($one, |product, item| product * item)
            }
        }

        #[device(unsafe twins_only)]
        impl<'a, $($params)*> Product<&'a Self> for $ty {
            fn product<I: Iterator<Item = &'a Self>>(items: I) -> Self {
                items.fold($one, |product, item| product * *item)
            }
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty),*) => { totals!($([] $ty: 0, 1;)*); };
}

integers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

totals! {
    // std's sums of floats start at −0.0, which is the identity.
    [] f32: -0.0, 1.0;
    [] f64: -0.0, 1.0;
    [] Complex<f32>: Complex::new(0.0, 0.0), Complex::new(1.0, 0.0);
    [] Complex<f64>: Complex::new(0.0, 0.0), Complex::new(1.0, 0.0);
    [] Wrapping<u8>: Wrapping(0), Wrapping(1);
    [] Wrapping<u16>: Wrapping(0), Wrapping(1);
    [] Wrapping<u32>: Wrapping(0), Wrapping(1);
    [] Wrapping<u64>: Wrapping(0), Wrapping(1);
}

/// Gathers the values of `Result`s or `Option`s, up to the first that has failed.
macro_rules! until_failure {
    ($($trait:ident::$method:ident($bound:ident) by $gather:ident;)*) => {$(
        #[device(unsafe twins_only)]
        impl<A, E, V: $trait<A>> $trait<Result<A, E>> for Result<V, E> {
            fn $method<I: $bound<Item = Result<A, E>>>(items: I) -> Self {
                let mut items = items.into_iter();
                let mut failure = None;
                let next = || items.next()?.map_or_else(|error| failure.replace(error).and(None), Some);
                let value = from_fn(|| next()).$gather::<V>();
                failure.map_or(Ok(value), Err)
            }
        }

        #[device(unsafe twins_only)]
        impl<A, V: $trait<A>> $trait<Option<A>> for Option<V> {
            fn $method<I: $bound<Item = Option<A>>>(items: I) -> Self {
                items.into_iter().map(|item| item.ok_or(())).$gather::<Result<V, ()>>().ok()
            }
        }
    )*};
}

until_failure! {
    Sum::sum(Iterator) by sum;
    Product::product(Iterator) by product;
    FromIterator::from_iter(IntoIterator) by collect;
}

#[device(unsafe twins_only)]
impl FromIterator<()> for () {
    fn from_iter<I: IntoIterator<Item = ()>>(items: I) {
        for () in items {}
    }
}
