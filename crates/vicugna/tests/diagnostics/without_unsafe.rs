#![forbid(unsafe_code)]

use vicugna::prelude::*;
use vicugna::serial_sync as backend;

#[device]
#[builtin(|_, arguments| Ok(arguments[0].clone()))]
fn pun<T, U>(_value: T) -> U {
    unreachable!()
}

fn stale(queue: &backend::Queue) -> Result<backend::Buffer<u32>, vicugna::Error> {
    Ok(backend::Buffer::zeroed_on(queue, 64)?.without_zeroing())
}

fn main() {}
