//! Cases for launches, buffers, queues and events.

mod buffers;
mod copies;
mod events;
mod failures;
mod gate;
mod gathering;
mod launches;
mod limits;
mod parts;
mod queues;
mod sharing;
pub mod stress;
mod tasks;

use vicugna::prelude::*;

cases! {
    buffers::{round_trip, empty_buffers, fresh_memory, mismatched_copy, oversized_buffer},
    copies::{fill, sub_view_copy, sub_view_limits, mapped_memory, copy_between_backends},
    copies::{large_round_trip, moved_vec, lent_slice, constant_data},
    parts::{part_ranges, part_copies, parts_in_one_launch, narrow_parts, misaligned_parts},
    parts::{parts_in_chains, part_hazards, part_poison, escaped_parts, shared_slice},
    launches::{empty_launch, scalar_arguments, any_work_division, many_blocks, invalid_work_division},
    queues::{hazards_between_queues, read_before_done, events_order_queues, long_queue, any_thread},
    failures::{poisoned_outputs, every_failure_poisons},
    tasks::{host_tasks, host_task_panic, wait_in_own_task, busy_queue, work_before_gate},
    tasks::{refusal_behind_gate, drop_while_queued, drop_queue, completion_future, device_wait},
    sharing::{own_errors, error_of_helper, flood_behind_gate},
    events::{event_rerecord, event_binding, elapsed_time},
    limits::{index_past_u32, binding_limits, automatic_block_size, failed_compile},
    gathering::{gathered_rounds, failure_in_replay, gathered_work_is_waited_for, fills_that_matter},
    stress::{random_work},
    queues::{exit_with_work},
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
