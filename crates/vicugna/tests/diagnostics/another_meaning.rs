use vicugna::prelude::*;

#[device]
trait Shape {
    fn area(&self) -> f32;

    fn corners(&self) -> u32 {
        4
    }
}

#[device]
struct Shadowed(f32);

#[device]
impl Shape for Shadowed {
    fn area(&self) -> f32 {
        self.0
    }
}

impl Shadowed {
    fn area(&self) -> f32 {
        0.0
    }

    fn corners(&self) -> u32 {
        3
    }
}

struct Unmarked;

impl Shape for Unmarked {
    fn area(&self) -> f32 {
        1.0
    }
}

struct Hidden;

#[device]
impl Shape for Hidden {
    fn area(&self) -> f32 {
        1.0
    }

    #[host]
    fn corners(&self) -> u32 {
        5
    }
}

#[device]
trait Everything {}

#[device]
impl<T> Everything for T {}

#[device]
struct Guard(u32);

impl Drop for Guard {
    fn drop(&mut self) {}
}

impl std::ops::Deref for Guard {
    type Target = u32;
    fn deref(&self) -> &u32 {
        &self.0
    }
}

#[expect(non_upper_case_globals)]
const limit: u32 = 3;

#[device]
fn lower_case_constant(x: u32) -> bool {
    matches!(x, limit)
}

fn main() {}
