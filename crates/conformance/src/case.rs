//! What a case is, and how it states what must hold.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, Location, catch_unwind};

use vicugna::{Backend, Device, DeviceOptions, Error, Fault, Platform, Queue, QueueKind};

/// One check of a backend.
pub struct Case<B: Backend> {
    /// Its name.
    pub name: String,
    pub(crate) body: fn(&Queue<B>) -> Outcome,
}

/// How a case ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Everything held.
    Passed,
    /// What did not hold.
    Failed(String),
    /// The feature that the device lacks.
    Unsupported(String),
}

impl<B: Backend> Case<B> {
    /// Runs the case on a new queue.
    pub fn run(&self, device: &Device<B>) -> Verdict {
        let run = || {
            let queue = Queue::new(device)?;
            (self.body)(&queue)?;
            Ok(queue.wait()?)
        };
        match catch_unwind(AssertUnwindSafe(run)) {
            Ok(outcome) => outcome.err().unwrap_or(Verdict::Passed),
            Err(_) => Verdict::Failed("it panicked".to_owned()),
        }
    }
}

/// The result of a case's body, which ends early with any verdict but `Passed`.
pub type Outcome<T = ()> = Result<T, Verdict>;

impl From<Error> for Verdict {
    #[track_caller]
    fn from(error: Error) -> Self {
        match error {
            Error::Unsupported { .. } => Self::Unsupported(error.to_string()),
            _ => Self::Failed(format!("{}: {error}", Location::caller())),
        }
    }
}

/// Lists a module's cases. Each is named after its function.
macro_rules! cases {
    ($($module:ident::{$($body:ident),* $(,)?}),* $(,)?) => {
        pub fn cases<B: vicugna::Backend>() -> Vec<crate::Case<B>> {
            vec![$($(crate::Case { name: stringify!($body).replace('_', "-"), body: $module::$body },)*)*]
        }
    };
}

#[track_caller]
pub fn holds(condition: bool, what: impl Debug) -> Outcome {
    if condition {
        Ok(())
    } else {
        Err(Verdict::Failed(format!("{}: {what:?}", Location::caller())))
    }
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
        other => Err(Verdict::Failed(format!("{}: no failure, but {other:?}", Location::caller()))),
    }
}

/// Another queue on the same device, which does not block.
pub fn sibling<B: Backend>(queue: &Queue<B>) -> Result<Queue<B>, Error> {
    Queue::with_kind(queue.device(), QueueKind::NonBlocking)
}

/// A queue on the same device and instruction set, opened with other options.
pub fn reopened<B: Backend>(queue: &Queue<B>, options: DeviceOptions) -> Result<Queue<B>, Error> {
    let options = DeviceOptions { simd: queue.device().info().accelerator.simd, ..options };
    Queue::new(&Platform::device_with(queue.device().index(), &options)?)
}
