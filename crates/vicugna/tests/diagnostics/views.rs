use vicugna::prelude::*;

#[kernel]
fn write_anywhere<A: Acc>(_acc: &A, mut y: ViewMut<f32>) {
    y[0usize] = 1.0;
}

#[kernel]
fn narrow_atomic<A: Acc>(_acc: &A, y: AtomicView<u8>) {
    y.fetch_add(0, 1);
}

#[kernel]
fn add_to_a_token<A: Acc>(acc: &A, x: View<f32>, mut y: ViewMut<f32>) {
    for i in acc.elements(y.len()) {
        y[i] = x[i + 1];
    }
}

fn main() {}
