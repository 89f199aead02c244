use vicugna::prelude::*;

trait Len {
    fn len(&self) -> usize;
}

impl Len for [u32; 4] {
    fn len(&self) -> usize {
        self[0] as usize
    }
}

#[device]
fn by_extension_trait() -> usize {
    [2u32, 0, 0, 0].len()
}

#[device]
#[derive(Clone, Copy, Default)]
struct Cuts {
    least: u32,
}

impl Cuts {
    fn default() -> Self {
        Self { least: 7 }
    }
}

#[device]
trait Scale {
    fn scale<T: Real>(&self, x: T) -> T {
        x
    }
}

#[device]
struct Gain;

#[device]
impl Scale for Gain {}

impl Gain {
    fn scale<T: Real>(&self, x: T) -> T {
        x + x
    }
}

#[device]
trait Norm {
    fn norm(&self) -> f32;
}

#[device]
struct Vector<T>(T);

#[device]
impl<T: Real> Norm for Vector<T> {
    fn norm(&self) -> f32 {
        1.0
    }
}

impl Vector<f32> {
    fn norm(&self) -> f32 {
        self.0
    }
}

#[device]
fn by_own_methods() -> f32 {
    Gain.scale(1.0f32) + Vector(1.0f32).norm() + Cuts::default().least as f32
}

#[device]
struct Once<T>(Option<T>);

#[device]
impl<T: Copy> Iterator for Once<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.0.take()
    }
}

impl Once<u32> {
    fn eq(self, _: [u32; 1]) -> bool {
        true
    }
}

fn main() {}
