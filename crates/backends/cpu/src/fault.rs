//! Turns a kernel's panic into an error.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use vicugna_kernel::launch::Progress;
use vicugna_runtime::{Error, Fault, panic_message};

thread_local! {
    static IN_KERNEL: Cell<bool> = const { Cell::new(false) };
    static LOCATION: Cell<Option<(String, u32)>> = const { Cell::new(None) };
}

/// Only a hook learns where a panic happened. Panics outside kernels go to the hook before it.
fn install_hook() {
    static INSTALLED: Once = Once::new();
    if cfg!(panic = "unwind") && !std::thread::panicking() {
        INSTALLED.call_once(|| {
            let outer = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                if IN_KERNEL.get() {
                    LOCATION.set(info.location().map(|at| (at.file().to_owned(), at.line())));
                } else {
                    outer(info);
                }
            }));
        });
    }
}

pub fn catch(kernel: &'static str, run: impl FnOnce()) -> Result<(), Error> {
    install_hook();
    IN_KERNEL.set(true);
    // What a failed kernel leaves half written is poisoned.
    let outcome = panic::catch_unwind(AssertUnwindSafe(run));
    IN_KERNEL.set(false);
    let progress = Progress::take();
    outcome.map_err(|payload| {
        let location = LOCATION.take();
        Error::Kernel(Fault {
            kernel,
            called_from: progress.and_then(|progress| progress.caller_of(location.as_ref())),
            elements: progress.map_or(0..0, |progress| progress.elements()),
            location,
            message: panic_message(&*payload),
        })
    })
}
