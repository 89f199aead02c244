//! The backend for GPUs, written once over the calls in [`Driver`].

mod device;
mod driver;
mod event;
mod gather;
mod graph_calls;
mod interop;
mod kernel;

mod memory;
mod once;
mod plan;
mod reports;
mod stream;

pub use device::Devices;
pub use driver::{Driver, Handle, Properties, Run};
pub use graph_calls::{Graphs, Node};
pub use interop::Interop;
