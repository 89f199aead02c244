//! NVRTC.

use std::ffi::{CStr, CString, c_char};
use std::ptr;
use std::sync::LazyLock;

use cudarc::nvrtc::sys::{self, nvrtcProgram, nvrtcResult};
use vicugna_runtime::{DiskCache, Error};

use crate::unavailable;

/// NVRTC's version, if it can be used. cudarc's calls panic if it is absent or lacks them.
pub fn load() -> Result<(i32, i32), Error> {
    static VERSION: LazyLock<Option<(i32, i32)>> = LazyLock::new(|| {
        let (mut major, mut minor) = (0, 0);
        // SAFETY: loading NVIDIA's library runs only its initialisers, and the outputs are locals.
        let is_present = unsafe {
            sys::is_culib_present() && sys::nvrtcVersion(&mut major, &mut minor).result().is_ok()
        };
        is_present.then_some((major, minor))
    });
    let found = match *VERSION {
        Some(version @ (12.., _)) => return Ok(version),
        Some((major, minor)) => format!("is too old at {major}.{minor}"),
        None => "was not found".to_owned(),
    };
    Err(unavailable(format!(
        "NVRTC (libnvrtc) {found}; install the CUDA toolkit 12 or 13, or the PyPI package \
         nvidia-cuda-nvrtc, and put its lib folder in LD_LIBRARY_PATH"
    )))
}

fn check(call: &'static str, result: nvrtcResult) -> Result<(), Error> {
    result.result().map_err(|error| Error::Driver { call, message: format!("{:?}", error.0) })
}

/// Compiles CUDA C++ for a compute capability, such as 90 for 9.0. This needs no GPU.
///
/// The result is machine code, or PTX for the driver to finish if the GPU is newer than NVRTC.
pub fn compile(source: &str, name: &str, capability: i32) -> Result<Vec<u8>, Error> {
    load()?;
    let refused = |log: String| Error::Compile { kernel: name.to_owned(), log };
    let text = |text: &str| CString::new(text).map_err(|error| refused(error.to_string()));
    let known = architectures()?;
    let older = known.iter().filter(|known| **known < capability).max();
    let virtual_target = older.filter(|_| !known.contains(&capability));
    let target =
        virtual_target.map_or(format!("sm_{capability}"), |older| format!("compute_{older}"));
    let flags = flags(source).map(text).chain([text(&format!("--gpu-architecture={target}"))]);
    let options = flags.collect::<Result<Vec<_>, _>>()?;
    let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
    let (source, file) = (text(source)?, text(&format!("{name}.cu"))?);

    let mut program = Program(ptr::null_mut());
    // SAFETY: the strings outlive the calls, and each output is read with its own size.
    unsafe {
        let none = ptr::null();
        let created =
            sys::nvrtcCreateProgram(&mut program.0, source.as_ptr(), file.as_ptr(), 0, none, none);
        check("nvrtcCreateProgram", created)?;
        if let Err(error) =
            sys::nvrtcCompileProgram(program.0, options.len() as i32, options.as_ptr()).result()
        {
            let log = program.output(sys::nvrtcGetProgramLogSize, sys::nvrtcGetProgramLog)?;
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
            return Err(refused(format!("{:?} for {target}: {}", error.0, log.trim())));
        }
        match virtual_target {
            Some(_) => program.output(sys::nvrtcGetPTXSize, sys::nvrtcGetPTX),
            None => program.output(sys::nvrtcGetCUBINSize, sys::nvrtcGetCUBIN),
        }
    }
}

/// [`compile`], unless this or another process has stored the result.
pub fn compile_cached(source: &str, name: &str, capability: i32) -> Result<Vec<u8>, Error> {
    let (major, minor) = load()?;
    let flags: Vec<_> = flags(source).collect();
    let key = format!("NVRTC {major}.{minor} sm_{capability} {flags:?} {name:?}\n{source}");
    DiskCache::of_user().get_or_make(&key, || compile(source, name, capability))
}

fn flags(source: &str) -> impl Iterator<Item = &str> {
    let is_fast = vicugna_codegen::cpp::wants_fast_math(source);
    let is_exact = vicugna_codegen::cpp::forbids_contraction(source);
    ["--std=c++17", "--disable-warnings", "--generate-line-info"]
        .into_iter()
        .chain(is_fast.then_some("--use_fast_math"))
        .chain(is_exact.then_some("--fmad=false"))
}

fn architectures() -> Result<Vec<i32>, Error> {
    let mut count = 0;
    // SAFETY: the second call writes as many numbers as the first counts.
    unsafe {
        check("nvrtcGetNumSupportedArchs", sys::nvrtcGetNumSupportedArchs(&mut count))?;
        let mut all = vec![0; count as usize];
        check("nvrtcGetSupportedArchs", sys::nvrtcGetSupportedArchs(all.as_mut_ptr()))?;
        Ok(all)
    }
}

struct Program(nvrtcProgram);

impl Program {
    /// # Safety
    /// `read` writes as many bytes as `size` says.
    unsafe fn output(
        &self,
        size: unsafe fn(nvrtcProgram, *mut usize) -> nvrtcResult,
        read: unsafe fn(nvrtcProgram, *mut c_char) -> nvrtcResult,
    ) -> Result<Vec<u8>, Error> {
        let mut len = 0;
        // SAFETY: the caller's.
        unsafe {
            check("reading NVRTC's output", size(self.0, &mut len))?;
            let mut bytes = vec![0u8; len];
            check("reading NVRTC's output", read(self.0, bytes.as_mut_ptr().cast()))?;
            Ok(bytes)
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the program is this value's own, or null, which NVRTC refuses.
        let _ = unsafe { sys::nvrtcDestroyProgram(&mut self.0) };
    }
}
