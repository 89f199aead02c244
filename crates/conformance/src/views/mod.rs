//! Cases for a kernel's access to buffers and collections.

mod bounds;
mod collections;

cases! {
    bounds::{out_of_bounds},
    collections::{lane_tails, aosoa_rows, jagged_rows},
}
