//! Devices, queues and tasks without their backend's type.
//!
//! The public types are thin generic shells round these. So the runtime is compiled once, here, and
//! not for every backend in every program.

mod device;
mod queue;
mod streams;
mod task;

pub(crate) use device::BackendTable;
pub use device::RawDevice;
pub use queue::RawQueue;
pub use task::RawTask;
