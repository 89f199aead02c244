//! References and views that are chosen at run time, and whole values in messages.

use vicugna::Queue;
use vicugna::prelude::*;

use super::samples::{Digest, Input};
use crate::case::{Outcome, fault, same};

super::samples::compared_with_host!(chosen_references: references);

#[device]
fn references(x: Input) -> u32 {
    let mut digest = Digest::default();
    let mut a = [x[0], x[1]];
    let mut b = [x[2], x[3]];
    let mut lone = x[4];
    let mut from = &mut a;
    let mut to = &mut b;
    for round in 0..x[5] % 5 {
        *to = [from[1] + round, from[0]];
        std::mem::swap(&mut from, &mut to);
    }
    *(if x[6] > 1 { &mut from[x[7] as usize % 2] } else { &mut lone }) += 50;
    let mut best = &lone;
    for candidate in a.iter().chain(&b).chain(&[3]) {
        let earlier: &&u32 = &best;
        let earlier: &u32 = earlier;
        best = best.min(candidate);
        digest.add(*earlier);
    }
    let mut last;
    for round in 0..x[0] % 3 {
        let mut own = [round; 2];
        last = if round == x[1] { &mut own } else { &mut a };
        last[1] += 1;
        digest.add_slice(&own);
    }
    digest.add_slice(if x[7] > 2 { &a } else { &x[1..4] });
    digest.0
}

#[kernel]
fn routed<A: Acc>(
    acc: &A,
    left: View<u32>,
    right: View<u32>,
    mut even: ViewMut<u32>,
    mut odd: ViewMut<u32>,
    small: AtomicView<u32>,
    large: AtomicView<u32>,
) {
    for i in acc.elements(even.len()) {
        let source = if i.get() < left.len() { left } else { right };
        let value = source[i] + source.iter().sum::<u32>();
        let target = if value % 2 == 0 { &mut even } else { &mut odd };
        target[i] = value;
        [small, large][usize::from(value > 50)].fetch_add(0, 1);
    }
}

pub fn chosen_views<B: Backend>(queue: &Queue<B>) -> Outcome {
    let left = queue.upload(&[1, 2])?;
    let right = queue.upload(&[10, 20, 30, 41])?;
    let mut even = queue.upload(&[0; 4])?;
    let mut odd = queue.upload(&[0; 4])?;
    let mut small = queue.upload(&[0])?;
    let mut large = queue.upload(&[5])?;
    let task = routed::task(&left, &right, &mut even, &mut odd, &mut small, &mut large);
    queue.enqueue(WorkDiv::covering(4), task)?;
    let found = [even, odd, small, large].map(|buffer| queue.download(&buffer));
    let found = found.into_iter().collect::<Result<Vec<_>, _>>()?;
    same(found.concat(), [4, 0, 0, 142, 0, 5, 131, 0, 2, 7])
}

#[device]
#[derive(Debug)]
enum Step {
    Stop,
    Move { by: [f32; 2], layer: Option<i8> },
    Fail(&'static str),
}

#[device]
fn step(number: i32) -> Step {
    match number {
        0 => Step::Stop,
        1 | 2 => Step::Fail(if number == 1 { "one" } else { "two" }),
        _ => Step::Move { by: [number as f32 / 2.0, 1.0], layer: number.try_into().ok() },
    }
}

#[kernel]
fn reporting<A: Acc>(_acc: &A, numbers: View<i32>) {
    let number = numbers[0];
    if number > 1000 {
        let outcome: Result<u8, _> = (number < 0).then_some(1).ok_or(step(number));
        outcome.expect("no step");
    }
    panic!("{:?} {:?}", step(number), (numbers.first(), number.cmp(&1)));
}

pub fn values_in_messages<B: Backend>(queue: &Queue<B>) -> Outcome {
    [0, 2, -7, 300, 2000].into_iter().try_for_each(|number| {
        let launched =
            queue.enqueue(WorkDiv::new(1, 1, 1), reporting::task(&queue.upload(&[number])?));
        let expected = match number {
            2000 => format!("no step: {:?}", step(number)),
            _ => format!("{:?} {:?}", step(number), (Some(number), number.cmp(&1))),
        };
        same([fault(queue, launched)?.message], [expected])
    })
}
