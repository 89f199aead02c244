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
    let _ = &raw const x;
    let _ = async {};
    twice!(x[0])
}

#[device]
fn messages() {
    println!(concat!("a", "b"));
}

fn main() {}
