//! A module of aliases for each backend, so that one `use … as backend` chooses it.

macro_rules! aliases {
    ($backend:ty) => {
        /// The backend, for generic code.
        pub type Backend = $backend;
        /// Its devices.
        pub type Platform = crate::Platform<Backend>;
        /// One of its devices.
        pub type Device = crate::Device<Backend>;
        /// How a device runs kernels.
        pub type Accelerator = crate::Accelerator;
        /// A sequence of work on a device.
        pub type Queue = crate::Queue<Backend>;
        /// A point in a queue.
        pub type Event = crate::Event<Backend>;
        /// An array on a device.
        pub type Buffer<T> = crate::Buffer<T, Backend>;
        /// A vector of bounded size on a device.
        pub type List<T> = crate::List<T, Backend>;
        /// An array on the host.
        pub type HostBuffer<T> = crate::HostBuffer<T, Backend>;
        /// An array of `D` dimensions on a device.
        pub type NdBuffer<T, const D: usize> = crate::NdBuffer<T, Backend, D>;
        /// An array of `D` dimensions on the host.
        pub type HostNdBuffer<T, const D: usize> = crate::HostNdBuffer<T, Backend, D>;
        /// A structure of arrays on a device.
        pub type SoaBuffer<R> = crate::SoaBuffer<R, Backend>;
        /// A structure of arrays on the host.
        pub type HostSoa<R> = crate::HostSoa<R, Backend>;
        /// Records on a device.
        pub type Aosoa<R> = crate::Aosoa<R, Backend>;
        /// Records on the host.
        pub type HostAosoa<R> = crate::HostAosoa<R, Backend>;
        /// Lists of records on a device.
        pub type Jagged<R> = crate::Jagged<R, Backend>;
        /// Lists of records on the host.
        pub type HostJagged<R> = crate::HostJagged<R, Backend>;
    };
}

/// One CPU thread, with blocking queues.
pub mod serial_sync {
    aliases!(vicugna_serial::Serial);
}

/// All CPU cores, with non-blocking queues.
#[cfg(feature = "rayon")]
pub mod rayon_async {
    aliases!(vicugna_rayon::Rayon);
}

/// NVIDIA GPUs, with non-blocking queues.
#[cfg(feature = "cuda")]
pub mod cuda_async {
    aliases!(vicugna_cuda::Cuda);

    pub use vicugna_cuda::compile;
}

/// AMD GPUs, with non-blocking queues.
#[cfg(feature = "hip")]
pub mod hip_async {
    aliases!(vicugna_hip::Hip);

    pub use vicugna_hip::compile;
}

/// Any GPU that has Vulkan, Metal or DX12, with non-blocking queues.
#[cfg(feature = "wgpu")]
pub mod wgpu_async {
    aliases!(vicugna_wgpu::Wgpu);

    pub use vicugna_wgpu::validate;
}

/// An interpreter that reports races, overflow and other faults, with blocking queues.
#[cfg(feature = "checked")]
pub mod checked_sync {
    aliases!(vicugna_checked::Checked);
}
