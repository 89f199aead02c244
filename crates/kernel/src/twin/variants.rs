//! Which variant a name means, if it does not follow its enum. `use Shape::Circle as Square` is legal,
//! so such a name proves nothing.
//!
//! Each method gives the hook for a struct or a variant whose type is that of a probe. Method
//! resolution takes the first trait that applies.

use vicugna_ir::trace::{Hook, Variant};
use vicugna_ir::{Shown, Template};

use super::{Callable, Data, Printable, Probe, type_of};

/// The hook for the variant at `index`. Without one, tracing fails where the hook is used.
fn hook(variants: &'static [Variant], index: Option<usize>) -> Hook {
    match variants {
        [] => Hook::Native,
        _ => Hook::Variant(variants, index.map_or("", |index| variants[index].name)),
    }
}

/// The index of the variant that has fields, if there is only one.
fn only_one_with_fields(variants: &[Variant]) -> Option<usize> {
    let mut with_fields = (0..variants.len()).filter(|index| variants[*index].has_fields);
    with_fields.next().filter(|_| with_fields.next().is_none())
}

/// A variant with positional fields is a function, and each has a type of its own.
pub trait ByConstructor<T>: Sized {
    fn __constructed_by<P, F: Callable<P, Output = T>>(self, constructor: &F) -> Hook;
}

impl<T: Data> ByConstructor<T> for &&Probe<T> {
    fn __constructed_by<P, F: Callable<P, Output = T>>(self, constructor: &F) -> Hook {
        let found = T::constructors().into_iter().find(|known| known.0 == type_of(constructor));
        hook(T::VARIANTS, found.map(|known| known.1))
    }
}

/// One with named fields is found by trying its pattern on a value of each variant.
pub trait BySample<T>: Sized {
    /// # Safety
    /// `matches` does nothing with a value but test its variant.
    unsafe fn __matched_by(self, matches: fn(&T) -> bool) -> Hook;
}

impl<T: Data + Printable<Plain = T>> BySample<T> for &&Probe<T> {
    unsafe fn __matched_by(self, matches: fn(&T) -> bool) -> Hook {
        let is_it = |index: &usize| {
            let tag_alone = Template::Parts(Vec::new(), vec![Template::Constant(*index as u64)]);
            // SAFETY: the value is only matched, so nothing relies on what its fields promise.
            let sample = unsafe { T::decode(Shown::constant(&tag_alone)) };
            sample.is_some_and(|sample| matches(&sample))
        };
        hook(T::VARIANTS, (0..T::VARIANTS.len()).find(is_it).or(only_one_with_fields(T::VARIANTS)))
    }
}

/// If no such value can be made, the name must leave no choice.
pub trait ByName<T>: Sized {
    /// # Safety
    /// It has the signature of [`BySample::__matched_by`], and needs nothing.
    unsafe fn __matched_by(self, matches: fn(&T) -> bool) -> Hook;
}

impl<T: Data> ByName<T> for &Probe<T> {
    unsafe fn __matched_by(self, _: fn(&T) -> bool) -> Hook {
        hook(T::VARIANTS, only_one_with_fields(T::VARIANTS))
    }
}

/// A pattern may also take apart a struct that is only an element.
pub trait NoEnum<T>: Sized {
    fn __constructed_by<P, F: Callable<P, Output = T>>(self, _: &F) -> Hook {
        Hook::Native
    }

    /// # Safety
    /// It has the signature of [`BySample::__matched_by`], and needs nothing.
    unsafe fn __matched_by(self, _: fn(&T) -> bool) -> Hook {
        Hook::Native
    }
}

impl<T> NoEnum<T> for Probe<T> {}
