use vicugna::prelude::*;

#[kernel]
fn takes_a_slice<A: Acc>(_acc: &A, _x: &[f32]) {}

#[derive(Clone, Copy, Element)]
struct Flagged {
    is_good: Option<bool>,
}

#[device]
#[derive(Clone, Copy)]
struct Cuts {
    least: f32,
}

#[kernel]
fn takes_no_element<A: Acc>(_acc: &A, _cuts: Cuts) {}

#[device]
struct Borrowed<'a> {
    values: &'a [f32],
}

#[kernel]
fn takes_a_borrow<A: Acc>(_acc: &A, _borrowed: Borrowed) {}

fn main() {}
