//! What a thread may do with the data of a [`View`](crate::View).

use std::marker::PhantomData;

use vicugna_ir::ParamKind;

use crate::sealed::Sealed;

/// [`Read`], [`Own`] or [`Atomic`].
pub trait Access: Sealed + 'static {
    /// Whether other threads of a CPU may use an element at the same time.
    #[doc(hidden)]
    const IS_CONCURRENT: bool = false;

    /// The access of the columns that a view keeps. One that writes by token cannot reach them.
    #[doc(hidden)]
    type OfColumns: AnyIndex;
}

/// Reads at any index. Nothing writes the data meanwhile.
#[derive(Debug)]
pub enum Read {}

/// Reads and writes at the indices for which the thread has a token.
#[derive(Debug)]
pub enum Own {}

/// Reads and writes at any index, from any thread of the grid or of a block.
///
/// A race gives a stale value, or a mixture of the values written, but never undefined behaviour.
/// Atomics are relaxed.
#[derive(Debug)]
pub struct Atomic<S = Grid>(PhantomData<S>);

/// The threads that share some data: a [`Grid`] or a [`Block`].
pub trait Scope: Sealed + 'static {
    /// Whether a CPU runs several of these threads at the same time.
    #[doc(hidden)]
    const IS_CONCURRENT: bool;
}

/// All threads of a launch.
#[derive(Debug)]
pub enum Grid {}

/// The threads of one block. A CPU runs them in turn.
#[derive(Debug)]
pub enum Block {}

impl Sealed for Read {}
impl Sealed for Own {}
impl<S> Sealed for Atomic<S> {}
impl Sealed for Grid {}
impl Sealed for Block {}

impl Scope for Grid {
    const IS_CONCURRENT: bool = true;
}

impl Scope for Block {
    const IS_CONCURRENT: bool = false;
}

impl Access for Read {
    type OfColumns = Self;
}

impl Access for Own {
    type OfColumns = Read;
}

impl<S: Scope> Access for Atomic<S> {
    const IS_CONCURRENT: bool = S::IS_CONCURRENT;
    type OfColumns = Self;
}

/// An access that needs no token. A view that has it is `Copy`.
#[diagnostic::on_unimplemented(
    message = "a view that writes the thread's own elements takes only a token, and cannot be copied",
    note = "tokens come from `acc.elements(len)`; to write at any index, take an `AtomicView` or another atomic view",
    note = "to write several elements for each token, take a `RowsViewMut`"
)]
pub trait AnyIndex: Access {}

impl AnyIndex for Read {}
impl<S: Scope> AnyIndex for Atomic<S> {}

/// An access under which no other thread writes what this one reads, so that it can hold
/// references and load lanes.
#[diagnostic::on_unimplemented(
    message = "`[…]` cannot index shared memory or an atomic view, as other threads may write the element",
    note = "read with `.get(index)`, and write with `.set(index, value)`"
)]
pub trait Unraced: Access {}

impl Unraced for Read {}
impl Unraced for Own {}

/// An access that the host can grant.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take shared memory as a parameter",
    note = "declare it in the kernel, with `shared!` or `acc.dynamic_shared()`"
)]
pub trait Granted: Access {
    #[doc(hidden)]
    const KIND: ParamKind;
}

impl Granted for Read {
    const KIND: ParamKind = ParamKind::ReadOnly;
}

impl Granted for Own {
    const KIND: ParamKind = ParamKind::Exclusive;
}

impl Granted for Atomic {
    const KIND: ParamKind = ParamKind::Atomic;
}
