//! The part of HIP's C interface that the backend uses. It is the same in ROCm 6 and 7, and
//! `tests/headers.rs` holds every item against HIP's own headers.
#![expect(non_camel_case_types, non_snake_case, non_upper_case_globals, reason = "HIP's names")]

use std::ffi::{c_char, c_int, c_uint, c_ulonglong, c_void};
use std::path::PathBuf;
use std::sync::LazyLock;

use libloading::Library;
use vicugna_runtime::Error;

use crate::unavailable;

pub type hipError_t = c_int;
pub type hipMemcpyKind = c_int;
pub type hipFunction_attribute = c_int;
pub type hiprtcResult = c_int;
pub type hipStream_t = *mut c_void;
pub type hipEvent_t = *mut c_void;
pub type hipModule_t = *mut c_void;
pub type hipFunction_t = *mut c_void;
pub type hipGraph_t = *mut c_void;
pub type hipGraphNode_t = *mut c_void;
pub type hipGraphExec_t = *mut c_void;
pub type hiprtcProgram = *mut c_void;

macro_rules! constants {
    ($($name:ident: $ty:ty = $value:literal;)*) => {
        $(pub const $name: $ty = $value;)*
        pub const CONSTANTS: &[(&str, i64)] = &[$((stringify!($name), $value)),*];
    };
}

constants! {
    hipSuccess: hipError_t = 0;
    hipErrorOutOfMemory: hipError_t = 2;
    hipErrorNotReady: hipError_t = 600;
    hipMemcpyDefault: hipMemcpyKind = 4;
    hipHostMallocPortable: c_uint = 1;
    hipHostMallocMapped: c_uint = 2;
    hipHostMallocCoherent: c_uint = 0x4000_0000;
    hipStreamNonBlocking: c_uint = 1;
    hipEventDefault: c_uint = 0;
    hipEventDisableTiming: c_uint = 2;
    HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: hipFunction_attribute = 1;
    HIPRTC_SUCCESS: hiprtcResult = 0;
}

#[repr(C)]
pub struct hipDeviceProp_tR0600 {
    pub name: [u8; 256],
    _identity: [u8; 32],
    pub totalGlobalMem: usize,
    pub sharedMemPerBlock: usize,
    _registers: c_int,
    pub warpSize: c_int,
    _pitch: usize,
    pub maxThreadsPerBlock: c_int,
    pub maxThreadsDim: [c_int; 3],
    pub maxGridSize: [c_int; 3],
    _clocks: [u8; 40],
    pub multiProcessorCount: c_int,
    _textures: [u8; 768],
    pub gcnArchName: [u8; 256],
    _rest: [u8; 56],
}

#[repr(C)]
pub struct hipKernelNodeParams {
    pub blockDim: [c_uint; 3],
    pub extra: *mut *mut c_void,
    pub func: *mut c_void,
    pub gridDim: [c_uint; 3],
    pub kernelParams: *mut *mut c_void,
    pub sharedMemBytes: c_uint,
}

/// The file names of one of ROCm's libraries, from the latest release to the oldest.
fn file_names(name: &str) -> Vec<String> {
    let of_release = |major: u32| match name {
        _ if !cfg!(windows) => vec![format!("lib{name}.so.{major}")],
        "hiprtc" => (0..10).rev().map(|minor| format!("{name}{major:02}{minor:02}.dll")).collect(),
        _ => vec![format!("{name}_{major}.dll")],
    };
    [7, 6].into_iter().flat_map(of_release).collect()
}

/// The first of ROCm's libraries of this name: in `ROCM_PATH`, or on Windows `HIP_PATH`, on the
/// loader's path, or in ROCm's usual place.
fn open(name: &str) -> Option<Library> {
    let (variable, below) = if cfg!(windows) { ("HIP_PATH", "bin") } else { ("ROCM_PATH", "lib") };
    let chosen = std::env::var_os(variable).filter(|path| !path.is_empty());
    let mut folders = Vec::from_iter(chosen.map(|path| PathBuf::from(path).join(below)));
    folders.push(PathBuf::new());
    folders.extend(cfg!(unix).then(|| PathBuf::from("/opt/rocm/lib")));
    let files = file_names(name);
    let mut paths = folders.iter().flat_map(|folder| files.iter().map(|file| folder.join(file)));
    // SAFETY: loading AMD's library runs only its initialisers.
    paths.find_map(|path| unsafe { Library::new(path) }.ok())
}

macro_rules! library {
    ($table:ident in $file:literal { $(fn $name:ident($($argument:ty),*) -> $result:ty;)* }) => {
        pub struct $table {
            $(pub $name: unsafe extern "C" fn($($argument),*) -> $result,)*
            _library: Library,
        }

        impl $table {
            /// The name, result and arguments of each function.
            pub const SIGNATURES: &[(&str, &str, &[&str])] =
                &[$((stringify!($name), stringify!($result), &[$(stringify!($argument)),*])),*];

            pub fn get() -> Result<&'static Self, Error> {
                static TABLE: LazyLock<Result<$table, Error>> = LazyLock::new(|| {
                    let library = open($file).ok_or_else(|| {
                        unavailable(concat!(
                            "lib", $file, " was not found; it needs an AMD GPU and ROCm 6 or 7, ",
                            "in /opt/rocm or where ROCM_PATH says"
                        ))
                    })?;
                    let lacks = |name| unavailable(format!("lib{} has no {name}; use ROCm 6 or 7", $file));
                    Ok($table {
                        // SAFETY: the function has this type, and the table keeps its library.
                        $($name: *unsafe { library.get(stringify!($name)) }.map_err(|_| lacks(stringify!($name)))?,)*
                        _library: library,
                    })
                });
                TABLE.as_ref().map_err(Error::clone)
            }
        }
    };
}

library!(Runtime in "amdhip64" {
    fn hipGetErrorString(hipError_t) -> *const c_char;
    fn hipRuntimeGetVersion(*mut c_int) -> hipError_t;
    fn hipGetDeviceCount(*mut c_int) -> hipError_t;
    fn hipGetDevicePropertiesR0600(*mut hipDeviceProp_tR0600, c_int) -> hipError_t;
    fn hipGetDevice(*mut c_int) -> hipError_t;
    fn hipSetDevice(c_int) -> hipError_t;
    fn hipDeviceSynchronize() -> hipError_t;
    fn hipMemGetInfo(*mut usize, *mut usize) -> hipError_t;
    fn hipMalloc(*mut *mut c_void, usize) -> hipError_t;
    fn hipHostMalloc(*mut *mut c_void, usize, c_uint) -> hipError_t;
    fn hipFree(*mut c_void) -> hipError_t;
    fn hipHostFree(*mut c_void) -> hipError_t;
    fn hipDeviceEnablePeerAccess(c_int, c_uint) -> hipError_t;
    fn hipMemcpyAsync(*mut c_void, *const c_void, usize, hipMemcpyKind, hipStream_t) -> hipError_t;
    fn hipMemcpy2DAsync(
        *mut c_void, usize, *const c_void, usize, usize, usize, hipMemcpyKind, hipStream_t
    ) -> hipError_t;
    fn hipMemsetAsync(*mut c_void, c_int, usize, hipStream_t) -> hipError_t;
    fn hipStreamCreateWithFlags(*mut hipStream_t, c_uint) -> hipError_t;
    fn hipStreamDestroy(hipStream_t) -> hipError_t;
    fn hipStreamWaitEvent(hipStream_t, hipEvent_t, c_uint) -> hipError_t;
    fn hipEventCreateWithFlags(*mut hipEvent_t, c_uint) -> hipError_t;
    fn hipEventDestroy(hipEvent_t) -> hipError_t;
    fn hipEventRecord(hipEvent_t, hipStream_t) -> hipError_t;
    fn hipEventSynchronize(hipEvent_t) -> hipError_t;
    fn hipEventQuery(hipEvent_t) -> hipError_t;
    fn hipEventElapsedTime(*mut f32, hipEvent_t, hipEvent_t) -> hipError_t;
    fn hipModuleLoadData(*mut hipModule_t, *const c_void) -> hipError_t;
    fn hipModuleGetFunction(*mut hipFunction_t, hipModule_t, *const c_char) -> hipError_t;
    fn hipFuncGetAttribute(*mut c_int, hipFunction_attribute, hipFunction_t) -> hipError_t;
    fn hipModuleLaunchKernel(
        hipFunction_t, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, hipStream_t,
        *mut *mut c_void, *mut *mut c_void
    ) -> hipError_t;
    fn hipGraphCreate(*mut hipGraph_t, c_uint) -> hipError_t;
    fn hipGraphAddKernelNode(
        *mut hipGraphNode_t, hipGraph_t, *const hipGraphNode_t, usize, *const hipKernelNodeParams
    ) -> hipError_t;
    fn hipGraphInstantiateWithFlags(*mut hipGraphExec_t, hipGraph_t, c_ulonglong) -> hipError_t;
    fn hipGraphExecKernelNodeSetParams(
        hipGraphExec_t, hipGraphNode_t, *const hipKernelNodeParams
    ) -> hipError_t;
    fn hipGraphLaunch(hipGraphExec_t, hipStream_t) -> hipError_t;
    fn hipGraphExecDestroy(hipGraphExec_t) -> hipError_t;
    fn hipGraphDestroy(hipGraph_t) -> hipError_t;
});

library!(Compiler in "hiprtc" {
    fn hiprtcGetErrorString(hiprtcResult) -> *const c_char;
    fn hiprtcCreateProgram(
        *mut hiprtcProgram, *const c_char, *const c_char, c_int, *const *const c_char,
        *const *const c_char
    ) -> hiprtcResult;
    fn hiprtcDestroyProgram(*mut hiprtcProgram) -> hiprtcResult;
    fn hiprtcCompileProgram(hiprtcProgram, c_int, *const *const c_char) -> hiprtcResult;
    fn hiprtcGetProgramLogSize(hiprtcProgram, *mut usize) -> hiprtcResult;
    fn hiprtcGetProgramLog(hiprtcProgram, *mut c_char) -> hiprtcResult;
    fn hiprtcGetCodeSize(hiprtcProgram, *mut usize) -> hiprtcResult;
    fn hiprtcGetCode(hiprtcProgram, *mut c_char) -> hiprtcResult;
});
