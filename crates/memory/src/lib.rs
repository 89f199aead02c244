//! Typed buffers and collections, on the host and on devices.
//!
//! Each is one allocation, which reads as zeros until it is written. None is `Clone`, and whatever
//! writes one borrows it by `&mut`.

mod aosoa;
mod argument;
mod boxes;
mod buffer;
mod chunks;
mod collection;
mod columns;
mod composite;
mod foreign;
mod jagged;
mod list;
mod nd;
#[cfg(feature = "ndarray")]
mod ndarrays;
mod pageable;
mod part;
mod raw;
mod soa;
mod transfer;
mod validity;
mod viewed;

pub use aosoa::{Aosoa, Batches, HostAosoa, Rows, RowsMut};
pub use argument::Argument;
pub use boxes::BoxMut;
pub use buffer::{Array, Buffer, HostBuffer};
pub use chunks::Chunks;
pub use collection::{Collection, Location, OnDevice, OnHost, Shape};
pub use columns::{Parts, PartsMut};
pub use composite::Arguments;
pub use jagged::{HostJagged, Jagged, Lists, ListsMut, ListsRef};
pub use list::{Bounded, List};
pub use nd::{HostNdBuffer, NdArray, NdBuffer, SubView};
pub use part::{Part, PartMut};
pub use raw::ReadOnly;
pub use soa::{Columns, HostSoa, SoaBuffer};
pub use transfer::Transfer;
pub use viewed::{Stored, Viewed, ViewedMut};

mod sealed {
    pub trait Sealed {}
}
