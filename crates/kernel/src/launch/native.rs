//! Runs the function that rustc compiled, on a CPU.

use std::marker::PhantomData;
use std::ops::Range;

use vicugna_simd::{Isa, Job, Supported};
use vicugna_workdiv::Grid;

use super::{Kernel, RawArguments};
use crate::acc::{CpuThread, Thread};

/// Some of the blocks of a launch.
#[derive(Clone, Debug)]
pub struct Blocks<'a> {
    /// The whole grid.
    pub grid: &'a Grid,
    /// The flat indices of the blocks to run.
    pub range: Range<usize>,
    /// The launch's arguments.
    pub arguments: &'a RawArguments,
}

/// A kernel as compiled by rustc, for every instruction set.
#[derive(Clone, Copy, Debug)]
pub struct NativeKernel(fn(Supported, Blocks<'_>));

impl NativeKernel {
    /// The native form of `K`.
    pub fn of<K: Kernel>() -> Self {
        Self(|simd, blocks| simd.run(Run::<K>(blocks, PhantomData)))
    }

    /// Runs the blocks on this thread. A failure in the kernel is a panic.
    ///
    /// # Safety
    /// The grid has passed `Grid::check`, and no block of it runs twice. The arguments describe
    /// live host memory that nothing else writes, nor reads where the kernel may write.
    pub unsafe fn run(self, simd: Supported, blocks: Blocks<'_>) {
        self.0(simd, blocks);
    }
}

struct Run<'a, K>(Blocks<'a>, PhantomData<K>);

impl<K: Kernel> Job for Run<'_, K> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Blocks { grid: &Grid { blocks, threads, elements }, range, arguments } = self.0;
        let thread_count = threads.0.iter().product();
        for block in range {
            let block = blocks.unflatten(block);
            for thread in 0..thread_count {
                let thread = threads.unflatten(thread);
                let thread =
                    Thread { blocks: blocks.0, block, threads: threads.0, thread, elements };
                // SAFETY: only `NativeKernel::run` gets here, and each thread is run once.
                K::run(&CpuThread::<I>(thread, PhantomData), unsafe { arguments.for_thread() });
            }
        }
    }
}
