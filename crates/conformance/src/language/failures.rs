//! Panics become errors.

use vicugna::Queue;
use vicugna::prelude::*;

use super::data::Quality;
use crate::case::{Outcome, fault, holds, same};

#[kernel]
fn guarded<A: Acc>(acc: &A, values: View<i32>) {
    for i in acc.elements(values.len()) {
        if values[i] < 0 {
            assert!(values[i] > -10, "far too small");
        }
    }
}

pub fn assert_at_run_time<B: Backend>(queue: &Queue<B>) -> Outcome {
    queue.enqueue(WorkDiv::covering(2), guarded::task(&queue.upload(&[3, -1])?))?;
    queue.wait()?;
    let fault = fault(
        queue,
        queue.enqueue(WorkDiv::covering(2), guarded::task(&queue.upload(&[3, -50])?)),
    )?;
    let line = include_str!("failures.rs").lines().position(|line| line.contains("assert!"));
    holds(
        fault.message == "far too small"
            && fault.location == line.map(|line| (file!().to_owned(), line as u32 + 1)),
        fault,
    )
}

#[kernel]
fn failing<A: Acc>(_acc: &A, values: View<i32>) {
    let (kind, x) = (values[0], values[1]);
    match kind {
        0 => panic!(
            "{x:>5}|{:.2}|{:#x}|{}|{:?}|{{{}}}",
            x as f32 / 8.0,
            x as u8,
            x < 0,
            Quality::of(2),
            "text"
        ),
        1 => assert_eq!(x, 4, "at {kind}"),
        2 => assert!(x > 0),
        3 => unreachable!(),
        _ => x.checked_add(i32::MIN).map(|_| ()).unwrap(),
    }
}

pub fn panic_messages<B: Backend>(queue: &Queue<B>) -> Outcome {
    let message = |kind| -> Outcome<_> {
        Ok(fault(
            queue,
            queue.enqueue(WorkDiv::new(1, 1, 1), failing::task(&queue.upload(&[kind, -3])?)),
        )?
        .message)
    };
    let expected = [
        "   -3|-0.38|0xfd|true|Tight|{text}",
        "assertion `left == right` failed: at 1\n  left: -3\n right: 4",
        "assertion failed: x > 0",
        "internal error: entered unreachable code",
        "called `Option::unwrap()` on a `None` value",
    ];
    same((0..5).map(message).collect::<Outcome<Vec<_>>>()?, expected.map(String::from))
}

#[kernel]
fn divide<A: Acc>(acc: &A, mut x: ViewMut<[i32; 3]>) {
    for i in acc.elements(x.len()) {
        let [a, b, c] = x[i];
        x[i][0] = a / b + a % c;
    }
}

pub fn division_by_zero<B: Backend>(queue: &Queue<B>) -> Outcome {
    for (operands, message) in [
        ([1, 0, 1], "divide by zero"),
        ([1, 1, 0], "divisor of zero"),
        ([i32::MIN, -1, 1], "divide with overflow"),
    ] {
        let fault = fault(
            queue,
            queue.enqueue(WorkDiv::covering(1), divide::task(&mut queue.upload(&[operands])?)),
        )?;
        holds(fault.message.ends_with(message), fault)?;
    }
    Ok(())
}

#[kernel]
fn stranded<A: Acc>(acc: &A, values: View<u32>) {
    let done = shared!(acc, [u32; 1]);
    done.set(0, 0);
    acc.sync_block();
    // Only the thread that fails could end this loop.
    while acc.sync_block_or(done.get(0) == 0) {
        if acc.thread_index() == 37 {
            done.set(0, values[values.len()]);
        }
        acc.sync_block();
    }
}

pub fn failure_at_barrier<B: Backend>(queue: &Queue<B>) -> Outcome {
    let fault =
        fault(queue, queue.enqueue(WorkDiv::new(3, 96, 1), stranded::task(&queue.upload(&[1])?)))?;
    holds(fault.message.contains("the index is 1"), fault)
}
