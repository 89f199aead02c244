use vicugna::prelude::*;

#[device]
fn heap() -> usize {
    let (a, b): (Vec<u8>, _) = (Vec::new(), vec![1]);
    let _ = Box::new(1);
    a.len() + b.len()
}

#[device]
fn io() {
    eprintln!("no");
    std::process::exit(1);
}

#[device]
fn text() -> bool {
    'a' < 'b'
}

#[device]
fn recursive(n: u32) -> u32 {
    if n == 0 { 1 } else { n * recursive(n - 1) }
}

macro_rules! twice {
    ($x:expr) => {
        2 * $x
    };
}

#[device]
fn expressions(x: [u32; 4]) -> u32 {
    #[cfg(debug_assertions)]
    let x = [0; 4];
    fn inner() {}
    let _ = &raw const x;
    let _ = async {};
    let _ = 1..;
    _ = x;
    let (a, b);
    (a, b) = (1, 2);
    twice!(a + b)
}

#[device]
fn patterns(x: [u32; 4], y: (u32, u32), z: f32) -> u32 {
    let [ref first, ..] = x;
    match (y, z) {
        ((0, a) | (a, 0), _) => a,
        (_, 1.0) => *first,
        _ => 0,
    }
}

#[device]
fn messages(x: u8) {
    println!(concat!("a", "b"));
    println!("{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}", x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x);
}

fn main() {}
