//! What can go wrong.

use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use vicugna_ir::trace::{InvalidValue, TraceError};
use vicugna_ir::{ElementWord, Location, Site};
use vicugna_simd::LevelError;
use vicugna_workdiv::WorkDivError;

use crate::Feature;

/// Every error of Vicugna's host API.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message shows what its fields are")]
pub enum Error {
    /// A backend cannot work on this machine.
    #[error("the {backend} backend is unavailable: {reason}")]
    Unavailable { backend: &'static str, reason: String },
    /// No backend in this build has the name.
    #[error("{name:?} is not a backend of this build; use one of {known}")]
    UnknownBackend { name: String, known: String },
    /// A platform has fewer devices.
    #[error("the {backend} backend has no device {index}; it has {count}, numbered from 0")]
    NoSuchDevice { backend: &'static str, index: usize, count: usize },
    /// The instruction set that was asked for cannot be used.
    #[error("cannot use the instruction set asked for (is VICUGNA_SIMD set?): {0}")]
    Simd(LevelError),
    /// No form of a kernel has the name.
    #[error("{0:?} is not a form of a kernel (is VICUGNA_FORM set?); use rustc or gangs")]
    UnknownForm(String),
    /// A warp size cannot be emulated.
    #[error("a warp cannot have {0} threads; use a power of two up to 64")]
    WarpSize(usize),
    /// An allocation failed.
    #[error("cannot allocate {bytes} bytes of {memory} memory; use less, or work in parts")]
    OutOfMemory { bytes: u128, memory: &'static str },
    /// A copy has two different shapes.
    #[error("cannot copy {from} into {to}; both must have the same shape")]
    ShapeMismatch { from: String, to: String },
    /// A host access lies outside its collection.
    #[error("index {index} is out of range for a length of {len}")]
    OutOfRange { index: usize, len: usize },
    /// A collection was to be filled with zeros, which are no value of its elements.
    #[error(
        "zeros are not a valid `{element}`; use `Buffer::repeat`, `upload` or `fill`, or give each enum a variant that is 0"
    )]
    ZeroIsInvalid { element: &'static str },
    /// The host read bits that are no `bool`, or no variant of an enum.
    #[error("{0}")]
    InvalidValue(InvalidValue),
    /// A list or an algorithm has more elements than it can take.
    #[error("{count} elements are more than the {limit} for which there is room")]
    TooMany { count: usize, limit: usize },
    /// Two collections that are used side by side have different lengths.
    #[error(
        "cannot pair {0} elements with {1}; zipped collections and their target must have one length"
    )]
    LengthMismatch(usize, usize),
    /// A sub-view does not lie inside its array.
    #[error("the box {ranges:?} does not lie inside an extent of {extent:?}")]
    OutsideExtent { ranges: Vec<Range<usize>>, extent: Vec<usize> },
    /// A range does not lie inside its buffer.
    #[error("the range {range:?} does not lie inside a buffer of {len} elements")]
    OutsideBuffer { range: Range<usize>, len: usize },
    /// A buffer is divided into chunks of no elements.
    #[error("a chunk cannot have a width of 0; give it at least one element")]
    EmptyChunks,
    /// The buffer of a lent slice or of a part was moved out of its scope.
    #[error("the buffer of a lent slice or of a part left its scope; copy it rather than swap it")]
    LoanEscaped,
    /// Memory of other code cannot serve as a buffer.
    #[error("cannot borrow the memory: {0}")]
    ForeignMemory(String),
    /// A queue of a backend that has no streams is given one.
    #[error("the {0} backend has no streams; pass a null stream, or use cuda or hip")]
    NoStreams(&'static str),
    /// Two buffers of one piece of work lie in the same memory, and one of them is written.
    #[error("two arguments overlap in memory, and one of them is written; pass a copy of one")]
    Overlap,
    /// A queue is given memory of another device.
    #[error(
        "a buffer of device {buffer} was used on a queue of device {queue}; `import` it there first"
    )]
    WrongDevice { buffer: usize, queue: usize },
    /// A launch has a work division that the device cannot run.
    #[error("cannot launch `{kernel}`: {cause}")]
    WorkDiv { kernel: &'static str, cause: WorkDivError },
    /// A kernel cannot be turned into device code.
    #[error("cannot translate `{kernel}`: {cause}")]
    Trace { kernel: &'static str, cause: TraceError },
    /// The device's compiler refused a kernel.
    #[error("cannot compile `{kernel}`: {log}")]
    Compile { kernel: String, log: String },
    /// A device lacks a feature, which is `lacks` if `DeviceInfo::lacks` can list it.
    #[error("{what} needs {feature}, which {device} lacks")]
    Unsupported { what: String, feature: String, device: String, lacks: Option<Feature> },
    /// A kernel failed while it ran.
    #[error("{0}")]
    Kernel(Fault),
    /// A host task panicked.
    #[error("a host task panicked: {0}")]
    HostTask(String),
    /// A call to a vendor library returned an error or panicked.
    #[error("a native call failed: {0}")]
    Native(String),
    /// A host task waited for work that comes after it on its queue.
    #[error("a host task cannot wait for its own queue's later work; enqueue another task instead")]
    WaitInOwnTask,
    /// A child of `fork` used a queue or a GPU of its parent's.
    #[error(
        "a forked process cannot use its parent's queues or GPUs; on a CPU make new queues, and for a GPU fork before opening it"
    )]
    Forked,
    /// An event that marks no point was asked for a time.
    #[error("an event has no time until a queue records it")]
    NotRecorded,
    /// A buffer holds the output of work that failed, or that read such output.
    #[error("a buffer is invalid until a copy or a fill rewrites it, because {0}")]
    Poisoned(Arc<Error>),
    /// A call to the driver or the operating system failed.
    #[error("{call} failed: {message}")]
    Driver { call: &'static str, message: String },
}

/// The message, since that is what `main` prints when it returns an error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The text of a caught panic.
pub fn panic_message(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("explicit panic").to_owned()
}

/// A panic in a kernel: an index out of bounds, a failed assertion or a division by zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The kernel's name.
    pub kernel: &'static str,
    /// The source file and line. A CPU backend learns them through a panic hook, so they are
    /// missing if the program has since replaced that.
    pub location: Option<(String, u32)>,
    /// The file and line of the kernel's statement that led there, if that is outside the kernel.
    pub called_from: Option<(&'static str, u32)>,
    /// The element of the kernel's loop that the thread was at. In a loop over lanes, a CPU has several.
    /// The range is empty if there is none.
    pub elements: Range<usize>,
    /// The panic's message.
    pub message: String,
}

impl Fault {
    /// A failure at a place that the IR names.
    pub fn at(kernel: &'static str, location: Location, message: String) -> Self {
        Self {
            kernel,
            location: Some((location.file.to_owned(), location.line)),
            called_from: None,
            elements: 0..0,
            message,
        }
    }

    /// The failure of a thread that sent these words from `site`.
    pub fn sent(kernel: &'static str, site: &Site, words: &[u64]) -> Self {
        let element = site.element.and_then(|word| match word {
            ElementWord::Value(value) => words.get(value),
            ElementWord::Last => words.last(),
        });
        let element = element.map(|index| *index as usize);
        Self {
            called_from: site.called_from.map(|call| (call.file, call.line)),
            elements: element.map_or(0..0, |index| index..index.saturating_add(1)),
            ..Self::at(kernel, site.location, site.message.text(words))
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "kernel `{}` failed", self.kernel)?;
        if let Some((file, line)) = &self.location {
            write!(f, " at {file}:{line}")?;
        }
        if let Some((file, line)) = &self.called_from {
            write!(f, ", called from {file}:{line}")?;
        }
        match self.elements.len() {
            0 => {}
            1 => write!(f, ", for element {}", self.elements.start)?,
            _ => write!(f, ", for one of the elements {:?}", self.elements)?,
        }
        write!(f, ": {}", self.message)
    }
}
