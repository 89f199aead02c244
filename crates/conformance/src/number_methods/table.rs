//! Tables of expressions, each of which is evaluated on the device and on the host.

use std::fmt::Debug;

use vicugna::prelude::*;
use vicugna::{Buffer, Queue};

use crate::case::{Outcome, holds};

/// The result of a row, as two words.
#[device]
pub trait Words {
    fn words(self) -> [u64; 2];
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        #[device]
        impl Words for $ty {
            fn words(self) -> [u64; 2] {
                [self as u64, 0]
            }
        }
    )*};
}

integers!(bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

#[device]
impl<T: Words> Words for Option<T> {
    fn words(self) -> [u64; 2] {
        self.map_or([0, 0], |value| [value.words()[0], 1])
    }
}

#[device]
impl<T: Words, U: Words> Words for (T, U) {
    fn words(self) -> [u64; 2] {
        [self.0.words()[0], self.1.words()[0]]
    }
}

#[device]
impl<const N: usize> Words for [u8; N] {
    fn words(self) -> [u64; 2] {
        let mut word = 0;
        for byte in self {
            word = word << 8 | u64::from(byte);
        }
        [word, 0]
    }
}

/// Expressions in two numbers and a count, as [`table!`] writes them.
#[device]
pub trait Table: 'static {
    type Number: Element + Debug;

    /// The text of each expression.
    const ROWS: &'static [&'static str];

    /// Gives `put` the value of each expression in turn.
    fn evaluate<F: FnMut([u64; 2])>(inputs: (Self::Number, Self::Number, u32), put: F);
}

/// Declares a [`Table`] of the rows for each of the types, and compares it with the host on every
/// pair of `values`, with each of `counts` in turn. In the rows, `$number` names the type.
macro_rules! table {
    ($queue:expr, $number:ident in [$($ty:ty),*], $values:expr, $counts:expr, $inputs:tt $rows:tt) => {$({
        type $number = $ty;
        table!(@declare $number $inputs $rows);
        super::table::compare::<Rows, _>($queue, &$values, &$counts)?;
    })*};
    (@declare $number:ident $inputs:tt { $($row:expr;)* }) => {
        struct Rows;

        #[device]
        impl Table for Rows {
            type Number = $number;

            const ROWS: &'static [&'static str] = &[$(stringify!($row)),*];

            fn evaluate<F: FnMut([u64; 2])>($inputs: ($number, $number, u32), mut put: F) {
                $(put($row.words());)*
            }
        }
    };
}

#[kernel]
fn evaluate<A: Acc, T: Table>(
    acc: &A,
    rows: usize,
    inputs: View<(T::Number, T::Number, u32)>,
    results: AtomicView<[u64; 2]>,
) {
    for i in acc.elements(inputs.len()) {
        let mut next = i.get() * rows;
        T::evaluate(inputs[i], |words| {
            results.set(next, words);
            next += 1;
        });
    }
}

pub fn compare<T: Table, B: Backend>(
    queue: &Queue<B>,
    values: &[T::Number],
    counts: &[u32],
) -> Outcome {
    let pairs = values.iter().flat_map(|a| values.iter().map(|b| (*a, *b)));
    let inputs: Vec<_> = pairs.zip(counts.iter().cycle()).map(|((a, b), n)| (a, b, *n)).collect();
    let rows = T::ROWS.len();
    let mut results = Buffer::zeroed(queue.device(), inputs.len() * rows)?;
    let on_device = queue.upload(&inputs)?;
    queue.enqueue(
        WorkDiv::covering(inputs.len()),
        evaluate::task::<T>(rows, &on_device, &mut results),
    )?;

    for (input, found) in inputs.into_iter().zip(queue.download(&results)?.chunks(rows)) {
        let mut expected = Vec::new();
        T::evaluate(input, |words| expected.push(words));
        for ((row, found), expected) in T::ROWS.iter().zip(found).zip(expected) {
            let ty = std::any::type_name::<T::Number>();
            holds(
                *found == expected,
                format_args!("{row} of {ty} {input:?} is {found:?}, not {expected:?}"),
            )?;
        }
    }
    Ok(())
}
