//! What a case is, and how it states what must hold.

use std::fmt::Debug;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, Location, catch_unwind};

use vicugna::{
    AnyBackend, AnyDevice, Backend, Device, DeviceOptions, Error, Fault, Queue, QueueKind,
};

/// One check of a backend.
pub struct Case<B: Backend> {
    /// Its name.
    pub name: String,
    pub(crate) bodies: Bodies,
    pub(crate) backend: PhantomData<fn() -> B>,
}

/// A case, compiled once for the backends that run rustc's code and once for those that trace.
pub struct Bodies {
    pub name: &'static str,
    pub native: fn(&Queue<AnyBackend<true>>) -> Outcome,
    pub traced: fn(&Queue<AnyBackend<false>>) -> Outcome,
}

/// How a case ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Everything held.
    Passed,
    /// What did not hold.
    Failed(String),
    /// The feature that the case needs, and that the device's `lacks` lists.
    Unsupported(String),
}

impl<B: Backend> Case<B> {
    /// Runs the case on a new queue.
    pub fn run(&self, device: &Device<B>) -> Verdict {
        match AnyDevice::of(device) {
            AnyDevice::Native(device) => run(&device, self.bodies.native),
            AnyDevice::Traced(device) => run(&device, self.bodies.traced),
        }
    }
}

fn run<B: Backend>(device: &Device<B>, body: fn(&Queue<B>) -> Outcome) -> Verdict {
    let run = || {
        let queue = Queue::new(device)?;
        body(&queue)?;
        Ok(queue.wait()?)
    };
    match catch_unwind(AssertUnwindSafe(run)) {
        Ok(Ok(())) => Verdict::Passed,
        Ok(Err(Stop::Refused(error, _))) if device.info().explains(&error) => {
            Verdict::Unsupported(error.to_string())
        }
        Ok(Err(Stop::Refused(error, place))) => Verdict::Failed(format!("{place}: {error}")),
        Ok(Err(Stop::Failed(why))) => Verdict::Failed(why),
        Err(_) => Verdict::Failed("it panicked".to_owned()),
    }
}

/// Why a case ended early.
#[derive(Clone, Debug)]
pub enum Stop {
    /// Something did not hold.
    Failed(String),
    /// Vicugna returned an error, at this place in the case.
    Refused(Box<Error>, &'static Location<'static>),
}

/// The result of a case's body.
pub type Outcome<T = ()> = Result<T, Stop>;

impl From<Error> for Stop {
    #[track_caller]
    fn from(error: Error) -> Self {
        Self::Refused(Box::new(error), Location::caller())
    }
}

/// Lists a module's cases. Each is named after its function.
macro_rules! cases {
    ($($module:ident::{$($body:ident),* $(,)?}),* $(,)?) => {
        // Not inlined, so that the cases are compiled in this crate and not in each that runs them.
        #[inline(never)]
        pub fn cases() -> Vec<crate::case::Bodies> {
            vec![$($(crate::case::Bodies {
                name: stringify!($body),
                native: $module::$body,
                traced: $module::$body,
            },)*)*]
        }
    };
}

#[track_caller]
pub fn holds(condition: bool, what: impl Debug) -> Outcome {
    if condition { Ok(()) } else { Err(Stop::Failed(format!("{}: {what:?}", Location::caller()))) }
}

/// Compares two lists, and names the first difference.
#[track_caller]
pub fn same<T: PartialEq + Debug>(
    found: impl AsRef<[T]>,
    expected: impl IntoIterator<Item = T>,
) -> Outcome {
    let (found, expected): (_, Vec<T>) = (found.as_ref(), expected.into_iter().collect());
    match (0..found.len().max(expected.len())).find(|&i| found.get(i) != expected.get(i)) {
        Some(i) => {
            holds(false, format_args!("item {i} is {:?}, not {:?}", found.get(i), expected.get(i)))
        }
        None => Ok(()),
    }
}

/// The failure of the kernel that `launched` comes from, whichever kind the queue is.
#[track_caller]
pub fn fault<B: Backend>(queue: &Queue<B>, launched: Result<(), Error>) -> Outcome<Fault> {
    match launched.and_then(|()| queue.wait()) {
        Err(Error::Kernel(fault)) => Ok(fault),
        other => Err(Stop::Failed(format!("{}: no failure, but {other:?}", Location::caller()))),
    }
}

/// Another queue on the same device, which does not block.
pub fn sibling<B: Backend>(queue: &Queue<B>) -> Result<Queue<B>, Error> {
    Queue::with_kind(queue.device(), QueueKind::NonBlocking)
}

/// A queue on the same device, instruction set and form, opened with other options.
pub fn reopened<B: Backend>(queue: &Queue<B>, options: DeviceOptions) -> Result<Queue<B>, Error> {
    let vicugna::Accelerator { simd, form, .. } = queue.device().info().accelerator;
    let options = DeviceOptions { simd, form, ..options };
    Queue::new(&queue.device().with_options(&options)?)
}
