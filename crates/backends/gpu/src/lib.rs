//! The backend for GPUs, written once over the calls in [`Driver`].

mod device;
mod disk;
mod driver;
mod event;
mod memory;
mod reports;
mod stream;

pub use device::Devices;
pub use disk::DiskCache;
pub use driver::{Driver, Handle, Properties, Run};
