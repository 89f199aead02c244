//! Lanes and tokens beside plain numbers.

use vicugna::prelude::*;
use vicugna::{Buffer, Queue};

use crate::case::{Outcome, fault, holds, same};

/// No instruction set's lanes divide it.
const LEN: u32 = 77;

#[device]
fn smooth_step<T: Real<Scalar = f32>>(x: T) -> T {
    x * x * (3.0 - 2.0 * x)
}

#[device]
fn scaled<T: Real>(mut x: T, scale: T::Scalar) -> T {
    x *= scale;
    (scale - x / scale).max(scale)
}

#[kernel]
fn mix_floats<A: Acc>(acc: &A, scale: f32, mut single: ViewMut<f32>, mut double: ViewMut<f64>) {
    for lanes in acc.lanes(single.len()) {
        let x = A::F32::from_u32(lanes.indices());
        let mut y = (1.0 - x) * scale + smooth_step(x) + scaled(-x, scale);
        y -= 0.5;
        single.store(lanes, x.less_than(70.0).select(y, x.min(72.0).mul_add(2.0, x)));

        // Plain literals are `f64`, as in any function. In `f32` these two would be equal.
        let tenth = if 0.1 + 1e-12 > 0.1 { 0.1 } else { 0.0 };
        let x = A::F64::from_u32(lanes.indices());
        double.store(lanes, 8.0 / (x + 1.0) - tenth);
    }
}

pub fn lanes_with_scalars<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut single = Buffer::zeroed(queue.device(), LEN as usize)?;
    let mut double = Buffer::zeroed(queue.device(), LEN as usize)?;
    let task = mix_floats::task(4.0, &mut single, &mut double);
    queue.enqueue(WorkDiv::covering(LEN as usize), task)?;
    let formula = |x: f32| match x {
        ..70.0 => (1.0 - x) * 4.0 + x * x * (3.0 - 2.0 * x) + (4.0 + x) - 0.5,
        _ => 2.0 * x.min(72.0) + x,
    };
    same(queue.download(&single)?, (0..LEN).map(|i| formula(i as f32)))?;
    same(queue.download(&double)?, (0..LEN).map(|i| 8.0 / (f64::from(i) + 1.0) - 0.1))
}

#[device]
fn scramble<U: IntegerLanes>(n: U, width: u32) -> U {
    let mut bits = (n / width) << 8 | (n % width);
    bits ^= !n >> (n & 31);
    bits |= 1;
    bits /= n + 1;
    n.at_least(5).select(bits, n * 3)
}

#[kernel]
fn mix_integers<A: Acc>(acc: &A, width: u32, mut out: ViewMut<u32>) {
    for lanes in acc.lanes(out.len()) {
        out.store(lanes, scramble(lanes.indices(), width));
    }
}

pub fn integer_lanes<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut out = Buffer::zeroed(queue.device(), LEN as usize)?;
    // Runs of 5 elements leave lanes idle at both ends.
    for work_div in [WorkDiv::covering(out.len()), WorkDiv::new(2, 2, 5)] {
        queue.enqueue(work_div, mix_integers::task(7, &mut out))?;
        same(queue.download(&out)?, (0..LEN).map(|n| scramble(n, 7)))?;
    }
    let launched = queue.enqueue(WorkDiv::covering(out.len()), mix_integers::task(0, &mut out));
    let fault = fault(queue, launched)?;
    same([fault.message.as_str()], ["attempt to divide by zero"])?;
    holds(fault.location.as_ref().is_some_and(|(file, _)| file == file!()), fault)
}

#[device]
fn from_the_left<U: IntegerLanes>(n: U, k: u32) -> U {
    (1000 - n) + 3 * n + (k + n) + 500 / (n + 1) + k % (n + 1) + (1 << (n & 7)) + (k >> (n % 3))
}

#[device]
fn wrapped<T: Real>(mut x: T, period: T::Scalar) -> T {
    x %= period;
    x.clamp(T::of(1.0), period) + period % (x + T::of(1.0))
}

#[kernel]
fn mix_more<A: Acc>(acc: &A, k: u32, most: f32, mut n: ViewMut<u32>, mut x: ViewMut<f32>) {
    for lanes in acc.lanes(n.len()) {
        let index = lanes.indices();
        n.store(
            lanes,
            from_the_left(index, k) + ((0xf0 & index) ^ (k | index)) + (5 ^ (2 * index)),
        );
        let y = A::F32::from_u32(index);
        let exact = (y % 4.0).clamp(0.5, most) + 100.0 % (y + 1.0) + wrapped(y, 5.0);
        let rounded = (y + 1.0).log(10.0) + y.hypot(3.0) + y.atan2(2.0);
        x.store(lanes, exact.copysign(-1.0) + rounded);
    }
}

pub fn scalars_on_either_side<B: Backend>(queue: &Queue<B>) -> Outcome {
    let division = WorkDiv::covering(LEN as usize);
    let mut n = Buffer::zeroed(queue.device(), LEN as usize)?;
    let mut x = Buffer::zeroed(queue.device(), LEN as usize)?;
    queue.enqueue(division, mix_more::task(45, 2.5, &mut n, &mut x))?;
    let integers = |n: u32| from_the_left(n, 45) + ((0xf0 & n) ^ (45 | n)) + (5 ^ (2 * n));
    same(queue.download(&n)?, (0..LEN).map(integers))?;
    for (found, y) in queue.download(&x)?.into_iter().zip((0..LEN).map(|i| i as f32)) {
        let wrapped = (y % 5.0).clamp(1.0, 5.0) + 5.0 % (y % 5.0 + 1.0);
        let exact = (y % 4.0).clamp(0.5, 2.5) + 100.0 % (y + 1.0) + wrapped;
        let expected = (y + 1.0).log(10.0) + y.hypot(3.0) + y.atan2(2.0) - exact;
        holds((found - expected).abs() < 1e-3, (y, found, expected))?;
    }

    let launched = queue.enqueue(division, mix_more::task(45, 0.25, &mut n, &mut x));
    let fault = fault(queue, launched)?;
    same([fault.message.as_str()], ["min > max, or either was NaN. min = 0.5, max = 0.25"])?;
    holds(fault.location.as_ref().is_some_and(|(file, _)| file == file!()), fault)
}

/// The bounds that let a `u32` stand left of lanes must not decide the type of a literal.
#[kernel]
fn infer_literals<A: Acc>(_acc: &A, bits: u32, signed: i32, out: AtomicView<i64>) {
    let byte: u8 = 1 << signed;
    let wide: u64 = 1 << (bits + 9);
    let index = 1;
    let step = 2;
    let shifted = (bits >> index) as i64 + (signed << step) as i64;
    let values = [
        (1 << bits) as i64,
        (-8 >> bits) as i64,
        (2 - 3) as i64,
        (1 << 31) as i64,
        (6 & 3 ^ 1 | -8) as i64 + (-7 / 2 * 3 % 5) as i64,
        i64::from(byte) + wide as i64,
        shifted + [10, 20, 30][index] + [100, 200, 300][step],
    ];
    for (place, value) in values.into_iter().enumerate() {
        out.set(place, value);
    }
}

pub fn literals_beside_lanes<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut out = Buffer::zeroed(queue.device(), 7)?;
    queue.enqueue(WorkDiv::new(1, 1, 1), infer_literals::task(31, 3, &mut out))?;
    same(queue.download(&out)?, [-1 << 31, -1, -1, -1 << 31, -9, 8 + (1 << 40), 347])
}

#[kernel]
fn gather_own<A: Acc>(acc: &A, from: View<f32>, mut to: ViewMut<f32>) {
    for lanes in acc.lanes(to.len()) {
        let [value] = from.gather::<A::F32, 1>(lanes.indices());
        to.store(lanes, value);
    }
}

#[kernel]
fn far_indices<A: Acc>(acc: &A, len: usize, mut out: ViewMut<u32>) {
    if let Some(lanes) = acc.lanes(len).next()
        && lanes.indices().equals(0).any()
    {
        out.store(lanes, lanes.indices());
    }
}

pub fn lane_indices<B: Backend>(queue: &Queue<B>) -> Outcome {
    // The indices of idle lanes are in bounds too.
    let from = queue.upload(&[5.0, 6.0, 7.0])?;
    let mut to = Buffer::zeroed(queue.device(), 3)?;
    queue.enqueue(WorkDiv::covering(3), gather_own::task(&from, &mut to))?;
    same(queue.download(&to)?, [5.0, 6.0, 7.0])?;

    let mut out = Buffer::zeroed(queue.device(), 32)?;
    let launched =
        queue.enqueue(WorkDiv::new(2, 1, 1 << 32), far_indices::task((1 << 32) + 1, &mut out));
    let message = fault(queue, launched)?.message;
    same([message.as_str()], ["the index 4294967296 does not fit the `u32` of a lane"])
}

const PRIMES: [usize; 6] = [2, 3, 5, 7, 11, 13];

#[device]
fn last_of(values: &[usize]) -> usize {
    values[values.len() - 1]
}

#[kernel]
fn count_with_tokens<A: Acc>(acc: &A, k: usize, x: View<usize>, mut out: ViewMut<[usize; 6]>) {
    for i in acc.elements(out.len()) {
        let mut local = [1; 6];
        local[i] += PRIMES[i];
        let slice: &[usize] = &local;
        let before = if i > 0 && i <= k + 1 { x[i - 1] } else { 0 };
        let mut near = i.saturating_sub(2) + i.checked_sub(1).unwrap_or(9) + i.min(3);
        near += i;
        out[i] = [
            before + x[i + 1] + near,
            i * k + i / k + i % k,
            2 * i + (k + i) + i * i,
            usize::from(i) + (i & 1) + (i >> 1),
            usize::from(k != i) + usize::from(i == k),
            slice[i] + last_of(slice),
        ];
    }
}

#[kernel]
fn compare_tokens<A: Acc>(acc: &A, limit: usize) {
    for i in acc.elements(8) {
        for j in acc.elements(8) {
            assert!(i < limit || i < j, "{i} and {j:?} reach {limit}");
        }
    }
}

pub fn token_in_message<B: Backend>(queue: &Queue<B>) -> Outcome {
    let launched = queue.enqueue(WorkDiv::new(1, 1, 8), compare_tokens::task(5));
    same([fault(queue, launched)?.message.as_str()], ["5 and 0 reach 5"])
}

pub fn token_arithmetic<B: Backend>(queue: &Queue<B>) -> Outcome {
    let x = queue.upload(&[10, 20, 30, 40, 50, 60, 70, 80])?;
    let mut out = Buffer::zeroed(queue.device(), 6)?;
    queue.enqueue(WorkDiv::covering(6), count_with_tokens::task(4, &x, &mut out))?;
    let expected = |i: usize| {
        let last = if i == 5 { 14 } else { 1 };
        let bits = i + (i & 1) + (i >> 1);
        let near = i.saturating_sub(2) + i.checked_sub(1).unwrap_or(9) + i.min(3) + i;
        [
            20 * i + 20 + near,
            4 * i + i / 4 + i % 4,
            3 * i + 4 + i * i,
            bits,
            1,
            PRIMES[i] + 1 + last,
        ]
    };
    same(queue.download(&out)?, (0..6).map(expected))?;

    let mut longer = Buffer::zeroed(queue.device(), 7)?;
    let launched = queue.enqueue(WorkDiv::covering(7), count_with_tokens::task(4, &x, &mut longer));
    let fault = fault(queue, launched)?;
    same([fault.message.as_str()], ["index out of bounds: the len is 6 but the index is 6"])?;
    holds(fault.location.as_ref().is_some_and(|(file, _)| file == file!()), fault)
}
