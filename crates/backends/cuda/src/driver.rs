//! The CUDA driver's calls.

use std::ffi::{CStr, CString};
use std::ptr;
use std::sync::{LazyLock, OnceLock};

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use vicugna_codegen::cpp::{self, Dialect};
use vicugna_codegen::{Variant, entry_name};
use vicugna_gpu::{Driver, Graphs, Handle, Interop, Properties, Run};
use vicugna_ir::ValidModule;
use vicugna_runtime::backend::{NativeJob, Pitched, Timing};
use vicugna_runtime::{Error, Feature, Space};
use vicugna_workdiv::{Extent, Limits};

use crate::choice::{OLDEST_RELEASE, choose};
use crate::compiler::Compiler;
use crate::unavailable;

pub fn check(call: &'static str, result: CUresult) -> Result<(), Error> {
    result.result().map_err(|error| {
        let mut message = format!("{result:?}");
        if let Ok(text) = error.error_string() {
            message = format!("{} ({message})", text.to_string_lossy());
        }
        Error::Driver { call, message }
    })
}

/// Calls the driver, with a context current if one is given.
macro_rules! call {
    ($context:ident.$function:ident($($argument:expr),*)) => {
        $context.enter().and_then(|_entered| call!($function($($argument),*)))
    };
    ($function:ident($($argument:expr),*)) => {
        // SAFETY: `version` has found the library. Outputs are locals of the right types, and
        // the caller of an unsafe method vouches for its handles and addresses.
        check(stringify!($function), unsafe { sys::$function($($argument),*) })
    };
}
pub(crate) use call;

/// The release of CUDA that the driver is for, such as 12,080 for 12.8. This does not start it.
///
/// No other call may come first: cudarc panics if the library is absent.
fn version() -> Result<i32, Error> {
    static VERSION: LazyLock<Result<i32, Error>> = LazyLock::new(|| {
        // SAFETY: loading NVIDIA's library runs only its initialisers.
        if !unsafe { sys::is_culib_present() } {
            return Err(unavailable(
                "NVIDIA's driver (libcuda) was not found; it needs an NVIDIA GPU, with the driver installed",
            ));
        }
        let mut version = 0;
        let asked = call!(cuDriverGetVersion(&mut version));
        asked.map(|()| version).map_err(|error| unavailable(format!("{error}; check `nvidia-smi`")))
    });
    VERSION.clone()
}

/// The major release of CUDA that the driver is for.
pub fn release() -> Result<i32, Error> {
    Ok(version()? / 1000)
}

/// Starts the driver, and gives its answer.
fn start() -> Result<CUresult, Error> {
    static ANSWER: OnceLock<CUresult> = OnceLock::new();
    version()?;
    // SAFETY: `version` has found the library.
    Ok(*ANSWER.get_or_init(|| unsafe { sys::cuInit(0) }))
}

/// Whether there is a driver that does not deny having a GPU.
pub fn has_gpu() -> bool {
    start().is_ok_and(|answer| answer != CUresult::CUDA_ERROR_NO_DEVICE)
}

/// The number of GPUs, if there is any and the driver is recent enough.
pub fn device_count() -> Result<usize, Error> {
    static COUNT: LazyLock<Result<usize, Error>> = LazyLock::new(|| {
        let mut count = 0;
        let counted = check("cuInit", start()?).and_then(|()| call!(cuDeviceGetCount(&mut count)));
        counted.map_err(|error| {
            unavailable(format!("{error}; check `nvidia-smi` and CUDA_VISIBLE_DEVICES"))
        })?;
        if count == 0 {
            return Err(unavailable("the driver sees no GPU; check CUDA_VISIBLE_DEVICES"));
        }
        let release = release()?;
        if release < OLDEST_RELEASE {
            return Err(unavailable(format!(
                "NVIDIA's driver is for CUDA {release}; install the driver 525 or a later one"
            )));
        }
        Ok(count as usize)
    });
    COUNT.clone()
}

/// The compiler for the GPU with this index. This makes no context on it.
pub fn compiler_for(index: usize) -> Result<Compiler, Error> {
    use Attribute::*;
    device_count()?;
    let mut device = 0;
    let mut major = 0;
    let mut minor = 0;
    call!(cuDeviceGet(&mut device, index as i32))?;
    call!(cuDeviceGetAttribute(&mut major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device))?;
    call!(cuDeviceGetAttribute(&mut minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device))?;
    let capability = 10 * major + minor;
    Ok(Compiler { nvrtc: choose(capability, Some(release()?))?, capability })
}

/// cudarc panics if the driver lacks a call.
fn can_time_events() -> Result<bool, Error> {
    Ok(version()? >= 12_080)
}

/// A device's primary context, which vendor libraries share. It is never released.
pub struct Context {
    pub device: sys::CUdevice,
    handle: Handle,
    compiler: Compiler,
}

/// Gives the thread its earlier context back when it is dropped, if that was another.
pub struct Entered(Option<sys::CUcontext>);

impl Drop for Entered {
    fn drop(&mut self) {
        if let Some(earlier) = self.0 {
            let _ = call!(cuCtxSetCurrent(earlier));
        }
    }
}

impl Context {
    /// Makes it the thread's current context for as long as the result lives.
    pub fn enter(&self) -> Result<Entered, Error> {
        let mut earlier = ptr::null_mut();
        call!(cuCtxGetCurrent(&mut earlier))?;
        if earlier == self.handle.raw() {
            return Ok(Entered(None));
        }
        call!(cuCtxSetCurrent(self.handle.raw()))?;
        Ok(Entered(Some(earlier)))
    }

    fn attribute(&self, attribute: Attribute) -> Result<usize, Error> {
        let mut value = 0;
        call!(cuDeviceGetAttribute(&mut value, attribute, self.device))?;
        Ok(value as usize)
    }

    /// Compiles and loads a kernel for the rest of the process.
    pub fn load_function(&self, source: &str, entry: &str) -> Result<Handle, Error> {
        let image = self.compiler.compile_cached(source, entry)?;
        let mut module = ptr::null_mut();
        call!(self.cuModuleLoadData(&mut module, image.as_ptr().cast()))
            .map_err(|error| Error::Compile { kernel: entry.to_owned(), log: error.to_string() })?;
        let name = CString::new(entry).unwrap_or_default();
        let mut function = ptr::null_mut();
        call!(self.cuModuleGetFunction(&mut function, module, name.as_ptr()))?;
        Ok(Handle::of(function))
    }

    fn extent(&self, [z, y, x]: [Attribute; 3]) -> Result<Extent, Error> {
        Ok(Extent([self.attribute(z)?, self.attribute(y)?, self.attribute(x)?]))
    }
}

// SAFETY: each method is the driver call of the same meaning.
unsafe impl Driver for Context {
    type Stream = Handle;
    type Event = Handle;
    type Function = Handle;

    fn open(index: usize) -> Result<Self, Error> {
        let compiler = compiler_for(index)?;
        let mut device = 0;
        let mut context = ptr::null_mut();
        call!(cuDeviceGet(&mut device, index as i32))?;
        call!(cuDevicePrimaryCtxRetain(&mut context, device))?;
        Ok(Self { device, handle: Handle::of(context), compiler })
    }

    fn properties(&self) -> Result<Properties, Error> {
        use Attribute::*;
        let (mut name, mut memory) = ([0u8; 256], 0);
        call!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32, self.device))?;
        call!(cuDeviceTotalMem_v2(&mut memory, self.device))?;
        Ok(Properties {
            name: CStr::from_bytes_until_nul(&name)
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            memory,
            multiprocessors: self.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            warp_size: self.attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?,
            limits: Limits {
                shared_bytes: self
                    .attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
                blocks: self.extent([
                    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z,
                    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
                    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
                ])?,
                threads: self.extent([
                    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,
                    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
                    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
                ])?,
                threads_per_block: self.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            },
            max_threads_along_axis: usize::MAX,
            max_view_bytes: usize::MAX,
            is_emulated: false,
            lacks: Vec::from_iter((!can_time_events()?).then_some(Feature::EventTimes)),
        })
    }

    fn call(&self, stream: Handle, job: NativeJob) -> Result<(), Error> {
        let _entered = self.enter()?;
        job(stream.0)
    }

    fn free_memory(&self) -> Result<usize, Error> {
        let (mut free, mut total) = (0, 0);
        call!(self.cuMemGetInfo_v2(&mut free, &mut total))?;
        Ok(free)
    }

    fn allocate(&self, space: Space, bytes: usize) -> Result<u64, Error> {
        let _entered = self.enter()?;
        let (mut address, mut host) = (0, ptr::null_mut());
        let flags = sys::CU_MEMHOSTALLOC_PORTABLE | sys::CU_MEMHOSTALLOC_DEVICEMAP;
        // SAFETY: the outputs are locals of the right types.
        let (call, result) = unsafe {
            match space {
                Space::Device => ("cuMemAlloc", sys::cuMemAlloc_v2(&mut address, bytes)),
                Space::Host => ("cuMemHostAlloc", sys::cuMemHostAlloc(&mut host, bytes, flags)),
            }
        };
        if result == CUresult::CUDA_ERROR_OUT_OF_MEMORY {
            return Err(space.out_of_memory(bytes as u128));
        }
        check(call, result)
            .map(|()| if space == Space::Host { Handle::of(host).0 as u64 } else { address })
    }

    unsafe fn free(&self, space: Space, address: u64) {
        let _ = match space {
            Space::Device => call!(self.cuMemFree_v2(address)),
            Space::Host => call!(self.cuMemFreeHost(Handle(address as usize).raw())),
        };
    }

    fn enable_peer(&self, index: usize) -> Result<(), Error> {
        let peer = Self::open(index)?;
        let _entered = self.enter()?;
        // SAFETY: a primary context is never released.
        match unsafe { sys::cuCtxEnablePeerAccess(peer.handle.raw(), 0) } {
            // Another library in the process may have done it.
            CUresult::CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED => Ok(()),
            result => check("cuCtxEnablePeerAccess", result),
        }
    }

    unsafe fn copy(&self, stream: Handle, from: u64, to: u64, bytes: usize) -> Result<(), Error> {
        call!(self.cuMemcpyAsync(to, from, bytes, stream.raw()))
    }

    unsafe fn copy_rows(
        &self,
        stream: Handle,
        [from, to]: [Pitched; 2],
        bytes: usize,
        rows: usize,
    ) -> Result<(), Error> {
        let copy = sys::CUDA_MEMCPY2D {
            srcXInBytes: 0,
            srcY: 0,
            srcMemoryType: sys::CUmemorytype::CU_MEMORYTYPE_UNIFIED,
            srcHost: ptr::null(),
            srcDevice: from.address,
            srcArray: ptr::null_mut(),
            srcPitch: from.pitch,
            dstXInBytes: 0,
            dstY: 0,
            dstMemoryType: sys::CUmemorytype::CU_MEMORYTYPE_UNIFIED,
            dstHost: ptr::null_mut(),
            dstDevice: to.address,
            dstArray: ptr::null_mut(),
            dstPitch: to.pitch,
            WidthInBytes: bytes,
            Height: rows,
        };
        call!(self.cuMemcpy2DAsync_v2(&copy, stream.raw()))
    }

    unsafe fn zero(&self, stream: Handle, to: u64, bytes: usize) -> Result<(), Error> {
        call!(self.cuMemsetD8Async(to, 0, bytes, stream.raw()))
    }

    fn create_stream(&self) -> Result<Handle, Error> {
        let mut stream = ptr::null_mut();
        call!(
            self.cuStreamCreate(&mut stream, sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32)
        )?;
        Ok(Handle::of(stream))
    }

    unsafe fn destroy_stream(&self, stream: Handle) {
        let _ = call!(self.cuStreamDestroy_v2(stream.raw()));
    }

    unsafe fn wait_for_event(&self, stream: Handle, event: &Handle) -> Result<(), Error> {
        call!(self.cuStreamWaitEvent(stream.raw(), event.raw(), 0))
    }

    fn create_event(&self, timing: Timing) -> Result<Handle, Error> {
        let flags = match timing {
            Timing::Off => sys::CUevent_flags::CU_EVENT_DISABLE_TIMING,
            Timing::On => sys::CUevent_flags::CU_EVENT_DEFAULT,
        };
        let mut event = ptr::null_mut();
        call!(self.cuEventCreate(&mut event, flags as u32))?;
        Ok(Handle::of(event))
    }

    unsafe fn destroy_event(&self, event: &Handle) {
        let _ = call!(self.cuEventDestroy_v2(event.raw()));
    }

    unsafe fn record_event(&self, event: &mut Handle, stream: Handle) -> Result<(), Error> {
        call!(self.cuEventRecord(event.raw(), stream.raw()))
    }

    unsafe fn synchronize_event(&self, event: &Handle) -> Result<(), Error> {
        call!(self.cuEventSynchronize(event.raw()))
    }

    unsafe fn is_event_pending(&self, event: &Handle) -> bool {
        let Ok(_entered) = self.enter() else { return false };
        // SAFETY: the caller vouches for the event.
        unsafe { sys::cuEventQuery(event.raw()) == CUresult::CUDA_ERROR_NOT_READY }
    }

    unsafe fn milliseconds(&self, start: &Handle, end: &Handle) -> Result<f32, Error> {
        let mut time = 0.0;
        if !can_time_events()? {
            return Err(unavailable("timing events needs a driver for CUDA 12.8 or later"));
        }
        call!(self.cuEventElapsedTime_v2(&mut time, start.raw(), end.raw()))?;
        Ok(time)
    }

    fn build(&self, kernel: &ValidModule, variant: Variant) -> Result<(Handle, usize), Error> {
        use sys::CUfunction_attribute_enum::*;
        let source = cpp::write_located(kernel, variant, Dialect::Cuda);
        let function = self.load_function(&source, &entry_name(kernel))?.raw();
        let mut fixed = 0;
        call!(self.cuFuncGetAttribute(&mut fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function))?;
        let total =
            self.attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
        let dynamic = total.saturating_sub(fixed as usize);
        call!(self.cuFuncSetAttribute(
            function,
            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            dynamic as i32
        ))?;
        Ok((Handle::of(function), dynamic))
    }

    unsafe fn launch(&self, stream: Handle, function: &Handle, run: &Run) -> Result<(), Error> {
        run.in_c(function, |node| {
            let [bx, by, bz] = node.blocks;
            let [tx, ty, tz] = node.threads;
            call!(self.cuLaunchKernel(
                function.raw(),
                bx,
                by,
                bz,
                tx,
                ty,
                tz,
                node.shared_bytes,
                stream.raw(),
                node.parameters,
                ptr::null_mut()
            ))
        })
    }

    fn interop(&self) -> Option<&dyn Interop<Handle>> {
        Some(self)
    }

    fn graphs(&self) -> Option<&dyn Graphs<Handle, Handle>> {
        Some(self)
    }
}
