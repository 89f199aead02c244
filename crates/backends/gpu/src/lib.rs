//! The backend for GPUs, written once over the calls in [`Driver`].

mod device;
mod driver;
mod event;
mod kernel;
mod memory;
mod plan;
mod reports;
mod stream;

pub use device::Devices;
pub use driver::{Driver, Handle, Properties, Run};
