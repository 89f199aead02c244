//! Tokens where Rust takes only a number, and ranges of views.

use vicugna::prelude::*;
use vicugna::{Buffer, ElementIndex, Queue};

use crate::case::{Outcome, fault, holds, same};

const VALUES: [usize; 9] = [3, 1, 4, 1, 5, 9, 2, 6, 5];
const LEN: usize = 6;

/// Writes a formula once with `i` a token in a kernel, and once with `i` a number on the host.
macro_rules! on_both {
    ($kernel:ident, $host:ident, |$i:ident, $x:ident| -> $ty:ty $body:block) => {
        #[kernel]
        fn $kernel<A: Acc>(acc: &A, $x: View<usize>, mut out: ViewMut<$ty>) {
            for $i in acc.elements(out.len()) {
                out[$i] = $body;
            }
        }

        fn $host($i: usize, $x: &[usize]) -> $ty $body
    };
}

on_both!(as_numbers, numbers, |i, x| -> [usize; 14] {
    let mut before = 0;
    for j in 0..i {
        before += j * j + 1;
    }
    let mut j = 0;
    while j < i && x[j] != 5 {
        j += 1;
    }
    let mut rest = 100;
    rest -= i;
    rest ^= i;
    let same_token = i;
    [
        x[i..i + 3].iter().sum(),
        x[i..].len() + 10 * x[..i].len() + 100 * x[..=i].len() + x[i..=same_token][0],
        VALUES[i..][1] + (i..8).rev().step_by(2).count(),
        before,
        j,
        usize::from(3 <= i) + 2 * usize::from(j >= i) + 4 * usize::from(x[0] > i),
        (i as f32 * 1.5) as usize + (i as i8 - 3) as u8 as usize,
        (0..9).filter(|&k| k > i).map(|k| k * i as u32 as usize).sum(),
        usize::from((1..4).contains(&i)) + 2 * usize::from(matches!(i, 0 | 3..=4 if j <= i)),
        match i {
            0 => 7,
            1..3 => 8,
            other => other + 1,
        },
        if i > 0 { i - 1 } else { i },
        rest + (i ^ 1) + (i | 2),
        i.pow(2) + i.div_ceil(4) + i.clamp(1, 3) + i.wrapping_add_signed(-1) % 7,
        u8::try_from(i).map_or(0, usize::from) + i.count_ones() as usize,
    ]
});

pub fn tokens_as_numbers<B: Backend>(queue: &Queue<B>) -> Outcome {
    let x = queue.upload(&VALUES)?;
    let mut out = Buffer::zeroed(queue.device(), LEN)?;
    queue.enqueue(WorkDiv::covering(LEN), as_numbers::task(&x, &mut out))?;
    same(queue.download(&out)?, (0..LEN).map(|i| numbers(i, &VALUES)))
}

#[device]
fn twice(n: usize) -> usize {
    2 * n
}

#[device]
struct Place {
    i: usize,
}

on_both!(in_contexts, contexts, |i, x| -> [usize; 7] {
    let typed: usize = i;
    let mut best = 0;
    if x[i] > 3 {
        best = i;
    }
    let mut local = VALUES;
    local.swap(0, i);
    let pair: (Option<usize>, Place) = (Some(i), Place { i });
    let plus_one = |n: usize| n + 1;
    [
        i,
        twice(i) + plus_one(i),
        typed + best,
        local[0] + x.len().min(i),
        pair.0.unwrap_or(9) + pair.1.i,
        x.iter().skip(i).take(2).sum(),
        x.split_at(i).1[0],
    ]
});

on_both!(beside_numbers, beside, |i, x| -> [usize; 8] {
    let mut best = i;
    for (j, value) in x.iter().enumerate() {
        if *value > x[best] + 4 {
            best = j;
        }
    }
    let mut start = i;
    while start > 0 && x[start - 1] < x[start] {
        start -= 1;
    }
    let last = x.len() - 1;
    let mut bits: u32 = 1 << i;
    bits <<= i;
    [
        best,
        start,
        if x[i] > 3 { i } else { last },
        [i, last, 2].iter().map(|&j| x[j]).sum(),
        std::cmp::min(i, 3) + std::cmp::max(2, i),
        bits as usize + (-64i8 >> i) as u8 as usize,
        x.iter().enumerate().filter(|&(j, &value)| (value, j) < (x[i], i)).count(),
        usize::from((i, 1) == (3, x[i])),
    ]
});

#[kernel]
fn pick_tokens<A: Acc>(acc: &A, x: View<usize>, mut out: ViewMut<usize>) {
    let grid = x.with_extent([3, 3]);
    for i in acc.elements(3) {
        // All of these stay tokens, and so can write.
        let copy = unchanged(i);
        let mut chosen = i;
        if x[i] > 2 {
            chosen = [copy, i][1];
        }
        let either = if x[i] > 3 { copy } else { chosen };
        if let Some(own) = out.get_mut(either) {
            *own = grid[[i, i]] + 10 * grid[[i, 2]];
        }
    }
}

pub fn tokens_beside_numbers<B: Backend>(queue: &Queue<B>) -> Outcome {
    let x = queue.upload(&VALUES)?;
    let mut out = Buffer::zeroed(queue.device(), LEN)?;
    queue.enqueue(WorkDiv::covering(LEN), beside_numbers::task(&x, &mut out))?;
    same(queue.download(&out)?, (0..LEN).map(|i| beside(i, &VALUES)))?;

    let mut out = Buffer::zeroed(queue.device(), 2)?;
    queue.enqueue(WorkDiv::covering(3), pick_tokens::task(&x, &mut out))?;
    same(queue.download(&out)?, [43, 95])
}

/// One use needs the token, and the others its number.
#[device]
fn number_after_writing(out: &mut ViewMut<usize>, i: ElementIndex) -> usize {
    out[i] += i as usize + twice(i);
    i
}

#[device]
fn unchanged<T>(value: T) -> T {
    value
}

#[kernel]
fn pass_tokens_on<A: Acc>(acc: &A, mut out: ViewMut<usize>) {
    for (i, [y, x]) in acc.elements_in([2, 3]) {
        let number = number_after_writing(&mut out, i);
        out[unchanged(i)] += 10 * (number + y * x);
    }
    acc.elements(out.len()).filter(|i| 2 < *i).for_each(|i| out[i] += 100 * twice(i));
    for (_, i) in acc.elements(out.len()).enumerate() {
        out[i] += 1000 * (0..i).len();
    }
}

pub fn tokens_in_contexts<B: Backend>(queue: &Queue<B>) -> Outcome {
    let x = queue.upload(&VALUES)?;
    let mut out = Buffer::zeroed(queue.device(), LEN)?;
    queue.enqueue(WorkDiv::covering(LEN), in_contexts::task(&x, &mut out))?;
    same(queue.download(&out)?, (0..LEN).map(|i| contexts(i, &VALUES)))?;

    let mut out = Buffer::zeroed(queue.device(), LEN)?;
    queue.enqueue(WorkDiv::covering(LEN), pass_tokens_on::task(&mut out))?;
    let expected = |i| 1013 * i + 10 * (i / 3) * (i % 3) + if i > 2 { 200 * i } else { 0 };
    same(queue.download(&out)?, (0..LEN).map(expected))
}

#[device]
#[derive(PartialEq, PartialOrd)]
enum Level {
    Low = 2,
    High = 7,
}

#[device]
struct Levels;

#[device]
impl Levels {
    /// It has the name of the method that yields tokens.
    fn elements(&self, _: usize) -> [Level; 2] {
        [Level::Low, Level::High]
    }
}

#[device]
fn increment(n: &mut i64) {
    *n += 1;
}

/// The macro takes all these variables for tokens, and none is one.
#[kernel]
fn look_like_tokens<A: Acc>(acc: &A, mut out: ViewMut<[i64; 4]>) {
    for i in acc.elements(out.len()) {
        let mut levels = 0;
        for level in Levels.elements(2) {
            levels += i64::from(Level::Low < level) + level as i64;
        }
        let mut counts = [0];
        let mut small = 0;
        for ((_, count), n) in acc.elements(1).zip(&mut counts).zip(200..) {
            increment(count);
            increment(count);
            small = n as i8 as i64 + i64::from(u8::wrapping_add(n, 100));
        }
        let inferred_later = acc.elements(1).map(|_| 3u8).sum();
        let steps = (0..inferred_later).count() as i64;
        let _: u8 = inferred_later;
        out[i] = [levels, counts[0], small, steps];
    }
}

pub fn values_beside_tokens<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut out = Buffer::zeroed(queue.device(), 1)?;
    queue.enqueue(WorkDiv::covering(1), look_like_tokens::task(&mut out))?;
    same(queue.download(&out)?, [[10, 2, -56 + 44, 3]])
}

#[kernel]
fn assert_below<A: Acc>(acc: &A, limit: usize, has_text: bool) {
    for i in acc.elements(4) {
        assert!(!has_text || limit > i, "{:.1} is too large", i as f32);
        assert!(limit > i);
    }
}

pub fn tokens_in_conditions<B: Backend>(queue: &Queue<B>) -> Outcome {
    for (has_text, message) in [(true, "3.0 is too large"), (false, "assertion failed: limit > i")]
    {
        let launched = queue.enqueue(WorkDiv::covering(4), assert_below::task(3, has_text));
        same([fault(queue, launched)?.message.as_str()], [message])?;
    }
    Ok(())
}

on_both!(get_ranges, ranges, |i, x| -> [usize; 6] {
    let sum = |part: Option<&[usize]>| part.map_or(99, |part| part.iter().sum());
    [
        sum(x.get(i..i + 5)),
        sum(x.get(2 * i..)),
        sum(x.get(..2 * i)),
        sum(x.get(3..=i)),
        sum(x.get(..=2 * i)),
        sum(x.get(..)),
    ]
});

#[kernel]
fn slice_past_the_end<A: Acc>(acc: &A, x: View<usize>, mut out: ViewMut<usize>) {
    for i in acc.elements(out.len()) {
        out[i] = x[i..i + 5][0] + x.get(i).unwrap_or(0);
    }
}

pub fn ranges_of_views<B: Backend>(queue: &Queue<B>) -> Outcome {
    let x = queue.upload(&VALUES)?;
    let mut out = Buffer::zeroed(queue.device(), LEN)?;
    queue.enqueue(WorkDiv::covering(LEN), get_ranges::task(&x, &mut out))?;
    same(queue.download(&out)?, (0..LEN).map(|i| ranges(i, &VALUES)))?;

    let mut out = Buffer::zeroed(queue.device(), LEN)?;
    let launched = queue.enqueue(WorkDiv::covering(LEN), slice_past_the_end::task(&x, &mut out));
    let message = fault(queue, launched)?.message;
    same([message.as_str()], ["range end index 10 out of range for slice of length 9"])
}

/// Gives two kernels the same name and the same lines.
macro_rules! stencil {
    ($($module:ident: |$i:ident| $number:expr),*) => {$(
        mod $module {
            use super::*;

            #[kernel]
            pub fn stencil<A: Acc>(acc: &A, k: usize, x: View<usize>, mut y: ViewMut<f32>) {
                for $i in acc.elements(y.len()) {
                    let sum: usize = x[$number..].iter().take(3).sum();
                    y[$i] = if k < $number { $number as f32 } else { (sum + twice($number)) as f32 };
                }
            }
        }
    )*};
}

stencil!(implicit: |i| i, explicit: |i| i.get());

pub fn tokens_cost_nothing<B: Backend>(_: &Queue<B>) -> Outcome {
    let implicit = format!("{:?}", implicit::stencil::trace()?);
    let explicit = format!("{:?}", explicit::stencil::trace()?);
    holds(implicit == explicit, [implicit, explicit])
}
