//! Enums with fields, and errors.

use std::cmp::Ordering;

use vicugna::prelude::*;

use super::{Digest, Pair, to_f32};

#[device]
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Shape {
    Dot,
    Line(i16),
    Square { side: i16, depth: u8 },
    Ring(Pair, Option<u8>),
    Disc(f32),
}

#[device]
impl Shape {
    pub fn of(word: u64) -> Self {
        let small = (word / 5) as u8 % 4;
        match word % 5 {
            0 => Self::Dot,
            1 => Self::Line(word as i16 / 5),
            2 => Self::Square { side: word as i16, depth: small },
            3 => Self::Ring(Pair::of(word), small.checked_sub(1)),
            _ => Self::Disc(to_f32(word)),
        }
    }

    /// Changes a field in place, or the variant.
    pub fn grow(&mut self, step: i16) {
        match self {
            Self::Dot => *self = Self::Line(step),
            Self::Line(len) | Self::Square { side: len, .. } => *len = len.wrapping_add(step),
            Self::Ring(_, holes @ None) => *holes = Some(step as u8),
            Self::Ring(pair, Some(holes)) => pair.bump(u32::from(*holes)),
            Self::Disc(_) => *self = Self::Dot,
        }
    }
}

/// An error that `?` converts to a [`Fault`].
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slip(pub u8);

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Slipped(Slip),
    Lost { at: i64 },
    Unknown,
}

#[device]
impl Fault {
    pub fn of(word: u64) -> Self {
        [Self::Slipped(Slip(word as u8)), Self::Lost { at: word as i64 }, Self::Unknown]
            [word as usize % 3]
    }
}

#[device]
impl From<Slip> for Fault {
    fn from(slip: Slip) -> Self {
        if slip.0 == 0 { Self::Unknown } else { Self::Slipped(slip) }
    }
}

#[device]
impl Digest for Shape {
    fn digest(self) -> u64 {
        match self {
            Self::Dot => 1,
            Self::Line(len) => (2u8, len).digest(),
            Self::Square { side, depth } => (3u8, (side, depth)).digest(),
            Self::Ring(pair, holes) => (4u8, (pair, holes)).digest(),
            Self::Disc(radius) => (5u8, radius).digest(),
        }
    }
}

#[device]
impl Digest for Slip {
    fn digest(self) -> u64 {
        self.0.into()
    }
}

#[device]
impl Digest for Fault {
    fn digest(self) -> u64 {
        match self {
            Self::Slipped(slip) => (1u8, slip).digest(),
            Self::Lost { at } => (2u8, at).digest(),
            Self::Unknown => 3,
        }
    }
}

#[device]
impl Digest for Ordering {
    fn digest(self) -> u64 {
        self as u64
    }
}

#[device]
impl<T: Digest, E: Digest> Digest for Result<T, E> {
    fn digest(self) -> u64 {
        match self {
            Ok(value) => (1u8, value).digest(),
            Err(error) => (2u8, error).digest(),
        }
    }
}
