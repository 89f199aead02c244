//! The records in which kernels report their failures.
//!
//! Each launch gets its own, in mapped host memory, so that reading it costs no copy. Failing
//! threads compete for a word in device memory, and only the winner writes across the bus.

use std::collections::VecDeque;
use std::ptr::with_exposed_provenance_mut as pointer;
use std::sync::Arc;

use vicugna_codegen::cpp::RECORD_WORDS;
use vicugna_runtime::backend::Allocation;
use vicugna_runtime::{Error, Fault, Space};

use crate::Driver;
use crate::device::{Compiled, Gpu};
use crate::memory::Memory;

type Record = [u64; RECORD_WORDS];

const RECORDS_PER_SLAB: usize = 2048;

pub struct Faults<D: Driver> {
    gpu: Arc<Gpu<D>>,
    slabs: Vec<Memory<D>>,
    /// The addresses of the records that are not in use.
    free: Vec<u64>,
    /// The ticket, record and kernel of each launch that has not been asked about.
    lent: VecDeque<(u64, u64, Arc<Compiled>)>,
}

impl<D: Driver> Faults<D> {
    pub fn new(gpu: Arc<Gpu<D>>) -> Self {
        Self { gpu, slabs: Vec::new(), free: Vec::new(), lent: VecDeque::new() }
    }

    /// The address of an empty record for a launch.
    pub fn lend(&mut self, ticket: u64, kernel: &Arc<Compiled>) -> Result<u64, Error> {
        let record = match self.free.pop() {
            Some(record) => record,
            None => {
                let bytes = RECORDS_PER_SLAB * size_of::<Record>();
                let slab = Memory::new(self.gpu.clone(), Space::Host, bytes)?;
                let first = slab.address();
                self.free
                    .extend((first..first + bytes as u64).step_by(size_of::<Record>()).skip(1));
                self.slabs.push(slab);
                first
            }
        };
        // SAFETY: the record lies in a slab, and no launch has it.
        unsafe { pointer::<Record>(record as usize).write(Record::default()) };
        self.lent.push_back((ticket, record, kernel.clone()));
        Ok(record)
    }

    /// The failure of the work with this ticket, which is done.
    pub fn take(&mut self, ticket: u64) -> Option<Error> {
        let (_, record, kernel) = self.lent.pop_front_if(|launch| launch.0 == ticket)?;
        // SAFETY: the record lies in a slab, and its launch has ended.
        let [site, details @ ..] = unsafe { pointer::<Record>(record as usize).read_volatile() };
        self.free.push(record);
        let site = &kernel.sites[site.checked_sub(1)? as usize];
        Some(Error::Kernel(Fault {
            kernel: kernel.name,
            location: Some((site.file.to_owned(), site.line)),
            message: site.failure.message(details),
        }))
    }
}
