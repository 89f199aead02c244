//! Shares a launch's blocks between the calling thread and helpers that are already spinning.
//!
//! Waking a sleeping thread takes longer than a small launch. So a helper stays awake for a moment after
//! each launch, watching a mailbox of its own, and only then goes back to rayon's pool to sleep.

use std::any::Any;
use std::hint::spin_loop;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crossbeam_utils::CachePadded;
use rayon::ThreadPool;
use vicugna_cpu::RunBlocks;
use vicugna_runtime::{Error, lock};

/// A waiting thread spins for this long. Then it lets other threads run between its looks.
const SPIN: Duration = Duration::from_micros(50);
/// A helper goes to sleep after this long without work, and a caller starts to sleep between its looks.
const STAY_AWAKE: Duration = Duration::from_micros(500);
/// A long launch is cut into this many pieces for each thread, so that uneven blocks even out.
const PIECES_PER_THREAD: usize = 64;

/// A mailbox holds one of these, or the address of a [`Job`] that is on offer.
const ASLEEP: usize = 0;
const IDLE: usize = 1;
/// This is added to the address once the helper has taken the job.
const TAKEN: usize = 1;

type Mailboxes = Arc<[CachePadded<AtomicUsize>]>;

/// The helpers of one pool. Several launches at once share them out.
pub struct Team {
    pool: ThreadPool,
    /// One for each thread but the caller.
    mailboxes: Mailboxes,
}

enum Stop {
    Failed(Error),
    Panicked(Box<dyn Any + Send>),
}

struct Job<'a> {
    run: &'a RunBlocks<'a>,
    count: usize,
    /// The blocks that a thread takes at once.
    piece: usize,
    /// Whether helpers keep to their own shares. Looking at the others' would take as long as a short launch.
    is_short: bool,
    /// How much of each thread's share has been taken. A thread starts with its own, so that it finds its
    /// data of the last launch in its cache, and then helps with the others.
    taken: Vec<CachePadded<AtomicUsize>>,
    has_stopped: AtomicBool,
    stop: Mutex<Option<Stop>>,
}

impl Job<'_> {
    /// Runs pieces until none is left, and calls `between` after each.
    fn work(&self, own_share: usize, mut between: impl FnMut()) {
        let shares = self.taken.len();
        let start_of = |share: usize| self.count / shares * share + share.min(self.count % shares);
        let visited = if self.is_short && own_share > 0 { 1 } else { shares };
        for share in (own_share..shares).chain(0..own_share).take(visited) {
            let start = start_of(share);
            let size = start_of(share + 1) - start;
            while self.taken[share].load(Relaxed) < size && !self.has_stopped.load(Relaxed) {
                let first = self.taken[share].fetch_add(self.piece, Relaxed);
                if first < size {
                    self.run_piece(start + first..start + size.min(first + self.piece));
                    between();
                }
            }
        }
    }

    fn run_piece(&self, blocks: std::ops::Range<usize>) {
        let stop = match panic::catch_unwind(AssertUnwindSafe(|| (self.run)(blocks))) {
            Ok(Ok(())) => return,
            Ok(Err(error)) => Stop::Failed(error),
            Err(payload) => Stop::Panicked(payload),
        };
        self.has_stopped.store(true, Relaxed);
        lock(&self.stop).get_or_insert(stop);
    }
}

impl Team {
    pub fn new(pool: ThreadPool) -> Self {
        let helpers = pool.current_num_threads() - 1;
        Self { pool, mailboxes: (0..helpers).map(|_| AtomicUsize::new(ASLEEP).into()).collect() }
    }

    /// The caller and its helpers.
    pub fn threads(&self) -> usize {
        self.mailboxes.len() + 1
    }

    /// Runs the blocks `0..count`, and returns when no helper is at work on them.
    pub fn execute(&self, count: usize, is_short: bool, run: &RunBlocks<'_>) -> Result<(), Error> {
        let mailboxes = &self.mailboxes[..self.mailboxes.len().min(count.saturating_sub(1))];
        let shares = mailboxes.len() + 1;
        let job = Job {
            run,
            count,
            is_short,
            piece: count.div_ceil(if is_short { shares } else { shares * PIECES_PER_THREAD }),
            taken: (0..shares).map(|_| AtomicUsize::new(0).into()).collect(),
            has_stopped: AtomicBool::new(false),
            stop: Mutex::new(None),
        };
        let address = ptr::from_ref(&job).expose_provenance();
        // A helper that is busy with another launch gets the offer again after each piece.
        let mut unasked: Vec<_> = (0..mailboxes.len()).collect();
        self.offer(address, &mut unasked);
        job.work(0, || self.offer(address, &mut unasked));
        for mailbox in mailboxes {
            if mailbox.load(Acquire) == address {
                let _ = mailbox.compare_exchange(address, IDLE, Acquire, Acquire);
            }
            let mut patience = Patience::default();
            while mailbox.load(Acquire) == address + TAKEN {
                if !patience.lasts() {
                    std::thread::sleep(SPIN);
                }
            }
        }
        match lock(&job.stop).take() {
            None => Ok(()),
            Some(Stop::Failed(error)) => Err(error),
            Some(Stop::Panicked(payload)) => panic::resume_unwind(payload),
        }
    }

    /// Offers a job to those of `helpers` that are free, and leaves the others in the list.
    fn offer(&self, job: usize, helpers: &mut Vec<usize>) {
        let mut sleepers = Vec::new();
        helpers.retain(|&helper| {
            let replace =
                |state| self.mailboxes[helper].compare_exchange(state, job, AcqRel, Acquire);
            let before = replace(IDLE).or_else(|_| replace(ASLEEP));
            sleepers.extend((before == Ok(ASLEEP)).then_some(helper));
            before.is_err()
        });
        if !sleepers.is_empty() {
            let mailboxes = self.mailboxes.clone();
            self.pool.spawn(move || wake(&mailboxes, sleepers));
        }
    }
}

/// Becomes one of `helpers`, after it has had others of the pool's threads become the rest.
fn wake(mailboxes: &Mailboxes, mut helpers: Vec<usize>) {
    while helpers.len() > 1 {
        let half = helpers.split_off(helpers.len() / 2);
        let mailboxes = mailboxes.clone();
        rayon::spawn(move || wake(&mailboxes, half));
    }
    help(&mailboxes[helpers[0]], helpers[0] + 1);
}

/// Works on each job that comes to `mailbox`, until none has come for a while.
fn help(mailbox: &AtomicUsize, own_share: usize) {
    let mut patience = Patience::default();
    loop {
        let state = mailbox.load(Acquire);
        if state == IDLE {
            if !patience.lasts() && mailbox.compare_exchange(IDLE, ASLEEP, Relaxed, Relaxed).is_ok()
            {
                return;
            }
        } else if mailbox.compare_exchange(state, state + TAKEN, Acquire, Relaxed).is_ok() {
            // SAFETY: only this helper empties its mailbox for good, so the state is the address of a job.
            // Its caller keeps it alive while the mailbox says that it is taken.
            let job = unsafe { &*ptr::with_exposed_provenance::<Job<'_>>(state) };
            job.work(own_share, || {});
            mailbox.store(IDLE, Release);
            patience = Patience::default();
        }
    }
}

/// The state of a thread that waits without sleeping.
#[derive(Default)]
struct Patience {
    since: Option<Instant>,
}

impl Patience {
    /// Passes a moment. It is false once the thread has waited for [`STAY_AWAKE`].
    fn lasts(&mut self) -> bool {
        let waited = self.since.get_or_insert_with(Instant::now).elapsed();
        if waited < SPIN {
            spin_loop()
        } else {
            std::thread::yield_now()
        }
        waited < STAY_AWAKE
    }
}
