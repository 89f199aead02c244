//! The kernel that makes a compact array of one type from a tensor with any strides and of any type.

use dlpark::ffi::{DLDataType, DLDataTypeCode};
use vicugna::prelude::*;
use vicugna::{Buffer, Error, Queue, bf16, f16};

use crate::Scalar;

/// What the bits of a number mean.
#[device]
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
    BrainFloat,
}

impl Kind {
    pub fn of(ty: DLDataType) -> Option<Self> {
        match (ty.code, ty.bits, ty.lanes) {
            (DLDataTypeCode::INT, 8 | 16 | 32 | 64, 1) => Some(Self::Signed),
            (DLDataTypeCode::UINT | DLDataTypeCode::BOOL, 8 | 16 | 32 | 64, 1) => {
                Some(Self::Unsigned)
            }
            (DLDataTypeCode::FLOAT, 16 | 32 | 64, 1) => Some(Self::Float),
            (DLDataTypeCode::BFLOAT, 16, 1) => Some(Self::BrainFloat),
            _ => None,
        }
    }
}

/// An unsigned integer that holds the bits of a number of its size.
#[device]
pub trait Bits: Element {
    fn unsigned(self) -> u64;
    fn signed(self) -> i64;
    fn float(self) -> f64;
}

macro_rules! bits {
    ($($ty:ty, $signed:ty, |$bits:ident| $float:expr;)*) => {$(
        #[device]
        #[allow(clippy::unnecessary_cast, reason = "one body serves several types")]
        impl Bits for $ty {
            fn unsigned(self) -> u64 {
                self as u64
            }

            fn signed(self) -> i64 {
                self as $signed as i64
            }

            fn float(self) -> f64 {
                let $bits = self;
                $float
            }
        }
    )*};
}

bits! {
    u8, i8, |_no_float_has_eight_bits| f64::NAN;
    u16, i16, |bits| f16::from_bits(bits).to_f32() as f64;
    u32, i32, |bits| f32::from_bits(bits) as f64;
    u64, i64, |bits| f64::from_bits(bits);
}

/// An axis of a tensor.
#[device]
#[derive(Clone, Copy, Debug, Element)]
pub struct Axis {
    pub len: usize,
    /// In numbers. It can be negative.
    pub stride: i64,
}

/// How the numbers of a tensor lie in the memory that it spans.
#[derive(Debug)]
pub struct Layout {
    pub kind: Kind,
    /// The place of the first number.
    pub first: i64,
    pub axes: Vec<Axis>,
}

#[kernel]
fn convert_tensor<A: Acc, W: Bits, S: Scalar>(
    acc: &A,
    kind: Kind,
    first: i64,
    axes: View<Axis>,
    from: View<W>,
    mut to: ViewMut<S>,
) {
    for i in acc.elements(to.len()) {
        let mut rest = i.get();
        let mut place = first;
        for k in (1..axes.len()).rev() {
            place += (rest % axes[k].len) as i64 * axes[k].stride;
            rest /= axes[k].len;
        }
        let bits = from[(place + rest as i64 * axes[0].stride) as usize];
        let value = match kind {
            Kind::Signed => S::from_signed(bits.signed()),
            Kind::Unsigned => S::from_unsigned(bits.unsigned()),
            Kind::Float => Some(S::from_float(bits.float())),
            Kind::BrainFloat => {
                Some(S::from_float(bf16::from_bits(bits.unsigned() as u16).to_f32() as f64))
            }
        };
        let Some(value) = value else { panic!("the integer at position {i} is out of range") };
        to[i] = value;
    }
}

/// Enqueues the conversion. `layout` has at least one axis.
pub fn convert<W: Bits, S: Scalar, B: Backend>(
    queue: &Queue<B>,
    layout: &Layout,
    from: &Buffer<W, B>,
    to: &mut Buffer<S, B>,
) -> Result<(), Error> {
    let axes = queue.upload(&layout.axes)?;
    let each = WorkDiv::covering(to.len());
    queue.enqueue(each, convert_tensor::task(layout.kind, layout.first, &axes, from, to))
}
