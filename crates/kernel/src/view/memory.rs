//! Unchecked access to a buffer, on which the views are built.

use std::ptr;

use vicugna_ir::trace::{Traced, Tracer, Value};
use vicugna_ir::{ParamKind, Scalar};
use vicugna_macros::device;

use crate::element::validity::assert_valid;
use crate::{Acc, BATCH, Element, LaneIndex, Reader, Record, Writer, batch_bytes};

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

/// The parameters of a view.
pub fn declare(tracer: &mut Tracer, name: &str, kind: ParamKind) -> Value {
    let memory = tracer.param(name, kind);
    let len = tracer.param(&format!("{name}_len"), ParamKind::Scalar(Scalar::U64));
    Value::structure([("memory", memory), ("len", len), ("element", Value::unit())])
}

/// The start of a buffer. Offsets from it are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Memory(*mut u8);

fn element<T: Element>(tracer: &mut Tracer, arguments: &[Value]) -> Traced<Value> {
    tracer.element_at(&arguments[0], &arguments[1], T::layout())
}

/// The safety of every access: it lies within the buffer, is aligned, and races with nothing.
#[device]
impl Memory {
    #[host]
    #[inline(always)]
    pub fn at_address(address: u64) -> Self {
        Self(ptr::with_exposed_provenance_mut(address as usize))
    }

    #[host]
    #[inline(always)]
    pub fn pointer<T>(self, offset: usize) -> *mut T {
        self.0.wrapping_add(offset).cast()
    }

    #[builtin(unsafe { element::<T> })]
    #[track_caller]
    pub unsafe fn get<'a, T: Element>(self, offset: usize) -> &'a T {
        // SAFETY: the caller's.
        unsafe {
            assert_valid::<T, false>(self.pointer(offset));
            &*self.0.add(offset).cast()
        }
    }

    #[builtin(unsafe { element::<T> })]
    #[track_caller]
    pub unsafe fn get_mut<'a, T: Element>(self, offset: usize) -> &'a mut T {
        // SAFETY: the caller's.
        unsafe {
            assert_valid::<T, false>(self.pointer(offset));
            &mut *self.0.add(offset).cast()
        }
    }

    #[builtin(unsafe { |tracer, arguments| tracer.prefetch(arguments) })]
    fn prefetch(self, offset: usize) {
        vicugna_simd::prefetch(self.pointer(offset));
    }

    /// Asks a CPU for the batch after the one at `offset`, if there is one. Its own prefetcher
    /// falls behind a kernel that reads in bursts between long computations.
    #[traced_as(unsafe {})]
    pub fn prefetch_batch<R: Record>(self, offset: usize) {
        for line in 0..batch_bytes::<R>() / 64 {
            self.prefetch(offset + batch_bytes::<R>() + 64 * line);
        }
    }

    /// Asks for a later slot of a jagged collection. On a GPU, the rows of a batch share the lines.
    #[traced_as(unsafe {
        for part in 0..R::BYTES.div_ceil(128) {
            self.prefetch(offset + (BATCH + row) * R::BYTES + 128 * part);
        }
    })]
    pub fn prefetch_slot<R: Record>(self, offset: usize, row: usize) {
        // Narrow lanes pass over a batch several times, and find it in the cache after the first.
        if row == 0 {
            self.prefetch_batch::<R>(offset + 2 * batch_bytes::<R>());
        }
    }

    /// Every lane from `row` of the batch at `offset`, active or not.
    #[builtin(unsafe { |tracer, arguments| tracer.read_row(arguments, &R::row_layout(), BATCH) })]
    pub unsafe fn load_all<R: Record, A: Acc>(self, offset: usize, row: usize) -> R::Lanes<A> {
        // SAFETY: the caller's.
        R::load::<A>(&mut unsafe { Reader::new::<R>(self.pointer(offset), row, A::LANES, None) })
    }

    /// One row of the batch at `offset`.
    #[builtin(unsafe { |tracer, arguments| tracer.read_row(arguments, &R::row_layout(), BATCH) })]
    pub unsafe fn load_row<R: Record>(self, offset: usize, row: usize) -> R {
        // SAFETY: the caller's.
        R::get(&mut unsafe { Reader::new::<R>(self.pointer(offset), row, 1, None) })
    }

    /// The counterpart of [`Self::load_row`].
    #[builtin(unsafe { |tracer, arguments| tracer.write_row(arguments, &R::row_layout(), BATCH) })]
    pub unsafe fn store_row<R: Record>(self, offset: usize, row: usize, value: R) {
        // SAFETY: the caller's.
        value.set(&mut unsafe { Writer::new::<R>(self.pointer(offset), row, 1, None) });
    }

    /// The active lanes from `row` of the batch at `offset`.
    #[builtin(unsafe { |tracer, arguments| tracer.read_row(arguments, &R::row_layout(), BATCH) })]
    pub unsafe fn load<R: Record, A: Acc>(
        self,
        offset: usize,
        row: usize,
        lanes: LaneIndex<A>,
    ) -> R::Lanes<A> {
        // SAFETY: the caller's.
        unsafe {
            if lanes.is_whole() {
                return self.load_all::<R, A>(offset, row);
            }
            let active = Some(lanes.first..lanes.end);
            R::load::<A>(&mut Reader::new::<R>(self.pointer(offset), row, A::LANES, active))
        }
    }

    /// The counterpart of [`Self::load`].
    #[builtin(unsafe { |tracer, arguments| tracer.write_row(arguments, &R::row_layout(), BATCH) })]
    pub unsafe fn store<R: Record, A: Acc>(
        self,
        offset: usize,
        row: usize,
        lanes: LaneIndex<A>,
        value: R::Lanes<A>,
    ) {
        let batch = self.pointer(offset);
        // SAFETY: the caller's.
        unsafe {
            // Two calls, so that the common one is compiled without a test per column.
            if lanes.is_whole() {
                R::store::<A>(value, &mut Writer::new::<R>(batch, row, A::LANES, None));
            } else {
                let active = Some(lanes.first..lanes.end);
                R::store::<A>(value, &mut Writer::new::<R>(batch, row, A::LANES, active));
            }
        }
    }
}
