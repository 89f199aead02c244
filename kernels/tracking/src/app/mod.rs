//! The programs `rkn` and `kalman-fit`.

pub mod rkn;
pub mod telescope;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use vicugna::{Backend, Device, Float};
use vicugna_table::{Error, Writer};

/// The most bytes of one collection, so that any number of tracks needs bounded memory.
fn part_bytes<B: Backend>(device: &Device<B>) -> usize {
    device.info().max_view_bytes.min(1 << 29)
}

/// The random numbers of one simulated track, which depend only on the seed and its own number.
fn random_for(seed: u64, track: u64) -> Pcg64Mcg {
    Pcg64Mcg::seed_from_u64(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ track)
}

/// Writes numbers with the digits that read back the same, and empty fields if they are not `known`.
fn write_numbers<F: Float>(writer: &mut Writer, known: bool, numbers: &[F]) -> Result<(), Error> {
    numbers.iter().try_for_each(|number| match known {
        true => writer.field(format_args!("{number:?}")),
        false => writer.field(""),
    })
}
