//! Cases for launches, buffers, queues and events.

mod buffers;
mod failures;
mod launches;
mod queues;

use vicugna::prelude::*;

cases! {
    buffers::{round_trip, empty_buffers, fresh_memory, mismatched_copy, oversized_buffer},
    launches::{empty_launch, scalar_arguments, any_work_division, many_blocks, invalid_work_division},
    queues::{hazards_between_queues, read_before_done, events_order_queues, long_queue, any_thread},
    failures::{poisoned_outputs, every_failure_poisons},
}

#[kernel]
fn add<A: Acc>(acc: &A, from: View<u32>, mut to: ViewMut<u32>) {
    for i in acc.elements(to.len()) {
        to[i] += from[i];
    }
}

#[kernel]
fn increment<A: Acc>(acc: &A, mut values: ViewMut<u32>) {
    for i in acc.elements(values.len()) {
        values[i] += 1;
    }
}
