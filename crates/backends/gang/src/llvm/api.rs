//! The functions of LLVM's C interface that are used. Each has had this signature since version 17.
//!
//! `llvm-sys` links LLVM when a program is built, and for one version, so it cannot serve.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::path::Path;

use libloading::Library;

/// Any of LLVM's opaque objects.
pub type Object = *mut c_void;
type Text = *const c_char;
/// Where a function puts a message that the caller must dispose of.
type Message = *mut *mut c_char;

const TARGET: &str = if cfg!(target_arch = "aarch64") { "AArch64" } else { "X86" };

macro_rules! api {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        #[expect(non_snake_case, reason = "these are LLVM's names")]
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
            initialisers: Vec<unsafe extern "C" fn()>,
        }

        impl Api {
            /// Loads the library, which is then never unloaded.
            pub fn load(path: &Path) -> Result<Self, String> {
                let describe = |error: libloading::Error| match std::error::Error::source(&error) {
                    Some(cause) => format!("it cannot be loaded: {cause}"),
                    None => format!("it cannot be loaded: {error}"),
                };
                // SAFETY: loading runs only LLVM's initialisers, and each symbol has the type that its header gives it.
                unsafe {
                    let library = Box::leak(Box::new(Library::new(path).map_err(describe)?));
                    let initialiser = |part| library.get(format!("LLVMInitialize{TARGET}{part}").as_str()).map(|found| *found);
                    let initialisers = ["TargetInfo", "Target", "TargetMC", "AsmPrinter"].into_iter().map(initialiser);
                    Ok(Self {
                        $($name: *library.get(stringify!($name)).map_err(describe)?,)*
                        initialisers: initialisers.collect::<Result<_, _>>().map_err(describe)?,
                    })
                }
            }
        }
    };
}

api! {
    LLVMGetVersion(*mut c_uint, *mut c_uint, *mut c_uint);
    LLVMDisposeMessage(*mut c_char);
    LLVMGetErrorMessage(Object) -> *mut c_char;
    LLVMDisposeErrorMessage(*mut c_char);
    LLVMContextCreate() -> Object;
    LLVMContextDispose(Object);
    LLVMCreateMemoryBufferWithMemoryRangeCopy(Text, usize, Text) -> Object;
    LLVMParseIRInContext(Object, Object, *mut Object, Message) -> c_int;
    LLVMVerifyModule(Object, c_int, Message) -> c_int;
    LLVMSetTarget(Object, Text);
    LLVMSetDataLayout(Object, Text);
    LLVMGetHostCPUName() -> *mut c_char;
    LLVMGetTargetFromTriple(Text, *mut Object, Message) -> c_int;
    LLVMCreateTargetMachine(Object, Text, Text, Text, c_int, c_int, c_int) -> Object;
    LLVMDisposeTargetMachine(Object);
    LLVMTargetMachineEmitToMemoryBuffer(Object, Object, c_int, Message, *mut Object) -> c_int;
    LLVMCreatePassBuilderOptions() -> Object;
    LLVMDisposePassBuilderOptions(Object);
    LLVMRunPasses(Object, Text, Object, Object) -> Object;
    LLVMOrcCreateLLJIT(*mut Object, Object) -> Object;
    LLVMOrcLLJITGetTripleString(Object) -> Text;
    LLVMOrcLLJITGetDataLayoutStr(Object) -> Text;
    LLVMOrcLLJITGetMainJITDylib(Object) -> Object;
    LLVMOrcLLJITAddObjectFile(Object, Object, Object) -> Object;
    LLVMOrcLLJITLookup(Object, *mut u64, Text) -> Object;
}

impl Api {
    pub fn version(&self) -> [u32; 3] {
        let [mut major, mut minor, mut patch] = [0; 3];
        // SAFETY: the call only writes the three numbers.
        unsafe { (self.LLVMGetVersion)(&mut major, &mut minor, &mut patch) };
        [major, minor, patch]
    }

    /// Lets LLVM write code for this architecture.
    pub fn initialise_target(&self) {
        // SAFETY: they take no arguments, and may be called again.
        self.initialisers.iter().for_each(|initialise| unsafe { initialise() });
    }
}
