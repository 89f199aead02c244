//! What the macros' output refers to. None of it is a stable interface.
//!
//! The crate `vicugna-macros` explains trees, witnesses, probes and hooks.
#![allow(missing_docs)]

mod agreement;
pub mod builtin;
mod complex;
pub mod functions;
mod gate;
mod half;
mod hooks;
mod lift;
pub(crate) mod methods;
mod operators;
mod print;
mod text;
pub mod traits;
mod values;
mod variants;
mod witness;

pub use std::any::TypeId;
pub use std::marker::PhantomData;
pub use std::result::Result;
pub use std::vec::Vec;

pub use agreement::*;
pub use gate::*;
pub use hooks::*;
pub use lift::*;
pub use methods::in_scope;
pub use methods::support::as_number;
pub use operators::{Op, Primitive, op, operands};
pub use print::*;
pub use values::*;
pub use vicugna_ir::trace::{
    Body, Function, Hook, InvalidValue, Layout, Receiver, Tracer, Value, Variant, syntax,
};
pub use vicugna_ir::{BinaryOp, Shown, ValidModule};
pub use vicugna_macros::device;
pub use witness::*;

pub use crate::__no_own_methods as no_own_methods;
pub use crate::__without_host as with_host;
pub use crate::acc::TracedThread;
pub use crate::element::enums::Fieldless;
pub use crate::element::validity::check_elements;
pub use crate::index::conversion;
pub use crate::index::runs::{LoopItems, OneRun};
pub use crate::lanes::{ComplexCpuMath, CpuMath};
pub use crate::launch::composite::{declare_field, declare_index, one_of};
pub use crate::launch::progress::{HeldElements, KernelLines, LoopItem, ProgressGuard};
pub use crate::launch::{Arguments, Both, ByValue, Each, Kernel, Param, local_array};
pub use crate::soa::{Column, ColumnElement, CopyFamily, Family, Soa, SoaField};
pub use crate::view::access::Access;
pub use crate::view::cursor::Cursor;
pub use crate::view::list::count_offset;
pub use crate::view::shared::{declare_shared, shared_memory, shared_view};
pub use crate::view::soa::{SOA_SCALARS, soa_bytes};
pub use crate::{Acc, Element, Float, Lanes, Reader, Real, Record, Select, Writer};

/// Names the result of a function. There, a lifetime that a type leaves out is `'static`.
pub trait Returns {
    type Type;
}

impl<T> Returns for fn(&'static ()) -> T {
    type Type = T;
}

/// A field of a row, for [`packed`].
pub fn column<R: SoaField>(name: &'static str) -> (&'static str, usize, Layout) {
    (name, R::ROW_BYTES, R::row_layout())
}

/// The layout of fields, each given with its size, that follow one another without padding.
pub fn packed<const N: usize>(mut fields: [(&'static str, usize, Layout); N]) -> Layout {
    let mut end = 0;
    for (_, size, _) in &mut fields {
        end += std::mem::replace(size, end);
    }
    Layout::Struct(fields.into())
}

/// Drops the items that need the host's side. The facade has a `with_host!` that keeps them.
#[doc(hidden)]
#[macro_export]
macro_rules! __without_host {
    ($($item:item)*) => {};
}
