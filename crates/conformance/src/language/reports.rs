//! A failure names the kernel's line and the thread's element.

use std::ops::Range;

use vicugna::prelude::*;
use vicugna::{Buffer, Queue};

use crate::case::{Outcome, fault, holds, same};

/// The line of this file that ends with this comment.
fn line(comment: &str) -> (&'static str, u32) {
    let mut lines = include_str!("reports.rs").lines();
    let index = lines.position(|line| line.ends_with(&format!("// {comment}")));
    (file!(), index.map_or(0, |index| index as u32 + 1))
}

#[device]
fn look_up(table: View<u32>, index: usize) -> u32 {
    table[index] // helper
}

/// Fails for the element 1033, at the place that `place` chooses.
#[kernel]
fn fail_at<A: Acc>(acc: &A, place: u32, table: View<u32>, mut out: ViewMut<u32>) {
    let bad = |i: usize, here: u32| if i == 1033 && place == here { 9 } else { 0 };
    'elements: for i in acc.elements(out.len()) {
        out[i] = look_up(table, bad(i.get(), 0)); // statement
        out[i] += table[bad(i.get(), 1)]; // own line
        let mut round = 0;
        while round < 2 + look_up(table, bad(i.get(), 2) * round) as usize {
            round += 1;
            if place == 2 {
                continue;
            }
            if place == 4 && i == 1033 {
                break 'elements;
            }
        }
        out[i] += round as u32;
        match place {
            3 => out[i] = look_up(table, bad(i.get(), 3)), // arm
            _ => out[i] += 1,
        }
    }
    if place == 4 && acc.global_index() == 1033 {
        look_up(table, 9); // after the loop
    }
}

pub fn failure_in_helper<B: Backend>(queue: &Queue<B>) -> Outcome {
    let table = queue.upload(&[0; 4])?;
    let report = |place| {
        let mut out = Buffer::zeroed(queue.device(), 1100)?;
        let task = fail_at::task(place, &table, &mut out);
        fault(queue, queue.enqueue(WorkDiv::new(35, 32, 1), task))
    };
    let (file, helper) = line("helper");
    let expected = format!(
        "kernel `fail_at` failed at {file}:{helper}, called from {file}:{}, for element 1033: \
         index out of bounds: the len is 4 but the index is 9",
        line("statement").1
    );
    same([report(0)?.to_string()], [expected])?;

    let element = 1033..1034;
    let condition = (file, line("own line").1 + 2);
    for (place, (file, line), called_from, elements) in [
        (1, line("own line"), None, element.clone()),
        (2, line("helper"), Some(condition), element.clone()),
        (3, line("helper"), Some(line("arm")), element),
        (4, line("helper"), Some(line("after the loop")), 0..0),
    ] {
        let fault = report(place)?;
        let found = (fault.location, fault.called_from, fault.elements);
        same([found], [(Some((file.to_owned(), line)), called_from, elements)])?;
    }
    Ok(())
}

#[kernel]
fn fail_in_lanes<A: Acc>(acc: &A, len: usize, table: View<u32>) {
    for lanes in acc.lanes(len) {
        if lanes.indices().equals(70).any() {
            look_up(table, 9);
        }
    }
}

#[kernel]
fn fail_in_plane<A: Acc>(acc: &A, table: View<u32>) {
    for (_, [row, column]) in acc.elements_in([10, 10]) {
        look_up(table, if row == 7 && column == 0 { 9 } else { 0 });
    }
}

/// The other threads wait at a barrier, each with an element of its own.
#[kernel]
fn fail_in_group<A: Acc>(acc: &A, table: View<u32>) {
    for group in acc.groups(128) {
        for (i, _) in group.elements() {
            acc.sync_block();
            look_up(table, if i == 70 { 9 } else { 0 });
            acc.sync_block();
        }
    }
}

pub fn element_of_failure<B: Backend>(queue: &Queue<B>) -> Outcome {
    let table = queue.upload(&[0; 4])?;
    let elements = |work_div, task| -> Outcome<Range<usize>> {
        Ok(fault(queue, queue.enqueue(work_div, task))?.elements)
    };
    let of_lanes = elements(WorkDiv::covering(100), fail_in_lanes::task(100, &table))?;
    let lanes = queue.device().info().accelerator.lanes;
    holds(of_lanes.contains(&70) && of_lanes.len() <= lanes, of_lanes)?;
    same(elements(WorkDiv::covering(100), fail_in_plane::task(&table))?.collect::<Vec<_>>(), [70])?;
    same(elements(WorkDiv::new(2, 64, 1), fail_in_group::task(&table))?.collect::<Vec<_>>(), [70])
}

#[kernel]
#[rustfmt::skip]
fn say_much<A: Acc>(acc: &A, x: View<u32>) {
    for _ in acc.elements(1) {
        assert!(
            x[0] != 0,
            "{}{}{}{}{}{}{}{}{}{} {}{}{}{}{}{}{}{}{}{} {}{}{}{}{}{}{}{}{}{}",
            x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], x[9], x[9], x[8], x[7], x[6],
            x[5], x[4], x[3], x[2], x[1], x[0], x[1], x[3], x[5], x[7], x[9], x[0], x[2], x[4],
            x[6], x[8]
        );
    }
}

pub fn longest_message<B: Backend>(queue: &Queue<B>) -> Outcome {
    let digits = queue.upload(&Vec::from_iter(0..10))?;
    let fault = fault(queue, queue.enqueue(WorkDiv::covering(1), say_much::task(&digits)))?;
    let expected = ("0123456789 9876543210 1357902468", 0..1);
    same([(fault.message.as_str(), fault.elements.clone())], [expected])
}
