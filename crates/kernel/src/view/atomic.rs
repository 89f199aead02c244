//! Atomic operations, and the views that any thread can write anywhere.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use vicugna_ir::{AtomicOp, fold};
use vicugna_macros::device;

use super::access::{self, Access, Scope};
use super::layout::ElementLayout;
use super::memory::Memory;
use super::{View, ViewIndex};
use crate::Number;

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

#[device]
impl Memory {
    /// The operation `AtomicOp::ALL[OP]`, with as many of the operands as it takes.
    ///
    /// # Safety
    /// The number lies within the buffer and is aligned, and every thread keeps to the access `A`.
    #[builtin(unsafe { |tracer, arguments| {
        let op = AtomicOp::ALL[OP];
        let place = super::memory::place(tracer, arguments)?;
        tracer.atomic(op, T::TYPE, &[&place, &arguments[2..2 + op.arity()]].concat())
    } })]
    pub(super) unsafe fn atomic<T: Atomic, const OP: usize, A: Access>(
        self,
        offset: usize,
        a: T,
        b: T,
    ) -> T {
        let op = AtomicOp::ALL[OP];
        let at = self.pointer::<T>(offset);
        // SAFETY: the caller vouches for the place. Other threads use it atomically or not at all.
        unsafe {
            if A::IS_CONCURRENT {
                T::atomic(op, at, [a, b])
            } else {
                at.replace(at.read().after(op, [a, b]))
            }
        }
    }
}

#[device]
impl<T, L: ElementLayout, S: Scope> View<'_, T, L, access::Atomic<S>> {
    /// Reads an element. In a race with a write, each of its numbers is the old or the new.
    #[track_caller]
    pub fn get<I: ViewIndex<Self>>(&self, index: I) -> I::Item {
        // SAFETY: the index is checked, and every view of the element has this access.
        unsafe { self.memory().read::<I::Item, access::Atomic<S>>(index.offset_in(self)) }
    }

    /// Overwrites an element.
    #[track_caller]
    pub fn set<I: ViewIndex<Self>>(&self, index: I, value: I::Item) {
        // SAFETY: the index is checked, and every view of the element has this access.
        unsafe { self.memory().write::<I::Item, access::Atomic<S>>(index.offset_in(self), value) }
    }

    #[track_caller]
    fn apply<const OP: usize, I: ViewIndex<Self, Item: Atomic>>(
        &self,
        index: I,
        a: I::Item,
        b: I::Item,
    ) -> I::Item {
        let offset = index.offset_in(self);
        // SAFETY: the index is checked, and every view of the element has this access.
        unsafe { self.memory().atomic::<I::Item, OP, access::Atomic<S>>(offset, a, b) }
    }

    /// Reads an element that other threads may be writing with atomics.
    #[track_caller]
    pub fn load<I: ViewIndex<Self, Item: Atomic>>(&self, index: I) -> I::Item {
        let unused = <I::Item as Atomic>::ZEROED;
        self.apply::<{ AtomicOp::Load as usize }, I>(index, unused, unused)
    }

    /// Overwrites an element that other threads may be using with atomics.
    #[track_caller]
    pub fn store<I: ViewIndex<Self, Item: Atomic>>(&self, index: I, value: I::Item) {
        self.apply::<{ AtomicOp::Store as usize }, I>(index, value, value);
    }

    /// Stores `new` if the element has the bits of `expected`. Returns its old value.
    #[track_caller]
    pub fn compare_and_swap<I: ViewIndex<Self, Item: Atomic>>(
        &self,
        index: I,
        expected: I::Item,
        new: I::Item,
    ) -> I::Item {
        self.apply::<{ AtomicOp::CompareAndSwap as usize }, I>(index, expected, new)
    }
}

/// Gives atomic views the operations that take one operand.
macro_rules! updates {
    ($($doc:literal $method:ident = $op:ident for $bound:ident,)*) => {
        #[device]
        impl<T, L: ElementLayout, S: Scope> View<'_, T, L, access::Atomic<S>> {$(
            #[doc = concat!($doc, " Returns the element's old value.")]
            #[track_caller]
            pub fn $method<I: ViewIndex<Self, Item: $bound>>(&self, index: I, value: I::Item) -> I::Item {
                self.apply::<{ AtomicOp::$op as usize }, I>(index, value, value)
            }
        )*}
    };
}

updates! {
    "Overwrites an element." swap = Swap for Atomic,
    "Adds to an element; integers wrap." fetch_add = Add for Atomic,
    "Subtracts from an element; integers wrap." fetch_sub = Sub for Atomic,
    "Keeps the lesser of an element and `value`." fetch_min = Min for Atomic,
    "Keeps the greater of an element and `value`." fetch_max = Max for Atomic,
    "Keeps the bits that `value` has too." fetch_and = And for AtomicInteger,
    "Sets the bits that `value` has." fetch_or = Or for AtomicInteger,
    "Flips the bits that `value` has." fetch_xor = Xor for AtomicInteger,
    "Adds one, or goes to 0 from `value` and above." fetch_increment = Increment for AtomicInteger,
    "Subtracts one, or goes to `value` from 0 and from above `value`." fetch_decrement = Decrement for AtomicInteger,
}
