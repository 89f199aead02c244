//! The threads of a block, which take turns, and what they do together.

use vicugna_ir::Collective;
use vicugna_workdiv::Grid;

use crate::Finding;
use crate::memory::Memory;
use crate::program::Program;
use crate::races::Actor;
use crate::thread::{State, Thread, Wait};

/// What all threads of a launch have in common.
#[derive(Clone, Copy, Debug)]
pub struct Launch<'a> {
    /// It has passed `Grid::check`.
    pub grid: &'a Grid,
    /// The threads in a warp: a power of two, up to 64.
    pub warp_size: usize,
    /// A word for each parameter of the module.
    pub words: &'a [u64],
    /// Whether a barrier goes on without the threads that have ended, as the IR says, or reports them.
    pub excuses_ended: bool,
}

/// Runs every block. If `report` accepts what a thread finds, only those that depend on that thread stop.
///
/// # Safety
/// The arguments describe live host memory that nothing else writes, nor reads where the kernel may write.
pub unsafe fn run_all(
    program: &Program,
    launch: &Launch<'_>,
    report: &mut dyn FnMut(Finding) -> Result<(), Finding>,
) -> Result<(), Finding> {
    // SAFETY: the caller vouches for the memory.
    let mut memory = unsafe { Memory::new(&program.module, launch) };
    let mut threads = Vec::new();
    let mut spare = Vec::new();
    for block in 0..launch.grid.blocks.0.iter().product() {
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
            advance(&mut threads[thread], launch, &mut memory, &mut spare).or_else(&mut *report)?;
        }
        while meet(&mut threads, launch)? {
            for thread in threads.iter_mut().filter(|thread| matches!(thread.state, State::Ready)) {
                advance(thread, launch, &mut memory, &mut spare).or_else(&mut *report)?;
            }
        }
    }
    Ok(())
}

fn advance(
    thread: &mut Thread<'_>,
    launch: &Launch<'_>,
    memory: &mut Memory<'_>,
    spare: &mut Vec<Vec<u64>>,
) -> Result<(), Finding> {
    thread.run(launch, memory).inspect_err(|_| thread.state = State::Stopped)?;
    if let State::Ended = thread.state {
        spare.push(thread.take_words());
    }
    Ok(())
}

fn is_waiting(thread: &Thread<'_>) -> bool {
    matches!(thread.state, State::Waiting(_))
}

fn has_stopped(threads: &[Thread<'_>]) -> bool {
    threads.iter().any(|thread| matches!(thread.state, State::Stopped))
}

/// The first of `threads` that waits at an operation of the block, or else of a warp.
fn first_waiting<'a>(threads: &[Thread<'a>], spans_block: bool) -> Option<(usize, Wait<'a>)> {
    threads.iter().enumerate().find_map(|(index, thread)| match thread.state {
        State::Waiting(wait) if wait.op.spans_block() == spans_block => Some((index, wait)),
        _ => None,
    })
}

/// Carries out the operations that threads wait at, and returns whether there was one.
fn meet(threads: &mut [Thread<'_>], launch: &Launch<'_>) -> Result<bool, Finding> {
    let mut met = false;
    for warp in threads.chunks_mut(launch.warp_size).filter(|warp| !has_stopped(warp)) {
        if let Some((first, wait)) = first_waiting(warp, false) {
            check_presence(warp, first, wait, true)?;
            in_warp(warp, wait);
            met = true;
        }
    }
    if !met
        && let Some((first, wait)) = first_waiting(threads, true)
        && !has_stopped(threads)
    {
        check_presence(threads, first, wait, launch.excuses_ended)?;
        let votes = threads
            .iter()
            .filter(|thread| is_waiting(thread))
            .filter(|thread| wait.operands.iter().any(|vote| thread.get(*vote).bits() != 0))
            .count();
        for thread in threads.iter_mut().filter(|thread| is_waiting(thread)) {
            thread.actor.barriers += 1;
            thread.release(wait, votes as u64);
        }
        met = true;
    }
    Ok(met)
}

/// Checks that all are where the `first` waits.
fn check_presence(
    threads: &[Thread<'_>],
    first: usize,
    wait: Wait<'_>,
    excuses_ended: bool,
) -> Result<(), Finding> {
    let (what, first) =
        (if wait.op.spans_block() { "barrier" } else { "warp operation" }, &threads[first]);
    for thread in threads {
        let elsewhere = match thread.state {
            State::Ended if !excuses_ended => "has ended".to_owned(),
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
    let given = |thread: &Thread<'_>| {
        is_waiting(thread).then(|| wait.operands.first().map_or(0, |a| thread.get(*a).bits()))
    };
    let given: Vec<Option<u64>> = warp.iter().map(given).collect();
    let ballot = given
        .iter()
        .rev()
        .fold(0, |ballot, vote| ballot << 1 | u64::from(vote.is_some_and(|vote| vote != 0)));
    for thread in warp.iter_mut().filter(|thread| is_waiting(thread)) {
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
