//! Makes a Python function of a kernel. It takes the arrays of NumPy, CuPy, PyTorch and JAX where they are,
//! and returns arrays of the same library.
//!
//! [`with_arrays!`] starts a [`Call`]. `python/template` is a whole project, and `docs/python.md` explains it.

mod argument;
mod call;
mod consumer;
mod devices;
mod error;
mod import;
mod output;
mod wait;

pub use argument::Argument;
pub use call::Call;
pub use error::to_exception;
pub use vicugna_dlpack::{Export, Item, Scalar};

/// Chooses a device for some arguments of a Python function, and evaluates an expression with a [`Call`] on it.
///
/// `with_arrays!(py, [x, y], backend, call => …)` takes `x` and `y` as `&Bound<PyAny>`, and binds the same
/// names to [`Argument`]s. `backend` is an `Option<&str>` such as `"serial"` or `"cuda:1"`. With `None`, the
/// call runs where the arrays are. The expression is compiled twice: for CPUs and for GPUs.
#[macro_export]
macro_rules! with_arrays {
    ($py:expr, [$($name:ident),* $(,)?], $backend:expr, $call:ident => $body:expr) => {{
        let offers = [$($crate::__private::Offer::new(stringify!($name), $name)?),*];
        $crate::__private::with_device!($crate::__private::choose(&offers, $backend)?, device => {
            let ($call, [$($name),*]) = $crate::Call::start($py, &device, offers)?;
            $body
        })
    }};
}

#[doc(hidden)]
pub mod __private {
    pub use vicugna::with_device;

    pub use crate::devices::choose;
    pub use crate::import::Offer;
}
