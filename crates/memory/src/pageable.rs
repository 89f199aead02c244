//! Large copies between a GPU and the host's ordinary memory, which its engines cannot reach.
//!
//! They go through pinned memory in pieces. The GPU moves one piece while the host copies the next, and
//! the allocator's cache hands the same few blocks out again.

use std::ops::Range;

use vicugna_kernel::Element;
use vicugna_runtime::{Access, Backend, Error, Queue};

use crate::transfer::vec_with_room;
use crate::{Array, Buffer, HostBuffer, Transfer};

/// Small enough for a core's cache, and large enough to hide the cost of a call to the driver.
const PIECE_BYTES: usize = 512 << 10;

/// Whether a copy of so many bytes gains from that.
pub fn goes_in_pieces<B: Backend>(queue: &Queue<B>, bytes: usize) -> bool {
    bytes > 4 * PIECE_BYTES && !queue.device().info().shares_host_memory
}

/// The indices in each piece of `len` elements.
fn pieces<T>(len: usize) -> impl Iterator<Item = Range<usize>> {
    let step = (PIECE_BYTES / size_of::<T>()).max(1);
    (0..len).step_by(step).map(move |start| start..len.min(start + step))
}

pub fn upload<T: Element, B: Backend>(
    queue: &Queue<B>,
    values: &[T],
) -> Result<Buffer<T, B>, Error> {
    let buffer = Buffer::allocate_on(queue, Array::new(values.len()))?;
    for range in pieces::<T>(values.len()) {
        let offset = (range.start * size_of::<T>()) as u64;
        let piece = HostBuffer::from_slice(queue.device(), &values[range])?;
        let bytes = piece.bytes();
        // SAFETY: the piece lies inside the buffer, which nothing else has yet.
        unsafe {
            queue.raw().transfer(
                Some(&piece.region),
                (&buffer.region, Access::Update),
                bytes,
                Box::new(move |stream, from, to| stream.copy(from, to + offset, bytes)),
            )?;
        }
    }
    Ok(buffer)
}

pub fn download<T: Element, B: Backend>(
    queue: &Queue<B>,
    buffer: &Buffer<T, B>,
) -> Result<Vec<T>, Error> {
    let mut values = vec_with_room(buffer.len())?;
    queue.wait()?;
    let mut previous: Option<HostBuffer<T, B>> = None;
    for range in pieces::<T>(buffer.len()) {
        let next = queue.fetch(&*buffer.slice(range)?)?;
        if let Some(piece) = previous.replace(next) {
            values.extend_from_slice(piece.read()?);
        }
    }
    queue.wait()?;
    if let Some(piece) = previous {
        values.extend_from_slice(piece.read()?);
    }
    Ok(values)
}
