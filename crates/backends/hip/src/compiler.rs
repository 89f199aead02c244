//! hiprtc.

use std::ffi::{CStr, CString, c_char};
use std::ptr;

use vicugna_runtime::{DiskCache, Error};

use crate::sys::{Compiler, HIPRTC_SUCCESS, hiprtcProgram, hiprtcResult};

/// As CUDA's, these leave NaN and the infinities alone.
const FAST_MATH: [&str; 3] = [
    // ROCm 6.0 knows only this spelling, which later ones keep.
    "-fcuda-approx-transcendentals",
    "-fgpu-flush-denormals-to-zero",
    "-fno-hip-fp32-correctly-rounded-divide-sqrt",
];

/// Compiles HIP C++ to a code object for an architecture, such as `gfx90a`. This needs no GPU.
pub fn compile(source: &str, name: &str, architecture: &str) -> Result<Vec<u8>, Error> {
    let refused = |log: String| Error::Compile { kernel: name.to_owned(), log };
    let text = |text: &str| CString::new(text).map_err(|error| refused(error.to_string()));
    let target = format!("--offload-arch={architecture}");
    let options = flags(source).chain([&*target]).map(text).collect::<Result<Vec<_>, _>>()?;
    let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
    let program = Program::new(&text(source)?, &text(&format!("{name}.hip"))?)?;
    let calls = program.calls;
    // SAFETY: the strings outlive the call, and each output is read with its own size.
    unsafe {
        let compiled =
            (calls.hiprtcCompileProgram)(program.handle, options.len() as i32, options.as_ptr());
        if let Err(error) = check(calls, "hiprtcCompileProgram", compiled) {
            let log = program.output(calls.hiprtcGetProgramLogSize, calls.hiprtcGetProgramLog)?;
            let log = String::from_utf8_lossy(&log);
            return Err(refused(format!(
                "{error} for {architecture}: {}",
                log.trim_end_matches(['\0', '\n'])
            )));
        }
        program.output(calls.hiprtcGetCodeSize, calls.hiprtcGetCode)
    }
}

/// [`compile`], unless this or another process has stored the result. `release` is HIP's version,
/// since hiprtc's own never changes.
pub fn compile_cached(
    source: &str,
    name: &str,
    architecture: &str,
    release: i32,
) -> Result<Vec<u8>, Error> {
    let flags: Vec<_> = flags(source).collect();
    let key = format!("HIP {release} {architecture} {flags:?} {name:?}\n{source}");
    DiskCache::of_user().get_or_make(&key, || compile(source, name, architecture))
}

fn flags(source: &str) -> impl Iterator<Item = &str> {
    let is_fast = vicugna_codegen::cpp::wants_fast_math(source);
    let is_exact = vicugna_codegen::cpp::forbids_contraction(source);
    // Else the compiler may drop an endless loop, and with it the bounds check that follows.
    ["-std=c++17", "-O3", "-w", "-fno-finite-loops"]
        .into_iter()
        .chain(FAST_MATH.into_iter().filter(move |_| is_fast))
        .chain(is_exact.then_some("-ffp-contract=off"))
}

fn check(calls: &Compiler, call: &'static str, result: hiprtcResult) -> Result<(), Error> {
    if result == HIPRTC_SUCCESS {
        return Ok(());
    }
    // SAFETY: hiprtc gives a static string for every code.
    let message = unsafe { CStr::from_ptr((calls.hiprtcGetErrorString)(result)) };
    Err(Error::Driver { call, message: message.to_string_lossy().into_owned() })
}

struct Program {
    calls: &'static Compiler,
    handle: hiprtcProgram,
}

impl Program {
    fn new(source: &CStr, file: &CStr) -> Result<Self, Error> {
        let (calls, mut handle, none) = (Compiler::get()?, ptr::null_mut(), ptr::null());
        // SAFETY: the output is a local, and hiprtc copies the strings.
        let created = unsafe {
            (calls.hiprtcCreateProgram)(&mut handle, source.as_ptr(), file.as_ptr(), 0, none, none)
        };
        check(calls, "hiprtcCreateProgram", created).map(|()| Self { calls, handle })
    }

    /// # Safety
    /// `read` writes as many bytes as `size` says.
    unsafe fn output(
        &self,
        size: unsafe extern "C" fn(hiprtcProgram, *mut usize) -> hiprtcResult,
        read: unsafe extern "C" fn(hiprtcProgram, *mut c_char) -> hiprtcResult,
    ) -> Result<Vec<u8>, Error> {
        let (mut len, checked) = (0, |result| check(self.calls, "reading hiprtc's output", result));
        // SAFETY: the caller's.
        checked(unsafe { size(self.handle, &mut len) })?;
        let mut bytes = vec![0u8; len];
        // SAFETY: the caller's.
        checked(unsafe { read(self.handle, bytes.as_mut_ptr().cast()) }).map(|()| bytes)
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the program is this value's own.
        unsafe { (self.calls.hiprtcDestroyProgram)(&mut self.handle) };
    }
}
