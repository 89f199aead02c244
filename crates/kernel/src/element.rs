//! The types that buffers hold.

use std::rc::Rc;

use vicugna_ir::trace::Layout;
use vicugna_ir::{Constant, Scalar};

use crate::__private::{Lift, Primitive};

/// A type that a buffer can hold.
///
/// # Safety
/// Every bit pattern is a valid value, the alignment is at most 8, and [`Self::layout`] is true.
#[diagnostic::on_unimplemented(
    message = "a buffer cannot hold `{Self}`",
    note = "elements must be valid for every bit pattern; store a `bool` or an enum as an integer"
)]
pub unsafe trait Element: Copy + Send + Sync + 'static {
    #[doc(hidden)]
    fn layout() -> Layout;
}

/// An integer or a float.
pub trait Number: Element + Default + Lift + Primitive {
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
    ($($ty:ident: $scalar:ident, $bits:ty;)*) => {$(
        // SAFETY: a number is valid for every bit pattern, and is the one scalar named.
        unsafe impl Element for $ty {
            fn layout() -> Layout {
                Layout::Scalar(Scalar::$scalar)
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
    u8: U8, u8;
    u16: U16, u16;
    u32: U32, u32;
    u64: U64, u64;
    usize: U64, u64;
    i8: I8, u8;
    i16: I16, u16;
    i32: I32, u32;
    i64: I64, u64;
    isize: I64, u64;
    f32: F32, u32;
    f64: F64, u64;
}

// SAFETY: an array is its elements, one after another.
unsafe impl<T: Element, const N: usize> Element for [T; N] {
    fn layout() -> Layout {
        Layout::Array { len: N, stride: size_of::<T>(), element: Rc::new(T::layout()) }
    }
}
