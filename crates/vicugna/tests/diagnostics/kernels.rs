use vicugna::prelude::*;

#[kernel]
struct NotAFunction;

#[kernel]
fn no_accelerator(_x: View<f32>) {}

#[kernel]
fn returns<A: Acc>(_acc: &A) -> f32 {
    0.0
}

#[kernel]
fn takes_lanes<A: Acc>(_acc: &A, _x: A::F32) {}

#[kernel]
fn unnamed_accelerator(_acc: &impl Acc) {}

fn main() {}
