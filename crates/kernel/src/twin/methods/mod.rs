//! Twins of std's methods.
//!
//! A twin is never borrow-checked, so its body may move what the real method could not. A trait
//! that generated code need not name is exported without a name, so that nobody can implement it.

mod bytes;
pub(crate) mod compare;
pub(crate) mod convert;
pub(crate) mod float;
mod integer;
pub(crate) mod iter;
mod option;
pub(crate) mod result;
pub(crate) mod slice;
pub(crate) mod support;
mod text;
pub(crate) mod wrappers;

/// What every witness imports.
pub mod in_scope {
    pub use super::bytes::ByteMethods as _;
    pub use super::compare::{
        EqualityMethods as _, OrdMethods as _, OrderingMethods as _, PartialOrdMethods as _,
    };
    pub use super::convert::{
        AsMutMethods as _, AsRefMethods as _, CloneMethods as _, DefaultMethods as _,
        FromMethods as _, IntoMethods as _, TryFromMethods as _, TryIntoMethods as _,
    };
    pub use super::float::{FloatMethods as _, ScalarFloatMethods as _};
    pub use super::integer::traits::*;
    pub use super::iter::ranges::{Contains as _, InclusiveRangeMethods as _, RangeMethods as _};
    pub use super::iter::{
        DoubleEndedIteratorMethods as _, ExactSizeIteratorMethods as _, ExtendMethods as _,
        IntoIteratorMethods as _, IteratorMethods as _, PeekableMethods as _,
    };
    pub use super::option::{
        BoolMethods as _, OptionDerefs as _, OptionMethods as _, OptionOfExclusive as _,
        OptionOfOption as _, OptionOfPair as _, OptionOfReference as _, OptionOfResult as _,
    };
    pub use super::result::{
        ControlFlowMethods as _, ResultMethods as _, ResultOfExclusive as _, ResultOfOption as _,
        ResultOfReference as _, ResultOfResult as _,
    };
    pub use super::slice::traits::*;
    pub use super::text::{AsciiSliceMethods as _, CharMethods as _, TextMethods as _};
    pub use super::wrappers::{DoubleOrder as _, NonZeroMethods as _, SingleOrder as _};

    pub use crate::__private::agreement::{Confirm as _, IfSized as _};
    pub use crate::__private::complex::ComplexMethods as _;
    pub use crate::__private::half::HalfMethods as _;
    pub use crate::__private::hooks::IsCopy as _;
    pub use crate::__private::operators::EvaluationOrder as _;
    pub use crate::__private::values::{
        AsConstant as _, AsConstructor as _, AsVariant as _, Holder as _,
    };
    pub use crate::__private::variants::{
        ByConstructor as _, ByName as _, BySample as _, NoEnum as _,
    };
}
