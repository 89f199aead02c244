//! Numbers as bytes. Hosts and devices are little-endian.

use vicugna_ir::UnaryOp;
use vicugna_ir::trace::{Traced, Tracer, Value};
use vicugna_macros::device;

use super::integer::{IntegerMethods, Internal};
use crate::__private::builtin::{cast, convert};
use crate::Number;

/// The same bits as another type of that size.
#[device]
#[builtin(unsafe { reinterpret::<S, T> })]
fn reinterpreted<S: Number, T: Number>(value: S) -> T {
    T::from_word(value.to_word())
}

fn reinterpret<S: Number, T: Number>(tracer: &mut Tracer, arguments: &[Value]) -> Traced<Value> {
    if S::TYPE.is_float() || T::TYPE.is_float() {
        convert(tracer, UnaryOp::Bitcast, T::TYPE, arguments)
    } else {
        cast(tracer, T::TYPE, arguments)
    }
}

#[device]
fn reversed<const N: usize>(bytes: [u8; N]) -> [u8; N] {
    std::array::from_fn(|i| bytes[N - 1 - i])
}

/// The methods of a number that has `N` bytes.
#[device(unsafe twins_only)]
pub trait ByteMethods<const N: usize>: Number {
    /// The unsigned integer of the same size.
    type Word: IntegerMethods;

    fn to_le_bytes(self) -> [u8; N] {
        let word = reinterpreted::<Self, Self::Word>(self);
        std::array::from_fn(|i| (word >> (8 * i as u32)).cast::<u8>())
    }

    fn from_le_bytes(bytes: [u8; N]) -> Self {
        let mut word = bytes[0].cast::<Self::Word>();
        for i in 1..N {
            word = word | bytes[i].cast::<Self::Word>() << (8 * i as u32);
        }
        reinterpreted::<Self::Word, Self>(word)
    }

    fn to_ne_bytes(self) -> [u8; N] {
        self.to_le_bytes()
    }

    fn from_ne_bytes(bytes: [u8; N]) -> Self {
        Self::from_le_bytes(bytes)
    }

    fn to_be_bytes(self) -> [u8; N] {
        reversed(self.to_le_bytes())
    }

    fn from_be_bytes(bytes: [u8; N]) -> Self {
        Self::from_le_bytes(reversed(bytes))
    }
}

macro_rules! sizes {
    ($($word:ty: $($ty:ty),*;)*) => {$($(
        impl ByteMethods<{ size_of::<$ty>() }> for $ty {
            type Word = $word;
        }
    )*)*};
}

sizes! {
    u8: u8, i8;
    u16: u16, i16;
    u32: u32, i32, f32;
    u64: u64, i64, usize, isize, f64;
}
