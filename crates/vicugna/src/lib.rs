//! Write a kernel once, in safe Rust, and run it at native speed on CPU vector units and GPUs.
//!
//! ```
//! use vicugna::prelude::*;
//! use vicugna::serial_sync as backend; // or rayon_async, cuda_async, hip_async, wgpu_async
//!
//! #[kernel]
//! fn square<A: Acc>(acc: &A, x: View<f32>, mut y: ViewMut<f32>) {
//!     for i in acc.elements(y.len()) {
//!         y[i] = x[i] * x[i];
//!     }
//! }
//!
//! let device = backend::Platform::device(0)?;
//! let queue = backend::Queue::new(&device)?;
//! let x = queue.upload(&[1.0, 2.0, 3.0])?;
//! let mut y = backend::Buffer::zeroed(&device, 3)?;
//! queue.enqueue(WorkDiv::covering(3), square::task(&x, &mut y))?;
//! assert_eq!(queue.download(&y)?, [1.0, 4.0, 9.0]);
//! # Ok::<(), vicugna::Error>(())
//! ```
//!
//! Each backend has a namespace of aliases, such as [`serial_sync`]. To choose at run time, write
//! code that is generic over [`Backend`] and start it with [`with_backend!`].
#![forbid(unsafe_code)]

mod auto;
pub mod emit;
mod namespace;
mod select;

pub use half::{self, bf16, f16};
pub use namespace::*;
pub use num_complex::{self, Complex};
pub use select::BackendKind;
#[doc(inline)]
pub use vicugna_algorithms as algorithms;
pub use vicugna_gang::{Llvm, LlvmError};
pub use vicugna_ir::ValidModule;
pub use vicugna_kernel::{
    Acc, AosoaView, AosoaViewMut, Atomic, AtomicAosoaView, AtomicInteger, AtomicJaggedView,
    AtomicListView, AtomicNdView, AtomicSoaView, AtomicView, BATCH, Column, Element, ElementIndex,
    Elements, ElementsIn, Float, Group, GroupElements, Groups, IntegerLanes, JaggedRecords,
    JaggedRows, JaggedView, JaggedViewMut, LaneIndex, LaneRuns, Lanes, ListView, ListViewMut, Mask,
    NdView, NdViewMut, Number, Philox, Real, Record, Reserved, RowIndex, RowsView, RowsViewMut,
    Select, Shared, Soa, SoaField, SoaView, SoaViewMut, View, ViewIndex, ViewMut, access, greatest,
    layout, shared, unrolled,
};
pub use vicugna_macros::{Element, Record, Soa, closure, device, kernel};
pub use vicugna_memory::*;
#[doc(inline)]
pub use vicugna_pipeline as pipeline;
pub use vicugna_runtime::{
    Accelerator, AnyBackend, AnyDevice, Backend, CacheStats, Completion, Device, DeviceInfo,
    DeviceOptions, Error, Event, Fault, Feature, Form, Gathering, NativeCall, Platform, Queue,
    QueueKind, Space, Support, Task,
};
pub use vicugna_simd::Level as Simd;
pub use vicugna_workdiv::{Extent, Limits, WorkDiv, WorkDivError};

/// What nearly every program needs.
pub mod prelude {
    pub use crate::algorithms::Chains;
    pub use crate::{
        Acc, AosoaView, AosoaViewMut, Arguments, AtomicAosoaView, AtomicJaggedView, AtomicListView,
        AtomicNdView, AtomicSoaView, AtomicView, Backend, Element, Float, IntegerLanes, JaggedView,
        JaggedViewMut, Lanes, ListView, ListViewMut, Mask, NdView, NdViewMut, Philox, Real, Record,
        RowsView, RowsViewMut, Shared, Soa, SoaView, SoaViewMut, Transfer, View, ViewMut, WorkDiv,
        closure, device, kernel, shared, unrolled,
    };
}

#[doc(hidden)]
pub mod __private {
    pub use vicugna_kernel::__private::*;
    pub use vicugna_memory::Argument;
    pub use vicugna_runtime::{Backend, Error, Task, trace};

    pub use crate::__with_host as with_host;
    pub use crate::select::arms;
}

/// Keeps the items that need the host's side. The crates below this one drop them.
#[doc(hidden)]
#[macro_export]
macro_rules! __with_host {
    ($($item:item)*) => { $($item)* };
}

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/tutorial.md")]
#[doc = include_str!("../../../docs/profiling.md")]
#[doc = include_str!("../../../docs/views.md")]
#[doc = include_str!("../../../docs/host.md")]
#[doc = include_str!("../../../docs/memory.md")]
#[doc = include_str!("../../../docs/language.md")]
#[doc = include_str!("../../../docs/algorithms.md")]
#[doc = include_str!("../../../docs/pipeline.md")]
struct Manual;
