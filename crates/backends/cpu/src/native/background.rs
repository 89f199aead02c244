//! When to compile, and how to do that beside a program that may end or fork at any time.

use std::ffi::c_int;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::Duration;
use std::{process, thread};

use vicugna_gang::{Llvm, LlvmError};
use vicugna_runtime::lock;

/// The work that a kernel must have done before LLVM is loaded for it, and before it is compiled once
/// LLVM has been. Each is about what that step takes.
pub const TO_LOAD: Duration = Duration::from_millis(30);
const TO_COMPILE: Duration = Duration::from_millis(10);
/// LLVM recurses deeply.
const STACK_BYTES: usize = 64 << 20;

/// Counts a kernel's work until it is worth compiling.
#[derive(Default)]
pub struct Wait {
    nanoseconds: AtomicU64,
    /// A longer wait than the usual, or zero.
    extended_to: AtomicU64,
    is_over: AtomicBool,
}

impl Wait {
    /// Counts some work. It is true only once, when there has been enough.
    pub fn is_over_after(&self, time: Duration) -> bool {
        if self.is_over.load(Relaxed) {
            return false;
        }
        let usual = if Llvm::has_been_sought() { TO_COMPILE } else { TO_LOAD };
        let needed = self.extended_to.load(Relaxed).max(usual.as_nanos() as u64);
        let time = time.as_nanos() as u64;
        self.nanoseconds.fetch_add(time, Relaxed) + time >= needed
            && !self.is_over.swap(true, Relaxed)
    }

    /// Waits again until there has been this much work in all. It is false if there has been already.
    pub fn extend_to(&self, time: Duration) -> bool {
        let needed = time.as_nanos() as u64;
        let is_longer = self.nanoseconds.load(Relaxed) < needed;
        if is_longer {
            self.extended_to.store(needed, Relaxed);
            self.is_over.store(false, Relaxed);
        }
        is_longer
    }
}

/// Runs `job` on a thread of its own. If none can be started, the kernel stays as it is.
pub fn spawn(job: impl FnOnce() + Send + 'static) {
    let _ = thread::Builder::new().name("vicugna-llvm".into()).stack_size(STACK_BYTES).spawn(job);
}

/// Held while LLVM's code runs.
static IN_USE: Mutex<()> = Mutex::new(());
static IS_EXITING: AtomicBool = AtomicBool::new(false);
/// The process that has used LLVM. A child of `fork` may have inherited it in the middle of a call.
static OWNER: AtomicU32 = AtomicU32::new(0);

fn is_owner() -> bool {
    OWNER
        .compare_exchange(0, process::id(), SeqCst, SeqCst)
        .err()
        .is_none_or(|owner| owner == process::id())
}

/// Loads LLVM and calls `work` with it. It gives nothing in a process that is ending, or that has inherited LLVM.
pub fn with_llvm<T>(
    work: impl FnOnce(&Llvm) -> Result<T, LlvmError>,
) -> Result<Option<T>, LlvmError> {
    unsafe extern "C" {
        safe fn atexit(callback: extern "C" fn()) -> c_int;
    }
    if !is_owner() {
        return Ok(None);
    }
    let _in_use = lock(&IN_USE);
    if IS_EXITING.load(SeqCst) {
        return Ok(None);
    }
    let llvm = Llvm::get()?;
    // Handlers run in reverse, so this one comes before the destructors that loading and earlier
    // compilations have registered.
    atexit(finish);
    if IS_EXITING.load(SeqCst) { Ok(None) } else { work(llvm).map(Some) }
}

/// Waits until LLVM is idle, and keeps it so. Its destructors would otherwise run under a compilation.
extern "C" fn finish() {
    IS_EXITING.store(true, SeqCst);
    if OWNER.load(SeqCst) == process::id() {
        drop(lock(&IN_USE));
    }
}

/// Has the main thread wait for LLVM as it ends. A thread's own destructors run before any handler of `exit`,
/// even one that LLVM registers in the middle of its first compilation. The loader calls this.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static WATCH_FOR_EXIT: extern "C" fn() = {
    struct Watch;
    impl Drop for Watch {
        fn drop(&mut self) {
            finish();
        }
    }
    thread_local!(static WATCH: Watch = const { Watch });

    extern "C" fn watch() {
        // Another thread may load Vicugna as a shared library, and end long before the process.
        // SAFETY: the call has no arguments, and cannot fail.
        let thread = unsafe { libc::syscall(libc::SYS_gettid) };
        if u32::try_from(thread) == Ok(process::id()) {
            WATCH.with(|_| ());
        }
    }
    watch
};
