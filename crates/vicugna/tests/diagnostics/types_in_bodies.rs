use vicugna::prelude::*;

#[device]
#[derive(Debug)]
struct Pair(f32, f32);

const PAIR: (u8, u8) = (1, 2);

#[device]
fn printed(pair: Pair) {
    println!("{pair:?}");
}

#[device]
fn matched(x: (u8, u8)) -> bool {
    matches!(x, PAIR)
}

#[device]
fn boxed(x: Box<f32>) -> f32 {
    *x
}

#[device]
fn unsupported_method(x: f32) -> f32 {
    x.next_up()
}

#[device]
fn not_an_array<A: Acc>(acc: &A) {
    shared!(acc, f32);
}

fn main() {}
