//! Functions, methods, traits, operators and closures.

use std::ops::{Add, Index, IndexMut, Mul, Neg, SubAssign};

use vicugna::Queue;
use vicugna::prelude::*;

use crate::case::{Outcome, same};

mod elsewhere {
    use vicugna::prelude::*;

    #[device]
    pub fn incremented(mut x: u32) -> u32 {
        x += 1;
        x
    }
}

use elsewhere::incremented as renamed;

pub fn by_value_argument<B: Backend>(queue: &Queue<B>) -> Outcome {
    let found = computed!(queue, x: [u32; 2] = [5, 3] => [u32; 3]: {
        let [five, mut n] = x;
        let (six, rounds) = (renamed(five), 0..n);
        for _ in rounds {
            n = elsewhere::incremented(n);
        }
        [five, six, n]
    });
    same(found, [5, 6, 6])
}

#[device]
fn exchange(place: &mut i32, value: i32) -> i32 {
    let old = *place;
    *place = value;
    old
}

#[device]
fn larger(all: &mut [i32]) -> &mut i32 {
    if all[0] > all[1] { &mut all[0] } else { &mut all[1] }
}

#[device]
fn aliased(mut pair: [i32; 2]) -> [i32; 5] {
    *larger(&mut pair) += 10;
    let mut first = &mut pair[0];
    // The argument is a `&mut &mut i32`, which rustc coerces.
    let twice = &mut first;
    let old = exchange(twice, 7);
    let [a, b] = &mut pair;
    std::mem::swap(a, b);
    let (low, high) = (1, 2);
    let chosen = if old > 5 { &low } else { &high };
    [pair[0], std::mem::replace(&mut pair[1], 0), pair[1], old, *chosen]
}

pub fn references<B: Backend>(queue: &Queue<B>) -> Outcome {
    as_on_host!(queue, aliased: [i32; 2] => [i32; 5], [[1, 2], [4, 3]])
}

#[device]
trait Shape {
    const CORNERS: u32;
    type Size: Into<f64>;

    fn size(&self) -> Self::Size;

    fn weight(&self) -> f64 {
        self.size().into() * f64::from(Self::CORNERS)
    }
}

#[device]
struct Square(f32);

#[device]
struct Polygon<const N: usize> {
    sides: [u16; N],
}

#[device]
impl Shape for Square {
    const CORNERS: u32 = 4;
    type Size = f32;

    fn size(&self) -> f32 {
        self.0 * self.0
    }
}

#[device]
impl<const N: usize> Shape for Polygon<N> {
    const CORNERS: u32 = N as u32;
    type Size = u16;

    fn size(&self) -> u16 {
        self.sides.iter().sum()
    }

    fn weight(&self) -> f64 {
        -f64::from(self.size())
    }
}

#[device]
impl<const N: usize> Polygon<N> {
    fn regular(side: u16) -> Self {
        Self { sides: [side; N] }
    }

    fn stretch(&mut self, by: u16) -> &mut Self {
        self.sides[N - 1] += by;
        self
    }
}

#[device]
impl From<u16> for Square {
    fn from(side: u16) -> Self {
        Self(side.into())
    }
}

#[device]
fn total<S: Shape>(a: &S, b: &impl Shape) -> f64 {
    a.weight() + Shape::weight(b)
}

#[device]
fn shapes(side: u16) -> [f64; 2] {
    let mut triangle = Polygon::<3>::regular(side);
    triangle.stretch(1).stretch(side);
    [total::<Square>(&side.into(), &triangle), <Square as Shape>::size(&Square::from(3)).into()]
}

pub fn methods_and_traits<B: Backend>(queue: &Queue<B>) -> Outcome {
    same(mapped!(queue, shapes: u16 => [f64; 2], [2, 5]), [[7.0, 9.0], [79.0, 9.0]])
}

#[device]
#[derive(Clone, Copy)]
struct Pair<T>([T; 2]);

#[device]
impl<T: Add<Output = T> + Copy> Add for Pair<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self::Output {
        Self([self[true] + other[true], self[false] + other[false]])
    }
}

#[device]
impl Mul<Pair<i32>> for i32 {
    type Output = Pair<i32>;

    fn mul(self, pair: Pair<i32>) -> Pair<i32> {
        Pair(pair.0.map(|x| self * x))
    }
}

#[device]
impl Neg for Pair<i32> {
    type Output = Self;

    fn neg(self) -> Self {
        -1 * self
    }
}

#[device]
impl SubAssign<i32> for Pair<i32> {
    fn sub_assign(&mut self, value: i32) {
        self.0[0] -= value;
    }
}

#[device]
impl<T> Index<bool> for Pair<T> {
    type Output = T;

    fn index(&self, first: bool) -> &T {
        &self.0[usize::from(!first)]
    }
}

/// It differs from `index` on purpose, to show which of the two is called.
#[device]
impl<T> IndexMut<bool> for Pair<T> {
    fn index_mut(&mut self, first: bool) -> &mut Self::Output {
        &mut self.0[usize::from(first)]
    }
}

#[device]
fn overloaded(values: [i32; 2]) -> [i32; 4] {
    let mut pair = -(3 * Pair(values) + Pair([1, 2]));
    pair -= 5;
    pair[values[0] > 0] += 100;
    let mut polygons = Pair([Polygon::<1>::regular(1), Polygon::regular(2)]);
    polygons[true].stretch(10);
    [pair[true], pair[false], polygons[true].size().into(), polygons.0[1].size().into()]
}

pub fn operators<B: Backend>(queue: &Queue<B>) -> Outcome {
    as_on_host!(queue, overloaded: [i32; 2] => [i32; 4], [[1, 2], [-4, 3]])
}

#[device]
fn repeat(times: u32, mut body: impl FnMut(u32)) {
    for i in 0..times {
        body(i);
    }
}

#[device]
fn captured(mut n: u32) -> [u32; 6] {
    let mut sum = 0;
    repeat(n, |i| {
        if i == 2 {
            return;
        }
        sum += i;
    });
    let frozen = move |x: u32| x + n;
    let mut counter = move || {
        n += 10;
        n
    };
    n += 1;
    let first = counter();
    let mut copy = counter;
    repeat(n % 3, |_| {
        counter();
    });
    let scaled = |by: u32| move |x: u32| x * by;
    [sum, frozen(1), first + n, counter(), copy(), scaled(n)(3)]
}

pub fn closures<B: Backend>(queue: &Queue<B>) -> Outcome {
    as_on_host!(queue, captured: u32 => [u32; 6], 0..6)
}

pub fn macro_hygiene<B: Backend>(queue: &Queue<B>) -> Outcome {
    macro_rules! shadowing {
        ($parameter:ident, $sum:expr) => {
            #[device]
            fn shadowed($parameter: u32) -> [u32; 2] {
                let x = 100;
                [$parameter, x * $sum]
            }
        };
    }
    shadowing!(x, x + 2);
    same(mapped!(queue, shadowed: u32 => [u32; 2], [1]), [[1, 300]])
}
