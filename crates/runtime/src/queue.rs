//! Queues.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use vicugna_workdiv::WorkDiv;

use crate::backend::{Launch, Launcher, Stream};
use crate::measure::{Activity, Tunings, Watch, timed};
use crate::timeline::{Point, Timeline, Work};
use crate::{
    Access, Backend, Completion, Device, Error, Event, NativeCall, Region, Space, Task, Worker,
    panic_message,
};

/// Whether a queue's calls wait for their work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueueKind {
    /// Each call returns when its work is done, with that work's error.
    Blocking,
    /// Each call returns at once. Errors come at the next wait.
    NonBlocking,
}

/// A handle on a sequence of work, which a device runs in order.
///
/// Work waits by itself for other queues' work on the same buffers, and keeps its buffers alive.
/// Dropping the last handle waits for the work, unless a host task drops it.
pub struct Queue<B: Backend>(Arc<Shared<B>>);

struct Shared<B: Backend> {
    device: Device<B>,
    kind: QueueKind,
    timeline: Arc<Timeline<B>>,
}

impl<B: Backend> Drop for Shared<B> {
    fn drop(&mut self) {
        // A failure lives on as the poison of the buffers that it affects.
        let end = self.timeline.end();
        if Worker::is_current() && !end.is_retired() {
            // The work may be waiting for the host task that drops the queue.
            let _ = end.wait_elsewhere();
        } else if end.wait().is_ok() && !end.has_failure() {
            self.device.recycle(self.kind, &self.timeline);
        }
    }
}

impl<B: Backend> Queue<B> {
    /// A queue of the backend's usual kind: blocking for `serial_sync`, and otherwise not.
    pub fn new(device: &Device<B>) -> Result<Self, Error> {
        Self::with_kind(device, B::QUEUE)
    }

    /// A queue of either kind.
    pub fn with_kind(device: &Device<B>, kind: QueueKind) -> Result<Self, Error> {
        let timeline = device.timeline(kind)?;
        Ok(Self(Arc::new(Shared { device: device.clone(), kind, timeline })))
    }

    /// The device that runs the work.
    pub fn device(&self) -> &Device<B> {
        &self.0.device
    }

    /// Launches a kernel. The first launch on a GPU compiles it.
    pub fn enqueue(&self, work_div: WorkDiv, task: Task<'_, B>) -> Result<(), Error> {
        if self.0.timeline.row.is_some() || work_div.size_to_tune().is_some() {
            return self.enqueue_measured(work_div, task);
        }
        let Task { name, program, arguments, regions, .. } = task;
        self.submit(regions, None, move |stream, ticket| {
            // SAFETY: `submit` holds the task's regions and orders every access to them.
            unsafe { stream.launch(Launch { name, program, work_div, arguments, ticket }) }
        })
    }

    /// [`Self::enqueue`] for a launch that is profiled or tuned, so that others pay nothing for it.
    #[cold]
    fn enqueue_measured(&self, work_div: WorkDiv, task: Task<'_, B>) -> Result<(), Error> {
        let Task { name, path, program, arguments, regions, .. } = task;
        let row = self.0.timeline.row.clone();
        let (candidate, trial) = Tunings::choose(self.device(), [name, path], work_div).unzip();
        let mut activity = Activity::new(name, bytes_of(&regions));
        activity.label.candidate = candidate;
        let watch =
            Watch::new(row.as_ref().filter(|_| !work_div.is_empty()), activity, trial.flatten());
        self.submit(regions, watch.clone(), move |stream, ticket| {
            let (mut launch, start) =
                (Launch { name, program, work_div, arguments, ticket }, Instant::now());
            launch.work_div = candidate.map_or(work_div, |chosen| chosen.applied_to(work_div));
            // Tuning must not make a launch fail.
            if stream.prepare(&launch).is_err() {
                launch.work_div = work_div;
                watch.iter().for_each(|watch| watch.replace());
            }
            row.inspect(|row| row.add_compilation(activity.label, start.elapsed()));
            // SAFETY: `submit` holds the task's regions and orders every access to them.
            timed(watch.as_deref(), stream, |stream| unsafe { stream.launch(launch) })
        })
    }

    /// Has `write` move `bytes` on the stream, given the addresses of `from` and `to`.
    ///
    /// # Safety
    /// `write` only reads `from`, and does to `to` what `access` says. The caller has the only
    /// access to `to` outside queues.
    #[doc(hidden)]
    pub unsafe fn transfer(
        &self,
        from: Option<&Arc<Region<B>>>,
        (to, access): (&Arc<Region<B>>, Access),
        bytes: usize,
        write: impl FnOnce(&mut dyn Stream, u64, u64) -> Result<(), Error> + Send + 'static,
    ) -> Result<(), Error> {
        let name = match (from.map(|from| from.space()), to.space()) {
            (None, _) => "zero memory",
            (Some(Space::Host), Space::Host) => "copy on host",
            (Some(Space::Host), Space::Device) => "copy to device",
            (Some(Space::Device), Space::Host) => "copy to host",
            (Some(Space::Device), Space::Device) => "copy on device",
        };
        let watch = self.watch(name, bytes);
        let mut regions = vec![(to.clone(), access)];
        regions.extend(from.map(|from| (from.clone(), Access::Read)));
        let (from, to) = (from.map_or(0, |from| from.address()), to.address());
        self.submit(regions, watch.clone(), move |stream, _| match bytes {
            0 => Ok(()),
            _ => timed(watch.as_deref(), stream, |stream| write(stream, from, to)),
        })
    }

    /// Runs `task` on the queue's own thread, after the work so far and before any later work.
    ///
    /// It may use Vicugna, but not wait for itself. Its panic is an [`Error::HostTask`].
    pub fn enqueue_host(&self, task: impl FnOnce() + Send + 'static) -> Result<(), Error> {
        let (point, outcome) = self.0.timeline.call(task);
        self.complete(&point, outcome)
    }

    /// Lets a vendor library work on the buffers of `call`, in the queue's order.
    ///
    /// On a GPU, `submit` gets the driver's stream, with the device's context current. On a CPU it
    /// gets 0, and does the work itself. Its error poisons the buffers that it could write.
    ///
    /// # Safety
    /// `submit` uses those buffers only as `call` says, and only in the order of that stream. It
    /// leaves the lengths and starts in a jagged collection as they are, and does not call Vicugna.
    pub unsafe fn enqueue_native(
        &self,
        call: NativeCall<'_, B>,
        submit: impl FnOnce(usize) -> Result<(), String> + Send + 'static,
    ) -> Result<(), Error> {
        let job = move |stream| {
            let outcome = catch_unwind(AssertUnwindSafe(|| submit(stream)));
            outcome.unwrap_or_else(|payload| Err(panic_message(&*payload))).map_err(Error::Native)
        };
        let watch = self.watch("native call", bytes_of(&call.regions));
        self.submit(call.regions, watch.clone(), move |stream, ticket| {
            timed(watch.as_deref(), stream, |stream| stream.call(ticket, Box::new(job)))
        })
    }

    /// Blocks until all work so far is done, and reports its first failure.
    pub fn wait(&self) -> Result<(), Error> {
        self.0.timeline.end().finish()
    }

    /// [`Self::wait`] as a future.
    pub fn completion(&self) -> Completion<B> {
        Completion::new(Some(self.0.timeline.end()))
    }

    /// Whether all work so far is done. Its failure is left for the next wait.
    pub fn is_idle(&self) -> Result<bool, Error> {
        self.0.timeline.end().is_done()
    }

    /// A future that ends when [`Self::is_idle`] would hold. It too leaves a failure for the next wait.
    pub fn idle(&self) -> Completion<B> {
        self.completion().leaving_failure()
    }

    /// Makes `event` stand for the work so far.
    pub fn record(&self, event: &Event<B>) -> Result<(), Error> {
        let (point, signal) = self.0.timeline.record()?;
        event.set(point.clone(), signal);
        self.complete(&point, Ok(()))
    }

    pub(crate) fn timeline(&self) -> &Arc<Timeline<B>> {
        &self.0.timeline
    }

    /// Holds later work back until the work that `event` stands for now is done.
    pub fn wait_for(&self, event: &Event<B>) -> Result<(), Error> {
        let work = Work { after: event.point().into_iter().collect(), ..Work::default() };
        let (point, outcome) = self.0.timeline.push(work, |_, _| Ok(()));
        self.complete(&point, outcome)
    }

    fn watch(&self, name: &'static str, bytes: usize) -> Option<Arc<Watch>> {
        Watch::new(self.0.timeline.row.as_ref(), Activity::new(name, bytes), None)
    }

    fn submit(
        &self,
        regions: Vec<(Arc<Region<B>>, Access)>,
        watch: Option<Arc<Watch>>,
        submit: impl FnOnce(&mut dyn Launcher<B>, u64) -> Result<(), Error> + Send + 'static,
    ) -> Result<(), Error> {
        let Shared { device, timeline, .. } = &*self.0;
        let loans = regions.iter().filter_map(|(region, _)| region.hold_loan());
        let loans = loans.collect::<Result<Vec<_>, _>>()?;
        let mut work = Work { regions: regions.clone(), watch, ..Work::default() };
        for (region, access) in &regions {
            if !region.is_reachable_from(device) {
                return Err(Error::WrongDevice {
                    buffer: region.device().index(),
                    queue: device.index(),
                });
            }
            region.prepare(timeline, *access, &mut work)?;
        }
        let (point, outcome) = timeline.push(work, submit);
        for (region, access) in &regions {
            region.note(&point, *access, outcome.is_err());
        }
        drop(loans);
        self.complete(&point, outcome)
    }

    fn complete(&self, point: &Point<B>, outcome: Result<(), Error>) -> Result<(), Error> {
        self.0.timeline.trim(point.ticket);
        outcome?;
        if self.0.kind == QueueKind::Blocking { point.finish() } else { Ok(()) }
    }
}

fn bytes_of<B: Backend>(regions: &[(Arc<Region<B>>, Access)]) -> usize {
    regions.iter().map(|(region, _)| region.bytes()).sum()
}

impl<B: Backend> Clone for Queue<B> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<B: Backend> fmt::Debug for Queue<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} queue on {:?}", self.0.kind, self.0.device)
    }
}
