//! Twins of std's methods. Every witness imports these traits.
//!
//! A twin is never borrow-checked, so its body may move what the real method could not.

mod convert;
mod float;
mod integer;
mod option;
mod sequence;

pub use convert::{DefaultMethods, FromMethods, IntoMethods};
pub use float::{FloatMethods, ScalarFloatMethods};
pub use integer::IntegerMethods;
pub use option::{BoolMethods, OptionMethods};
pub use sequence::{
    ArrayMethods, IteratorMethods, RangeMethods, RefusedMethods, SequenceMethods, SliceMethods,
};

pub use super::complex::ComplexMethods;
pub use super::half::HalfMethods;
pub use super::operators::EvaluationOrder as _;
