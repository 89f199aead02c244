//! Cases for a kernel's access to buffers and collections.

mod bounds;
mod chunks;
mod collections;
mod columns;
mod dimensions;
mod iterators;
mod layouts;
mod mixing;
mod narrow;
mod runs;
mod soa;
mod tokens;

cases! {
    soa::{soa_rows, soa_length_on_device},
    columns::{named_columns, columns_in_lanes, columns_as_buffers, flag_columns, column_failures},
    layouts::{rows_in_batches, records_in_columns, jagged_atomics, list_written_by_token, list_runs},
    dimensions::{nd_stencil, nd_boxes, nd_failures, shared_dimensions},
    chunks::{owned_chunks, owned_rows, chunk_failures},
    bounds::{out_of_bounds},
    collections::{lane_tails, aosoa_rows, jagged_rows, jagged_lanes_written, lanes_gather, lanes_search},
    collections::{lanes_of_arrays, jagged_made_on_device},
    iterators::{view_iterators},
    mixing::{lanes_with_scalars, integer_lanes, lane_indices, token_arithmetic},
    mixing::{token_in_message, scalars_on_either_side, literals_beside_lanes},
    tokens::{tokens_as_numbers, tokens_in_contexts, tokens_in_conditions, values_beside_tokens},
    tokens::{tokens_beside_numbers, tokens_cost_nothing, ranges_of_views},
    runs::{exits_across_runs},
    narrow::{narrow_neighbours, chunks_beside_elements, unaligned_copies},
}
