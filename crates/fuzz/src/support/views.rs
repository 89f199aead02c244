//! The views that every program can slice. Each has the type of a table, but other contents.

use vicugna::prelude::*;
use vicugna::{Buffer, Error, Queue};

use super::Pair;
use crate::Traced;

const BYTES: [i8; 11] = [-7, 0, 0, 5, 127, -128, 1, 2, 3, 90, -1];
const PAIRS: [Pair; 4] =
    [Pair { a: 5, b: 1 }, Pair { a: -300, b: u32::MAX }, Pair { a: 5, b: 1 }, Pair { a: 0, b: 8 }];
const ROWS: [[f32; 3]; 3] = [[1.5, -0.0, 3e9], [0.1, 2.0, -4.25], [0.5, -7.25, 300.0]];
const WORDS: [u64; 7] = [u64::MAX, 1, 3, 9, 1 << 40, 0, 12];

#[device]
#[derive(Clone, Copy)]
pub struct Views<'a> {
    pub bytes: View<'a, i8>,
    pub pairs: View<'a, Pair>,
    pub rows: View<'a, [f32; 3]>,
    pub words: View<'a, u64>,
}

impl Views<'static> {
    pub fn on_host() -> Self {
        Self {
            bytes: View::from(&BYTES),
            pairs: View::from(&PAIRS),
            rows: View::from(&ROWS),
            words: View::from(&WORDS),
        }
    }
}

/// The same contents on a device.
pub struct Buffers {
    bytes: Buffer<i8, Traced>,
    pairs: Buffer<Pair, Traced>,
    rows: Buffer<[f32; 3], Traced>,
    words: Buffer<u64, Traced>,
}

impl Buffers {
    pub fn upload(queue: &Queue<Traced>) -> Result<Self, Error> {
        Ok(Self {
            bytes: queue.upload(&BYTES)?,
            pairs: queue.upload(&PAIRS)?,
            rows: queue.upload(&ROWS)?,
            words: queue.upload(&WORDS)?,
        })
    }

    pub fn as_argument(&self) -> Arguments<'_, Views<'static>, Traced> {
        let Self { bytes, pairs, rows, words } = self;
        Arguments::<Views, _> { bytes, pairs, rows, words }
    }
}
