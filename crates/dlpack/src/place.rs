//! Where a tensor is.

use std::fmt;

use dlpark::ffi::{DLDevice, DLDeviceType};
use vicugna::{Backend, Device};

use crate::TensorError;

/// The memory that holds a tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The host's, pinned or not.
    Host,
    /// That of the NVIDIA GPU with this index.
    Cuda(usize),
    /// That of the AMD GPU with this index.
    Hip(usize),
}

impl Place {
    /// That of a device's buffers. Under wgpu, no other library can reach them.
    pub fn of<B: Backend>(device: &Device<B>) -> Option<Self> {
        match device.backend_name() {
            "cuda" => Some(Self::Cuda(device.index())),
            "hip" => Some(Self::Hip(device.index())),
            _ => device.info().shares_host_memory.then_some(Self::Host),
        }
    }
}

impl TryFrom<DLDevice> for Place {
    type Error = TensorError;

    fn try_from(device: DLDevice) -> Result<Self, TensorError> {
        match (device.device_type, usize::try_from(device.device_id)) {
            (DLDeviceType::CPU | DLDeviceType::CUDAHOST | DLDeviceType::ROCMHOST, _) => {
                Ok(Self::Host)
            }
            (DLDeviceType::CUDA | DLDeviceType::CUDAMANAGED, Ok(index)) => Ok(Self::Cuda(index)),
            (DLDeviceType::ROCM, Ok(index)) => Ok(Self::Hip(index)),
            (DLDeviceType(kind), _) => Err(TensorError::Device {
                found: format!("DLPack's device {kind}:{}", device.device_id),
                wanted: "the host, or on a GPU of CUDA or HIP".to_owned(),
            }),
        }
    }
}

impl From<Place> for DLDevice {
    fn from(place: Place) -> Self {
        match place {
            Place::Host => Self::CPU,
            Place::Cuda(index) => Self::cuda(index as i32),
            Place::Hip(index) => Self { device_type: DLDeviceType::ROCM, device_id: index as i32 },
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Host => f.write_str("the host"),
            Self::Cuda(index) => write!(f, "cuda:{index}"),
            Self::Hip(index) => write!(f, "hip:{index}"),
        }
    }
}
