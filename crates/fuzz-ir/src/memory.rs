//! The buffers of one run, each between sentinels.

use anyhow::{Result, bail};
use vicugna_ir::Constant;

use crate::{Argument, Case};

/// The sentinels on each side of a buffer. They reach further than the widest gang.
const MARGIN_BYTES: usize = 2048;
const SENTINEL: u64 = 0xa5a5_a5a5_a5a5_a5a5;

pub struct Memory {
    /// The storage of each argument, which is empty for a number.
    buffers: Vec<Vec<u64>>,
    /// What the launch passes.
    pub words: Vec<u64>,
}

impl Memory {
    pub fn new(case: &Case) -> Self {
        let mut memory = Self { buffers: Vec::new(), words: Vec::new() };
        for argument in &case.arguments {
            let mut storage = Vec::new();
            let word = match argument {
                Argument::Scalar(number) => number.bits(),
                Argument::Buffer(ty, numbers) => {
                    let bytes = 2 * MARGIN_BYTES + numbers.len() * ty.bytes();
                    storage = vec![SENTINEL; bytes.div_ceil(8)];
                    for (index, number) in numbers.iter().enumerate() {
                        let start = MARGIN_BYTES + index * ty.bytes();
                        let change = Constant::from_bits(*ty, SENTINEL).bits() ^ number.bits();
                        storage[start / 8] ^= change << (start % 8 * 8);
                    }
                    (storage.as_mut_ptr().expose_provenance() + MARGIN_BYTES) as u64
                }
            };
            memory.buffers.push(storage);
            memory.words.push(word);
        }
        memory
    }

    /// Checks that all buffers are as in `expected`, where all NaNs count as equal.
    pub fn check_against(&self, expected: &Self, case: &Case) -> Result<()> {
        self.check(expected, case, true)
    }

    /// Checks that nothing was written outside the buffers.
    pub fn check_sentinels(&self, case: &Case) -> Result<()> {
        self.check(&Self::new(case), case, false)
    }

    fn check(&self, expected: &Self, case: &Case, has_results: bool) -> Result<()> {
        for (param, argument) in case.arguments.iter().enumerate() {
            let Argument::Buffer(ty, numbers) = argument else { continue };
            if self.buffers[param] == expected.buffers[param] {
                continue;
            }
            for start in (0..self.buffers[param].len() * 8).step_by(ty.bytes()) {
                let [found, wanted] = [self, expected].map(|memory| {
                    Constant::from_bits(*ty, memory.buffers[param][start / 8] >> (start % 8 * 8))
                });
                let index = (start as isize - MARGIN_BYTES as isize) / ty.bytes() as isize;
                let is_inside = (0..numbers.len() as isize).contains(&index);
                let is_nan = |number: Constant| ty.is_float() && number.as_float().is_nan();
                let is_excused = is_inside && (!has_results || is_nan(found) && is_nan(wanted));
                if found != wanted && !is_excused {
                    bail!(
                        "number {index} of {} in parameter {param} is the {ty:?} {:#x}, not {:#x}",
                        numbers.len(),
                        found.bits(),
                        wanted.bits()
                    );
                }
            }
        }
        Ok(())
    }
}
