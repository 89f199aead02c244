//! The HIP runtime's calls.

use std::ffi::{CStr, CString, c_int, c_void};
use std::ptr;
use std::sync::LazyLock;

use vicugna_codegen::cpp::{self, Dialect};
use vicugna_codegen::{Variant, entry_name};
use vicugna_gpu::{Driver, Graphs, Handle, Interop, Properties, Run};
use vicugna_ir::ValidModule;
use vicugna_runtime::backend::{NativeJob, Pitched, Timing};
use vicugna_runtime::{Error, Space};
use vicugna_workdiv::{Extent, Limits};

use crate::compiler::compile_cached;
use crate::sys::{self, Runtime, hipDeviceProp_tR0600, hipError_t};
use crate::unavailable;

pub fn check(calls: &Runtime, call: &'static str, result: hipError_t) -> Result<(), Error> {
    if result == sys::hipSuccess {
        return Ok(());
    }
    // SAFETY: HIP gives a static string for every code.
    let text = unsafe { CStr::from_ptr((calls.hipGetErrorString)(result)) };
    Err(Error::Driver { call, message: format!("{} (error {result})", text.to_string_lossy()) })
}

/// Calls HIP through a table, or through a context, whose device is current meanwhile.
macro_rules! call {
    ($context:ident.$function:ident($($argument:expr),*)) => {
        $context.enter().and_then(|_entered| call!($context.calls => $function($($argument),*)))
    };
    ($calls:expr => $function:ident($($argument:expr),*)) => {
        // SAFETY: outputs are locals of the right types, and the caller of an unsafe method vouches
        // for its handles and addresses.
        check($calls, stringify!($function), unsafe { ($calls.$function)($($argument),*) })
    };
}
pub(crate) use call;

fn pointer(address: u64) -> *mut c_void {
    Handle(address as usize).raw()
}

fn text(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().into_owned()
}

pub fn device_count() -> Result<usize, Error> {
    const ADVICE: &str = "check `rocminfo`, HIP_VISIBLE_DEVICES and your access to /dev/kfd";
    static COUNT: LazyLock<Result<usize, Error>> = LazyLock::new(|| {
        let (calls, mut count) = (Runtime::get()?, 0);
        match call!(calls => hipGetDeviceCount(&mut count)) {
            Ok(()) if count > 0 => Ok(count as usize),
            Ok(()) => Err(unavailable(format!("HIP sees no GPU; {ADVICE}"))),
            Err(error) => Err(unavailable(format!("{error}; {ADVICE}"))),
        }
    });
    COUNT.clone()
}

pub struct Context {
    pub calls: &'static Runtime,
    device: c_int,
    properties: hipDeviceProp_tR0600,
}

impl Context {
    /// Compiles and loads a kernel for the rest of the process.
    pub fn load_function(&self, source: &str, entry: &str) -> Result<Handle, Error> {
        let mut release = 0;
        call!(self.hipRuntimeGetVersion(&mut release))?;
        // HIP keeps a pointer to the image for as long as the module is loaded.
        let image =
            compile_cached(source, entry, &text(&self.properties.gcnArchName), release)?.leak();
        let name = CString::new(entry).unwrap_or_default();
        let mut module = ptr::null_mut();
        let mut function = ptr::null_mut();
        call!(self.hipModuleLoadData(&mut module, image.as_ptr().cast()))?;
        call!(self.hipModuleGetFunction(&mut function, module, name.as_ptr()))?;
        Ok(Handle::of(function))
    }

    /// Makes it the thread's current device for as long as the result lives.
    pub fn enter(&self) -> Result<Entered, Error> {
        let mut earlier = 0;
        call!(self.calls => hipGetDevice(&mut earlier))?;
        call!(self.calls => hipSetDevice(self.device))?;
        Ok(Entered { calls: self.calls, earlier: (earlier != self.device).then_some(earlier) })
    }
}

/// Gives the thread its earlier device back when it is dropped, if that was another.
pub struct Entered {
    calls: &'static Runtime,
    earlier: Option<c_int>,
}

impl Drop for Entered {
    fn drop(&mut self) {
        if let Some(earlier) = self.earlier {
            let _ = call!(self.calls => hipSetDevice(earlier));
        }
    }
}

// SAFETY: each method is HIP's call of the same meaning.
unsafe impl Driver for Context {
    type Stream = Handle;
    type Event = Handle;
    type Function = Handle;

    fn open(index: usize) -> Result<Self, Error> {
        // SAFETY: the struct holds only integers.
        let (calls, device, mut properties) =
            (Runtime::get()?, index as c_int, unsafe { std::mem::zeroed() });
        call!(calls => hipGetDevicePropertiesR0600(&mut properties, device))?;
        Ok(Self { calls, device, properties })
    }

    fn properties(&self) -> Result<Properties, Error> {
        let all = &self.properties;
        let extent = |[x, y, z]: [c_int; 3]| Extent([z, y, x].map(|count| count as usize));
        Ok(Properties {
            name: format!("{} ({})", text(&all.name), text(&all.gcnArchName)),
            memory: all.totalGlobalMem,
            multiprocessors: all.multiProcessorCount as usize,
            warp_size: all.warpSize as usize,
            limits: Limits {
                blocks: extent(all.maxGridSize),
                threads: extent(all.maxThreadsDim),
                threads_per_block: all.maxThreadsPerBlock as usize,
                shared_bytes: all.sharedMemPerBlock,
            },
            max_threads_along_axis: u32::MAX as usize,
            max_view_bytes: usize::MAX,
            is_emulated: false,
            lacks: Vec::new(),
        })
    }

    fn free_memory(&self) -> Result<usize, Error> {
        let (mut free, mut total) = (0, 0);
        call!(self.hipMemGetInfo(&mut free, &mut total)).map(|()| free)
    }

    fn allocate(&self, space: Space, bytes: usize) -> Result<u64, Error> {
        let _entered = self.enter()?;
        let mut start = ptr::null_mut();
        // Coherent, or the host could read stale data after an event that has no timing.
        let flags =
            sys::hipHostMallocPortable | sys::hipHostMallocMapped | sys::hipHostMallocCoherent;
        // SAFETY: the output is a local of the right type.
        let (call, result) = unsafe {
            match space {
                Space::Device => ("hipMalloc", (self.calls.hipMalloc)(&mut start, bytes)),
                Space::Host => {
                    ("hipHostMalloc", (self.calls.hipHostMalloc)(&mut start, bytes, flags))
                }
            }
        };
        if result == sys::hipErrorOutOfMemory {
            return Err(space.out_of_memory(bytes as u128));
        }
        check(self.calls, call, result).map(|()| Handle::of(start).0 as u64)
    }

    unsafe fn free(&self, space: Space, address: u64) {
        let _ = match space {
            Space::Device => call!(self.hipFree(pointer(address))),
            Space::Host => call!(self.hipHostFree(pointer(address))),
        };
    }

    fn enable_peer(&self, index: usize) -> Result<(), Error> {
        call!(self.hipDeviceEnablePeerAccess(index as c_int, 0))
    }

    unsafe fn copy(&self, stream: Handle, from: u64, to: u64, bytes: usize) -> Result<(), Error> {
        call!(self.hipMemcpyAsync(
            pointer(to),
            pointer(from),
            bytes,
            sys::hipMemcpyDefault,
            stream.raw()
        ))
    }

    unsafe fn copy_rows(
        &self,
        stream: Handle,
        [from, to]: [Pitched; 2],
        bytes: usize,
        rows: usize,
    ) -> Result<(), Error> {
        let (source, target, kind) =
            (pointer(from.address), pointer(to.address), sys::hipMemcpyDefault);
        call!(self.hipMemcpy2DAsync(
            target,
            to.pitch,
            source,
            from.pitch,
            bytes,
            rows,
            kind,
            stream.raw()
        ))
    }

    unsafe fn zero(&self, stream: Handle, to: u64, bytes: usize) -> Result<(), Error> {
        call!(self.hipMemsetAsync(pointer(to), 0, bytes, stream.raw()))
    }

    fn create_stream(&self) -> Result<Handle, Error> {
        let mut stream = ptr::null_mut();
        call!(self.hipStreamCreateWithFlags(&mut stream, sys::hipStreamNonBlocking))
            .map(|()| Handle::of(stream))
    }

    unsafe fn destroy_stream(&self, stream: Handle) {
        let _ = call!(self.hipStreamDestroy(stream.raw()));
    }

    unsafe fn wait_for_event(&self, stream: Handle, event: &Handle) -> Result<(), Error> {
        call!(self.hipStreamWaitEvent(stream.raw(), event.raw(), 0))
    }

    fn call(&self, stream: Handle, job: NativeJob) -> Result<(), Error> {
        let _entered = self.enter()?;
        job(stream.0)
    }

    fn create_event(&self, timing: Timing) -> Result<Handle, Error> {
        let flags =
            if timing == Timing::On { sys::hipEventDefault } else { sys::hipEventDisableTiming };
        let mut event = ptr::null_mut();
        call!(self.hipEventCreateWithFlags(&mut event, flags)).map(|()| Handle::of(event))
    }

    unsafe fn destroy_event(&self, event: &Handle) {
        let _ = call!(self.hipEventDestroy(event.raw()));
    }

    unsafe fn record_event(&self, event: &mut Handle, stream: Handle) -> Result<(), Error> {
        call!(self.hipEventRecord(event.raw(), stream.raw()))
    }

    unsafe fn synchronize_event(&self, event: &Handle) -> Result<(), Error> {
        call!(self.hipEventSynchronize(event.raw()))
    }

    unsafe fn is_event_pending(&self, event: &Handle) -> bool {
        let Ok(_entered) = self.enter() else { return false };
        // SAFETY: the caller vouches for the event.
        unsafe { (self.calls.hipEventQuery)(event.raw()) == sys::hipErrorNotReady }
    }

    unsafe fn milliseconds(&self, start: &Handle, end: &Handle) -> Result<f32, Error> {
        let mut time = 0.0;
        call!(self.hipEventElapsedTime(&mut time, start.raw(), end.raw())).map(|()| time)
    }

    fn build(&self, kernel: &ValidModule, variant: Variant) -> Result<(Handle, usize), Error> {
        let dialect = Dialect::Hip { warp_size: self.properties.warpSize as usize };
        let source = cpp::write(kernel, variant, dialect);
        let function = self.load_function(&source, &entry_name(kernel))?.raw();
        let mut fixed = 0;
        call!(self.hipFuncGetAttribute(
            &mut fixed,
            sys::HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
            function
        ))?;
        Ok((Handle::of(function), self.properties.sharedMemPerBlock.saturating_sub(fixed as usize)))
    }

    unsafe fn launch(&self, stream: Handle, function: &Handle, run: &Run) -> Result<(), Error> {
        run.in_c(function, |node| {
            let [bx, by, bz] = node.blocks;
            let [tx, ty, tz] = node.threads;
            call!(self.hipModuleLaunchKernel(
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
