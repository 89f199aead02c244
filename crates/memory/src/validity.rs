//! The host's checks of elements that have a `bool` or an enum in them.

use vicugna_kernel::__private::check_elements;
use vicugna_kernel::Element;
use vicugna_runtime::Error;

/// Succeeds if memory that is all zeros holds a valid `T`.
pub(crate) fn check_zeros<T: Element>() -> Result<(), Error> {
    if T::ZERO_IS_VALID {
        Ok(())
    } else {
        Err(Error::ZeroIsInvalid { element: std::any::type_name::<T>() })
    }
}

/// Returns `first` if the `len` elements from there on are valid.
///
/// # Safety
/// They are aligned, the host can read them, and nothing writes them meanwhile.
pub(crate) unsafe fn validated<T: Element>(first: *mut T, len: usize) -> Result<*mut T, Error> {
    // SAFETY: `check_elements` has the conditions of this function.
    unsafe { check_elements::<T, false>(first, len) }.map_err(Error::InvalidValue)?;
    Ok(first)
}
