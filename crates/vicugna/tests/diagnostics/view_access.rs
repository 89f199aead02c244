use vicugna::prelude::*;

#[kernel]
fn reads_unwritten_slots<A: Acc>(_: &A, list: AtomicListView<u32>, out: AtomicView<u32>) {
    out.set(0, list.slots().get(7));
    list.set_filled(8);
}

#[kernel]
fn indexes_shared_memory<A: Acc>(acc: &A, out: AtomicView<f32>) {
    let tile = shared!(acc, [[f32; 4]; 4]);
    out.set(0, tile[[1, 2]]);
}

#[kernel]
fn gives_a_plain_view_coordinates<A: Acc>(_: &A, u: View<f32>, out: AtomicView<f32>) {
    out.set(0, u[[1, 2, 3]]);
}

#[device]
#[derive(Clone, Copy, Soa)]
struct Point {
    x: f32,
}

#[kernel]
fn reads_a_row_of_another_thread<A: Acc>(_: &A, points: SoaViewMut<Point>, out: AtomicView<f32>) {
    out.set(0, points.row(0).x);
}

#[kernel]
fn writes_without_a_token<A: Acc>(_: &A, mut y: ViewMut<f32>) {
    y[0] = 1.0;
}

fn main() {}
