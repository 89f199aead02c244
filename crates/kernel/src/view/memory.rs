//! Unchecked access to a buffer, on which the views are built.

use std::ptr;

use vicugna_ir::BinaryOp;
use vicugna_ir::trace::{Traced, Tracer, Value};
use vicugna_macros::device;

use super::access::Access;
use crate::element::validity::assert_valid;
use crate::{BATCH, Element, SoaField, batch_bytes};

/// Fails unless `index < len`.
#[device]
#[builtin(unsafe { |tracer, arguments| {
    let (index, len) = (tracer.operand(&arguments[0])?, tracer.operand(&arguments[1])?);
    tracer.check_index(index, len).map(|()| Value::unit())
} })]
#[track_caller]
pub fn check_index(index: usize, len: usize) {
    #[cold]
    #[inline(never)]
    #[track_caller]
    fn fail(index: usize, len: usize) -> ! {
        panic!("{}", vicugna_ir::Message::OutOfBounds.text(&[index as u64, len as u64]))
    }
    if index >= len {
        fail(index, len);
    }
}

/// A place in a buffer. Offsets from it are in bytes.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Memory {
    /// To the tracer this is the buffer itself, which has no address to compute with.
    buffer: *mut u8,
    /// The offset of the place. It is the constant 0 for a parameter, and so costs nothing there.
    pub(super) start: usize,
}

/// The start of a buffer, as the tracer holds it.
pub(super) fn traced(buffer: Value) -> Value {
    Value::structure([("buffer", buffer), ("start", Value::scalar(0usize))])
}

/// The buffer and the whole offset, for arguments that start with a [`Memory`] and an offset from it.
pub(super) fn place(tracer: &mut Tracer, arguments: &[Value]) -> Traced<[Value; 2]> {
    let start = tracer.field(&arguments[0], "start")?;
    let start = tracer.operand(&start)?;
    let offset = tracer.operand(&arguments[1])?;
    let whole = tracer.unchecked(BinaryOp::Add, start, offset);
    Ok([tracer.field(&arguments[0], "buffer")?, Value::scalar(whole)])
}

/// The twin of [`Memory::skip`].
pub(super) fn skipped(tracer: &mut Tracer, arguments: &[Value]) -> Traced<Value> {
    let [buffer, start] = place(tracer, arguments)?;
    Ok(Value::structure([("buffer", buffer), ("start", start)]))
}

fn element<T: Element>(tracer: &mut Tracer, arguments: &[Value]) -> Traced<Value> {
    let [buffer, offset] = place(tracer, arguments)?;
    tracer.element_at(&buffer, &offset, T::layout())
}

#[device]
impl Memory {
    #[host]
    #[inline(always)]
    pub fn at<T>(start: *const T) -> Self {
        Self { buffer: start.cast_mut().cast(), start: 0 }
    }

    #[host]
    #[inline(always)]
    pub fn at_address(address: u64) -> Self {
        Self::at(ptr::with_exposed_provenance_mut::<u8>(address as usize))
    }

    #[host]
    #[inline(always)]
    pub fn pointer<T>(self, offset: usize) -> *mut T {
        self.buffer.wrapping_add(self.start).wrapping_add(offset).cast()
    }

    /// The place so many bytes further on.
    #[builtin(unsafe { skipped })]
    pub fn skip(self, bytes: usize) -> Self {
        Self { start: self.start + bytes, ..self }
    }

    /// # Safety
    /// The element lies within the buffer and is aligned, and nothing writes it during `'a`.
    #[builtin(unsafe { element::<T> })]
    #[track_caller]
    pub unsafe fn get<'a, T: Element>(self, offset: usize) -> &'a T {
        // SAFETY: the caller vouches for the element.
        unsafe {
            assert_valid::<T, false>(self.pointer(offset));
            &*self.buffer.add(self.start).add(offset).cast()
        }
    }

    /// # Safety
    /// The element lies within the buffer and is aligned, and nothing else uses it during `'a`.
    #[builtin(unsafe { element::<T> })]
    #[track_caller]
    pub unsafe fn get_mut<'a, T: Element>(self, offset: usize) -> &'a mut T {
        // SAFETY: the caller vouches for the element.
        unsafe {
            assert_valid::<T, false>(self.pointer(offset));
            &mut *self.buffer.add(self.start).add(offset).cast()
        }
    }

    /// # Safety
    /// The element lies within the buffer and is aligned, and every thread keeps to the access `A`.
    #[traced_as(unsafe { *self.get::<T>(offset) })]
    #[track_caller]
    pub unsafe fn read<T: Element, A: Access>(self, offset: usize) -> T {
        // SAFETY: the caller vouches for the element. Other threads write it atomically or not at all.
        unsafe {
            if A::IS_CONCURRENT {
                assert_valid::<T, true>(self.pointer(offset));
                T::load_relaxed(self.pointer(offset))
            } else {
                *self.get(offset)
            }
        }
    }

    /// # Safety
    /// The element lies within the buffer and is aligned. Every thread keeps to the access `A`,
    /// which lets this one write it.
    #[traced_as(unsafe { *self.get_mut::<T>(offset) = value; })]
    #[track_caller]
    pub unsafe fn write<T: Element, A: Access>(self, offset: usize, value: T) {
        // SAFETY: the caller vouches for the element. Other threads use it atomically or not at all.
        unsafe {
            if A::IS_CONCURRENT {
                value.store_relaxed(self.pointer(offset))
            } else {
                self.pointer::<T>(offset).write(value)
            }
        }
    }

    #[builtin(unsafe { |tracer, arguments| {
        let place = place(tracer, arguments)?;
        tracer.prefetch(&place)
    } })]
    fn prefetch(self, offset: usize) {
        vicugna_simd::prefetch(self.pointer(offset));
    }

    /// Asks a CPU for the batch after the one at `offset`, if there is one. Its own prefetcher
    /// falls behind a kernel that reads in bursts between long computations.
    #[traced_as(unsafe {})]
    pub fn prefetch_batch<R: SoaField>(self, offset: usize) {
        for line in 0..batch_bytes::<R>() / 64 {
            self.prefetch(offset + batch_bytes::<R>() + 64 * line);
        }
    }

    /// Asks for a later slot of a jagged collection. On a GPU, the rows of a batch share the lines.
    #[traced_as(unsafe {
        for part in 0..R::ROW_BYTES.div_ceil(128) {
            self.prefetch(offset + (BATCH + row) * R::ROW_BYTES + 128 * part);
        }
    })]
    pub fn prefetch_slot<R: SoaField>(self, offset: usize, row: usize) {
        // Narrow lanes pass over a batch several times, and find it in the cache after the first.
        if row == 0 {
            self.prefetch_batch::<R>(offset + 2 * batch_bytes::<R>());
        }
    }
}
