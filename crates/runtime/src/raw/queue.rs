//! A queue of any backend.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use vicugna_workdiv::WorkDiv;

use super::{RawDevice, RawTask};
use crate::backend::{Launch, Launcher, NativeJob, Plan, Stream};
use crate::event::Recording;
use crate::failures::Whose;
use crate::measure::{Activity, Tunings, Watch, timed};
use crate::region::{check_overlaps, hold_parts, whole_access};
use crate::timeline::{Point, Timeline, Work};
use crate::{Access, Error, QueueKind, Region, Space, Worker};

/// Moves bytes on a stream, given the addresses of a source and a target.
pub type Move = Box<dyn FnOnce(&mut dyn Stream, u64, u64) -> Result<(), Error> + Send>;

/// What a [`Queue`](crate::Queue) holds. Its methods are documented there.
#[derive(Clone)]
pub struct RawQueue(Arc<Shared>);

struct Shared {
    device: RawDevice,
    kind: QueueKind,
    timeline: Arc<Timeline>,
}

impl Drop for Shared {
    fn drop(&mut self) {
        if self.timeline.process.is_ancestor() {
            // Its stream would wait for threads that are not in this process.
            std::mem::forget(self.timeline.clone());
            return;
        }
        // A failure lives on as the poison of the buffers that it affects.
        let end = self.timeline.end();
        if Worker::is_current() && !end.is_retired() {
            // The work may be waiting for the host task that drops the queue.
            let _ = end.wait_elsewhere();
        } else if end.wait().is_ok() && end.try_reset() {
            self.device.recycle(self.kind, &self.timeline);
        }
    }
}

impl RawQueue {
    pub(crate) fn new(device: &RawDevice, kind: QueueKind) -> Result<Self, Error> {
        let timeline = device.timeline(kind)?;
        Ok(Self(Arc::new(Shared { device: device.clone(), kind, timeline })))
    }

    pub(crate) fn device(&self) -> &RawDevice {
        &self.0.device
    }

    pub(crate) fn enqueue(&self, work_div: WorkDiv, task: RawTask) -> Result<(), Error> {
        if let Some(error) = task.refusal {
            return Err(*error);
        }
        if self.0.timeline.row.is_some() || work_div.size_to_tune().is_some() {
            return self.enqueue_measured(work_div, task);
        }
        let placement = task.placement();
        let RawTask { name, program, arguments, regions, .. } = task;
        let plan = Plan { name, program, work_div, placement };
        self.submit(regions, None, Some(plan), move |stream, ticket| {
            // SAFETY: `submit` holds the task's regions and orders every access to them.
            unsafe { stream.launch(Launch { plan, arguments, ticket }) }
        })
    }

    /// [`Self::enqueue`] for a launch that is profiled or tuned, so that others pay nothing for it.
    #[cold]
    fn enqueue_measured(&self, work_div: WorkDiv, task: RawTask) -> Result<(), Error> {
        let placement = task.placement();
        let RawTask { name, path, program, arguments, regions, .. } = task;
        let row = self.0.timeline.row.clone();
        let (candidate, trial) = Tunings::choose(self.device(), [name, path], work_div).unzip();
        let mut activity = Activity::new(name, bytes_of(&regions));
        activity.label.candidate = candidate;
        let watch =
            Watch::new(row.as_ref().filter(|_| !work_div.is_empty()), activity, trial.flatten());
        let plan = Plan { name, program, work_div, placement };
        self.submit(regions, watch.clone(), Some(plan), move |stream, ticket| {
            let start = Instant::now();
            let work_div = candidate.map_or(work_div, |chosen| chosen.applied_to(work_div));
            let mut launch = Launch { plan: Plan { work_div, ..plan }, arguments, ticket };
            // Tuning must not make a launch fail.
            if stream.prepare(launch.plan).is_err() {
                launch.plan = plan;
                watch.iter().for_each(|watch| watch.replace());
            }
            row.inspect(|row| row.add_compilation(activity.label, start.elapsed()));
            // SAFETY: `submit` holds the task's regions and orders every access to them.
            timed(watch.as_deref(), stream, |stream| unsafe { stream.launch(launch) })
        })
    }

    /// Copies all of `from` to `to`.
    ///
    /// # Safety
    /// They are equally long, the bytes are valid in `to`, and the caller has the only access to
    /// `to` outside queues.
    pub unsafe fn copy(&self, from: &Arc<Region>, to: &Arc<Region>) -> Result<(), Error> {
        let bytes = to.bytes();
        // SAFETY: both regions hold `bytes`, and the caller vouches for the access to `to`.
        unsafe {
            let write = move |stream: &mut dyn Stream, from, to| stream.copy(from, to, bytes);
            self.transfer_with(Some(from), (to, Access::Overwrite), bytes, write)
        }
    }

    /// Whether [`Self::copy_from_peer`] can read `region`, which may be another device's.
    pub fn reaches(&self, region: &Region) -> bool {
        let device = self.device();
        let owner = region.device();
        region.is_reachable_from(device)
            || owner.backend().id == device.backend().id
                && device.check_process().is_ok()
                && device.0.driver.reaches_peer(owner.index())
    }

    /// Copies all of `from` to `to`, with no stop on the host.
    ///
    /// # Safety
    /// As for [`Self::copy`]. The queue [reaches](Self::reaches) `from`, and `to` is on its device.
    pub unsafe fn copy_from_peer(&self, from: &Arc<Region>, to: &Arc<Region>) -> Result<(), Error> {
        let bytes = to.bytes();
        let watch = self.watch("copy between devices", bytes);
        let regions = vec![(to.clone(), Access::Overwrite), (from.clone(), Access::Read)];
        let (from, to) = (from.address(), to.address());
        self.submit_reachable(regions, watch.clone(), None, move |stream, _| match bytes {
            0 => Ok(()),
            // SAFETY: both regions hold `bytes`, and the caller vouches for the access to them.
            _ => timed(watch.as_deref(), stream, |stream| unsafe { stream.copy(from, to, bytes) }),
        })
    }

    /// Fills `to` with zeros.
    ///
    /// # Safety
    /// Zeros are valid in `to`, and the caller has the only access to it outside queues.
    pub unsafe fn zero(&self, to: &Arc<Region>) -> Result<(), Error> {
        let bytes = to.bytes();
        // SAFETY: the region holds `bytes`, and the caller vouches for the access to it.
        unsafe {
            let write = move |stream: &mut dyn Stream, _, to| stream.zero(to, bytes);
            self.transfer_with(None, (to, Access::Overwrite), bytes, write)
        }
    }

    /// Has `write` move `bytes` on the stream, given the addresses of `from` and `to`.
    ///
    /// # Safety
    /// `write` only reads `from`, and does to `to` what its `Access` says. The caller has the only
    /// access to `to` outside queues.
    pub unsafe fn transfer(
        &self,
        from: Option<&Arc<Region>>,
        to: (&Arc<Region>, Access),
        bytes: usize,
        write: Move,
    ) -> Result<(), Error> {
        // SAFETY: the two functions have one contract.
        unsafe { self.transfer_with(from, to, bytes, write) }
    }

    /// # Safety
    /// As for [`Self::transfer`].
    unsafe fn transfer_with(
        &self,
        from: Option<&Arc<Region>>,
        (to, access): (&Arc<Region>, Access),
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
        let from = from.map_or(0, |from| from.address());
        let to = to.address();
        self.submit(regions, watch.clone(), None, move |stream, _| match bytes {
            0 => Ok(()),
            _ => timed(watch.as_deref(), stream, |stream| write(stream, from, to)),
        })
    }

    pub(crate) fn enqueue_host(&self, task: Box<dyn FnOnce() + Send>) -> Result<(), Error> {
        let (point, outcome) = self.own_timeline()?.call(task);
        self.complete(&point, 0, outcome)
    }

    pub(crate) fn enqueue_native(
        &self,
        regions: Vec<(Arc<Region>, Access)>,
        job: NativeJob,
    ) -> Result<(), Error> {
        let watch = self.watch("native call", bytes_of(&regions));
        self.submit(regions, watch.clone(), None, move |stream, ticket| {
            timed(watch.as_deref(), stream, |stream| stream.call(ticket, job))
        })
    }

    /// The end of all work so far.
    pub(crate) fn end(&self) -> Point {
        self.0.timeline.end()
    }

    pub(crate) fn wait(&self) -> Result<(), Error> {
        self.end().finish(Whose::Unclaimed)
    }

    pub(crate) fn record(&self, event: &Recording) -> Result<(), Error> {
        let (point, signal) = self.own_timeline()?.record()?;
        event.set(point.clone(), signal);
        self.complete(&point, 0, Ok(()))
    }

    pub(crate) fn timeline(&self) -> &Arc<Timeline> {
        &self.0.timeline
    }

    /// The timeline, unless the queue was inherited from a parent process.
    pub(super) fn own_timeline(&self) -> Result<&Arc<Timeline>, Error> {
        self.0.timeline.process.check().map(|()| &self.0.timeline)
    }

    pub(crate) fn wait_for(&self, event: &Recording) -> Result<(), Error> {
        let work = Work { after: event.point().into_iter().collect(), ..Work::default() };
        let (point, outcome) = self.own_timeline()?.push(work, None, |_, _| Ok(()));
        self.complete(&point, 0, outcome)
    }

    fn watch(&self, name: &'static str, bytes: usize) -> Option<Arc<Watch>> {
        Watch::new(self.0.timeline.row.as_ref(), Activity::new(name, bytes), None)
    }

    fn submit(
        &self,
        regions: Vec<(Arc<Region>, Access)>,
        watch: Option<Arc<Watch>>,
        plan: Option<Plan>,
        submit: impl FnOnce(&mut dyn Launcher, u64) -> Result<(), Error> + Send + 'static,
    ) -> Result<(), Error> {
        let device = self.device();
        if let Some((region, _)) = regions.iter().find(|(it, _)| !it.is_reachable_from(device)) {
            let buffer = region.device().index();
            return Err(Error::WrongDevice { buffer, queue: device.index() });
        }
        self.submit_reachable(regions, watch, plan, submit)
    }

    /// [`Self::submit`], for regions that the device is known to reach.
    fn submit_reachable(
        &self,
        regions: Vec<(Arc<Region>, Access)>,
        watch: Option<Arc<Watch>>,
        plan: Option<Plan>,
        submit: impl FnOnce(&mut dyn Launcher, u64) -> Result<(), Error> + Send + 'static,
    ) -> Result<(), Error> {
        let timeline = self.own_timeline()?;
        check_overlaps(&regions)?;
        let parts = hold_parts(&regions)?;
        let wholes = || regions.iter().map(|(region, access)| whole_access(region, *access));
        let loans = wholes().filter_map(|(region, _)| region.hold_loan());
        let loans = loans.collect::<Result<Vec<_>, _>>()?;
        let held = wholes().map(|(region, access)| (region.clone(), access)).collect();
        let mut work = Work { regions: held, watch, ..Work::default() };
        for (region, access) in wholes() {
            region.prepare(timeline, access, &mut work)?;
        }
        let new_bytes = work.new_bytes;
        let (point, outcome) = timeline.push(work, plan, submit);
        for (region, access) in wholes() {
            region.note(&point, access, outcome.is_err());
        }
        drop((loans, parts));
        self.complete(&point, new_bytes, outcome)
    }

    pub(super) fn complete(
        &self,
        point: &Point,
        new_bytes: usize,
        outcome: Result<(), Error>,
    ) -> Result<(), Error> {
        point.limit_backlog(new_bytes);
        outcome?;
        if self.0.kind == QueueKind::Blocking { point.finish(Whose::Own) } else { Ok(()) }
    }
}

fn bytes_of(regions: &[(Arc<Region>, Access)]) -> usize {
    regions.iter().map(|(region, _)| region.bytes()).sum()
}

impl fmt::Debug for RawQueue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} queue on {:?}", self.0.kind, self.0.device)
    }
}
