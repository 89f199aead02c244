//! The twin trait of each of std's traits, and std's own under a name that the macros do not mirror.

pub use std::clone::Clone as StdClone;
pub use std::cmp::{Ord as StdOrd, PartialEq as StdPartialEq, PartialOrd as StdPartialOrd};
pub use std::convert::{
    AsMut as StdAsMut, AsRef as StdAsRef, From as StdFrom, Into as StdInto, TryFrom as StdTryFrom,
    TryInto as StdTryInto,
};
pub use std::default::Default as StdDefault;
pub use std::iter::{
    DoubleEndedIterator as StdDoubleEndedIterator, ExactSizeIterator as StdExactSizeIterator,
    IntoIterator as StdIntoIterator, Iterator as StdIterator,
};

pub use super::methods::compare::{OrdMethods, PartialEqMethods, PartialOrdMethods};
pub use super::methods::convert::{
    AsMutMethods, AsRefMethods, CloneMethods, DefaultMethods, FromMethods, IntoMethods,
    TryFromMethods, TryIntoMethods,
};
pub use super::methods::iter::{
    DoubleEndedIteratorMethods, ExactSizeIteratorMethods, ExtendMethods, FromIteratorMethods,
    IntoIteratorMethods, IteratorMethods, ProductMethods, SumMethods,
};
pub use super::methods::wrappers::operators::*;
