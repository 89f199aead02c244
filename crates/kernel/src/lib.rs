//! What a kernel sees: its thread, lanes of numbers, and views of buffers.
//!
//! Each operation here is defined twice at most: as the Rust that CPUs run, and, if it is marked
//! `#[builtin]`, as the IR that it emits. Everything else is ordinary device code.

// The macros' output names `::vicugna`.
extern crate self as vicugna;

mod acc;
mod bits;
mod element;
mod index;
mod lanes;
pub mod launch;
mod random;
mod record;
mod soa;
mod unroll;
mod view;

#[doc(hidden)]
#[path = "twin/mod.rs"]
pub mod __private;

pub use acc::Acc;
pub use bits::same_bits;
pub use element::{Element, Number};
pub use index::{
    ElementIndex, Elements, ElementsIn, Group, GroupElements, Groups, LaneIndex, LaneRuns,
};
pub use lanes::{Float, IntegerLanes, Lanes, Mask, Real, Select, greatest};
pub use random::Philox;
pub use record::{BATCH, Reader, Record, Writer, batch_bytes};
pub use soa::{Column, Soa, SoaField};
pub use unroll::unrolled;
pub use view::{
    AosoaView, AosoaViewMut, Atomic, AtomicAosoaView, AtomicInteger, AtomicJaggedView,
    AtomicListView, AtomicNdView, AtomicSoaView, AtomicView, JaggedLayout, JaggedRecords,
    JaggedRows, JaggedView, JaggedViewMut, ListView, ListViewMut, NdView, NdViewMut, Reserved,
    RowIndex, RowsView, RowsViewMut, Shared, SoaView, SoaViewMut, View, ViewIndex, ViewMut, access,
    layout,
};

mod sealed {
    pub trait Sealed {}
}
