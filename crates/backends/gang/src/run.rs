//! Runs the blocks of a launch, a gang at a time.

use std::cell::Cell;
use std::ops::Range;

use vicugna_ir::{MAX_SENT_WORDS, Site};
use vicugna_workdiv::Grid;

use crate::call::{self, Call, ENDED, Entry, FAILED};
use crate::plan::Lanes;
use crate::{Code, Llvm, LlvmError};

/// A thread keeps this many lines of memory for its next launch.
const MAX_KEPT_LINES: usize = 1 << 14;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line {
    _bytes: [u8; 64],
}

thread_local! {
    /// Shared memory and the gangs' variables. A kernel sees only what it has written, or what is unspecified.
    static MEMORY: Cell<Vec<Line>> = const { Cell::new(Vec::new()) };
}

/// Why blocks did not come to their end.
#[derive(Clone, Debug)]
pub enum Failure<'a> {
    /// A thread failed here, and sent these words.
    Kernel(&'a Site, Vec<u64>),
    /// So many bytes of shared memory and variables cannot be allocated.
    OutOfMemory(usize),
}

/// A kernel as machine code, which stays loaded for the rest of the process.
#[derive(Debug)]
pub struct Gang {
    entry: Entry,
    /// Without its text.
    code: Code,
    /// The position of the first thread of each of a block's gangs.
    firsts: Vec<[u64; 3]>,
}

impl Gang {
    /// Compiles code, which takes tens of milliseconds.
    pub fn compile(llvm: &Llvm, mut code: Code) -> Result<Self, LlvmError> {
        let text = std::mem::take(&mut code.text);
        let address = llvm.compile(&text, code.width == 1)?;
        // SAFETY: the writer gives the function this signature.
        let entry = unsafe { std::mem::transmute::<*const (), Entry>(address) };
        let firsts = code.lanes.gangs(code.variant.threads, code.width).collect();
        Ok(Self { entry, code, firsts })
    }

    /// The number of lanes. It is 1 if nothing in the kernel can run side by side.
    pub fn width(&self) -> usize {
        self.code.width
    }

    /// Runs some blocks on this thread.
    ///
    /// # Safety
    /// `Source::prepare` gave `words`, and the variant of this code, for a launch with this grid on an
    /// instruction set that the CPU has. The blocks are the grid's own, and none runs twice. The arguments
    /// describe live host memory that nothing else writes, nor reads where the kernel may write.
    pub unsafe fn run(
        &self,
        grid: &Grid,
        words: &[u64],
        blocks: Range<usize>,
    ) -> Result<(), Failure<'_>> {
        let shared_bytes = (self.code.shared_bytes + grid.shared_bytes).next_multiple_of(64);
        let frames = if self.code.suspends { self.firsts.len() } else { 1 };
        let bytes = shared_bytes + frames * self.code.frame_bytes;
        let mut memory = MEMORY.try_with(Cell::take).unwrap_or_default();
        let missing = (bytes / 64).saturating_sub(memory.len());
        memory.try_reserve_exact(missing).map_err(|_| Failure::OutOfMemory(bytes))?;
        memory.resize(memory.len() + missing, Line { _bytes: [0; 64] });

        let merged = if let Lanes::Elements { merges_threads: true } = self.code.lanes {
            grid.threads.0
        } else {
            [1; 3]
        };
        let mut call = Call {
            arguments: words.as_ptr(),
            shared: memory.as_mut_ptr().cast(),
            rare_math: call::rare_math,
            block: [0; 3],
            blocks: grid.blocks.0.map(|count| count as u64),
            thread: [0; 3],
            elements: (grid.elements * merged.iter().product::<usize>()) as u64,
            dynamic_shared_bytes: grid.shared_bytes as u64,
            resume: 0,
            votes: 0,
            last_votes: 0,
            site: 0,
            word_count: 0,
            words: [0; MAX_SENT_WORDS],
        };
        let frames = call.shared.wrapping_add(shared_bytes);
        let mut waiting = Vec::new();
        let outcome = { blocks }.try_for_each(|block| {
            call.block = grid.blocks.unflatten(block).map(|place| place as u64);
            // SAFETY: the caller vouches for the launch, and `memory` has room for all that the code uses.
            unsafe { self.run_block(&mut call, frames, &mut waiting) }
        });
        if memory.len() <= MAX_KEPT_LINES {
            let _ = MEMORY.try_with(|kept| kept.set(memory));
        }
        outcome
    }

    /// Runs each gang to its next barrier, until all have ended. `waiting` is empty, and is used for the
    /// gangs that wait and their barriers.
    ///
    /// # Safety
    /// `call` describes a block as [`Self::run`] demands, and `frames` has room for the gangs' memory.
    unsafe fn run_block(
        &self,
        call: &mut Call,
        frames: *mut u8,
        waiting: &mut Vec<(usize, u32)>,
    ) -> Result<(), Failure<'_>> {
        let step = |call: &mut Call, gang: usize, resume: u32| {
            let frame = frames.wrapping_add(if self.code.suspends {
                gang * self.code.frame_bytes
            } else {
                0
            });
            call.thread = self.firsts[gang];
            call.resume = resume.into();
            // SAFETY: the caller vouches for the block, and the gang goes on where it stopped.
            match unsafe { (self.entry)(call, frame) } {
                FAILED => {
                    let words = call.words[..call.word_count as usize].to_vec();
                    Err(Failure::Kernel(&self.code.sites[call.site as usize], words))
                }
                place => Ok(place),
            }
        };
        for gang in 0..self.firsts.len() {
            let place = step(call, gang, 0)?;
            if place != ENDED {
                waiting.push((gang, place));
            }
        }
        while !waiting.is_empty() {
            call.last_votes = std::mem::take(&mut call.votes);
            for (gang, place) in waiting.iter_mut() {
                *place = step(call, *gang, *place)?;
            }
            waiting.retain(|(_, place)| *place != ENDED);
        }
        Ok(())
    }
}
