//! Runs the function that rustc compiled, on a CPU.

use std::marker::PhantomData;
use std::ops::Range;

use vicugna_simd::{Isa, Job, Supported};
use vicugna_workdiv::Grid;

use super::block::{Block, Member};
use super::stack::on_main_stack;
use super::{Kernel, RawArguments};
use crate::acc::{CpuThread, Thread};

/// Some of the blocks of a launch.
#[derive(Clone, Debug)]
pub struct Blocks<'a> {
    /// The whole grid.
    pub grid: &'a Grid,
    /// The flat indices of the blocks to run.
    pub range: Range<usize>,
    /// Threads per warp: a power of two, up to 64.
    pub warp_size: usize,
    /// The launch's arguments.
    pub arguments: &'a RawArguments,
}

/// A kernel as compiled by rustc, for every instruction set.
#[derive(Clone, Copy, Debug)]
pub struct NativeKernel(fn(Supported, &Blocks<'_>, [usize; 3], Member));

impl NativeKernel {
    /// The native form of `K`.
    pub fn of<K: Kernel>() -> Self {
        Self(|simd, blocks, block, member| {
            simd.run(Run::<K> { blocks, block, member, kernel: PhantomData })
        })
    }

    /// Runs the blocks on this thread. A failure in the kernel is a panic.
    ///
    /// # Safety
    /// The grid has passed `Grid::check`, the blocks are its own, and none runs twice. The arguments
    /// describe live host memory that nothing else writes, nor reads where the kernel may write.
    pub unsafe fn run(self, simd: Supported, blocks: Blocks<'_>) {
        let grid = blocks.grid;
        let ran = on_main_stack(|| {
            let threads = grid.threads.0.iter().product();
            let state = Block::new(threads, blocks.warp_size, grid.shared_bytes);
            for block in blocks.range.clone() {
                let block = grid.blocks.unflatten(block);
                state.run(&|member| self.0(simd, &blocks, block, member));
            }
        });
        if let Err(error) = ran {
            panic!("no stack for the kernel: {error}");
        }
    }
}

/// Runs the threads of one block that nothing has started, one after another.
struct Run<'a, K> {
    blocks: &'a Blocks<'a>,
    block: [usize; 3],
    member: Member,
    kernel: PhantomData<K>,
}

impl<K: Kernel> Job for Run<'_, K> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self { blocks: &Blocks { grid, warp_size, arguments, .. }, block, mut member, .. } =
            self;
        let (blocks, threads, elements) = (grid.blocks.0, grid.threads.0, grid.elements);
        while let Some(thread) = member.start_thread() {
            let thread = Thread {
                blocks,
                block,
                threads,
                thread: grid.threads.unflatten(thread),
                elements,
                warp_size,
                member,
            };
            // SAFETY: only `NativeKernel::run` gets here, and each thread is started once.
            K::run(&CpuThread::<I>(thread, PhantomData), unsafe { arguments.for_thread() });
            member.end_thread();
        }
    }
}
