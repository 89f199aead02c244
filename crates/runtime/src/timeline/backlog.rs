//! Keeps the host from running so far ahead of a queue that pending work fills its memory.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::{Point, State};
use crate::{Worker, lock};

/// The pieces of work that may be pending on one queue.
const MAX_PENDING: u64 = 4096;
/// The bytes of dropped buffers that pending work may keep alive. They are counted each time that
/// the queue has been given a quarter as many in new buffers.
const MAX_HELD_BYTES: usize = 256 << 20;
/// A host task may be waiting for the very thread that submits, so it holds that up only this long.
const PATIENCE: Duration = Duration::from_secs(1);
const POLL_EVERY: Duration = Duration::from_micros(200);

#[derive(Default)]
pub(super) struct Backlog {
    /// The bytes of new buffers since the last count.
    new_bytes: usize,
    /// The last ticket that had retired when a host task outlasted the host's patience.
    stuck_at: Option<u64>,
}

impl State {
    /// The last ticket that must retire to bring the bytes of dropped buffers within their limit.
    fn last_over_byte_limit(&self) -> Option<u64> {
        let mut seen = HashSet::new();
        let mut bytes = 0;
        for (age, work) in self.pending.iter().rev().enumerate() {
            for (region, _) in &work.regions {
                if region.is_abandoned() && seen.insert(Arc::as_ptr(region)) {
                    bytes += region.bytes();
                }
            }
            if bytes > MAX_HELD_BYTES {
                return Some(self.submitted - age as u64);
            }
        }
        None
    }
}

impl Point {
    /// Follows the submission of this work, which was the first to use `new_bytes` of buffers. From
    /// time to time it retires what is done, and waits if too much is not.
    pub fn limit_backlog(&self, new_bytes: usize) {
        let timeline = &self.timeline;
        let mut due = None;
        if new_bytes > 0 && !self.is_retired() {
            let mut state = lock(&timeline.state);
            state.backlog.new_bytes += new_bytes;
            if state.backlog.new_bytes >= MAX_HELD_BYTES / 4 {
                state.backlog.new_bytes = 0;
                due = state.last_over_byte_limit();
                drop(state);
                self.mark();
            }
        }
        if timeline.is_check_due.load(Ordering::Relaxed) {
            timeline.is_check_due.store(false, Ordering::Relaxed);
            timeline.retire_reached();
            due = due.max(self.ticket.checked_sub(MAX_PENDING));
        }
        // The work may be waiting for the host task that submits more.
        if let Some(ticket) = due.filter(|_| !Worker::is_current()) {
            Point { timeline: timeline.clone(), ticket }.wait_unless_stuck();
        }
    }

    fn wait_unless_stuck(&self) {
        let timeline = &self.timeline;
        let Ok(Some((_, marker))) = self.marker() else { return };
        let mut progress = (timeline.retired.load(Ordering::Acquire), Instant::now());
        while marker.is_behind_host_task() {
            timeline.retire_reached();
            let retired = timeline.retired.load(Ordering::Acquire);
            let mut state = lock(&timeline.state);
            if retired != progress.0 {
                progress = (retired, Instant::now());
            } else if state.backlog.stuck_at == Some(retired) || progress.1.elapsed() > PATIENCE {
                state.backlog.stuck_at = Some(retired);
                return;
            }
            drop(state);
            std::thread::sleep(POLL_EVERY);
        }
        // The queue's next wait reports an error.
        let _ = self.wait();
    }
}
