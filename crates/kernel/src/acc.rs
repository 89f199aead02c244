//! The accelerator: a thread's view of the launch.

use std::iter::StepBy;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::{Ordering, fence};

use vicugna_ir::trace::{Tracer, Value};
use vicugna_ir::{Collective, Fence, Position};
use vicugna_macros::device;
use vicugna_simd::{Floats, Integers, Isa, MaskRegister};

use crate::lanes::{IntegerOnTheLeft, ScalarOnTheLeft};
use crate::launch::block::Member;
use crate::sealed::Sealed;
use crate::view::shared;
use crate::{
    Element, Elements, ElementsIn, Groups, IntegerLanes, LaneRuns, Mask, Number, Real, Shared,
};

/// Where a thread is in its grid. Each array is `[z, y, x]`.
#[derive(Clone, Copy)]
pub struct Thread {
    pub(crate) blocks: [usize; 3],
    pub(crate) block: [usize; 3],
    pub(crate) threads: [usize; 3],
    pub(crate) thread: [usize; 3],
    pub(crate) elements: usize,
    pub(crate) warp_size: usize,
    /// Its way to the rest of its block, on a CPU.
    pub(crate) member: Member,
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
/// A kernel is generic over this, and never learns the type. Positions and extents are
/// `[z, y, x]`, and axes that the launch leaves out have the extent 1.
///
/// Every thread of a block must reach the same barriers, and every thread of a warp the same warp
/// operations. Threads that have ended are not waited for.
#[device(unsafe sealed)]
pub trait Acc:
    Sealed
    + Sized
    + ScalarOnTheLeft<f32, <Self as Acc>::F32>
    + ScalarOnTheLeft<f64, <Self as Acc>::F64>
    + IntegerOnTheLeft<<Self as Acc>::U32>
    + 'static
{
    /// The number of lanes: up to 32 on a CPU, and 1 on a GPU.
    const LANES: usize;
    /// A condition per lane.
    type Mask: Mask<U32 = Self::U32>;
    /// A `u32` per lane.
    type U32: IntegerLanes<Mask = Self::Mask>;
    /// An `f32` per lane.
    type F32: Real<Scalar = f32, Mask = Self::Mask, U32 = Self::U32>;
    /// An `f64` per lane.
    type F64: Real<Scalar = f64, Mask = Self::Mask, U32 = Self::U32>;

    #[doc(hidden)]
    #[builtin(unsafe { crate::__private::builtin::identity })]
    fn thread(&self) -> &Thread;

    /// The blocks of the grid along each axis.
    fn block_extent(&self) -> [usize; 3] {
        self.thread().blocks
    }

    /// This block's position in the grid.
    fn block_position(&self) -> [usize; 3] {
        self.thread().block
    }

    /// The threads of a block along each axis.
    fn thread_extent(&self) -> [usize; 3] {
        self.thread().threads
    }

    /// This thread's position in its block.
    fn thread_position(&self) -> [usize; 3] {
        self.thread().thread
    }

    /// The threads of the whole grid along each axis.
    fn global_extent(&self) -> [usize; 3] {
        [0, 1, 2].map(|axis| self.thread().blocks[axis] * self.thread().threads[axis])
    }

    /// This thread's position in the whole grid.
    fn global_position(&self) -> [usize; 3] {
        let Thread { block, threads, thread, .. } = self.thread();
        [0, 1, 2].map(|axis| block[axis] * threads[axis] + thread[axis])
    }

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

    /// The number of threads in the grid.
    fn global_count(&self) -> usize {
        self.block_count() * self.thread_count()
    }

    /// The flat index of this thread in the grid, counting block after block.
    fn global_index(&self) -> usize {
        self.block_index() * self.thread_count() + self.thread_index()
    }

    /// The consecutive elements that each thread takes at once.
    fn elements_per_thread(&self) -> usize {
        self.thread().elements
    }

    /// This thread's share of `0..len`, one element at a time.
    fn elements(&self, len: usize) -> Elements<'_> {
        Elements::new(self.global_index(), self.global_count(), self.elements_per_thread(), len)
    }

    /// The same share, up to [`Self::LANES`] elements at a time.
    fn lanes(&self, len: usize) -> LaneRuns<'_, Self> {
        LaneRuns::new(self.elements(len))
    }

    /// This thread's share of an array whose last axis varies fastest, with each element's position.
    #[track_caller]
    fn elements_in<const D: usize>(&self, extent: [usize; D]) -> ElementsIn<'_, D> {
        let mut len = 1usize;
        for size in extent {
            let (product, overflows) = len.overflowing_mul(size);
            assert!(!overflows, "the extent has more elements than `usize` counts");
            len = product;
        }
        ElementsIn::new(self.elements(len), extent)
    }

    /// This block's share of `0..len`, a group at a time. All its threads get the same groups, so
    /// the loop may hold barriers.
    fn groups(&self, len: usize) -> Groups<'_> {
        let (block, thread) =
            ([self.block_index(), self.block_count()], [self.thread_index(), self.thread_count()]);
        Groups::new(block, thread, self.elements_per_thread(), len)
    }

    /// This block's share of `0..count`, for work that a whole block does together.
    fn independent_groups(&self, count: usize) -> StepBy<Range<usize>> {
        (self.block_index()..count).step_by(self.block_count())
    }

    /// This thread's share of `0..len`, when its block alone covers them.
    fn independent_group_elements(&self, len: usize) -> StepBy<Range<usize>> {
        (self.thread_index()..len).step_by(self.thread_count())
    }

    /// True in one thread of the grid.
    fn once_per_grid(&self) -> bool {
        self.global_index() == 0
    }

    /// True in one thread of each block.
    fn once_per_block(&self) -> bool {
        self.thread_index() == 0
    }

    /// The shared memory whose size `WorkDiv::with_shared_bytes` gave. [`shared!`](crate::shared)
    /// declares an array of a fixed size.
    fn dynamic_shared<T: Number>(&self) -> Shared<'_, T> {
        shared::dynamic(self.thread())
    }

    /// Waits for the block. Each thread then sees what the others wrote before it.
    #[builtin(unsafe { |t, _| t.collective(Collective::Barrier, &[]) })]
    #[track_caller]
    fn sync_block(&self) {
        self.thread().member.barrier(false);
    }

    /// A barrier that counts the threads whose `vote` holds.
    #[builtin(unsafe { |t, a| t.collective(Collective::BarrierCount, &a[1..]) })]
    #[track_caller]
    fn sync_block_count(&self, vote: bool) -> u32 {
        self.thread().member.barrier(vote)
    }

    /// A barrier that tells whether every thread's `vote` holds.
    #[track_caller]
    fn sync_block_and(&self, vote: bool) -> bool {
        self.sync_block_count(!vote) == 0
    }

    /// A barrier that tells whether some thread's `vote` holds.
    #[track_caller]
    fn sync_block_or(&self, vote: bool) -> bool {
        self.sync_block_count(vote) != 0
    }

    /// Makes the block see this thread's earlier accesses before its later ones.
    #[builtin(unsafe { |t, _| t.fence(Fence::Block) })]
    fn fence_block(&self) {
        // The threads of a block share one thread of the CPU.
    }

    /// Makes the whole device see this thread's earlier accesses before its later ones.
    #[builtin(unsafe { |t, _| t.fence(Fence::Device) })]
    fn fence_device(&self) {
        fence(Ordering::SeqCst);
    }

    /// The threads in a warp, a power of two up to 64. A block's last warp may have fewer.
    fn warp_size(&self) -> usize {
        self.thread().warp_size
    }

    /// The index of this thread's warp in its block.
    fn warp_index(&self) -> usize {
        self.thread_index() / self.warp_size()
    }

    /// The index of this thread in its warp.
    fn warp_lane(&self) -> usize {
        self.thread_index() & (self.warp_size() - 1)
    }

    /// Waits for the warp. Each of its threads then sees what the others wrote before it.
    #[builtin(unsafe { |t, _| t.collective(Collective::WarpBarrier, &[]) })]
    #[track_caller]
    fn sync_warp(&self) {
        self.warp_ballot(true);
    }

    /// A bit for each thread of the warp whose `vote` holds.
    #[builtin(unsafe { |t, a| t.collective(Collective::Ballot, &a[1..]) })]
    #[track_caller]
    fn warp_ballot(&self, vote: bool) -> u64 {
        self.thread().member.exchange(vote.into(), 0).0
    }

    /// A bit for each thread of the warp that has not ended. They must all call this.
    #[track_caller]
    fn active_mask(&self) -> u64 {
        self.warp_ballot(true)
    }

    /// Whether the `vote` of every thread of the warp holds.
    #[track_caller]
    fn warp_all(&self, vote: bool) -> bool {
        self.warp_ballot(!vote) == 0
    }

    /// Whether the `vote` of some thread of the warp holds.
    #[track_caller]
    fn warp_any(&self, vote: bool) -> bool {
        self.warp_ballot(vote) != 0
    }

    /// The `value` of the thread at `lane`, modulo the warp's size. It is unspecified if that
    /// thread has ended or does not exist.
    #[track_caller]
    fn shuffle<T: Element>(&self, value: T, lane: usize) -> T {
        shuffle(self.thread(), value, (lane & (self.warp_size() - 1)) as u32)
    }

    /// The `value` of the thread `distance` lanes below, or this thread's own if there is none.
    #[track_caller]
    fn shuffle_up<T: Element>(&self, value: T, distance: usize) -> T {
        let own = self.warp_lane();
        self.shuffle(value, if distance <= own { own - distance } else { own })
    }

    /// The `value` of the thread `distance` lanes above, or this thread's own past the warp's size.
    #[track_caller]
    fn shuffle_down<T: Element>(&self, value: T, distance: usize) -> T {
        let own = self.warp_lane();
        self.shuffle(value, if distance < self.warp_size() - own { own + distance } else { own })
    }

    /// The `value` of the thread whose lane differs in these bits, or this thread's own past the
    /// warp's size.
    #[track_caller]
    fn shuffle_xor<T: Element>(&self, value: T, bits: usize) -> T {
        let own = self.warp_lane();
        self.shuffle(value, if bits < self.warp_size() { own ^ bits } else { own })
    }
}

#[device]
#[builtin(unsafe { |t, a| {
    if T::ANY_BITS_ARE_VALID { t.shuffle(&a[1], &a[2]) } else { t.shuffle_tags(&T::layout(), &a[1], &a[2]) }
} })]
#[track_caller]
fn shuffle<T: Element>(thread: &Thread, value: T, lane: u32) -> T {
    let mut index = 0;
    T::from_words(&mut || {
        let (mut own, mut seen) = (0, 0);
        value.to_words(&mut |word| {
            own = if seen == index { word } else { own };
            seen += 1;
        });
        index += 1;
        thread.member.exchange(own, lane as usize).1
    })
}

/// A thread on a CPU with the instruction set `I`.
pub(crate) struct CpuThread<I>(pub Thread, pub PhantomData<*const I>);

impl<I> Sealed for CpuThread<I> {}

impl<I: Isa> Acc for CpuThread<I> {
    const LANES: usize = I::Mask::LANES;
    type Mask = vicugna_simd::Mask<I::Mask>;
    type U32 = Integers<I::U32>;
    type F32 = Floats<I::F32>;
    type F64 = Floats<I::F64>;

    #[inline(always)]
    fn thread(&self) -> &Thread {
        &self.0
    }
}

/// The accelerator of a twin. It has one lane, and exists only in the tracer.
pub enum TracedThread {}

impl Sealed for TracedThread {}

impl Acc for TracedThread {
    const LANES: usize = 1;
    type Mask = bool;
    type U32 = u32;
    type F32 = f32;
    type F64 = f64;

    fn thread(&self) -> &Thread {
        match *self {}
    }
}

impl TracedThread {
    /// The `acc` argument of a kernel.
    pub fn declare(tracer: &mut Tracer) -> Value {
        let [elements, warp_size] =
            [Position::Elements, Position::WarpSize].map(|number| tracer.position(number));
        let mut axes = |position: fn(usize) -> Position| {
            Value::array([0, 1, 2].map(|axis| tracer.position(position(axis))))
        };
        let thread = Value::structure([
            ("blocks", axes(Position::Blocks)),
            ("block", axes(Position::Block)),
            ("threads", axes(Position::Threads)),
            ("thread", axes(Position::Thread)),
            ("elements", elements),
            ("warp_size", warp_size),
        ]);
        thread.reference()
    }
}
