//! Views: a kernel's access to buffers. Each checks its bounds, and reports the caller's line.
//!
//! There is one type, [`View`]. Its layout says where the data lies, and its access says what a
//! thread may do with it. Each file here gives the methods of one kind of layout.

pub mod access;
mod arrays;
mod atomic;
mod chunked;
pub(crate) mod columns;
pub(crate) mod cursor;
mod elements;
mod index;
mod jagged;
pub mod layout;
pub(crate) mod list;
pub(crate) mod memory;
mod nd;
mod param;
mod plain;
mod rows;
pub(crate) mod shared;
mod slice;
pub(crate) mod soa;

use std::fmt;
use std::marker::PhantomData;

use vicugna_ir::trace::Value;
use vicugna_macros::device;

pub use atomic::{Atomic, AtomicInteger};
pub use index::{RowIndex, ViewIndex};
pub use jagged::{JaggedLayout, JaggedRecords, JaggedRows};
pub use list::Reserved;

use access::{Access, AnyIndex, Block, Own, Read};
use layout::{AllRows, Batches, ByColumn, Chunked, Jagged, Layout, Listed, Nd, Plain};
use memory::Memory;

/// A kernel's access to elements or rows of the type `T`, in the [layout] `L`, with the [access] `A`.
///
/// `View<T>` reads any element of a buffer, by `usize` or by token. The other combinations go by
/// aliases, such as [`ViewMut`] and [`SoaView`]. All but those that write by token are `Copy`.
///
/// On the host a slice converts to a view, so a helper can be tested without a queue:
///
/// ```
/// # extern crate vicugna_kernel as vicugna;
/// # use vicugna::View;
/// # use vicugna_macros::device;
/// #[device]
/// fn rise(heights: View<f32>, i: usize) -> f32 {
///     heights[i + 1] - heights[i]
/// }
///
/// assert_eq!(rise(View::from(&[1.0, 4.0, 2.0]), 1), -2.0);
/// ```
// The fields have names that no column can have, since `view.name` means a column to the tracer
// only if the view lacks such a field.
pub struct View<'a, T, L: Layout<T> = Plain, A: Access = Read> {
    __memory: Memory,
    __len: usize,
    /// What the layout keeps. The tracer looks here for a field that the view lacks.
    __target: L::State<A>,
    __borrow: PhantomData<&'a T>,
}

/// Reads and writes the thread's own elements of a buffer, by the tokens of
/// [`Acc::elements`](crate::Acc::elements) and [`Acc::lanes`](crate::Acc::lanes).
pub type ViewMut<'a, T> = View<'a, T, Plain, Own>;
/// Reads and writes any element of a buffer, from any thread.
pub type AtomicView<'a, T> = View<'a, T, Plain, access::Atomic>;
/// An array in block-shared memory.
pub type Shared<'a, T> = View<'a, T, Plain, access::Atomic<Block>>;

/// Reads any element of an array of `D` dimensions, as `u[[y, x]]`.
pub type NdView<'a, T, const D: usize> = View<'a, T, Nd<D>, Read>;
/// Reads and writes the thread's own elements of an array of `D` dimensions.
pub type NdViewMut<'a, T, const D: usize> = View<'a, T, Nd<D>, Own>;
/// Reads and writes any element of an array of `D` dimensions, from any thread.
pub type AtomicNdView<'a, T, const D: usize> = View<'a, T, Nd<D>, access::Atomic>;

/// Reads any row of a matrix, or any chunk of a buffer. `x[i]` is a slice.
pub type RowsView<'a, T> = View<'a, T, Chunked, Read>;
/// Reads and writes the thread's own rows of a matrix, or chunks of a buffer. `y[i]` is a slice.
pub type RowsViewMut<'a, T> = View<'a, T, Chunked, Own>;

/// Reads any row of a structure of arrays. Its columns are its fields, as `hits.x[i]`.
pub type SoaView<'a, R> = View<'a, R, ByColumn<AllRows>, Read>;
/// Reads and writes the thread's own rows of a structure of arrays.
pub type SoaViewMut<'a, R> = View<'a, R, ByColumn<AllRows>, Own>;
/// Reads and writes any row of a structure of arrays, its scalars and its filled length, from any
/// thread. Its columns are its fields, as `hits.uses.fetch_add(i, 1)`.
pub type AtomicSoaView<'a, R> = View<'a, R, ByColumn<AllRows>, access::Atomic>;

/// Reads any row of an AoSoA collection.
pub type AosoaView<'a, R> = View<'a, R, ByColumn<Batches>, Read>;
/// Reads and writes the thread's own rows of an AoSoA collection.
pub type AosoaViewMut<'a, R> = View<'a, R, ByColumn<Batches>, Own>;
/// Reads and writes any row of an AoSoA collection, from any thread.
pub type AtomicAosoaView<'a, R> = View<'a, R, ByColumn<Batches>, access::Atomic>;

/// Reads any record of a jagged collection.
pub type JaggedView<'a, R> = View<'a, R, Jagged, Read>;
/// Reads and writes the records of the thread's own rows of a jagged collection.
pub type JaggedViewMut<'a, R> = View<'a, R, Jagged, Own>;
/// Reads and writes any record of a jagged collection, from any thread.
pub type AtomicJaggedView<'a, R> = View<'a, R, Jagged, access::Atomic>;

/// Reads a list. Its `len` is the room that it has.
pub type ListView<'a, T> = View<'a, T, Listed, Read>;
/// Reads and writes the thread's own values of a list. Its `len` is the room that it has.
pub type ListViewMut<'a, T> = View<'a, T, Listed, Own>;
/// Appends to a list, from any thread. Its `len` is the room that it has.
pub type AtomicListView<'a, T> = View<'a, T, Listed, access::Atomic>;

/// A view as the tracer holds it. Every traced view is made here.
fn traced(memory: Value, len: Value, state: Value) -> Value {
    Value::structure([("__memory", memory), ("__len", len), ("__target", state)])
}

#[device]
impl<T, L: Layout<T>, A: Access> View<'_, T, L, A> {
    /// # Safety
    /// For the view's lifetime, `memory` holds `len` elements or rows in this layout, and every
    /// thread keeps to the access `A` for them.
    #[builtin(unsafe { |_, parts| Ok(traced(parts[0].clone(), parts[1].clone(), parts[2].clone())) })]
    pub(crate) unsafe fn new(memory: Memory, len: usize, state: L::State<A>) -> Self {
        Self { __memory: memory, __len: len, __target: state, __borrow: PhantomData }
    }

    /// The number of elements or rows.
    pub fn len(&self) -> usize {
        self.__len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.__len == 0
    }

    pub(crate) fn memory(&self) -> Memory {
        self.__memory
    }

    fn layout(&self) -> L::State<A> {
        self.__target
    }
}

#[device]
impl<T, L: Layout<T>, A: AnyIndex> Clone for View<'_, T, L, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, L: Layout<T>, A: AnyIndex> Copy for View<'_, T, L, A> {}

impl<T, L: Layout<T>, A: Access> fmt::Debug for View<'_, T, L, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View").field("len", &self.__len).finish_non_exhaustive()
    }
}
