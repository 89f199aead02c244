use vicugna::prelude::*;

#[derive(Debug)]
struct Pair(f32, f32);

#[device]
fn printed(pair: Pair) {
    println!("{pair:?}");
}

#[device]
fn wide(x: u64) -> u64 {
    (x as u128) as u64
}

#[device]
fn boxed(x: Box<f32>) -> f32 {
    *x
}

#[device]
fn unsupported_method(all: &mut [u32]) {
    all.to_vec();
}

#[device]
fn not_an_array<A: Acc>(acc: &A) {
    shared!(acc, f32);
}

fn main() {}
