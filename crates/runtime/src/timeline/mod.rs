//! The work on one queue, from its submission to its retirement.
//!
//! Work is *retired* once the host knows that it is done. That releases the regions that it kept
//! alive, and passes failures on to the regions that it wrote. Work retires after everything that
//! it waited for, on any queue, so that a failure reaches all that depends on it.

mod backlog;

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use self::backlog::Backlog;
use crate::backend::{Launcher, Marker, Plan, Timing};
use crate::failures::{Caller, Failures, Whose};
use crate::fork::Process;
use crate::measure::{Row, Watch};
use crate::relay::{Relay, Signal};
use crate::{Access, Error, QueueKind, Region, lock};

/// A queue that nobody waits for gets a marker this often, so that its work still retires.
const MARK_EVERY: u64 = 256;

/// A ticket, and a marker that is reached when that work is done.
type Mark = (u64, Signal);

pub(crate) struct Timeline {
    state: Mutex<State>,
    /// The ticket of the last work that has retired.
    retired: AtomicU64,
    /// Much has been submitted since the backlog was last looked at.
    is_check_due: AtomicBool,
    /// Whether work runs as it is submitted, and so holds the lock for as long as it takes.
    is_synchronous: bool,
    /// Its part in the profile, if there is one.
    pub row: Option<Arc<Row>>,
    /// Where its threads are. In a child, its lock may be held for ever.
    pub process: Process,
}

struct State {
    relay: Relay,
    /// The ticket of the last work submitted.
    submitted: u64,
    /// The ticket with which the backlog was last due for a look.
    checked: u64,
    pending: VecDeque<Work>,
    markers: VecDeque<Mark>,
    failures: Failures,
    backlog: Backlog,
    /// The number of live `Gathering`s.
    gatherers: isize,
}

#[derive(Default)]
pub(crate) struct Work {
    pub regions: Vec<(Arc<Region>, Access)>,
    /// What it waits for on other queues.
    pub after: Vec<Point>,
    /// Whether a marker follows it at once.
    pub is_marked: bool,
    /// Whether no marker should come between it and the next work, which may make it needless.
    pub is_preparation: bool,
    /// Why the backend refused it.
    pub refusal: Option<Error>,
    pub watch: Option<Arc<Watch>>,
    /// The bytes of the regions that no work has used before.
    pub new_bytes: usize,
    /// Who submitted it.
    pub caller: Caller,
}

/// The end of one piece of work.
#[derive(Clone)]
pub(crate) struct Point {
    pub timeline: Arc<Timeline>,
    pub ticket: u64,
}

impl Point {
    pub fn is_retired(&self) -> bool {
        self.timeline.retired.load(Ordering::Acquire) >= self.ticket
    }

    /// The earliest marker at or after this point, unless it has retired.
    fn marker(&self) -> Result<Option<Mark>, Error> {
        if self.timeline.process.is_ancestor() {
            return if self.is_retired() { Ok(None) } else { Err(Error::Forked) };
        }
        let mut state = lock(&self.timeline.state);
        if self.is_retired() {
            return Ok(None);
        }
        let first = state.markers.partition_point(|marker| marker.0 < self.ticket);
        if first == state.markers.len() {
            state.mark(Timing::Off)?;
        }
        Ok(Some(state.markers[first].clone()))
    }

    /// Blocks until the work is done. A failure of that work is no error here.
    pub fn wait(&self) -> Result<(), Error> {
        if self.is_retired() {
            return Ok(());
        }
        let Some((ticket, marker)) = self.marker()? else { return Ok(()) };
        if marker.is_behind_caller() {
            return Err(Error::WaitInOwnTask);
        }
        let outcome = marker.wait();
        self.timeline.retire(ticket, outcome.as_ref().err());
        outcome
    }

    /// The backend's marker for this point, unless it has retired. This waits for host tasks before it.
    pub fn device_marker(&self) -> Result<Option<Arc<dyn Marker>>, Error> {
        let Some((_, signal)) = self.marker()? else { return Ok(None) };
        if signal.is_behind_caller() {
            return Err(Error::WaitInOwnTask);
        }
        signal.marker().cloned().map(Some)
    }

    pub fn is_behind_host_task(&self) -> bool {
        matches!(self.marker(), Ok(Some((_, marker))) if marker.is_behind_host_task())
    }

    pub fn is_done(&self) -> Result<bool, Error> {
        let Some((_, marker)) = self.marker()? else { return Ok(true) };
        marker.release();
        Ok(marker.is_reached())
    }

    /// Records a marker now, so that a later wait need not wait for later work too. That wait reports any error.
    pub fn mark(&self) {
        let _ = self.marker();
    }

    /// Readies the queue for another owner, unless it has a failure that no wait has reported.
    pub fn try_reset(&self) -> bool {
        lock(&self.timeline.state).failures.try_reset()
    }

    /// Such a failure, once, for a wait on the whole device. It stays for the queue's own wait.
    pub fn announce_failure(&self) -> Option<Error> {
        lock(&self.timeline.state).failures.announce(self.ticket)
    }

    /// Has the queue's own thread wait for this point, so that the work still retires.
    pub fn wait_elsewhere(self) -> Result<(), Error> {
        self.marker()?;
        let timeline = self.timeline.clone();
        lock(&timeline.state).relay.later(move || _ = self.wait())
    }

    /// Waits, and reports the first failure up to this point that no wait has reported.
    pub fn finish(&self, whose: Whose) -> Result<(), Error> {
        self.timeline.process.check()?;
        self.wait()?;
        lock(&self.timeline.state).failures.take(self.ticket, whose).map_or(Ok(()), Err)
    }
}

impl State {
    fn mark(&mut self, timing: Timing) -> Result<Signal, Error> {
        let signal = self.relay.record(timing)?;
        self.markers.push_back((self.submitted, signal.clone()));
        Ok(signal)
    }

    /// Passes the outcome of `work` on to its regions and to the queue.
    fn settle(&mut self, work: &Work, ticket: u64, lost: Option<&Error>) {
        let fault = self.relay.take_fault(ticket).or_else(|| lost.cloned());
        if let Some(watch) = &work.watch {
            watch.read(fault.is_some());
        }
        let inputs = work.regions.iter().filter(|(_, access)| *access != Access::Overwrite);
        let inherited = inputs.filter_map(|(region, _)| lock(&region.poison).clone()).next();
        if work.refusal.is_none()
            && let Some(failure) = inherited.clone().map(Error::Poisoned).or_else(|| fault.clone())
        {
            self.failures.add(&work.caller, ticket, failure);
        }
        let poison = inherited.or_else(|| fault.or_else(|| work.refusal.clone()).map(Arc::new));
        for (region, _) in work.regions.iter().filter(|(_, access)| *access != Access::Read) {
            lock(&region.poison).clone_from(&poison);
        }
    }
}

impl Timeline {
    pub fn new(stream: Box<dyn Launcher>, kind: QueueKind, row: Option<Arc<Row>>) -> Arc<Self> {
        let is_synchronous = stream.is_synchronous();
        let (pending, markers) = (VecDeque::new(), VecDeque::new());
        let state = State {
            relay: Relay::new(stream),
            submitted: 0,
            checked: 0,
            pending,
            markers,
            failures: Failures::new(kind == QueueKind::Blocking),
            backlog: Backlog::default(),
            gatherers: 0,
        };
        Arc::new(Self {
            state: Mutex::new(state),
            retired: AtomicU64::new(0),
            is_check_due: AtomicBool::new(false),
            is_synchronous,
            row,
            process: Process::current(),
        })
    }

    /// Counts a `Gathering` in or out.
    pub fn count_gatherer(&self, change: isize) {
        if self.is_synchronous || self.process.is_ancestor() {
            return;
        }
        let mut state = lock(&self.state);
        state.gatherers += change;
        let is_on = state.gatherers > 0;
        state.relay.gather(is_on);
    }

    pub fn native_handle(&self) -> Option<usize> {
        lock(&self.state).relay.native_handle()
    }

    /// The end of everything submitted so far.
    pub fn end(self: &Arc<Self>) -> Point {
        // An inherited queue never gets anywhere.
        let ticket =
            if self.process.is_ancestor() { u64::MAX } else { lock(&self.state).submitted };
        Point { timeline: self.clone(), ticket }
    }

    /// The last marker that no host task holds back.
    pub fn end_on_device(self: &Arc<Self>) -> Option<Point> {
        self.end().marker().ok()?;
        let state = lock(&self.state);
        let last = state.markers.iter().take_while(|mark| !mark.1.is_behind_host_task()).last()?;
        Some(Point { timeline: self.clone(), ticket: last.0 })
    }

    /// Appends `work`, which `submit` hands to the stream. Work that is refused takes its place all
    /// the same, and poisons what it was to write. A launch comes with its `plan`.
    pub fn push(
        self: &Arc<Self>,
        mut work: Work,
        plan: Option<Plan>,
        submit: impl FnOnce(&mut dyn Launcher, u64) -> Result<(), Error> + Send + 'static,
    ) -> (Point, Result<(), Error>) {
        // No thread holds the locks of two timelines.
        let signals = work.after.iter().filter_map(|point| point.marker().transpose());
        let after: Result<Vec<_>, Error> = signals.map(|mark| Ok(mark?.1)).collect();
        // The work of a parent process never ends here, so it must not be retired with this.
        work.after.retain(|point| !point.timeline.process.is_ancestor());
        self.append(work, |state| {
            let after = after?;
            // A wait for earlier work must not be stuck behind the host task too.
            if after.iter().any(Signal::is_behind_host_task) {
                state.mark(Timing::Off)?;
            }
            state.relay.submit(state.submitted + 1, after, plan, submit)
        })
    }

    /// Appends a host task.
    pub fn call(
        self: &Arc<Self>,
        task: impl FnOnce() + Send + 'static,
    ) -> (Point, Result<(), Error>) {
        self.append(Work { is_marked: true, ..Work::default() }, |state| {
            let before = state.mark(Timing::Off)?;
            state.relay.call(state.submitted + 1, before, task)
        })
    }

    /// Appends a timed marker.
    pub fn record(self: &Arc<Self>) -> Result<(Point, Signal), Error> {
        let mut state = lock(&self.state);
        state.submitted += 1;
        self.reaches_check(&mut state);
        state.pending.push_back(Work { caller: Caller::current(), ..Work::default() });
        Ok((Point { timeline: self.clone(), ticket: state.submitted }, state.mark(Timing::On)?))
    }

    fn append(
        self: &Arc<Self>,
        mut work: Work,
        submit: impl FnOnce(&mut State) -> Result<(), Error>,
    ) -> (Point, Result<(), Error>) {
        let mut state = lock(&self.state);
        let mut outcome = submit(&mut state);
        state.submitted += 1;
        let ticket = state.submitted;
        work.refusal = outcome.clone().err();
        work.caller = Caller::current();
        state.failures.note_work(&work.caller);
        if state.relay.is_done() && state.pending.is_empty() && work.after.is_empty() {
            self.retire_next(&mut state, &work, None);
            return (Point { timeline: self.clone(), ticket }, outcome);
        }
        if !work.is_preparation && self.reaches_check(&mut state) || work.is_marked {
            outcome = outcome.and(state.mark(Timing::Off).map(drop));
        }
        state.pending.push_back(work);
        (Point { timeline: self.clone(), ticket }, outcome)
    }

    /// Whether it is time, with the last work, for a marker and a look at the backlog.
    fn reaches_check(&self, state: &mut State) -> bool {
        let is_due = state.submitted >= state.checked + MARK_EVERY;
        if is_due {
            state.checked = state.submitted;
            self.is_check_due.store(true, Ordering::Relaxed);
        }
        is_due
    }

    /// Retires what is known to be done, and arranges to learn about the rest.
    pub fn poll(self: &Arc<Self>) {
        // An allocation must not wait for another thread's kernel.
        let is_due = !self.is_synchronous
            || self.state.try_lock().is_ok_and(|state| !state.pending.is_empty());
        if is_due && self.end().marker().is_ok() {
            self.retire_reached();
        }
    }

    fn retire_reached(&self) {
        let reached = {
            let state = lock(&self.state);
            state.markers.iter().take_while(|marker| marker.1.is_reached()).last().cloned()
        };
        if let Some((ticket, marker)) = reached {
            self.retire(ticket, marker.wait().err().as_ref());
        }
    }

    /// Retires the work up to `ticket`, which is done, or has been `lost` with the device.
    fn retire(&self, ticket: u64, lost: Option<&Error>) {
        // A list, since a chain of waits between queues can be longer than a stack is deep.
        let mut first: Vec<Point> = Vec::new();
        loop {
            let (timeline, goal) =
                first.last().map_or((self, ticket), |point| (&point.timeline, point.ticket));
            match timeline.retire_own(goal, lost) {
                // A lost device says nothing about the work of others.
                Some(blocker) if lost.is_some() => {
                    let _ = blocker.wait();
                    first.push(blocker);
                }
                Some(blocker) => first.push(blocker),
                None if first.pop().is_none() => return,
                None => {}
            }
        }
    }

    fn retire_next(&self, state: &mut State, work: &Work, lost: Option<&Error>) {
        let ticket = self.retired.load(Ordering::Relaxed) + 1;
        state.settle(work, ticket, lost);
        while state.markers.pop_front_if(|marker| marker.0 <= ticket).is_some() {}
        self.retired.store(ticket, Ordering::Release);
    }

    /// Retires up to `goal`, or returns the work of another queue that must retire first.
    fn retire_own(&self, goal: u64, lost: Option<&Error>) -> Option<Point> {
        // Declared before the guard, so that memory is freed after the lock is released.
        let mut done = Vec::new();
        let mut state = lock(&self.state);
        loop {
            let ticket = self.retired.load(Ordering::Relaxed) + 1;
            let work = state.pending.front().filter(|_| ticket <= goal)?;
            if let Some(blocker) = work.after.iter().find(|point| !point.is_retired()) {
                return Some(blocker.clone());
            }
            let work = state.pending.pop_front()?;
            self.retire_next(&mut state, &work, lost);
            done.push(work);
        }
    }
}
