//! The memory and streams of other libraries.

use std::ffi::c_void;

use cudarc::driver::sys::{self, CUmemorytype, CUpointer_attribute as Attribute};
use vicugna_gpu::{Handle, Interop};
use vicugna_runtime::{Error, Space};

use crate::driver::{Context, call, check};

impl Interop<Handle> for Context {
    fn stream_of(&self, handle: usize) -> Handle {
        Handle(handle)
    }

    fn handle_of(&self, stream: Handle) -> usize {
        stream.0
    }

    fn check_pointer(&self, space: Space, address: u64) -> Result<(), Error> {
        let mut attributes = [
            Attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
            Attribute::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
            Attribute::CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
            Attribute::CU_POINTER_ATTRIBUTE_IS_MANAGED,
        ];
        // Each attribute has at most 64 bits. For a pointer that it does not know, the driver leaves the type 0.
        let mut values = [0u64; 4];
        let mut outputs = values.each_mut().map(|value| std::ptr::from_mut(value).cast::<c_void>());
        call!(self.cuPointerGetAttributes(
            4,
            attributes.as_mut_ptr(),
            outputs.as_mut_ptr(),
            address
        ))?;
        let [kind, device, on_device, is_managed] = values;

        let refuse = |reason: String| Err(Error::ForeignMemory(reason));
        if kind == CUmemorytype::CU_MEMORYTYPE_DEVICE as u64 && is_managed == 0 {
            if space == Space::Host {
                return refuse("it is on a GPU, and not in pinned host memory".into());
            }
            if device != self.device as u64 {
                return refuse(format!("it is on GPU {device}, and not on GPU {}", self.device));
            }
        }
        if kind == 0 || on_device != address {
            return refuse("a GPU cannot reach it; use device memory or pinned memory".into());
        }
        Ok(())
    }

    fn synchronize(&self) -> Result<(), Error> {
        call!(self.cuCtxSynchronize())
    }
}
