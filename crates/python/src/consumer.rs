//! DLPack's stream protocol, from the side that takes tensors.

use std::cell::Cell;
use std::ffi::c_void;

use dlpark::ffi::{DLDevice, DLDeviceType};
use dlpark::python::consumer::stream;
use dlpark::python::{DlpackStream, StreamArg};
use pyo3::prelude::*;
use vicugna::{Backend, Queue};

use crate::output::Library;
use crate::to_exception;

/// The queue that will read the tensors of one call, and must wait for the work that produces them.
///
/// Each wait costs some microseconds, so it waits only once for a stream that several arguments share.
pub struct Consumer<'a, B: Backend> {
    queue: &'a Queue<B>,
    /// The last stream that a producer has named.
    followed: Cell<Option<*mut c_void>>,
    /// CuPy does not name its stream, but takes the thread's current one for every array.
    follows_cupy: bool,
    /// That of the tensor that is being taken.
    library: Library,
}

impl<'a, B: Backend> Consumer<'a, B> {
    pub fn new(queue: &'a Queue<B>) -> Self {
        Self { queue, followed: Cell::new(None), follows_cupy: false, library: Library::Unknown }
    }

    /// Prepares for a tensor of `library`. Any earlier one has been taken.
    pub fn turn_to(&mut self, library: Library) {
        self.follows_cupy |= self.library == Library::CuPy;
        self.library = library;
    }

    pub fn stream(&self) -> PyResult<*mut c_void> {
        Ok(self.queue.native_stream().map_err(to_exception)?.unwrap_or_default())
    }
}

// SAFETY: the stream is the queue's own, and `choose` has put the queue on the tensor's device. No wait is asked
// for only if the queue already waits for the producer's stream.
unsafe impl<B: Backend> DlpackStream for Consumer<'_, B> {
    fn as_python_arg(&self, _: Python<'_>, device: DLDevice) -> PyResult<StreamArg> {
        if self.library == Library::CuPy && self.follows_cupy {
            return Ok(stream::no_sync());
        }
        match device.device_type {
            DLDeviceType::ROCM => stream::rocm(self.stream()?),
            _ => Ok(stream::cuda(self.stream()?)),
        }
    }

    unsafe fn wait_for_producer(&self, _: DLDevice, producer: *mut c_void) -> PyResult<bool> {
        if self.followed.replace(Some(producer)) != Some(producer) {
            // SAFETY: the caller vouches for the stream, which is on the tensor's device.
            unsafe { self.queue.start_after(producer) }.map_err(to_exception)?;
        }
        Ok(true)
    }
}
