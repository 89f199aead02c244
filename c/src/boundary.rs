//! What every function does at the boundary with C: it checks pointers, and turns errors and panics into a result.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use vicugna::Error;
use vicugna_arrays::ArrayError;

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// How a call ended. Unless it is OK, `vicugna_error_message` says why.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub enum Outcome {
    Ok,
    /// An argument is wrong, or has a wrong value.
    WrongArgument,
    /// Anything else, such as a missing driver or a lack of memory.
    Failed,
}

/// Why this thread's last failed call has failed. The text lasts until the next one does.
#[unsafe(no_mangle)]
pub extern "C" fn vicugna_error_message() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of a function, so that no panic leaves it.
pub fn guarded(body: impl FnOnce() -> Result<(), ArrayError>) -> Outcome {
    let (outcome, text) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return Outcome::Ok,
        Ok(Err(error)) if is_of_argument(&error) => (Outcome::WrongArgument, error.to_string()),
        Ok(Err(error)) => (Outcome::Failed, error.to_string()),
        Err(_) => (Outcome::Failed, "Vicugna has panicked; see standard error".to_owned()),
    };
    // A thread that is ending has no message any more.
    let _ = MESSAGE.try_with(|message| message.replace(CString::new(text).unwrap_or_default()));
    outcome
}

fn is_of_argument(error: &ArrayError) -> bool {
    match error {
        ArrayError::Argument(_) => true,
        ArrayError::Other(cause) => matches!(
            cause.downcast_ref(),
            Some(
                Error::Overlap
                    | Error::NoStreams(_)
                    | Error::UnknownBackend { .. }
                    | Error::NoSuchDevice { .. }
            )
        ),
    }
}

fn null(name: &str) -> ArrayError {
    ArrayError::Argument(format!("`{name}` is null"))
}

/// # Safety
/// The pointer is null, or valid for `'a`.
pub unsafe fn given<'a, T>(name: &str, pointer: *const T) -> Result<&'a T, ArrayError> {
    // SAFETY: the caller vouches for the pointer.
    unsafe { pointer.as_ref() }.ok_or_else(|| null(name))
}

/// Stores what `make` gives, unless `place` is null.
///
/// # Safety
/// The pointer is null, or can be written.
pub unsafe fn put<T>(
    name: &str,
    place: *mut T,
    make: impl FnOnce() -> Result<T, ArrayError>,
) -> Result<(), ArrayError> {
    if place.is_null() {
        return Err(null(name));
    }
    let value = make()?;
    // SAFETY: the caller vouches for the pointer.
    unsafe { place.write(value) };
    Ok(())
}

/// # Safety
/// The pointer is null, or is a C string that lasts for `'a`.
pub unsafe fn optional_text<'a>(
    name: &str,
    pointer: *const c_char,
) -> Result<Option<&'a str>, ArrayError> {
    if pointer.is_null() {
        return Ok(None);
    }
    // SAFETY: the caller vouches for the string.
    let text = unsafe { CStr::from_ptr(pointer) }.to_str();
    text.map(Some).map_err(|_| ArrayError::Argument(format!("`{name}` is not UTF-8")))
}

/// # Safety
/// The pointer is null, or is a C string that lasts for `'a`.
pub unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Result<&'a str, ArrayError> {
    // SAFETY: the two functions have one contract.
    unsafe { optional_text(name, pointer) }?.ok_or_else(|| null(name))
}

/// A value that C holds by a pointer, until [`destroy`].
pub fn handle<T>(value: T) -> *mut T {
    Box::into_raw(Box::new(value))
}

/// # Safety
/// The pointer is null, or comes from [`handle`] and is not used again.
pub unsafe fn destroy<T>(handle: *mut T) {
    guarded(|| {
        if !handle.is_null() {
            // SAFETY: the caller vouches that it is a box.
            drop(unsafe { Box::from_raw(handle) });
        }
        Ok(())
    });
}
