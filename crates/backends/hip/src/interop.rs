//! The memory and streams of other libraries.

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

    /// Trusts the caller, since some of AMD's GPUs reach even memory that HIP does not know.
    fn check_pointer(&self, _: Space, _: u64) -> Result<(), Error> {
        Ok(())
    }

    fn synchronize(&self) -> Result<(), Error> {
        call!(self.hipDeviceSynchronize())
    }
}
