//! The types that both a tensor and a buffer can hold.

use dlpark::ffi::{DLDataType, DLDataTypeCode};
use vicugna::prelude::*;
use vicugna::{bf16, f16};

/// A number or a `bool`, as a tensor holds it.
///
/// # Safety
/// [`Self::TYPE`] has the size of `Self`.
#[device]
pub unsafe trait Scalar: Element + Default {
    /// DLPack's name for it.
    const TYPE: DLDataType;

    /// The nearest value, if this is a float.
    fn from_float(value: f64) -> Self;

    /// The same value, or the nearest if this is a float. `None` if it is out of range.
    fn from_signed(value: i64) -> Option<Self>;

    /// The same value, or the nearest if this is a float. `None` if it is out of range.
    fn from_unsigned(value: u64) -> Option<Self>;
}

macro_rules! scalars {
    ($($ty:ty: $name:ident, |$value:ident| $from_float:expr, $from_integer:expr;)*) => {$(
        // SAFETY: the two types are the same.
        #[device]
        #[allow(clippy::useless_conversion, clippy::unnecessary_cast, reason = "one body serves several types")]
        unsafe impl Scalar for $ty {
            const TYPE: DLDataType = DLDataType::$name;

            fn from_float($value: f64) -> Self {
                $from_float
            }

            fn from_signed($value: i64) -> Option<Self> {
                $from_integer
            }

            fn from_unsigned($value: u64) -> Option<Self> {
                $from_integer
            }
        }
    )*};
}

scalars! {
    bool: BOOL, |value| value != 0.0, Some(value != 0);
    i8: I8, |value| value as i8, i8::try_from(value).ok();
    i16: I16, |value| value as i16, i16::try_from(value).ok();
    i32: I32, |value| value as i32, i32::try_from(value).ok();
    i64: I64, |value| value as i64, i64::try_from(value).ok();
    u8: U8, |value| value as u8, u8::try_from(value).ok();
    u16: U16, |value| value as u16, u16::try_from(value).ok();
    u32: U32, |value| value as u32, u32::try_from(value).ok();
    u64: U64, |value| value as u64, u64::try_from(value).ok();
    f16: F16, |value| f16::from_f32(value as f32), Some(f16::from_f32(value as f32));
    bf16: BF16, |value| bf16::from_f32(value as f32), Some(bf16::from_f32(value as f32));
    f32: F32, |value| value as f32, Some(value as f32);
    f64: F64, |value| value, Some(value as f64);
}

/// An element of a buffer that is a [`Scalar`], or an array of such elements. An array's lengths are the last axes of a tensor.
///
/// # Safety
/// It consists of as many scalars as [`Self::axes`] say, and of nothing else.
pub unsafe trait Item: Element {
    /// Its numbers.
    type Scalar: Scalar;

    /// The lengths of its arrays, from the outermost.
    fn axes() -> Vec<usize>;
}

// SAFETY: it is one scalar.
unsafe impl<S: Scalar> Item for S {
    type Scalar = S;

    fn axes() -> Vec<usize> {
        Vec::new()
    }
}

// SAFETY: an array is its elements.
unsafe impl<T: Item, const N: usize> Item for [T; N] {
    type Scalar = T::Scalar;

    fn axes() -> Vec<usize> {
        [vec![N], T::axes()].concat()
    }
}

/// NumPy's name for a type.
pub(crate) fn name_of(ty: DLDataType) -> String {
    let kind = match ty.code {
        DLDataTypeCode::BOOL => return "bool".to_owned(),
        DLDataTypeCode::INT => "int",
        DLDataTypeCode::UINT => "uint",
        DLDataTypeCode::FLOAT => "float",
        DLDataTypeCode::BFLOAT => "bfloat",
        DLDataTypeCode::COMPLEX => "complex",
        DLDataTypeCode(code) => return format!("DLPack's type {code} of {} bits", ty.bits),
    };
    format!("{kind}{}", ty.bits)
}

pub(crate) fn is_float(ty: DLDataType) -> bool {
    matches!(ty.code, DLDataTypeCode::FLOAT | DLDataTypeCode::BFLOAT)
}
