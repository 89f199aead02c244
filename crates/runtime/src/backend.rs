//! What a backend implements. It only moves bytes and runs kernels, in order; the runtime does the
//! rest.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use vicugna_kernel::launch::{NativeKernel, RawArguments, TracedKernel};
use vicugna_workdiv::WorkDiv;

use crate::{DeviceInfo, DeviceOptions, Error, Feature, QueueKind, Space, Support};

/// A way to run kernels.
///
/// # Safety
/// The implementation, and every driver, stream and marker that it makes, does what the traits in
/// this module say. The runtime frees and lends memory on their word.
pub unsafe trait Backend: Sized + 'static {
    /// The name by which a user chooses it.
    const NAME: &'static str;
    /// The kind of queue that `Queue::new` makes.
    const QUEUE: QueueKind;
    /// Whether it runs [`Program::native`], and so suits blocks of one thread.
    const IS_NATIVE: bool = false;

    /// The number of devices. If that is none, an error that says what to install.
    fn device_count() -> Result<usize, Error>;

    /// Which of its devices have a feature.
    fn support(_: Feature) -> Support {
        Support::Always
    }

    /// Whether it has a device that is worth choosing when the user names no backend.
    fn has_real_device() -> bool {
        Self::device_count().is_ok()
    }

    /// Whether the machine has a GPU of this kind, even if a driver or a compiler that it needs is
    /// missing. If so, `auto` says why it passes over the backend.
    fn has_hardware() -> bool {
        false
    }

    /// Opens a device, whose index is below the count.
    fn open(index: usize, options: &DeviceOptions) -> Result<Arc<dyn DeviceDriver>, Error>;
}

/// One device.
pub trait DeviceDriver: Send + Sync {
    /// What it is.
    fn info(&self) -> &DeviceInfo;

    /// The bytes that can still be allocated.
    fn free_memory(&self, space: Space) -> Result<usize, Error>;

    /// Allocates at least `bytes`, which is not zero, aligned to 64 bytes. Memory that the host
    /// shares with the device is initialised.
    fn allocate(self: Arc<Self>, space: Space, bytes: usize) -> Result<Box<dyn Allocation>, Error>;

    /// A new stream.
    fn stream(self: Arc<Self>, kind: QueueKind) -> Result<Box<dyn Launcher>, Error>;

    /// Whether its streams can copy from the memory of the same backend's device with this index, which is open.
    fn reaches_peer(&self, _index: usize) -> bool {
        false
    }

    /// Succeeds if its kernels can use memory that other code has allocated at `address`, and for
    /// [`Space::Host`] if the host can too. It trusts the caller where it cannot tell.
    fn check_foreign(&self, _space: Space, _address: u64) -> Result<(), Error> {
        if self.info().shares_host_memory {
            return Ok(());
        }
        Err(Error::ForeignMemory("this backend has no pointers; upload the data instead".into()))
    }

    /// Its side of other code's streams, if its driver has any.
    fn foreign_streams(self: Arc<Self>) -> Option<Arc<dyn ForeignStreams>> {
        None
    }
}

/// The streams that other code has made on a device. Each is given as the driver's own handle.
pub trait ForeignStreams: Send + Sync {
    /// A marker that is reached when all work so far on `stream` is done.
    ///
    /// # Safety
    /// The stream is alive, and is this device's.
    unsafe fn record(self: Arc<Self>, stream: usize) -> Result<Arc<dyn Marker>, Error>;

    /// Holds later work on `stream` back until `marker`, which this device made, is reached.
    ///
    /// # Safety
    /// The stream is alive, and is this device's.
    unsafe fn hold(&self, stream: usize, marker: &Arc<dyn Marker>) -> Result<(), Error>;

    /// Blocks until all work on the device is done, whoever has submitted it.
    fn synchronize(&self) -> Result<(), Error>;
}

/// Memory, which is freed on drop.
pub trait Allocation: Any + Send + Sync {
    /// Its address. For [`Space::Host`] this is a pointer whose provenance is exposed.
    fn address(&self) -> u64;

    /// Whether it holds only zeros when it is allocated.
    fn is_zeroed(&self) -> bool;
}

/// A sequence of work, which runs in order.
pub trait Stream: Send {
    /// Copies between any two allocations of the backend.
    ///
    /// # Safety
    /// Both ranges stay allocated and free of races until the work is done.
    unsafe fn copy(&mut self, from: u64, to: u64, bytes: usize) -> Result<(), Error>;

    /// Copies `rows` runs of `bytes`, which is at most either pitch.
    ///
    /// # Safety
    /// As for [`Self::copy`].
    unsafe fn copy_rows(
        &mut self,
        from: Pitched,
        to: Pitched,
        bytes: usize,
        rows: usize,
    ) -> Result<(), Error> {
        // SAFETY: the caller's.
        unsafe { self.copy_each_row([from, to], bytes, rows) }
    }

    /// [`Self::copy_rows`] from the first of `sides` to the second, by a copy for each row.
    ///
    /// # Safety
    /// As for [`Self::copy`].
    unsafe fn copy_each_row(
        &mut self,
        sides: [Pitched; 2],
        bytes: usize,
        rows: usize,
    ) -> Result<(), Error> {
        let [from, to] = sides;
        // SAFETY: the caller's.
        (0..rows).try_for_each(|row| unsafe { self.copy(from.row(row), to.row(row), bytes) })
    }

    /// Fills with zeros.
    ///
    /// # Safety
    /// As for [`Self::copy`].
    unsafe fn zero(&mut self, to: u64, bytes: usize) -> Result<(), Error>;

    /// [`Self::zero`] for new memory that the next piece of work uses. It may be left out if that is a
    /// launch which writes it all, or fails.
    ///
    /// # Safety
    /// As for [`Self::copy`].
    unsafe fn zero_for_next(&mut self, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: the two functions have one contract.
        unsafe { self.zero(to, bytes) }
    }

    /// Lets it hold work back until a marker after that is waited for or released, or ends that.
    fn gather(&mut self, _is_on: bool) {}

    /// Runs `job`, which puts work on the driver's stream that it is given. With no such stream it
    /// is given 0, and runs in the stream's order. Its error may be the fault of `ticket`.
    fn call(&mut self, ticket: u64, job: NativeJob) -> Result<(), Error>;

    /// The driver's stream, if there is one.
    fn native_handle(&self) -> Option<usize> {
        None
    }

    /// Whether all work is done when the method that takes it returns.
    fn is_synchronous(&self) -> bool {
        false
    }

    /// A marker that is reached when everything submitted so far is done.
    fn record(&mut self, timing: Timing) -> Result<Arc<dyn Marker>, Error>;

    /// Holds later work back until `marker`, which a stream of this backend made, is reached.
    fn wait_for(&mut self, marker: &Arc<dyn Marker>) -> Result<(), Error>;

    /// The failure of the launch with this ticket, if it had one. The runtime asks once for every
    /// ticket, in order, after its work is done.
    fn take_fault(&mut self, ticket: u64) -> Option<Error>;
}

/// A call to a vendor library.
pub type NativeJob = Box<dyn FnOnce(usize) -> Result<(), Error> + Send>;

/// Rows of memory.
#[derive(Clone, Copy, Debug)]
pub struct Pitched {
    /// The start of the first.
    pub address: u64,
    /// The bytes from the start of one to that of the next.
    pub pitch: usize,
}

impl Pitched {
    /// The start of a row.
    pub fn row(self, row: usize) -> u64 {
        self.address + (row * self.pitch) as u64
    }
}

/// A stream that runs kernels.
pub trait Launcher: Stream {
    /// Does on the host what a launch needs, such as compiling, and gives the error with which
    /// [`Self::launch`] would refuse it. It is called before a launch that is timed or deferred.
    fn prepare(&mut self, plan: Plan) -> Result<(), Error>;

    /// Runs a kernel.
    ///
    /// # Safety
    /// The memory that the arguments name stays allocated and free of races until it is done.
    unsafe fn launch(&mut self, launch: Launch) -> Result<(), Error>;
}

/// A kernel, in the forms that its backend can use.
#[derive(Clone, Copy, Debug)]
pub struct Program {
    pub(crate) native: Option<NativeKernel>,
    pub(crate) traced: TracedKernel,
}

impl Program {
    /// The function that rustc compiled, which exists only if [`Backend::IS_NATIVE`] asks for it.
    pub fn native(self) -> Result<NativeKernel, Error> {
        self.native.ok_or_else(|| {
            let message = "the backend's `IS_NATIVE` does not suit its device".to_owned();
            Error::Driver { call: "a launch", message }
        })
    }

    /// The means to obtain its IR.
    pub fn traced(self) -> TracedKernel {
        self.traced
    }
}

/// What decides whether a device can run a launch.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// The kernel's name.
    pub name: &'static str,
    /// The kernel.
    pub program: Program,
    /// Its work division.
    pub work_div: WorkDiv,
    /// How its buffers lie in memory.
    pub placement: Placement,
}

/// How the buffers of a launch lie in memory. All is false for whole buffers of a usual size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// The address of one is no multiple of 16.
    pub is_misaligned: bool,
    /// The start of one is no multiple of [`Self::BINDING_ALIGNMENT`] from that of its allocation.
    pub has_offsets: bool,
    /// One that is only read shares its allocation with one that is written.
    pub shares_allocation: bool,
    /// One has 2³¹ bytes or more.
    pub has_large_buffer: bool,
}

impl Placement {
    /// Any device can bind an allocation from a multiple of this many bytes on.
    pub const BINDING_ALIGNMENT: usize = 256;
}

/// One run of a kernel.
#[derive(Debug)]
pub struct Launch {
    /// The kernel and its work division.
    pub plan: Plan,
    /// Its arguments.
    pub arguments: RawArguments,
    /// A number, from 1, that grows with each piece of work on the stream.
    pub ticket: u64,
}

/// Whether a marker notes when it is reached, which makes it slower.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// It does not.
    Off,
    /// It does.
    On,
}

/// A point in a stream.
pub trait Marker: Any + Send + Sync {
    /// Blocks until it is reached. After an error, the work before it touches no memory.
    fn wait(&self) -> Result<(), Error>;

    /// Starts any work before it that its stream holds back, as [`Self::wait`] does too.
    fn release(&self) {}

    /// Whether [`Self::wait`] would return at once.
    fn is_reached(&self) -> bool;

    /// The time from `start`, or zero if that came later. Both are this backend's, timed and reached.
    fn elapsed_since(&self, start: &dyn Marker) -> Result<Duration, Error>;
}
