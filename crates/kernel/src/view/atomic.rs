//! Views that any thread can write anywhere.

use std::marker::PhantomData;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use vicugna_ir::AtomicOp;
use vicugna_macros::device;

use super::memory::Memory;
use super::plain::offset;
use crate::Number;

/// An integer or a float of 32 or 64 bits.
pub trait Atomic: Number {
    /// # Safety
    /// `at` is valid and aligned, and every concurrent access to it is atomic.
    #[doc(hidden)]
    unsafe fn atomic(op: AtomicOp, at: *mut Self, operand: Self) -> Self;
}

macro_rules! atomics {
    ($($ty:ident: $atomic:ident, $add:expr;)*) => {$(
        impl Atomic for $ty {
            #[inline(always)]
            unsafe fn atomic(op: AtomicOp, at: *mut Self, operand: Self) -> Self {
                // SAFETY: the caller's; the atomic type has the size of `Self`.
                let cell = unsafe { $atomic::from_ptr(at.cast()) };
                let bits = operand.to_word() as _;
                let add: Option<fn(Self, Self) -> Self> = $add;
                let old = match (op, add) {
                    (AtomicOp::Load, _) => cell.load(Relaxed),
                    (AtomicOp::Store, _) => {
                        cell.store(bits, Relaxed);
                        bits
                    }
                    (AtomicOp::Add, None) => cell.fetch_add(bits, Relaxed),
                    (AtomicOp::Add, Some(add)) => {
                        let sum = |old| Some(add(Self::from_word(old as u64), operand).to_word() as _);
                        cell.fetch_update(Relaxed, Relaxed, sum).unwrap_or_else(|old| old)
                    }
                };
                Self::from_word(old.into())
            }
        }
    )*};
}

atomics! {
    u32: AtomicU32, None;
    i32: AtomicU32, None;
    u64: AtomicU64, None;
    i64: AtomicU64, None;
    usize: AtomicU64, None;
    f32: AtomicU32, Some(|a, b| a + b);
    f64: AtomicU64, Some(|a, b| a + b);
}

/// Reads and writes any element of a buffer, from any thread.
///
/// Each access is a relaxed atomic one: a race gives a stale value, never undefined behaviour.
#[derive(Clone, Copy, Debug)]
pub struct AtomicView<'a, T> {
    memory: Memory,
    len: usize,
    element: PhantomData<&'a T>,
}

super::view_param!(AtomicView<Atomic>: Atomic);

#[device]
impl Memory {
    #[builtin(|t, a| t.atomic(AtomicOp::Load, T::TYPE, a))]
    unsafe fn atomic_load<T: Atomic>(self, offset: usize) -> T {
        // SAFETY: the caller's.
        unsafe { T::atomic(AtomicOp::Load, self.pointer(offset), T::default()) }
    }

    #[builtin(|t, a| t.atomic(AtomicOp::Store, T::TYPE, a))]
    unsafe fn atomic_store<T: Atomic>(self, offset: usize, value: T) -> T {
        // SAFETY: the caller's.
        unsafe { T::atomic(AtomicOp::Store, self.pointer(offset), value) }
    }

    #[builtin(|t, a| t.atomic(AtomicOp::Add, T::TYPE, a))]
    unsafe fn atomic_add<T: Atomic>(self, offset: usize, value: T) -> T {
        // SAFETY: the caller's.
        unsafe { T::atomic(AtomicOp::Add, self.pointer(offset), value) }
    }
}

#[device]
impl<T: Atomic> AtomicView<'_, T> {
    /// Reads an element.
    #[track_caller]
    pub fn get(&self, index: usize) -> T {
        // SAFETY: `offset` checks the index, and the launch uses this buffer only atomically.
        unsafe { self.memory.atomic_load(offset::<T>(index, self.len)) }
    }

    /// Overwrites an element.
    #[track_caller]
    pub fn set(&self, index: usize, value: T) {
        // SAFETY: as in `get`.
        unsafe { self.memory.atomic_store(offset::<T>(index, self.len), value) };
    }

    /// Adds to an element, and returns its old value. Integers wrap.
    #[track_caller]
    pub fn fetch_add(&self, index: usize, value: T) -> T {
        // SAFETY: as in `get`.
        unsafe { self.memory.atomic_add(offset::<T>(index, self.len), value) }
    }
}
