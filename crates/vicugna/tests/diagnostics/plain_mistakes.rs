//! Each function has one mistake that is one in any Rust, and gets one error.

use vicugna::prelude::*;

#[device]
#[derive(Clone, Copy)]
struct Point {
    x: f32,
}

#[device]
fn mean(a: f32, b: f32) -> f32 {
    (a + b) / 2.0
}

#[kernel]
fn integer_for_a_float<A: Acc>(acc: &A, x: View<f32>, mut y: ViewMut<f32>) {
    for i in acc.elements(y.len()) {
        if x[i] > 0 {
            y[i] = 1.0;
        }
    }
}

#[device]
fn unknown_variable(scale: f32) -> f32 {
    scael * 2.0
}

#[device]
fn unknown_function(x: f32) -> f32 {
    maen(x, x)
}

#[device]
fn unknown_method(point: Point) -> f32 {
    point.length()
}

#[device]
fn unknown_field(point: Point) -> f32 {
    point.z
}

#[device]
fn too_few_arguments(x: f32) -> f32 {
    mean(x)
}

#[device]
fn wrong_argument(x: f32, count: u32) -> f32 {
    mean(x, count)
}

#[device]
fn missing_bound<T>(a: T, b: T) -> T {
    a + b
}

#[device]
fn missing_result(x: f32) -> f32 {
    x * x;
}

#[device]
fn wrong_format(x: f32) {
    println!("{} {}", x);
}

#[device]
fn with_a_hidden_result(count: u32) -> impl Iterator<Item = f32> {
    (0..count).map(|i| mean(i, 1.0))
}

#[device]
impl Point {
    fn in_a_method(&self) -> f32 {
        x
    }
}

#[device]
impl std::ops::Neg for Point {
    type Output = Self;

    fn neg(self) -> Self::Output {
        Self { x: mean(self.x, 0) }
    }
}

#[device]
trait Shape {
    fn area(&self) -> f32;

    fn is_large(&self) -> bool {
        self.area() > 1
    }
}

#[device]
impl Shape for Point {
    fn area(&self) -> f32 {
        self.is_large(self.x) as u8 as f32
    }
}

fn main() {}
