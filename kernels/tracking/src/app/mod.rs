//! The programs `rkn` and `kalman-fit`.
//!
//! All that launches a kernel is generic, so that a user of the library does not compile those kernels.

pub mod rkn;
pub mod telescope;

use vicugna::{Backend, Device, Float};
use vicugna_table::{Error, Writer};

/// The most bytes of one collection, so that any number of tracks needs bounded memory.
fn part_bytes<B: Backend>(device: &Device<B>) -> usize {
    device.info().max_view_bytes.min(1 << 29)
}

/// Writes numbers with the digits that read back the same, and empty fields if they are not `known`.
fn write_numbers<F: Float>(writer: &mut Writer, known: bool, numbers: &[F]) -> Result<(), Error> {
    numbers.iter().try_for_each(|number| match known {
        true => writer.field(format_args!("{number:?}")),
        false => writer.field(""),
    })
}
