use vicugna::prelude::*;

#[kernel]
fn takes_a_slice<A: Acc>(_acc: &A, _x: &[f32]) {}

#[derive(Clone, Copy, Element)]
struct Flagged {
    is_good: Option<bool>,
}

fn main() {}
