//! The threads of a block, which take turns, and what they do together.

use vicugna_ir::Collective;
use vicugna_kernel::launch::Blocks;

use crate::Finding;
use crate::memory::Memory;
use crate::program::Program;
use crate::races::Actor;
use crate::thread::{State, Thread, Wait};

/// # Safety
/// The arguments describe live host memory that nothing else writes, nor reads where the kernel may write.
pub unsafe fn run_all(program: &Program, launch: &Blocks<'_>) -> Result<(), Finding> {
    // SAFETY: the caller's.
    let mut memory = unsafe { Memory::new(&program.module, launch) };
    let (mut threads, mut spare) = (Vec::new(), Vec::new());
    for block in launch.range.clone() {
        memory.start_block();
        threads.clear();
        for thread in 0..launch.grid.threads.0.iter().product() {
            let actor = Actor {
                block,
                warp: thread / launch.warp_size,
                thread,
                barriers: 0,
                warp_barriers: 0,
            };
            threads.push(Thread::new(program, actor, spare.pop().unwrap_or_default()));
            advance(&mut threads[thread], launch, &mut memory, &mut spare)?;
        }
        while meet(&mut threads, launch.warp_size)? {
            for thread in threads.iter_mut().filter(|thread| matches!(thread.state, State::Ready)) {
                advance(thread, launch, &mut memory, &mut spare)?;
            }
        }
    }
    Ok(())
}

fn advance(
    thread: &mut Thread<'_>,
    launch: &Blocks<'_>,
    memory: &mut Memory<'_>,
    spare: &mut Vec<Vec<u64>>,
) -> Result<(), Finding> {
    thread.run(launch, memory)?;
    if let State::Ended = thread.state {
        spare.push(thread.take_words());
    }
    Ok(())
}

/// The first of `threads` that waits at an operation of the block, or else of a warp.
fn first_waiting<'a>(threads: &[Thread<'a>], spans_block: bool) -> Option<(usize, Wait<'a>)> {
    threads.iter().enumerate().find_map(|(index, thread)| match thread.state {
        State::Waiting(wait) if wait.op.spans_block() == spans_block => Some((index, wait)),
        _ => None,
    })
}

/// Carries out the operations that threads wait at, and returns whether there was one.
fn meet(threads: &mut [Thread<'_>], warp_size: usize) -> Result<bool, Finding> {
    let mut met = false;
    for warp in threads.chunks_mut(warp_size) {
        if let Some((first, wait)) = first_waiting(warp, false) {
            check_presence(warp, first, wait)?;
            in_warp(warp, wait);
            met = true;
        }
    }
    if !met && let Some((first, wait)) = first_waiting(threads, true) {
        check_presence(threads, first, wait)?;
        let votes = threads
            .iter()
            .filter(|thread| wait.operands.iter().any(|vote| thread.get(*vote).bits() != 0))
            .count();
        for thread in threads {
            thread.actor.barriers += 1;
            thread.release(wait, votes as u64);
        }
        met = true;
    }
    Ok(met)
}

/// Checks that all are where the `first` waits. In a warp, those that have ended are excused.
fn check_presence(threads: &[Thread<'_>], first: usize, wait: Wait<'_>) -> Result<(), Finding> {
    let (what, first) =
        (if wait.op.spans_block() { "barrier" } else { "warp operation" }, &threads[first]);
    for thread in threads {
        let elsewhere = match thread.state {
            State::Ended if wait.op.spans_block() => "has ended".to_owned(),
            State::Waiting(other) if thread.next != first.next => {
                format!("waits at {}", other.location)
            }
            _ => continue,
        };
        let message = format!(
            "only some threads reach this {what}: {} does, but thread {} {elsewhere}",
            first.actor, thread.actor.thread
        );
        return Err(Finding::Misuse(wait.location, message));
    }
    Ok(())
}

fn in_warp(warp: &mut [Thread<'_>], wait: Wait<'_>) {
    let is_live = |thread: &Thread<'_>| matches!(thread.state, State::Waiting(_));
    let given = |thread: &Thread<'_>| {
        is_live(thread).then(|| wait.operands.first().map_or(0, |a| thread.get(*a).bits()))
    };
    let given: Vec<Option<u64>> = warp.iter().map(given).collect();
    let ballot = given
        .iter()
        .rev()
        .fold(0, |ballot, vote| ballot << 1 | u64::from(vote.is_some_and(|vote| vote != 0)));
    for thread in warp.iter_mut().filter(|thread| is_live(thread)) {
        let result = match wait.op {
            // Code may shuffle from an absent lane and ignore the value, so it is only made conspicuous.
            Collective::Shuffle => given
                .get(thread.get(wait.operands[1]).bits() as usize)
                .copied()
                .flatten()
                .unwrap_or(u64::MAX),
            _ => ballot,
        };
        thread.actor.warp_barriers += u64::from(wait.op == Collective::WarpBarrier);
        thread.release(wait, result);
    }
}
