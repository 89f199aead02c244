//! Checks that memory holds valid `bool`s and enums. For other elements they compile to nothing.
//!
//! Safe code leaves only zeros and valid values in a buffer. Shared memory starts with any bits,
//! and another library may write any.

use vicugna_ir::trace::InvalidValue;

use super::Element;

/// Checks the `len` elements from `first` on.
///
/// # Safety
/// They are aligned and can be read. Nothing writes them meanwhile, or if `ATOMIC` only atomically.
#[inline(always)]
pub unsafe fn check_elements<T: Element, const ATOMIC: bool>(
    first: *const T,
    len: usize,
) -> Result<(), InvalidValue> {
    if T::ANY_BITS_ARE_VALID {
        return Ok(());
    }
    // SAFETY: each is one of the `len` elements that can be read.
    (0..len).try_for_each(|i| unsafe { T::check::<ATOMIC>(first.add(i)) })
}

/// Fails the kernel unless `at` holds a valid value.
///
/// # Safety
/// It is aligned and can be read. Nothing writes it meanwhile, or if `ATOMIC` only atomically.
#[inline(always)]
#[track_caller]
pub(crate) unsafe fn assert_valid<T: Element, const ATOMIC: bool>(at: *const T) {
    if !T::ANY_BITS_ARE_VALID
        // SAFETY: `Element::check` has the conditions of this function.
        && let Err(invalid) = unsafe { T::check::<ATOMIC>(at) }
    {
        fail(invalid);
    }
}

/// Fails the kernel unless a slice can be made of `len` elements of a buffer. They are zeros or
/// valid, so this reads them only if zero is not valid.
///
/// # Safety
/// They are aligned and can be read, and nothing writes them meanwhile.
#[inline(always)]
#[track_caller]
pub(crate) unsafe fn assert_valid_slice<T: Element>(first: *const T, len: usize) {
    if !T::ZERO_IS_VALID
        // SAFETY: `check_elements` has the conditions of this function.
        && let Err(invalid) = unsafe { check_elements::<T, false>(first, len) }
    {
        fail(invalid);
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn fail(invalid: InvalidValue) -> ! {
    panic!("{invalid}")
}
