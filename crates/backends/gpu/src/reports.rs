//! The records in which kernels report their failures, and print.
//!
//! Each launch gets its own, in mapped host memory, so that reading it costs no copy.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::io::Write;
use std::ptr::with_exposed_provenance_mut as pointer;
use std::sync::Arc;

use vicugna_codegen::{LOG_RECORDS, RECORD_WORDS};
use vicugna_runtime::backend::Allocation;
use vicugna_runtime::{Error, Fault, Space};

use crate::Driver;
use crate::device::Gpu;
use crate::kernel::Compiled;
use crate::memory::Memory;

type Record = [u64; RECORD_WORDS];

const RECORDS_PER_SLAB: usize = 512;
/// Any device can bind memory at a multiple of 256 bytes.
const RECORD_SPACING: usize = size_of::<Record>().next_multiple_of(256);

pub struct Reports<D: Driver> {
    gpu: Arc<Gpu<D>>,
    slabs: Vec<Memory<D>>,
    /// The addresses of the records that are not in use. With the lowest taken first, work that is repeated gets
    /// the same ones, and its graph needs no update.
    free: BinaryHeap<Reverse<u64>>,
    lent: VecDeque<Loan<D>>,
}

/// What a launch holds until the runtime asks how it ended.
struct Loan<D: Driver> {
    ticket: u64,
    kernel: &'static Compiled<D>,
    failure: u64,
    log: Option<Memory<D>>,
}

impl<D: Driver> Reports<D> {
    pub fn new(gpu: Arc<Gpu<D>>) -> Self {
        Self { gpu, slabs: Vec::new(), free: BinaryHeap::new(), lent: VecDeque::new() }
    }

    /// The addresses of an empty record for a launch's failure, and of its log if it prints.
    pub fn lend(&mut self, ticket: u64, kernel: &'static Compiled<D>) -> Result<[u64; 2], Error> {
        let bytes = LOG_RECORDS * size_of::<Record>();
        let log =
            kernel.prints.then(|| Memory::new(self.gpu.clone(), Space::Host, bytes)).transpose()?;
        let record = match self.free.pop() {
            Some(Reverse(record)) => record,
            None => {
                let bytes = RECORDS_PER_SLAB * RECORD_SPACING;
                let slab = Memory::new(self.gpu.clone(), Space::Host, bytes)?;
                let first = slab.address();
                self.free.extend(
                    (first..first + bytes as u64).step_by(RECORD_SPACING).skip(1).map(Reverse),
                );
                self.slabs.push(slab);
                first
            }
        };
        let addresses = [record, log.as_ref().map_or(0, Memory::address)];
        // SAFETY: the record lies in a slab and the log has this size, and no launch has either.
        unsafe {
            pointer::<Record>(record as usize).write(Record::default());
            log.iter().for_each(|log| pointer::<u8>(log.address() as usize).write_bytes(0, bytes));
        }
        self.lent.push_back(Loan { ticket, kernel, failure: record, log });
        Ok(addresses)
    }

    /// Prints the log of the work with this ticket, which is done, and returns its failure.
    pub fn take(&mut self, ticket: u64) -> Option<Error> {
        let Loan { kernel, failure, log, .. } =
            self.lent.pop_front_if(|loan| loan.ticket == ticket)?;
        let read = |address: u64| {
            // SAFETY: the record lies in a slab or in the log, and its launch has ended.
            let [site, values @ ..] =
                unsafe { pointer::<Record>(address as usize).read_volatile() };
            Some((&kernel.sites[site.checked_sub(1)? as usize], values))
        };
        if let Some(log) = log {
            let records = (log.address()..).step_by(size_of::<Record>()).take(LOG_RECORDS);
            let mut lines: Vec<_> =
                records.map_while(read).map(|(site, values)| site.message.text(&values)).collect();
            if lines.len() == LOG_RECORDS {
                lines.push(format!(
                    "[a launch prints at most {LOG_RECORDS} messages; `{}` reached that]\n",
                    kernel.name
                ));
            }
            // A closed output is no fault of the kernel.
            let _ = std::io::stdout().write_all(lines.concat().as_bytes());
        }
        self.free.push(Reverse(failure));
        read(failure).map(|(site, words)| Error::Kernel(Fault::sent(kernel.name, site, &words)))
    }
}
