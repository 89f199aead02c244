//! core's iterators, and users' own.

use vicugna::Queue;
use vicugna::prelude::*;

use crate::case::{Outcome, same};

super::samples::compared_with_host! {
    adaptors: code::adaptors,
    reversed_adaptors: code::reversed,
    consumers: code::consumers,
    partly_consumed: code::partly_consumed,
    ranges_at_their_limits: code::limits,
    own_iterators: code::own,
    functions_as_values: code::functions,
}

#[device]
mod code {
    use std::iter::{self, Sum};
    use std::ops::Add;

    use super::super::samples::{Digest, Input};

    pub fn adaptors(x: Input) -> u32 {
        let mut digest = Digest::default();
        let [a, b] = [x[0] as usize % 5, x[1] as usize % 4 + 1];
        let all = || x.iter().copied();
        digest.add_all(all().filter(|n| n % 2 == 0).map(|n| n + 1).skip(a).step_by(b));
        digest.add_all(all().skip_while(|n| *n < 2).take_while(|n| *n != 3).chain(4..x[2] % 7));
        digest.add_all(all().enumerate().filter_map(|(i, n)| n.checked_sub(i as u32)).take(b));
        digest.add_all(all().flat_map(|n| n % 3..=2).zip(x[3]..).map(|(m, n)| m * n));
        digest.add_all(x[..a].iter().cycle().take(7).cloned());
        digest.add_all(all().map_while(|n| n.checked_sub(1)).scan(0, |sum, n| {
            *sum += n;
            (*sum < 20).then_some(*sum)
        }));
        digest.add_all(iter::successors(Some(x[4]), |n| (*n > 0).then(|| n / 2)));
        digest.add_all(iter::once(x[5]).chain(iter::repeat_n(x[6], a)).chain(iter::empty()));
        let mut calls = 0;
        digest.add_all(all().inspect(|_| calls += 1).filter(|n| *n > 0).take(b));
        digest.add(calls);
        digest.0
    }

    pub fn reversed(x: Input) -> u32 {
        let mut digest = Digest::default();
        let [a, b] = [x[0] as usize % 10, x[1] as usize % 4 + 1];
        let all = || x.into_iter();
        digest.add_all(all().skip(a).step_by(b).rev());
        let mut spaced = x.iter().copied().enumerate().skip(a).step_by(b);
        digest.add_index(spaced.find(|pair| pair.1 % 2 == 0).map(|pair| pair.0));
        digest.add_all(spaced.map(|(index, n)| index as u32 * 100 + n % 100));
        digest.add_all(all().take(a).enumerate().rev().map(|(i, n)| i as u32 * 50 + n));
        digest.add_all(all().zip(x[2] % 5..9).rev().map(|(m, n)| m * n));
        digest.add_all(all().flat_map(|n| 0..n % 3).chain(1..=x[3] % 4).filter(|n| *n != 2).rev());
        digest.add_all((x[4]..=x[5]).rev().step_by(b).skip(1));
        let mut both = all().flat_map(|n| [n, n + 1]).peekable();
        for n in x {
            digest.add_option(if n % 2 == 0 { both.peek().copied() } else { both.nth_back(a % 3) });
            digest.add_option(both.next_if(|item| item % 2 == 0));
        }
        digest.0
    }

    pub fn consumers(x: Input) -> u32 {
        let mut digest = Digest::default();
        let part = &x[..x[0] as usize % 9];
        let all = || part.iter().copied();
        let keyed = || all().enumerate();
        digest.add_index(keyed().max_by_key(|pair| pair.1).map(|pair| pair.0));
        digest.add_index(keyed().min_by(|a, b| a.1.cmp(&b.1)).map(|pair| pair.0));
        digest.add_index(all().position(|n| n > 1));
        digest.add_index(all().rposition(|n| n > 1));
        let found = [all().max(), all().min(), all().find(|n| *n > 2), all().rfind(|n| *n > 2)];
        for number in found.into_iter().chain([
            all().reduce(|a, b| a * 2 + b),
            all().scan(0, |_, n| Some(n)).step_by(2).last(),
        ]) {
            digest.add_option(number);
        }
        digest.add(part.iter().sum::<u32>() + all().map(|n| n % 3 + 1).product::<u32>());
        digest.add(all().rfold(1, |a, b| a * 2 + b) + all().filter(|n| *n > 0).count() as u32);
        let tests =
            [all().any(|n| n == 3), all().all(|n| n < 3), all().eq(x), all().lt(x[1]..x[2])];
        digest.add_all(tests.map(u32::from));
        digest.0
    }

    pub fn partly_consumed(x: Input) -> u32 {
        let mut digest = Digest::default();
        let mut items = x.iter().flat_map(|n| 0..n % 4).enumerate().chain([(9, 9)]).step_by(2);
        digest.add_index(items.find(|item| item.1 == 1).map(|item| item.0));
        for (index, n) in items.by_ref() {
            digest.add(index as u32);
            if n == 0 {
                break;
            }
        }
        digest.add_all(items.by_ref().take(x[0] as usize % 3).map(|item| item.1));
        digest.add_all(items.map(|item| item.0 as u32));
        let mut range = x[1]..=x[2];
        digest.add(u32::from(range.any(|n| n == x[3])) + 2 * u32::from(range.is_empty()));
        digest.add_option(range.nth(x[4] as usize));
        digest.add_all(range);
        let mut slice = x.iter();
        digest.add_option(slice.nth(x[5] as usize).copied());
        digest.add(slice.len() as u32);
        digest.add_slice(slice.as_slice());
        digest.0
    }

    pub fn limits(x: Input) -> u32 {
        let mut digest = Digest::default();
        let step = x[1] as usize * 9 + 1;
        digest.add_all((250 + x[0] as u8 % 6..=u8::MAX).map(u32::from));
        digest.add_all((i8::MIN + x[2] as i8..i8::MAX).step_by(step + 20).map(|n| n as u32));
        digest.add_all((i8::MIN..=i8::MIN + x[3] as i8 % 4).rev().map(|n| n as u32));
        digest.add_option((i64::MIN..=i64::MAX).nth(usize::MAX - x[4] as usize).map(|n| n as u32));
        digest.add_option((-100i8..100).nth(step).map(|n| n as u32));
        digest.0
    }

    struct Collatz(u32);

    impl Iterator for Collatz {
        type Item = u32;

        fn next(&mut self) -> Option<u32> {
            let number = self.0;
            self.0 = if number.is_multiple_of(2) { number / 2 } else { 3 * number + 1 };
            (number > 1).then_some(number)
        }
    }

    #[derive(Default)]
    struct Stack {
        items: [u32; 4],
        len: usize,
    }

    impl Stack {
        fn odd(&self) -> impl DoubleEndedIterator<Item = &u32> {
            self.into_iter().filter(|n| **n % 2 == 1)
        }
    }

    impl<'a> IntoIterator for &'a Stack {
        type Item = &'a u32;
        type IntoIter = std::slice::Iter<'a, u32>;

        fn into_iter(self) -> Self::IntoIter {
            self.items[..self.len].iter()
        }
    }

    impl FromIterator<u32> for Stack {
        fn from_iter<I: IntoIterator<Item = u32>>(items: I) -> Self {
            let mut stack = Self::default();
            for (slot, item) in stack.items.iter_mut().zip(items) {
                *slot = item;
                stack.len += 1;
            }
            stack
        }
    }

    fn running_sums(items: impl Iterator<Item = u32>) -> impl Iterator<Item = u32> {
        let mut items = items.fuse();
        let mut sum = 0;
        iter::from_fn(move || {
            sum += items.next()?;
            Some(sum)
        })
    }

    pub fn own(x: Input) -> u32 {
        let mut digest = Digest::default();
        digest.add_all(running_sums(Collatz(x[0]).skip(1).take(9)));
        let stack: Stack = Collatz(x[1]).step_by(3).collect();
        digest.add_all(stack.odd().rev().copied());
        for n in &stack {
            digest.add(*n);
        }
        digest.0
    }

    #[derive(Clone, Copy)]
    struct Charge(u32);

    impl Add for Charge {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            Self(self.0 * 2 + other.0)
        }
    }

    impl Sum for Charge {
        fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
            items.fold(Self(1), Add::add)
        }
    }

    fn scaled(factor: u32) -> impl Fn(u32) -> u32 {
        move |n| n.wrapping_mul(factor)
    }

    pub fn functions(x: Input) -> u32 {
        const LIMIT: u32 = 5;
        fn double(n: u32) -> u32 {
            n * 2
        }
        fn capped(n: u32) -> u32 {
            n.min(LIMIT)
        }
        let mut digest = Digest::default();
        let chosen: fn(u32) -> u32 = if x[0] > 1 { double } else { capped };
        digest.add_all(x.into_iter().map(chosen).map(scaled(x[1])).map(u32::reverse_bits));
        digest.add(x.into_iter().map(Charge).sum::<Charge>().0);
        digest.add(x.map(|n| n as f32).into_iter().fold(0.0, f32::max) as u32);
        if x[2] > 0 {
            struct Local(u32);
            impl Local {
                fn get(self) -> u32 {
                    self.0 + LIMIT
                }
            }
            digest.add_option(x.get(3).copied().map(Local).map(Local::get));
        }
        digest.0
    }
}

/// Each thread keeps other items, but as many, so all reach the barrier equally often.
#[kernel]
fn meeting<A: Acc>(acc: &A, out: AtomicView<u32>) {
    let own = acc.thread_index() as u32;
    let mut total = 0;
    for n in (0..8).filter(|n| n % 4 == own % 4).chain(own..own + 1) {
        total = total * 10 + acc.sync_block_count(n > 3);
    }
    out.set(own as usize, total);
}

pub fn barriers_in_chains<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut out = queue.upload(&[0; 6])?;
    queue.enqueue(WorkDiv::new(1, 6, 1), meeting::task(&mut out))?;
    same(queue.download(&out)?, [62; 6])
}

/// `fuse` leaves an iterator alone that says it is fused, so a `zip` goes on taking from its first side.
pub fn asked_after_the_end<B: Backend>(queue: &Queue<B>) -> Outcome {
    #[device]
    fn taken(len: u32) -> [u32; 2] {
        let mut counts = [0; 2];
        let mut fused = (0..9).inspect(|_| counts[0] += 1).zip(0..len).fuse();
        for _ in 0..5 {
            fused.next();
        }
        let unfused = std::iter::from_fn(|| Some(0)).inspect(|_| counts[1] += 1);
        let mut unfused = unfused.zip(0..len).fuse();
        for _ in 0..5 {
            unfused.next();
        }
        counts
    }
    as_on_host!(queue, taken: u32 => [u32; 2], 0..7)
}
