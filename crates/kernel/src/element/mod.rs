//! The types that buffers hold.

pub(crate) mod enums;
pub(crate) mod validity;

use std::rc::Rc;
use std::sync::atomic::{self, Ordering::Relaxed};

use half::{bf16, f16};
use num_complex::Complex;
use vicugna_ir::trace::{InvalidValue, Layout};
use vicugna_ir::{Constant, Scalar};

use crate::__private::traits::{CloneMethods, DefaultMethods, PartialOrdMethods};
use crate::__private::{ColumnElement, Primitive};
use crate::unroll::from_fn;

/// A type that a buffer can hold: a number, a `bool`, a `#[device]` enum without fields, an array
/// or a tuple of elements, or a struct of them with `#[derive(Element)]`.
///
/// # Safety
/// [`Self::layout`] is true, and every bit pattern that [`Self::check`] accepts is a valid value.
/// Its alignment is at most 64, and no field is packed. Derive it.
#[diagnostic::on_unimplemented(
    message = "a buffer cannot hold `{Self}`",
    note = "elements are numbers, `bool`s, `#[device]` enums that are `Copy` and have no fields, and structs with `#[derive(Element)]`"
)]
pub unsafe trait Element: Copy + Send + Sync + 'static {
    #[doc(hidden)]
    fn layout() -> Layout;

    /// Fails to evaluate if the type cannot lie in a buffer.
    #[doc(hidden)]
    const ALIGNED: () = ();

    /// Whether it is an integer, so that the order of its operations cannot change a rounding.
    #[doc(hidden)]
    const IS_INTEGER: bool = false;

    /// Whether it has no `bool` or enum in it, so that [`Self::check`] cannot fail.
    #[doc(hidden)]
    const ANY_BITS_ARE_VALID: bool = true;

    /// Whether memory that is all zeros holds a valid value.
    #[doc(hidden)]
    const ZERO_IS_VALID: bool = true;

    /// Checks the `bool`s and enums of the value at `at`.
    ///
    /// # Safety
    /// It is aligned and can be read. Nothing writes it meanwhile, or if `ATOMIC` only atomically.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn check<const ATOMIC: bool>(_at: *const Self) -> Result<(), InvalidValue> {
        Ok(())
    }

    /// Gives a word for each scalar of the layout, in order.
    #[doc(hidden)]
    fn to_words(self, push: &mut impl FnMut(u64));

    /// The value of these words. A word that is no valid `bool` or enum gives the first variant.
    #[doc(hidden)]
    fn from_words(next: &mut impl FnMut() -> u64) -> Self;

    /// Reads each scalar with a relaxed atomic load. Invalid bits give the first variant.
    ///
    /// # Safety
    /// `at` is valid and aligned, and every concurrent access to it is atomic.
    #[doc(hidden)]
    unsafe fn load_relaxed(at: *mut Self) -> Self;

    /// # Safety
    /// As for [`Self::load_relaxed`].
    #[doc(hidden)]
    unsafe fn store_relaxed(self, at: *mut Self);
}

/// An integer or a float.
pub trait Number:
    ColumnElement + DefaultMethods + CloneMethods + PartialOrdMethods + Primitive
{
    #[doc(hidden)]
    const TYPE: Scalar;

    #[doc(hidden)]
    fn to_word(self) -> u64;

    #[doc(hidden)]
    fn from_word(word: u64) -> Self;

    #[doc(hidden)]
    fn constant(self) -> Constant {
        Constant::from_bits(Self::TYPE, self.to_word())
    }
}

macro_rules! numbers {
    ($($ty:ident: $scalar:ident, $bits:ty, $atomic:ident;)*) => {$(
        // SAFETY: a number is valid for every bit pattern, and is the one scalar named.
        unsafe impl Element for $ty {
            const IS_INTEGER: bool = !matches!(Scalar::$scalar, Scalar::F32 | Scalar::F64);

            fn layout() -> Layout {
                Layout::Scalar(Scalar::$scalar)
            }

            #[inline]
            fn to_words(self, push: &mut impl FnMut(u64)) {
                push(self.to_word());
            }

            #[inline(always)]
            fn from_words(next: &mut impl FnMut() -> u64) -> Self {
                Self::from_word(next())
            }

            #[inline(always)]
            unsafe fn load_relaxed(at: *mut Self) -> Self {
                // SAFETY: the caller's; the atomic type has the size of `Self`.
                Self::from_word(unsafe { atomic::$atomic::from_ptr(at.cast()) }.load(Relaxed).into())
            }

            #[inline(always)]
            unsafe fn store_relaxed(self, at: *mut Self) {
                // SAFETY: as above.
                unsafe { atomic::$atomic::from_ptr(at.cast()) }.store(self.to_word() as $bits, Relaxed);
            }
        }

        impl Number for $ty {
            const TYPE: Scalar = Scalar::$scalar;

            #[inline]
            fn to_word(self) -> u64 {
                <$bits>::from_ne_bytes(self.to_ne_bytes()).into()
            }

            #[inline]
            fn from_word(word: u64) -> Self {
                Self::from_ne_bytes((word as $bits).to_ne_bytes())
            }
        }
    )*};
}

// Launch arguments and the IR assume 64-bit, little-endian words.
const _: () = assert!(usize::BITS == 64 && cfg!(target_endian = "little"));

numbers! {
    u8: U8, u8, AtomicU8;
    u16: U16, u16, AtomicU16;
    u32: U32, u32, AtomicU32;
    u64: U64, u64, AtomicU64;
    usize: U64, u64, AtomicU64;
    i8: I8, u8, AtomicU8;
    i16: I16, u16, AtomicU16;
    i32: I32, u32, AtomicU32;
    i64: I64, u64, AtomicU64;
    isize: I64, u64, AtomicU64;
    f32: F32, u32, AtomicU32;
    f64: F64, u64, AtomicU64;
}

// SAFETY: an array is its elements, one after another.
unsafe impl<T: Element, const N: usize> Element for [T; N] {
    fn layout() -> Layout {
        Layout::Array { len: N, stride: size_of::<T>(), element: Rc::new(T::layout()) }
    }

    const ALIGNED: () = T::ALIGNED;
    const ANY_BITS_ARE_VALID: bool = N == 0 || T::ANY_BITS_ARE_VALID;
    const ZERO_IS_VALID: bool = N == 0 || T::ZERO_IS_VALID;

    #[inline(always)]
    unsafe fn check<const ATOMIC: bool>(at: *const Self) -> Result<(), InvalidValue> {
        // SAFETY: the array can be read, and so can its `N` elements.
        unsafe { validity::check_elements::<T, ATOMIC>(at.cast(), N) }
    }

    fn to_words(self, push: &mut impl FnMut(u64)) {
        self.into_iter().for_each(|element| element.to_words(push));
    }

    #[inline(always)]
    fn from_words(next: &mut impl FnMut() -> u64) -> Self {
        from_fn(|_| T::from_words(next))
    }

    #[inline(always)]
    unsafe fn load_relaxed(at: *mut Self) -> Self {
        // SAFETY: the caller's.
        from_fn(|i| unsafe { T::load_relaxed(at.cast::<T>().add(i)) })
    }

    #[inline(always)]
    unsafe fn store_relaxed(self, at: *mut Self) {
        // SAFETY: the caller's.
        (0..N).for_each(|i| unsafe { self[i].store_relaxed(at.cast::<T>().add(i)) });
    }
}

/// Makes another crate's type an element, as the one whose layout it has.
macro_rules! element_like {
    ($(<$($param:ident)?> $ty:ty: $like:ty, $layout:expr, $to:expr, $from:expr;)*) => {$(
        // SAFETY: the type is `repr(C)` or transparent, over exactly these scalars.
        unsafe impl<$($param: Number)?> Element for $ty {
            fn layout() -> Layout {
                $layout
            }

            fn to_words(self, push: &mut impl FnMut(u64)) {
                <$like>::to_words($to(self), push);
            }

            #[inline(always)]
            fn from_words(next: &mut impl FnMut() -> u64) -> Self {
                $from(<$like>::from_words(next))
            }

            #[inline(always)]
            unsafe fn load_relaxed(at: *mut Self) -> Self {
                // SAFETY: the caller's.
                $from(unsafe { <$like>::load_relaxed(at.cast()) })
            }

            #[inline(always)]
            unsafe fn store_relaxed(self, at: *mut Self) {
                // SAFETY: the caller's.
                unsafe { <$like>::store_relaxed($to(self), at.cast()) }
            }
        }
    )*};
}

element_like! {
    <> f16: u16, u16::layout(), f16::to_bits, f16::from_bits;
    <> bf16: u16, u16::layout(), bf16::to_bits, bf16::from_bits;
    <T> Complex<T>: [T; 2],
        Layout::Struct([("re", 0, T::layout()), ("im", size_of::<T>(), T::layout())].into()),
        |z: Self| [z.re, z.im],
        |[re, im]: [T; 2]| Complex { re, im };
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        // SAFETY: every part is an element, and `offset_of!` says where it lies.
        unsafe impl<$($part: Element),*> Element for ($($part,)*) {
            fn layout() -> Layout {
                Layout::Struct([$((stringify!($index), std::mem::offset_of!(Self, $index), $part::layout())),*].into())
            }

            const ALIGNED: () = { $(let () = $part::ALIGNED;)* };
            const ANY_BITS_ARE_VALID: bool = $($part::ANY_BITS_ARE_VALID)&&*;
            const ZERO_IS_VALID: bool = $($part::ZERO_IS_VALID)&&*;

            #[inline(always)]
            unsafe fn check<const ATOMIC: bool>(at: *const Self) -> Result<(), InvalidValue> {
                // SAFETY: the tuple can be read, and so can its parts.
                unsafe { $($part::check::<ATOMIC>(&raw const (*at).$index)?;)* }
                Ok(())
            }

            fn to_words(self, push: &mut impl FnMut(u64)) {
                $(self.$index.to_words(push);)*
            }

            #[inline(always)]
            fn from_words(next: &mut impl FnMut() -> u64) -> Self {
                ($($part::from_words(next),)*)
            }

            #[inline(always)]
            unsafe fn load_relaxed(at: *mut Self) -> Self {
                // SAFETY: the caller's.
                unsafe { ($($part::load_relaxed(&raw mut (*at).$index),)*) }
            }

            #[inline(always)]
            unsafe fn store_relaxed(self, at: *mut Self) {
                // SAFETY: the caller's.
                unsafe { $(self.$index.store_relaxed(&raw mut (*at).$index);)* }
            }
        }
    )*};
}

tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));
