//! Twins of std's methods. Every witness imports these traits.
//!
//! A twin is never borrow-checked, so its body may move what the real method could not. A trait
//! that generated code need not name is exported without a name, so that nobody can implement it.

mod bytes;
mod convert;
pub(crate) mod float;
mod integer;
mod option;
mod sequence;

pub use bytes::ByteMethods as _;
pub use convert::{DefaultMethods, FromMethods, IntoMethods};
pub use float::{FloatMethods as _, ScalarFloatMethods as _};
pub use integer::traits::*;
pub use option::{BoolMethods as _, OptionMethods as _};
pub use sequence::{
    ArrayMethods as _, IteratorMethods as _, RangeMethods as _, RefusedMethods as _,
    SequenceMethods as _, SliceMethods as _,
};

pub use super::agreement::{Confirm as _, IfSized as _};
pub use super::complex::ComplexMethods as _;
pub use super::half::HalfMethods as _;
pub use super::hooks::IsCopy as _;
pub use super::operators::EvaluationOrder as _;
