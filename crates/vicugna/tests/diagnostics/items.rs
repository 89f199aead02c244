use vicugna::prelude::*;

#[device]
const LIMIT: u32 = 1;

#[device]
async fn later() {}

#[device]
fn nested(_: [impl Copy; 2]) {}

#[device(fast_math)]
fn fast() {}

#[device(quick)]
fn unknown() {}

#[device]
#[derive(PartialEq)]
struct Pair(f32, f32);

#[device]
impl Pair {
    fn boxed(self: Box<Self>) {}
}

#[derive(Clone, Copy, Record)]
struct NotGeneric(f32);

#[derive(Clone, Copy, Element)]
enum Flag {
    On(u32),
}

fn main() {}
