//! Cases for the device API.

mod arrays;
mod atomics;
mod blocks;
mod divergence;
mod indices;
pub mod math;
mod random;
mod shapes;
mod warps;

cases! {
    indices::{positions, elements_in_dimensions, groups, independent_groups},
    blocks::{shared_isolation, shared_identity, wide_block, dynamic_shared, barrier_votes, last_block_fence},
    arrays::{shared_per_instantiation, shared_cast},
    atomics::{atomic_wrap, atomic_operations, atomic_contention},
    warps::{warp_width, warp_votes, warp_shuffles},
    divergence::{barrier_after_return, barriers_in_branches, failure_in_warp_loop},
    shapes::{tiles_cover_all, failure_in_tile, shapes_round_alike, totals_of_threads},
    math::{math_accuracy, fast_math},
    random::{philox_vectors, random_distributions},
}
