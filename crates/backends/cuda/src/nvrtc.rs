//! One installed copy of NVRTC, and its calls.
//!
//! cudarc's own calls open a file of their choice, so only its types are used.

use std::ffi::{CStr, c_char, c_int};
use std::path::Path;
use std::ptr;

use cudarc::nvrtc::sys::{nvrtcProgram, nvrtcResult};
use libloading::Library;
use vicugna_runtime::Error;

/// An `nvrtcResult`, as a number, since a later release may have more of them.
type Status = c_int;
type Strings = *const *const c_char;

/// What a compilation gives.
#[derive(Clone, Copy)]
pub enum Output {
    /// Machine code.
    Cubin,
    /// Code that the driver finishes.
    Ptx,
}

/// The two calls that read a result of a compilation: for its size, and for as many bytes.
struct Reader {
    size: unsafe extern "C" fn(nvrtcProgram, *mut usize) -> Status,
    read: unsafe extern "C" fn(nvrtcProgram, *mut c_char) -> Status,
}

/// A loaded NVRTC, which stays loaded for the rest of the process.
pub struct Nvrtc {
    pub major: i32,
    pub minor: i32,
    /// The compute capabilities that it compiles for, such as 90 for 9.0.
    pub capabilities: Vec<i32>,
    describe: unsafe extern "C" fn(Status) -> *const c_char,
    create: unsafe extern "C" fn(
        *mut nvrtcProgram,
        *const c_char,
        *const c_char,
        c_int,
        Strings,
        Strings,
    ) -> Status,
    compile: unsafe extern "C" fn(nvrtcProgram, c_int, Strings) -> Status,
    destroy: unsafe extern "C" fn(*mut nvrtcProgram) -> Status,
    log: Reader,
    cubin: Reader,
    ptx: Reader,
}

impl Nvrtc {
    /// Loads a file. The error is the system's reason.
    pub fn open(file: &Path) -> Result<Self, libloading::Error> {
        type GetNumbers = unsafe extern "C" fn(*mut c_int) -> Status;
        type GetVersion = unsafe extern "C" fn(*mut c_int, *mut c_int) -> Status;

        let library = load(file)?;
        let mut major = 0;
        let mut minor = 0;
        let mut count = 0;
        // SAFETY: each function has the type that nvrtc.h gives it, and its library is never unloaded.
        // The outputs are locals, and the list has room for as many numbers as NVRTC has counted.
        let nvrtc = unsafe {
            library.get::<GetVersion>("nvrtcVersion")?(&mut major, &mut minor);
            library.get::<GetNumbers>("nvrtcGetNumSupportedArchs")?(&mut count);
            let mut capabilities = vec![0; count as usize];
            library.get::<GetNumbers>("nvrtcGetSupportedArchs")?(capabilities.as_mut_ptr());
            let reader = |name: &str| {
                let size = *library.get(format!("{name}Size"))?;
                Ok::<_, libloading::Error>(Reader { size, read: *library.get(name)? })
            };
            Self {
                major,
                minor,
                capabilities,
                describe: *library.get("nvrtcGetErrorString")?,
                create: *library.get("nvrtcCreateProgram")?,
                compile: *library.get("nvrtcCompileProgram")?,
                destroy: *library.get("nvrtcDestroyProgram")?,
                log: reader("nvrtcGetProgramLog")?,
                cubin: reader("nvrtcGetCUBIN")?,
                ptx: reader("nvrtcGetPTX")?,
            }
        };
        // NVRTC asks the loader for a second library by its name alone. Where that lies beside the
        // first, the loader finds it only if it is loaded already. Otherwise it is on the loader's path.
        let builtins = if cfg!(windows) {
            format!("nvrtc-builtins64_{major}{minor}.dll")
        } else {
            format!("libnvrtc-builtins.so.{major}.{minor}")
        };
        let _ = load(&file.with_file_name(builtins));
        Ok(nvrtc)
    }

    /// Compiles `source`, which messages call `file`. The inner error is the compiler's log.
    pub fn compile(
        &self,
        source: &CStr,
        file: &CStr,
        options: &[&CStr],
        output: Output,
    ) -> Result<Result<Vec<u8>, String>, Error> {
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        let mut program = Program { nvrtc: self, handle: ptr::null_mut() };
        let none = ptr::null();
        // SAFETY: the output is a local, and NVRTC copies the strings.
        let created = unsafe {
            (self.create)(&mut program.handle, source.as_ptr(), file.as_ptr(), 0, none, none)
        };
        self.check("nvrtcCreateProgram", created)?;

        // SAFETY: the program exists, and the options outlive the call.
        let compiled =
            unsafe { (self.compile)(program.handle, options.len() as c_int, options.as_ptr()) };
        if let Err(error) = self.check("nvrtcCompileProgram", compiled) {
            let log = program.read(&self.log)?;
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
            return Ok(Err(format!("{error}: {}", log.trim())));
        }
        let reader = match output {
            Output::Cubin => &self.cubin,
            Output::Ptx => &self.ptx,
        };
        program.read(reader).map(Ok)
    }

    fn check(&self, call: &'static str, status: Status) -> Result<(), Error> {
        if status == nvrtcResult::NVRTC_SUCCESS as Status {
            return Ok(());
        }
        // SAFETY: NVRTC gives a static string for every number.
        let message = unsafe { CStr::from_ptr((self.describe)(status)) };
        Err(Error::Driver { call, message: message.to_string_lossy().into_owned() })
    }
}

fn load(file: &Path) -> Result<&'static Library, libloading::Error> {
    // SAFETY: loading NVIDIA's library runs only its initialisers, and it is never unloaded.
    let library = unsafe { Library::new(file) }?;
    Ok(Box::leak(Box::new(library)))
}

struct Program<'a> {
    nvrtc: &'a Nvrtc,
    handle: nvrtcProgram,
}

impl Program<'_> {
    fn read(&self, reader: &Reader) -> Result<Vec<u8>, Error> {
        let check = |status| self.nvrtc.check("reading NVRTC's output", status);
        let mut len = 0;
        // SAFETY: the program exists, and the output is a local.
        check(unsafe { (reader.size)(self.handle, &mut len) })?;
        let mut bytes = vec![0u8; len];
        // SAFETY: a reader's second call writes as many bytes as its first has counted.
        check(unsafe { (reader.read)(self.handle, bytes.as_mut_ptr().cast()) })?;
        Ok(bytes)
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        // SAFETY: the program is this value's own, or null, which NVRTC refuses.
        unsafe { (self.nvrtc.destroy)(&mut self.handle) };
    }
}
