use vicugna::prelude::*;

fn helper(x: f32) -> f32 {
    x
}

#[derive(Clone, Copy)]
struct Plain(f32);

impl Plain {
    fn value(self) -> f32 {
        self.0
    }
}

impl std::ops::Neg for Plain {
    type Output = Self;
    fn neg(self) -> Self {
        self
    }
}

const ORIGIN: Plain = Plain(0.0);

#[device]
fn function(x: f32) -> f32 {
    helper(x)
}

#[device]
fn method(x: Plain) -> f32 {
    x.value()
}

#[device]
fn operator(x: Plain) -> Plain {
    -x
}

#[device]
fn constructor(x: f32) -> Plain {
    Plain(x)
}

#[device]
fn constant() -> Plain {
    ORIGIN
}

#[device]
fn function_as_value(all: [f32; 4]) -> [f32; 4] {
    all.map(helper)
}

fn main() {}
