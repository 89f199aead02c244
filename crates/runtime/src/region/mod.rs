//! Untyped memory that knows which work uses it.

mod foreign;
mod owner;
mod part;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock, RwLockReadGuard};

pub(crate) use foreign::check_overlaps;
pub use owner::Owner;
pub use part::Loan;
pub(crate) use part::{hold_parts, whole_access};

use crate::backend::Allocation;
use crate::measure::{Activity, Watch, timed};
use crate::timeline::{Point, Timeline, Work};
use crate::{Error, RawDevice, lock};

/// The address of every empty region: aligned, and never accessed.
const DANGLING: u64 = 256;

/// Where memory is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// On the host; pinned, if the device is a GPU.
    Host,
    /// On the device.
    Device,
}

impl Space {
    /// The error for an allocation that does not fit.
    pub fn out_of_memory(self, bytes: u128) -> Error {
        Error::OutOfMemory { bytes, memory: if self == Self::Host { "host" } else { "device" } }
    }
}

/// What work does to a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Reads it.
    Read,
    /// May read and write any part.
    Update,
    /// Writes all of it, and reads nothing.
    Overwrite,
}

/// An allocation, or a part of one. It reads as zeros until it is written.
pub struct Region {
    allocation: Option<Arc<dyn Allocation>>,
    bytes: usize,
    device: RawDevice,
    space: Space,
    /// Other code has lent the memory, so that another region may lie there too.
    is_foreign: bool,
    /// Its owner is gone, so that only pending work keeps it.
    is_abandoned: AtomicBool,
    /// Where it lies in its parent, if it is a part.
    origin: Option<part::Origin>,
    /// The number of the loan whose parts may be in use.
    lent_parts: AtomicU64,
    /// Held while work on a part of a loan is submitted. Locked first.
    part_submission: Mutex<()>,
    /// Whether the loan lasts, if the memory is borrowed. Locked before `users`.
    loan: OnceLock<RwLock<bool>>,
    /// Locked before any timeline.
    users: Mutex<Users>,
    /// Why the contents are invalid, as of the work that has been retired. Locked last.
    pub(crate) poison: Mutex<Option<Arc<Error>>>,
}

struct Users {
    /// The memory has yet to be zeroed or overwritten.
    is_raw: bool,
    /// Raw memory is not zeroed for work that writes it.
    is_spared: bool,
    /// No work has used it yet.
    is_new: bool,
    /// The host or a second queue uses the region, so it pays to mark the end of each use.
    is_shared: bool,
    writer: Option<Point>,
    /// The last reader on each queue, since the writer. At first, the work of the block's earlier owners.
    readers: Vec<Point>,
}

impl Users {
    /// The work that must be done before an access may start.
    fn blockers(&self, access: Access) -> impl Iterator<Item = &Point> {
        let readers = if access == Access::Read && !self.is_raw { &[] } else { &self.readers[..] };
        self.writer.iter().chain(readers).filter(|point| !point.is_retired())
    }
}

impl Region {
    /// The last argument is the work that still uses the memory, and whether it needs zeroing.
    fn new(
        device: &RawDevice,
        space: Space,
        allocation: Option<Arc<dyn Allocation>>,
        bytes: usize,
        (readers, is_raw): (Vec<Point>, bool),
    ) -> Self {
        let is_shared = space == Space::Host;
        let users =
            Users { is_raw, is_spared: false, is_new: true, is_shared, writer: None, readers };
        let (device, users, poison) = (device.clone(), Mutex::new(users), Mutex::new(None));
        Self {
            allocation,
            bytes,
            device,
            space,
            is_foreign: false,
            is_abandoned: AtomicBool::new(false),
            origin: None,
            lent_parts: AtomicU64::new(part::NO_LOAN),
            part_submission: Mutex::new(()),
            loan: OnceLock::new(),
            users,
            poison,
        }
    }

    /// Its memory, if it has any of its own.
    pub fn allocation(&self) -> Option<&dyn Allocation> {
        self.allocation.as_deref()
    }

    /// The size.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The device that allocated it.
    pub fn device(&self) -> &RawDevice {
        &self.device
    }

    pub(crate) fn space(&self) -> Space {
        self.space
    }

    pub(crate) fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Ordering::Relaxed)
    }

    /// Lets a first writer find in device memory whatever its earlier owner left. A first reader still
    /// gets zeros, or else it would race with that owner's work.
    ///
    /// # Safety
    /// That memory may be uninitialised. Nothing reads a part of it that has not been written.
    pub unsafe fn skip_zeroing(&self) {
        lock(&self.users).is_spared = self.space == Space::Device;
    }

    /// Refuses later work on borrowed memory, and waits for the earlier.
    pub fn recall(&self) {
        let Some(loan) = self.loan.get() else { return };
        *loan.write().unwrap_or_else(PoisonError::into_inner) = false;
        let users: Vec<_> = lock(&self.users).blockers(Access::Overwrite).cloned().collect();
        // Only CPUs borrow memory, and there a wait fails only if the stream's thread has ended.
        users.iter().for_each(|point| _ = point.wait());
    }

    /// Holds a recall off, if the memory is borrowed.
    pub(crate) fn hold_loan(&self) -> Option<Result<RwLockReadGuard<'_, bool>, Error>> {
        let lasts = self.loan.get()?.read().unwrap_or_else(PoisonError::into_inner);
        Some(if *lasts { Ok(lasts) } else { Err(Error::LoanEscaped) })
    }

    /// Whether the host may be given its address. Borrowed memory and parts are reached only
    /// through queues.
    pub fn is_on_host(&self) -> bool {
        !self.is_borrowed() && (self.space == Space::Host || self.device.info().shares_host_memory)
    }

    /// Whether its memory is a lent slice, or a part of another region.
    pub fn is_borrowed(&self) -> bool {
        self.loan.get().is_some() || self.is_part()
    }

    /// Its address, if its contents are valid and no work uses it.
    pub fn address_if_settled(&self) -> Option<u64> {
        self.recall_parts();
        let users = lock(&self.users);
        let is_settled = !users.is_raw && users.blockers(Access::Update).next().is_none();
        (is_settled && lock(&self.poison).is_none()).then(|| self.address())
    }

    pub(crate) fn address(&self) -> u64 {
        match &self.whole().allocation {
            // An empty part at the end must not be taken for the start of the next allocation.
            Some(allocation) if self.bytes > 0 => allocation.address() + self.offset() as u64,
            _ => DANGLING,
        }
    }

    pub(crate) fn is_reachable_from(&self, device: &RawDevice) -> bool {
        let is_on_device = self.device.index() == device.index();
        self.device.backend().id == device.backend().id
            && (self.space == Space::Host || is_on_device)
    }

    /// Waits until the host may access the region, and returns its start.
    ///
    /// # Safety
    /// The host can address the region, which is no part. Unless it only reads, the caller has the only access to it
    /// outside queues; and if it overwrites, it does so before anything reads.
    pub unsafe fn acquire(&self, access: Access) -> Result<*mut u8, Error> {
        self.device.check_process()?;
        self.recall_parts();
        let start = std::ptr::with_exposed_provenance_mut::<u8>(self.address() as usize);
        loop {
            let mut users = lock(&self.users);
            let Some(blocker) = users.blockers(access).next().cloned() else {
                if std::mem::take(&mut users.is_raw) && access != Access::Overwrite {
                    // SAFETY: no work uses the memory, and the lock keeps it so.
                    unsafe { start.write_bytes(0, self.bytes) };
                }
                break;
            };
            drop(users);
            blocker.wait()?;
        }
        let mut poison = lock(&self.poison);
        poison.take_if(|_| access == Access::Overwrite);
        poison.clone().map_or(Ok(start), |cause| Err(Error::Poisoned(cause)))
    }

    /// Adds to `work` what it must wait for before it accesses this region on `timeline`.
    pub(crate) fn prepare(
        self: &Arc<Self>,
        timeline: &Arc<Timeline>,
        access: Access,
        work: &mut Work,
    ) -> Result<(), Error> {
        let mut users = lock(&self.users);
        let is_foreign = |point: &&Point| !Arc::ptr_eq(&point.timeline, timeline);
        users.is_shared |=
            users.writer.iter().chain(&users.readers).any(|point| is_foreign(&point));
        work.after.extend(users.blockers(access).filter(is_foreign).cloned());
        work.is_marked |= users.is_shared;
        if std::mem::take(&mut users.is_new) {
            work.new_bytes += self.bytes;
        }
        let needs_zeros = match access {
            Access::Read => true,
            Access::Update => !users.is_spared,
            Access::Overwrite => false,
        };
        if users.is_raw && needs_zeros {
            // Not an overwrite, which would lift the poison of a copy that was refused.
            let regions = vec![(self.clone(), Access::Update)];
            let (address, bytes) = (self.address(), self.bytes);
            let watch =
                Watch::new(timeline.row.as_ref(), Activity::new("zero new memory", bytes), None);
            let zeroing = Work {
                regions,
                after: work.after.clone(),
                watch: watch.clone(),
                is_preparation: true,
                ..Work::default()
            };
            let (point, submitted) = timeline.push(zeroing, None, move |stream, _| {
                // SAFETY: the work holds the region, and comes after all that has used its memory.
                timed(watch.as_deref(), stream, |stream| unsafe {
                    stream.zero_for_next(address, bytes)
                })
            });
            users.writer = Some(point);
            users.readers.clear();
            submitted?;
            users.is_raw = false;
        }
        Ok(())
    }

    /// Notes the work at `point` as a user. It has not run if it was refused.
    pub(crate) fn note(&self, point: &Point, access: Access, was_refused: bool) {
        let mut users = lock(&self.users);
        users.is_raw &= was_refused;
        if access == Access::Read {
            // Two threads may note their reads on one queue in either order.
            let is_same = |reader: &Point| Arc::ptr_eq(&reader.timeline, &point.timeline);
            users.readers.retain(|reader| !reader.is_retired() || is_same(reader));
            match users.readers.iter_mut().find(|reader| is_same(reader)) {
                Some(reader) => reader.ticket = reader.ticket.max(point.ticket),
                None => users.readers.push(point.clone()),
            }
        } else {
            users.writer = Some(point.clone());
            users.readers.clear();
        }
    }
}
