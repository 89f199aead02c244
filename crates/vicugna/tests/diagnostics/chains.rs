use vicugna::prelude::*;
use vicugna::serial_sync as backend;

fn misuse(queue: &backend::Queue, values: &backend::Buffer<f32>, cut: f32) {
    let _ = closure!(|x| x + 1.0);
    let _ = closure!([cut] |x: f32| -> bool { x > cut });
    let _ = queue.iter(values).filter(closure!(|x: f32| -> bool { x > 0.0 })).zip(values);
}

fn main() {}
