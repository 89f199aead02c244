//! Who waits for whom in a block on a CPU.

use std::collections::VecDeque;

/// A stack on which threads run, one at a time.
pub type Worker = usize;

/// What a thread waits for.
#[derive(Clone, Copy)]
pub enum Wait {
    /// Its block, with a vote.
    Barrier(bool),
    /// The warp of this thread, with a value.
    Warp(u32, u64),
}

pub struct Scheduler {
    threads: usize,
    warp_size: usize,
    ready: VecDeque<Worker>,
    block: Meeting,
    /// The votes at the barrier that is filling, and at the last one.
    votes: [u32; 2],
    warps: Vec<Warp>,
}

/// Threads that wait for one another.
#[derive(Default)]
struct Meeting {
    /// Those that have not ended.
    live: usize,
    waiting: VecDeque<Worker>,
}

impl Meeting {
    /// Lets the waiting threads go on if no other is missing, and returns whether it did.
    #[inline]
    fn adjourn(&mut self, ready: &mut VecDeque<Worker>) -> bool {
        let is_complete = self.live > 0 && self.waiting.len() == self.live;
        if is_complete {
            ready.append(&mut self.waiting);
        }
        is_complete
    }
}

#[derive(Default)]
struct Warp {
    meeting: Meeting,
    /// Each lane's value and the ballot, in the operation that is filling and in the last one. No
    /// thread reads the last one's after the next has filled, since that needs the thread.
    filling: (Vec<u64>, u64),
    last: (Vec<u64>, u64),
}

impl Warp {
    fn adjourn(&mut self, ready: &mut VecDeque<Worker>) {
        if self.meeting.adjourn(ready) {
            std::mem::swap(&mut self.filling, &mut self.last);
            self.filling.1 = 0;
        }
    }
}

impl Scheduler {
    pub fn new(threads: usize, warp_size: usize) -> Self {
        Self {
            threads,
            warp_size,
            ready: VecDeque::new(),
            block: Meeting::default(),
            votes: [0; 2],
            warps: Vec::new(),
        }
    }

    /// Starts on a block whose threads before `first` have ended.
    pub fn start(&mut self, first: usize) {
        self.block.live = self.threads - first;
        self.warps.resize_with(self.threads.div_ceil(self.warp_size), Warp::default);
        for (warp, start) in self.warps.iter_mut().zip((0..).step_by(self.warp_size)) {
            warp.meeting.live = (start.max(first)..self.threads.min(start + self.warp_size)).len();
            warp.filling.0.resize(self.warp_size, 0);
            warp.last.0.resize(self.warp_size, 0);
        }
    }

    #[inline]
    pub fn next(&mut self) -> Option<Worker> {
        self.ready.pop_front()
    }

    pub fn is_done(&self) -> bool {
        self.block.live == 0
    }

    pub fn end(&mut self, thread: usize) {
        self.block.live -= 1;
        self.adjourn_block();
        let warp = &mut self.warps[thread >> self.warp_size.trailing_zeros()];
        warp.meeting.live -= 1;
        warp.adjourn(&mut self.ready);
    }

    #[inline]
    fn adjourn_block(&mut self) {
        if self.block.adjourn(&mut self.ready) {
            self.votes = [0, self.votes[0]];
        }
    }

    #[inline(always)]
    pub fn arrive(&mut self, worker: Worker, wait: Wait) {
        match wait {
            Wait::Barrier(vote) => {
                self.votes[0] += u32::from(vote);
                self.block.waiting.push_back(worker);
                self.adjourn_block();
            }
            Wait::Warp(thread, value) => self.arrive_in_warp(worker, thread as usize, value),
        }
    }

    #[inline]
    pub fn votes(&self) -> u32 {
        self.votes[1]
    }

    #[inline]
    fn arrive_in_warp(&mut self, worker: Worker, thread: usize, value: u64) {
        let lane = thread & (self.warp_size - 1);
        let warp = &mut self.warps[thread >> self.warp_size.trailing_zeros()];
        warp.filling.0[lane] = value;
        warp.filling.1 |= u64::from(value != 0) << lane;
        warp.meeting.waiting.push_back(worker);
        warp.adjourn(&mut self.ready);
    }

    /// The ballot of the last operation in a thread's warp, and one lane's value.
    #[inline]
    pub fn exchanged(&self, thread: usize, lane: usize) -> (u64, u64) {
        let (values, ballot) = &self.warps[thread >> self.warp_size.trailing_zeros()].last;
        (*ballot, values[lane])
    }
}
