//! The backend that interprets the IR, and so runs a kernel as a GPU would, but on the host.
//!
//! Beside the failures of every backend it reports data races, integer overflow, reads of shared
//! memory that nothing wrote, and barriers or warp operations that only some threads reach.

mod block;
mod memory;
mod program;
mod races;
mod thread;

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use vicugna_cpu::{CpuDevice, HostLaunch, HostProgram};
use vicugna_ir::trace::Overflow;
use vicugna_ir::{Location, ValidModule};
use vicugna_runtime::backend::{self, DeviceDriver};
use vicugna_runtime::{Accelerator, Backend, DeviceOptions, Error, Fault, QueueKind, lock};
use vicugna_serial::Serial;
use vicugna_workdiv::Grid;

#[doc(hidden)]
pub use block::Launch;
use program::Program;

/// The sanitizer.
#[derive(Clone, Copy, Debug)]
pub struct Checked;

// SAFETY: the device is `vicugna-cpu`'s.
unsafe impl Backend for Checked {
    const NAME: &'static str = "checked";
    const QUEUE: QueueKind = QueueKind::Blocking;

    fn device_count() -> Result<usize, Error> {
        Ok(1)
    }

    fn open(_: usize, options: &DeviceOptions) -> Result<Arc<dyn DeviceDriver>, Error> {
        Ok(Arc::new(CpuDevice::<_, Interpreted>::new(Serial, options)?))
    }
}

/// The form of a kernel that the interpreter runs.
#[derive(Clone, Copy, Debug)]
struct Interpreted;

impl HostProgram for Interpreted {
    type Prepared = Arc<Program>;

    fn describe(accelerator: Accelerator) -> Accelerator {
        Accelerator { simd: None, form: None, lanes: 1, sanitizes: true, ..accelerator }
    }

    /// A GPU's division, in which races show that one thread to a block would hide.
    fn cover(len: usize, _: Grid) -> Grid {
        Grid::covering(len, 128, 1, usize::MAX)
    }

    fn prepare(name: &'static str, kernel: backend::Program) -> Result<Arc<Program>, Error> {
        static PROGRAMS: Mutex<BTreeMap<TypeId, Arc<Program>>> = Mutex::new(BTreeMap::new());
        let kernel = kernel.traced();
        if let Some(program) = lock(&PROGRAMS).get(&kernel.id()) {
            return Ok(program.clone());
        }
        let module =
            kernel.trace(Overflow::Fails).map_err(|cause| Error::Trace { kernel: name, cause })?;
        Ok(lock(&PROGRAMS)
            .entry(kernel.id())
            .or_insert(Arc::new(Program::new(name, &module)))
            .clone())
    }

    unsafe fn run(program: &Arc<Program>, launch: &HostLaunch<'_>) -> Result<(), Error> {
        let blocks = launch.blocks(0..launch.block_count());
        let words = blocks.arguments.words();
        let launch =
            Launch { grid: blocks.grid, warp_size: blocks.warp_size, words, excuses_ended: false };
        // SAFETY: the caller vouches for the grid and the memory, and each block runs once.
        let outcome = unsafe { block::run_all(program, &launch, &mut Err) };
        outcome.map_err(|finding| {
            Error::Kernel(match finding {
                Finding::Failure(site, words) => {
                    Fault::sent(program.name, &program.module.sites[site], &words)
                }
                Finding::Misuse(location, message) => Fault::at(program.name, location, message),
            })
        })
    }
}

/// Interprets a module that need not come from the tracer, and gives what each thread finds first.
///
/// # Safety
/// The module checks its own bounds. The words describe live host memory that nothing else uses.
#[doc(hidden)]
pub unsafe fn interpret(module: &ValidModule, launch: &Launch<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut collect = |finding| {
        findings.push(finding);
        Ok(())
    };
    // SAFETY: the caller vouches for the module and the memory.
    let outcome = unsafe { block::run_all(&Program::new("", module), launch, &mut collect) };
    findings.extend(outcome.err());
    findings
}

/// Why a thread stops.
#[doc(hidden)]
#[derive(Debug, PartialEq, Eq)]
pub enum Finding {
    /// A failure that every backend has, with its site and the words that it sends.
    Failure(usize, Vec<u64>),
    /// A fault that only the interpreter sees, and its place in the user's source.
    Misuse(Location, String),
}
