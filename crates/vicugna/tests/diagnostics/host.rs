use vicugna::prelude::*;
use vicugna::serial_sync as backend;

#[kernel]
fn clear<A: Acc>(acc: &A, mut y: ViewMut<f32>) {
    for i in acc.elements(y.len()) {
        y[i] = 0.0;
    }
}

fn freed_under_a_task(queue: &backend::Queue, mut y: backend::Buffer<f32>) {
    let task = clear::task(&mut y);
    drop(y);
    let _ = queue.enqueue(WorkDiv::covering(1), task);
}

fn host_task_outlives_its_data(queue: &backend::Queue) {
    let mut count = 0;
    let _ = queue.enqueue_host(|| count += 1);
}

fn overlapping_boxes(queue: &backend::Queue, mut x: backend::NdBuffer<f32, 1>) {
    let _ = queue.copy_box(x.sub_view([0..2]).unwrap(), x.sub_view_mut([1..3]).unwrap());
}

fn slice_read_during_its_loan(queue: &backend::Queue, values: &mut [f32]) {
    let _ = backend::Buffer::with_slice(queue, values, |_| Ok(values[0]));
}

fn main() {}
