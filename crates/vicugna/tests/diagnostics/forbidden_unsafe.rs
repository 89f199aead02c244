#![forbid(unsafe_code)]

use vicugna::prelude::*;

#[device]
#[builtin(unsafe { |_, arguments| Ok(arguments[0].clone()) })]
fn pun<T, U>(_value: T) -> U {
    unreachable!()
}

fn main() {}
