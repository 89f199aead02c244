//! Native calls on a CPU, where an address is a pointer.

use std::ptr::with_exposed_provenance_mut as pointer;

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::rayon_async as backend;
use vicugna::{Error, NativeCall};

pub fn run_in_order() -> Result<()> {
    let queue = backend::Queue::new(&backend::Platform::device(0)?)?;
    let mut value = backend::Buffer::zeroed(queue.device(), 1)?;
    queue.fill(&mut value, 20u32)?;
    let mut call = NativeCall::new();
    let address = value.address_mut(&mut call) as usize;
    // SAFETY: the call has the buffer, which holds one `u32`.
    unsafe {
        queue.enqueue_native(call, move |_| {
            *pointer::<u32>(address) += 1;
            Ok(())
        })?;
    }
    ensure!(queue.download(&value)? == [21]);

    let mut call = NativeCall::new();
    value.address_mut(&mut call);
    // SAFETY: the call touches nothing.
    unsafe { queue.enqueue_native(call, |_| Err("no workspace".to_owned()))? };
    ensure!(queue.wait() == Err(Error::Native("no workspace".to_owned())));
    ensure!(matches!(queue.download(&value), Err(Error::Poisoned(_))));
    Ok(())
}
