//! Turns commands into a chain of kernels. Neighbouring copies and fills become one kernel.

use std::ptr;

use vicugna_codegen::cpp::MOST_TRANSFERS;
use vicugna_workdiv::Grid;

use super::{Command, Transfer};
use crate::{Driver, Node, Run};

/// The threads in a block of the kernel that transfers, the bytes that each moves at a time, and the most blocks.
const THREADS: usize = 256;
const BYTES_AT_ONCE: usize = 16;
const MOST_BLOCKS: usize = 512;

/// All that a node is launched with, apart from its kernel.
#[derive(Clone, PartialEq)]
pub struct Parameters {
    grid: Grid,
    words: Vec<u64>,
    /// Whether the words are one struct, and not a parameter each.
    is_struct: bool,
}

impl Parameters {
    /// Calls `with` on the node that launches `function` with these.
    pub fn as_node<F, R>(&self, function: &F, with: impl FnOnce(&Node<'_, F>) -> R) -> R {
        let count = if self.is_struct { 1 } else { self.words.len() };
        Node::with(function, &self.grid, &self.words, count, with)
    }
}

/// A kernel and its parameters.
pub struct Step<'a, D: Driver> {
    pub function: &'a D::Function,
    pub parameters: Parameters,
}

impl<D: Driver> Step<'_, D> {
    /// The address of its kernel, which stays loaded for the rest of the process.
    pub fn id(&self) -> usize {
        ptr::from_ref(self.function).addr()
    }
}

/// The steps for `commands`. `transfer` is the kernel that copies and fills.
///
/// The first step resets the stream's claim, so that launches can be numbered by their places. Those of a
/// chain that comes again with the same arguments then need no update. No later launch has a lower ticket.
pub fn steps<'a, D: Driver>(
    commands: &'a [Command<D>],
    transfer: &'a D::Function,
    claim: u64,
) -> Vec<Step<'a, D>> {
    let mut steps = Vec::new();
    let mut group = vec![Transfer { from: None, to: claim, bytes: size_of::<u64>() }];
    let mut launches = 0;
    for command in commands {
        let joins = matches!(command, Command::Transfer(next)
            if group.len() < MOST_TRANSFERS && group.iter().all(|earlier| are_independent(earlier, next)));
        if !joins && !group.is_empty() {
            steps.push(Step { function: transfer, parameters: of_transfers(&group) });
            group.clear();
        }
        match command {
            Command::Transfer(next) => group.push(*next),
            Command::Launch(launch) => {
                launches += 1;
                let words = Run { ticket: launches, ..launch.run(claim) }.words();
                let parameters = Parameters { grid: launch.grid, words, is_struct: false };
                steps.push(Step { function: &launch.kernel.function, parameters });
            }
        }
    }
    steps.extend(
        (!group.is_empty()).then(|| Step { function: transfer, parameters: of_transfers(&group) }),
    );
    steps
}

/// Whether neither writes what the other reads or writes.
fn are_independent(a: &Transfer, b: &Transfer) -> bool {
    let disturbs = |writer: &Transfer, other: &Transfer| {
        let overlaps = |start: u64| {
            start < writer.to + writer.bytes as u64 && writer.to < start + other.bytes as u64
        };
        overlaps(other.to) || other.from.is_some_and(overlaps)
    };
    !disturbs(a, b) && !disturbs(b, a)
}

fn of_transfers(group: &[Transfer]) -> Parameters {
    let words_of = |each: &Transfer| [each.to, each.from.unwrap_or(0), each.bytes as u64];
    let mut words: Vec<u64> = group.iter().flat_map(words_of).collect();
    words.resize(3 * MOST_TRANSFERS, 0);
    let longest = group.iter().map(|each| each.bytes).max().unwrap_or(0);
    let blocks = longest.div_ceil(THREADS * BYTES_AT_ONCE).clamp(1, MOST_BLOCKS);
    let grid = Grid {
        blocks: [group.len(), blocks].into(),
        threads: THREADS.into(),
        elements: 1,
        shared_bytes: 0,
    };
    Parameters { grid, words, is_struct: true }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_transfers_that_do_not_meet_are_independent() {
        let copy = |from, to| Transfer { from: Some(from), to, bytes: 100 };
        let fill = |to| Transfer { from: None, to, bytes: 100 };
        assert!(are_independent(&copy(1000, 2000), &copy(1000, 2100)));
        assert!(are_independent(&fill(900), &copy(1000, 2000)));
        assert!(!are_independent(&fill(901), &copy(1000, 2000)));
        assert!(!are_independent(&copy(1000, 2000), &fill(1099)));
        assert!(!are_independent(&copy(1000, 2000), &copy(3000, 2099)));
    }
}
