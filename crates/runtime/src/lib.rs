//! Platforms, devices, queues and events, over the interface that a backend implements.
//!
//! Memory is untyped here. Each [`Region`] remembers the work that uses it, so that queues and the
//! host wait for one another by themselves.

mod any;
pub mod backend;
mod cache;
mod completion;
mod device;
mod disk;
mod error;
mod event;
mod failures;
mod feature;
mod fork;
mod gathering;
mod measure;
mod native;
mod queue;
mod raw;
mod region;
mod relay;
mod resources;
mod task;
mod timeline;
mod worker;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use any::{AnyBackend, AnyDevice};
pub use backend::Backend;
pub use cache::CacheStats;
pub use completion::Completion;
pub use device::{Accelerator, Device, DeviceInfo, DeviceOptions, Form, Platform};
pub use disk::DiskCache;
pub use error::{Error, Fault, panic_message};
pub use event::Event;
pub use feature::{Feature, Support};
pub use fork::PerProcess;
pub use gathering::Gathering;
pub use measure::note_in_profile;
pub use native::NativeCall;
pub use queue::{Queue, QueueKind};
pub use raw::{RawDevice, RawQueue};
pub use region::{Access, Loan, Owner, Region, Space};
pub use task::{Task, trace};
pub use worker::{STACK_BYTES, Worker};

/// Locks a mutex whose data stays valid if a holder panics, as in the runtime and its backends.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
