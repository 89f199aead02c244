use vicugna::prelude::*;

use vicugna::serial_sync as backend;

#[kernel]
fn copy<A: Acc>(acc: &A, x: View<f32>, mut y: ViewMut<f32>) {
    for i in acc.elements(y.len()) {
        y[i] = x[i];
    }
}

fn aliased(queue: &backend::Queue, mut x: backend::Buffer<f32>) {
    let _ = queue.enqueue(WorkDiv::covering(1), copy::task(&x, &mut x));
}

fn read_while_written(queue: &backend::Queue, x: backend::Buffer<f32>, mut host: backend::HostBuffer<f32>) {
    let early = host.read().unwrap();
    let _ = queue.copy(&x, &mut host);
    assert_eq!(early[0], 0.0);
}

fn main() {}
