//! The accelerator: a thread's view of the launch.

use std::marker::PhantomData;

use vicugna_ir::Position;
use vicugna_ir::trace::{Tracer, Value};
use vicugna_macros::device;
use vicugna_simd::{Floats, Integers, Isa, MaskRegister};

use crate::index::{Elements, LaneRuns};
use crate::sealed::Sealed;
use crate::{Lanes, Mask, Real};

/// Where a thread is in its grid. Each array is `[z, y, x]`.
#[derive(Clone, Copy)]
pub struct Thread {
    pub(crate) blocks: [usize; 3],
    pub(crate) block: [usize; 3],
    pub(crate) threads: [usize; 3],
    pub(crate) thread: [usize; 3],
    pub(crate) elements: usize,
}

#[device]
fn count(extent: [usize; 3]) -> usize {
    extent[0] * extent[1] * extent[2]
}

#[device]
fn flatten(point: [usize; 3], extent: [usize; 3]) -> usize {
    (point[0] * extent[1] + point[1]) * extent[2] + point[2]
}

/// The thread that runs a kernel, and the lane types of its hardware.
///
/// A kernel is generic over this, and never learns the type.
#[device]
pub trait Acc: Sealed + Sized + 'static {
    /// The number of lanes: up to 32 on a CPU, and 1 on a GPU.
    const LANES: usize;
    /// A condition per lane.
    type Mask: Mask<U32 = Self::U32>;
    /// A `u32` per lane.
    type U32: Lanes<Scalar = u32, Mask = Self::Mask>;
    /// An `f32` per lane.
    type F32: Real<Scalar = f32, Mask = Self::Mask, U32 = Self::U32>;
    /// An `f64` per lane.
    type F64: Real<Scalar = f64, Mask = Self::Mask, U32 = Self::U32>;

    #[doc(hidden)]
    #[builtin(|_, arguments| Ok(arguments[0].clone()))]
    fn thread(&self) -> &Thread;

    /// The number of blocks in the grid.
    fn block_count(&self) -> usize {
        count(self.thread().blocks)
    }

    /// The flat index of this block in the grid.
    fn block_index(&self) -> usize {
        flatten(self.thread().block, self.thread().blocks)
    }

    /// The number of threads in a block.
    fn thread_count(&self) -> usize {
        count(self.thread().threads)
    }

    /// The flat index of this thread in its block.
    fn thread_index(&self) -> usize {
        flatten(self.thread().thread, self.thread().threads)
    }

    /// This thread's share of `0..len`, one element at a time.
    fn elements(&self, len: usize) -> Elements<'_> {
        let (run, threads) = (self.thread().elements, self.thread_count());
        let own = self.block_index() * threads + self.thread_index();
        Elements::new(own, self.block_count() * threads, run, len)
    }

    /// The same share, up to [`Self::LANES`] elements at a time.
    fn lanes(&self, len: usize) -> LaneRuns<'_, Self> {
        LaneRuns::new(self.elements(len))
    }
}

/// A thread on a CPU with the instruction set `I`.
pub(crate) struct CpuThread<I>(pub Thread, pub PhantomData<*const I>);

impl<I> Sealed for CpuThread<I> {}

#[device]
impl<I: Isa> Acc for CpuThread<I> {
    const LANES: usize = I::Mask::LANES;
    type Mask = vicugna_simd::Mask<I::Mask>;
    type U32 = Integers<I::U32>;
    type F32 = Floats<I::F32>;
    type F64 = Floats<I::F64>;

    #[host]
    #[inline(always)]
    fn thread(&self) -> &Thread {
        &self.0
    }
}

/// The accelerator of a twin. It has one lane, and exists only in the tracer.
pub enum TracedThread {}

impl Sealed for TracedThread {}

#[device]
impl Acc for TracedThread {
    const LANES: usize = 1;
    type Mask = bool;
    type U32 = u32;
    type F32 = f32;
    type F64 = f64;

    #[host]
    fn thread(&self) -> &Thread {
        match *self {}
    }
}

impl TracedThread {
    /// The `acc` argument of a kernel.
    pub fn declare(tracer: &mut Tracer) -> Value {
        let elements = tracer.position(Position::Elements);
        let mut axes = |position: fn(usize) -> Position| {
            Value::array([0, 1, 2].map(|axis| tracer.position(position(axis))))
        };
        let thread = Value::structure([
            ("blocks", axes(Position::Blocks)),
            ("block", axes(Position::Block)),
            ("threads", axes(Position::Threads)),
            ("thread", axes(Position::Thread)),
            ("elements", elements),
        ]);
        thread.reference()
    }
}
