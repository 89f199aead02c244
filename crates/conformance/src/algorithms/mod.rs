//! Cases for the algorithms. Their results are compared with those of std's iterators.

mod collections;
mod counts;
mod in_kernels;
mod reductions;
mod sizes;

use vicugna::{Backend, Philox, Queue};

cases! {
    reductions::{empty_reduction, reduction_identity, long_float_sum, start_is_no_identity, long_float_scan},
    sizes::{prime_sizes, random_chains, sort_keys},
    counts::{scans_of_several_tiles, failure_in_a_scan, launch_up_to_a_capacity},
    collections::{many_operands, lane_maps, soa_chains, jagged_chains, mismatched_lengths},
    in_kernels::{block_algorithms, bounded_vector},
}

/// `len`, or a little over one tile where a CPU acts out every thread of a GPU, as `checked` does.
fn affordable<B: Backend>(queue: &Queue<B>, len: usize) -> usize {
    let is_acted = !B::IS_NATIVE && queue.device().info().shares_host_memory;
    if is_acted { len.min(4099) } else { len }
}

fn random(seed: u64, len: usize) -> Vec<u32> {
    let mut rng = Philox::new(seed, len as u64);
    (0..len).map(|_| rng.next_u32()).collect()
}
