//! From LLVM's text to a function in this process.

use std::ffi::{CStr, CString, c_char};
use std::ptr::{self, null_mut};
use std::sync::PoisonError;

use super::api::{Api, Object};
use super::{Llvm, LlvmError};
use crate::write::{ENTRY_NAME, HOST_CPU};

/// Values of LLVM's enums.
const RETURN_STATUS: i32 = 2;
const DEFAULT_OPTIMISATION: i32 = 2;
const POSITION_INDEPENDENT: i32 = 2;
const SMALL_CODE_MODEL: i32 = 3;
const OBJECT_FILE: i32 = 1;

/// LLVM's run-time linker, and the number of kernels that it has been given.
pub struct Linker {
    jit: Object,
    kernels: usize,
}

// SAFETY: LLVM's linker may be used from any thread.
unsafe impl Send for Linker {}

/// Disposes of one of LLVM's objects when it is dropped.
struct Owned(Object, unsafe extern "C" fn(Object));

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the function is the one that frees this kind of object, which nothing uses any more.
        unsafe { self.1(self.0) }
    }
}

impl Api {
    /// The text of a message, which is then disposed of.
    ///
    /// # Safety
    /// It is null, or a string that `dispose` frees.
    unsafe fn take(message: *mut c_char, dispose: unsafe extern "C" fn(*mut c_char)) -> String {
        if message.is_null() {
            return String::new();
        }
        // SAFETY: the caller vouches for the string, which is copied before it is freed.
        unsafe {
            let text = CStr::from_ptr(message).to_string_lossy().into_owned();
            dispose(message);
            text
        }
    }

    /// Runs a call that reports by a status and a message.
    fn with_message(&self, call: impl FnOnce(*mut *mut c_char) -> i32) -> Result<(), LlvmError> {
        let mut message = null_mut();
        let status = call(&mut message);
        // SAFETY: such a call leaves null, or a message for this function to free.
        let text = unsafe { Self::take(message, self.LLVMDisposeMessage) };
        if status == 0 { Ok(()) } else { Err(LlvmError::Failed(text)) }
    }

    /// # Safety
    /// `error` is null, or an error that a call has just returned.
    unsafe fn check(&self, error: Object) -> Result<(), LlvmError> {
        if error.is_null() {
            return Ok(());
        }
        // SAFETY: the caller vouches for the error, which this consumes.
        Err(LlvmError::Failed(unsafe {
            Self::take((self.LLVMGetErrorMessage)(error), self.LLVMDisposeErrorMessage)
        }))
    }
}

impl Llvm {
    /// Compiles what the writer wrote, and gives the address of its function. LLVM looks for loops to
    /// vectorise only if the code `is_scalar`.
    pub(crate) fn compile(&self, text: &str, is_scalar: bool) -> Result<*const (), LlvmError> {
        let api = &self.api;
        let mut linker = self.linker.lock().unwrap_or_else(PoisonError::into_inner);
        let linker = match &mut *linker {
            Some(linker) => linker,
            none => {
                let mut jit = null_mut();
                // SAFETY: null asks for the default linker, which finds symbols in the process.
                unsafe { api.check((api.LLVMOrcCreateLLJIT)(&mut jit, null_mut()))? };
                none.insert(Linker { jit, kernels: 0 })
            }
        };
        linker.kernels += 1;
        let name = format!("{ENTRY_NAME}_{}", linker.kernels);
        // SAFETY: the call gives a string for this function to free.
        let host = unsafe { Api::take((api.LLVMGetHostCPUName)(), api.LLVMDisposeMessage) };
        let mut text = text.replace(ENTRY_NAME, &name).replace(HOST_CPU, &host);
        // When LLVM 17 inlines, it takes a gather or a scatter not to reach what a `noalias` pointer does.
        if self.version[0] == 17 {
            text = text.replace(" noalias", "");
        }
        let object = self.object_file(linker, &text, is_scalar)?;

        let name = CString::new(name).expect("the name has no zero");
        let mut address = 0;
        // SAFETY: the linker is alive, and takes the buffer as its own.
        unsafe {
            let library = (api.LLVMOrcLLJITGetMainJITDylib)(linker.jit);
            api.check((api.LLVMOrcLLJITAddObjectFile)(linker.jit, library, object))?;
            api.check((api.LLVMOrcLLJITLookup)(linker.jit, &mut address, name.as_ptr()))?;
        }
        Ok(ptr::with_exposed_provenance(address as usize))
    }

    /// The usual passes take longer, and would pack the scalars that stand for whole gangs into vectors.
    fn passes_for_lanes(&self) -> CString {
        let combine =
            if self.version[0] >= 18 { "instcombine<no-verify-fixpoint>" } else { "instcombine" };
        let passes = format!(
            "always-inline,globaldce,function(sroa,early-cse<memssa>,simplifycfg,{combine},jump-threading,simplifycfg,\
             loop-mssa(loop-rotate,licm,simple-loop-unswitch),loop(indvars,loop-deletion),gvn,{combine},dse,\
             loop-mssa(licm),adce,simplifycfg,{combine})"
        );
        CString::new(passes).expect("the text has no zero")
    }

    /// A buffer that holds the optimised code as an object file.
    fn object_file(
        &self,
        linker: &Linker,
        text: &str,
        is_scalar: bool,
    ) -> Result<Object, LlvmError> {
        let api = &self.api;
        let passes = if is_scalar { c"default<O2>".into() } else { self.passes_for_lanes() };
        let [mut module, mut target, mut object] = [null_mut(); 3];
        // SAFETY: each call gets live objects of the kinds that it takes, and strings that end with a zero
        // or come with their length. The parser frees its buffer, and the context frees the module.
        unsafe {
            let context = Owned((api.LLVMContextCreate)(), api.LLVMContextDispose);
            let buffer = (api.LLVMCreateMemoryBufferWithMemoryRangeCopy)(
                text.as_ptr().cast(),
                text.len(),
                c"gang".as_ptr(),
            );
            api.with_message(|message| {
                (api.LLVMParseIRInContext)(context.0, buffer, &mut module, message)
            })?;
            api.with_message(|message| (api.LLVMVerifyModule)(module, RETURN_STATUS, message))?;

            let triple = (api.LLVMOrcLLJITGetTripleString)(linker.jit);
            (api.LLVMSetTarget)(module, triple);
            (api.LLVMSetDataLayout)(module, (api.LLVMOrcLLJITGetDataLayoutStr)(linker.jit));
            api.with_message(|message| {
                (api.LLVMGetTargetFromTriple)(triple, &mut target, message)
            })?;
            // The functions name their own instruction set.
            let none = c"".as_ptr();
            let machine = (api.LLVMCreateTargetMachine)(
                target,
                triple,
                none,
                none,
                DEFAULT_OPTIMISATION,
                POSITION_INDEPENDENT,
                SMALL_CODE_MODEL,
            );
            let machine = Owned(machine, api.LLVMDisposeTargetMachine);

            let options =
                Owned((api.LLVMCreatePassBuilderOptions)(), api.LLVMDisposePassBuilderOptions);
            api.check((api.LLVMRunPasses)(module, passes.as_ptr(), machine.0, options.0))?;
            api.with_message(|message| {
                (api.LLVMTargetMachineEmitToMemoryBuffer)(
                    machine.0,
                    module,
                    OBJECT_FILE,
                    message,
                    &mut object,
                )
            })?;
        }
        Ok(object)
    }
}
