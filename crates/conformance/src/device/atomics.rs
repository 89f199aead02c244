//! Atomics on global and shared memory.

use vicugna::prelude::*;
use vicugna::{Atomic, AtomicInteger, Buffer, Queue};

use crate::case::{Outcome, same};

#[kernel]
fn wrap<A: Acc, T: AtomicInteger>(acc: &A, limit: T, cells: AtomicView<T>, mut old: ViewMut<T>) {
    for i in acc.elements(old.len()) {
        old[i] = if i.get() < 3 {
            cells.fetch_decrement(i.get(), limit)
        } else {
            cells.fetch_increment(i.get(), limit)
        };
    }
}

pub fn atomic_wrap<B: Backend>(queue: &Queue<B>) -> Outcome {
    fn check<B: Backend, T: AtomicInteger + From<u8> + PartialEq + std::fmt::Debug>(
        queue: &Queue<B>,
    ) -> Outcome {
        let before = [0, 5, 7, 4, 5, 7].map(T::from);
        let (mut cells, mut old) = (queue.upload(&before)?, Buffer::zeroed(queue.device(), 6)?);
        queue.enqueue(WorkDiv::covering(6), wrap::task::<T>(5.into(), &mut cells, &mut old))?;
        same(queue.download(&cells)?, [5, 4, 5, 5, 0, 0].map(T::from))?;
        same(queue.download(&old)?, before)
    }
    check::<B, u32>(queue)
        .and(check::<B, u64>(queue))
        .and(check::<B, i32>(queue))
        .and(check::<B, i64>(queue))
}

/// Applies each operation in turn to one cell, in global and then in shared memory.
macro_rules! sequence {
    ($name:ident<$bound:ident, $len:literal>: |$cells:ident, $x:ident| $operations:expr) => {
        #[kernel]
        fn $name<A: Acc, T: $bound>(
            acc: &A,
            $x: [T; 4],
            global: AtomicView<T>,
            out: AtomicView<[T; $len]>,
        ) {
            let $cells = global;
            $cells.store(1, $x[0]);
            out.set(0, $operations);
            let $cells = shared!(acc, [T; 2]);
            $cells.store(1, $x[0]);
            out.set(1, $operations);
        }
    };
}

sequence!(numeric<Atomic, 10>: |cells, x| [
    cells.fetch_add(1, x[1]),
    cells.fetch_sub(1, x[2]),
    cells.fetch_min(1, x[3]),
    cells.fetch_min(1, x[0]),
    cells.fetch_max(1, x[1]),
    cells.fetch_max(1, x[3]),
    cells.swap(1, x[2]),
    cells.compare_and_swap(1, x[0], x[1]),
    cells.compare_and_swap(1, x[2], x[3]),
    cells.load(1),
]);

sequence!(bitwise<AtomicInteger, 4>: |cells, x| [cells.fetch_and(1, x[1]), cells.fetch_or(1, x[2]), cells.fetch_xor(1, x[3]), cells.get(1)]);

pub fn atomic_operations<B: Backend>(queue: &Queue<B>) -> Outcome {
    macro_rules! check {
        ($kernel:ident, $x:expr, $expected:expr, $($ty:ty),*) => {$(
            let (mut cells, mut out) = (Buffer::zeroed(queue.device(), 2)?, Buffer::zeroed(queue.device(), 2)?);
            queue.enqueue(WorkDiv::new(1, 1, 1), $kernel::task::<$ty>($x.map(|x: i8| x as $ty), &mut cells, &mut out))?;
            same(queue.download(&out)?, [$expected.map(|x: i8| x as $ty); 2])?;
        )*};
    }
    check!(numeric, [10, 7, 3, -4], [10, 17, 14, -4, -4, 7, 7, 3, 3, -4], i32, i64, f32, f64);
    // As an unsigned number, -4 is the greatest.
    check!(numeric, [10, 7, 3, -4], [10, 17, 14, 14, 10, 10, -4, 3, 3, -4], u32, u64);
    check!(bitwise, [12, 10, 3, -2], [12, 8, 11, -11], u32, i32, u64, i64);
    Ok(())
}

#[kernel]
fn contend<A: Acc>(acc: &A, counts: AtomicView<u64>, floats: AtomicView<f32>) {
    let local = shared!(acc, [u64; 1]);
    if acc.once_per_block() {
        local.set(0, 0);
    }
    acc.sync_block();
    for i in acc.elements(20_000) {
        local.fetch_add(0, 1 << 33);
        counts.fetch_increment(1, 999);
        floats.fetch_add(0, 0.5);
        floats.fetch_max(1, i.get() as f32);
    }
    acc.sync_block();
    if acc.once_per_block() {
        counts.fetch_add(0, local.get(0));
    }
}

pub fn atomic_contention<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (mut counts, mut floats) = (queue.upload(&[0, 7])?, queue.upload(&[0.0; 2])?);
    queue.enqueue(WorkDiv::new(40, 64, 1), contend::task(&mut counts, &mut floats))?;
    same(queue.download(&counts)?, [20_000 << 33, 7])?;
    same(queue.download(&floats)?, [10_000.0, 19_999.0])
}
