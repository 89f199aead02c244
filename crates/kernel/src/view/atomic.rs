//! Atomic operations, and the view that any thread can write anywhere.

use std::marker::PhantomData;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use vicugna_ir::{AtomicOp, fold};
use vicugna_macros::device;

use super::memory::Memory;
use super::plain::offset;
use crate::element::validity::assert_valid;
use crate::{Element, Number};

/// An integer or a float of 32 or 64 bits.
#[diagnostic::on_unimplemented(
    message = "there are no atomics on `{Self}`",
    note = "they need an integer or a float of 32 or 64 bits"
)]
pub trait Atomic: Number {
    #[doc(hidden)]
    const ZEROED: Self;

    /// What an operation leaves in memory that held `self`.
    #[doc(hidden)]
    fn after(self, op: AtomicOp, operands: [Self; 2]) -> Self;

    /// # Safety
    /// `at` is valid and aligned, and every concurrent access to it is atomic.
    #[doc(hidden)]
    unsafe fn atomic(op: AtomicOp, at: *mut Self, operands: [Self; 2]) -> Self;
}

/// An integer of 32 or 64 bits.
pub trait AtomicInteger: Atomic {}

macro_rules! atomics {
    ($($ty:ident: $atomic:ident, $add:path;)*) => {$(
        impl Atomic for $ty {
            const ZEROED: $ty = 0 as $ty;

            #[inline(always)]
            fn after(self, op: AtomicOp, operands: [Self; 2]) -> Self {
                match op {
                    AtomicOp::Add => $add(self, operands[0]),
                    AtomicOp::Min => self.min(operands[0]),
                    AtomicOp::Max => self.max(operands[0]),
                    _ => Self::from_word(fold::atomic(op, self.constant(), &operands.map(Self::constant)).bits()),
                }
            }

            #[inline(always)]
            unsafe fn atomic(op: AtomicOp, at: *mut Self, operands: [Self; 2]) -> Self {
                // SAFETY: the caller's; the atomic type has the size of `Self`.
                let cell = unsafe { $atomic::from_ptr(at.cast()) };
                let bits = operands[0].to_word() as _;
                let old = match op {
                    AtomicOp::Load => cell.load(Relaxed),
                    AtomicOp::Store | AtomicOp::Swap => cell.swap(bits, Relaxed),
                    AtomicOp::Add if !Self::TYPE.is_float() => cell.fetch_add(bits, Relaxed),
                    AtomicOp::CompareAndSwap => cell.compare_exchange(bits, operands[1].to_word() as _, Relaxed, Relaxed).unwrap_or_else(|old| old),
                    _ => {
                        // An update that changes nothing need not take the cache line.
                        let new = |old| Some(Self::from_word(old as u64).after(op, operands).to_word() as _).filter(|new| *new != old);
                        cell.fetch_update(Relaxed, Relaxed, new).unwrap_or_else(|old| old)
                    }
                };
                Self::from_word(old.into())
            }
        }
    )*};
}

atomics! {
    u32: AtomicU32, u32::wrapping_add;
    i32: AtomicU32, i32::wrapping_add;
    u64: AtomicU64, u64::wrapping_add;
    i64: AtomicU64, i64::wrapping_add;
    usize: AtomicU64, usize::wrapping_add;
    f32: AtomicU32, std::ops::Add::add;
    f64: AtomicU64, std::ops::Add::add;
}

impl AtomicInteger for u32 {}
impl AtomicInteger for i32 {}
impl AtomicInteger for u64 {}
impl AtomicInteger for i64 {}
impl AtomicInteger for usize {}

/// The safety of every access: it lies within the buffer and is aligned. Other threads of the CPU
/// access the buffer only atomically, and not at all if it is `SHARED`.
#[device]
impl Memory {
    /// The operation `AtomicOp::ALL[OP]`, with as many of the operands as it takes.
    #[builtin(unsafe { |tracer, arguments| {
        let op = AtomicOp::ALL[OP];
        tracer.atomic(op, T::TYPE, &arguments[..2 + op.arity()])
    } })]
    pub(super) unsafe fn atomic<T: Atomic, const OP: usize, const SHARED: bool>(
        self,
        offset: usize,
        a: T,
        b: T,
    ) -> T {
        let (op, at) = (AtomicOp::ALL[OP], self.pointer::<T>(offset));
        // SAFETY: the caller's.
        unsafe {
            if SHARED { at.replace(at.read().after(op, [a, b])) } else { T::atomic(op, at, [a, b]) }
        }
    }

    #[traced_as(unsafe { *self.get::<T>(offset) })]
    #[track_caller]
    pub(super) unsafe fn read<T: Element, const SHARED: bool>(self, offset: usize) -> T {
        // SAFETY: the caller's.
        unsafe {
            if SHARED {
                *self.get::<T>(offset)
            } else {
                assert_valid::<T, true>(self.pointer(offset));
                T::load_relaxed(self.pointer(offset))
            }
        }
    }

    #[traced_as(unsafe { *self.get_mut::<T>(offset) = value; })]
    #[track_caller]
    pub(crate) unsafe fn write<T: Element, const SHARED: bool>(self, offset: usize, value: T) {
        // SAFETY: the caller's.
        unsafe {
            if SHARED {
                self.pointer::<T>(offset).write(value)
            } else {
                value.store_relaxed(self.pointer(offset))
            }
        }
    }
}

/// Gives `get`, `set` and the atomics to a view that has a `memory` and a checked `offset` into it.
macro_rules! accesses {
    ($view:ident, $shared:literal) => {
        #[device]
        impl<T: Element> $view<'_, T> {
            /// Reads an element. In a race with a write, each of its numbers is the old or the new.
            #[track_caller]
            pub fn get(&self, index: usize) -> T {
                // SAFETY: `offset` checks the index, and this type is the only way to the memory.
                unsafe { self.memory.read::<T, $shared>(self.offset(index)) }
            }

            /// Overwrites an element.
            #[track_caller]
            pub fn set(&self, index: usize, value: T) {
                // SAFETY: as in `get`.
                unsafe { self.memory.write::<T, $shared>(self.offset(index), value) }
            }
        }

        #[device]
        impl<T: Atomic> $view<'_, T> {
            #[track_caller]
            fn apply<const OP: usize>(&self, index: usize, a: T, b: T) -> T {
                // SAFETY: as in `get`.
                unsafe { self.memory.atomic::<T, OP, $shared>(self.offset(index), a, b) }
            }

            /// Reads an element that other threads may be writing with atomics.
            #[track_caller]
            pub fn load(&self, index: usize) -> T {
                self.apply::<{ AtomicOp::Load as usize }>(index, T::ZEROED, T::ZEROED)
            }

            /// Overwrites an element that other threads may be using with atomics.
            #[track_caller]
            pub fn store(&self, index: usize, value: T) {
                self.apply::<{ AtomicOp::Store as usize }>(index, value, value);
            }

            /// Stores `new` if the element has the bits of `expected`. Returns its old value.
            #[track_caller]
            pub fn compare_and_swap(&self, index: usize, expected: T, new: T) -> T {
                self.apply::<{ AtomicOp::CompareAndSwap as usize }>(index, expected, new)
            }
        }

        super::atomic::accesses! { $view<Atomic>:
            "Overwrites an element." swap = Swap,
            "Adds to an element; integers wrap." fetch_add = Add,
            "Subtracts from an element; integers wrap." fetch_sub = Sub,
            "Keeps the lesser of an element and `value`." fetch_min = Min,
            "Keeps the greater of an element and `value`." fetch_max = Max
        }

        super::atomic::accesses! { $view<AtomicInteger>:
            "Keeps the bits that `value` has too." fetch_and = And,
            "Sets the bits that `value` has." fetch_or = Or,
            "Flips the bits that `value` has." fetch_xor = Xor,
            "Adds one, or goes to 0 from `value` and above." fetch_increment = Increment,
            "Subtracts one, or goes to `value` from 0 and from above `value`." fetch_decrement = Decrement
        }
    };
    ($view:ident<$bound:ident>: $($doc:literal $method:ident = $op:ident),*) => {
        #[device]
        impl<T: $bound> $view<'_, T> {$(
            #[doc = concat!($doc, " Returns the element's old value.")]
            #[track_caller]
            pub fn $method(&self, index: usize, value: T) -> T {
                self.apply::<{ AtomicOp::$op as usize }>(index, value, value)
            }
        )*}
    };
}

pub(super) use accesses;

/// Reads and writes any element of a buffer, from any thread.
///
/// A race gives a stale value, never undefined behaviour. Atomics are relaxed.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct AtomicView<'a, T> {
    pub(super) memory: Memory,
    pub(super) len: usize,
    pub(super) element: PhantomData<&'a T>,
}

#[device]
impl<'a, T: Element> AtomicView<'a, T> {
    #[track_caller]
    fn offset(&self, index: usize) -> usize {
        offset::<T>(index, self.len)
    }

    /// The same memory in chunks of `N` elements, without those that fill none. A GPU accesses a
    /// chunk 16 bytes at a time.
    pub fn chunks<const N: usize>(&self) -> AtomicView<'a, [T; N]> {
        AtomicView { memory: self.memory, len: self.len / N, element: PhantomData }
    }
}

super::view_param!(AtomicView<Element>: Atomic);
accesses!(AtomicView, false);
