//! Intervals of integers that wrap.

use crate::{BinaryOp, Scalar};

/// A value equals one of `least..=most`, modulo the size of its type. So `n - 1` for a small `n`
/// has a short interval, though it wraps for 0. A `bool` is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub least: i128,
    pub most: i128,
}

impl Interval {
    pub const fn new(least: i128, most: i128) -> Self {
        Self { least, most }
    }

    pub fn point(value: i128) -> Self {
        Self::new(value, value)
    }

    /// Every value of a type.
    pub fn whole(ty: Scalar) -> Self {
        let (least, most) = ty.range();
        Self::new(least, most)
    }

    pub fn is_within(self, other: Self) -> bool {
        other.least <= self.least && self.most <= other.most
    }

    pub fn fits(self, ty: Scalar) -> bool {
        self.is_within(Self::whole(ty))
    }

    /// An interval that holds the value as its type reads it.
    pub fn unwrapped(self, ty: Scalar) -> Self {
        if self.fits(ty) { self } else { Self::whole(ty) }
    }

    pub fn width(self) -> i128 {
        self.most - self.least
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.least.min(other.least), self.most.max(other.most))
    }

    /// This interval, or that of the whole type if that says as much.
    pub fn limited(self, ty: Scalar) -> Self {
        let size = 1 << ty.bits();
        let is_useful = self.is_within(Self::new(-size, size)) && self.width() < size - 1;
        if is_useful { self } else { Self::whole(ty) }
    }

    fn truth(is_always: bool, is_never: bool) -> Self {
        Self::new(is_always.into(), (!is_never).into())
    }

    /// The interval of `a op b`, where `a` has the type `ty`, if it is narrower than the result's type.
    pub fn binary(op: BinaryOp, ty: Scalar, a: Self, b: Self) -> Option<Self> {
        match op {
            BinaryOp::Add => return Some(Self::new(a.least + b.least, a.most + b.most)),
            BinaryOp::Sub => return Some(Self::new(a.least - b.most, a.most - b.least)),
            BinaryOp::Mul => {
                let corners =
                    [a.least, a.most].map(|x| [b.least, b.most].map(|y| x.saturating_mul(y)));
                let corners = corners.as_flattened().iter().copied();
                return Some(Self::new(corners.clone().min()?, corners.max()?));
            }
            _ => {}
        }
        let a = a.unwrapped(ty);
        let shift = (b.width() == 0).then_some(b.least as u32 & (ty.bits() - 1));
        let b = b.unwrapped(ty);
        let overflows = |op| Self::binary(op, ty, a, b)?.fits(ty).then_some(Self::point(0));
        let are_apart = a.most < b.least || b.most < a.least;
        Some(match op {
            BinaryOp::AddOverflows => overflows(BinaryOp::Add)?,
            BinaryOp::SubOverflows => overflows(BinaryOp::Sub)?,
            BinaryOp::MulOverflows => overflows(BinaryOp::Mul)?,
            BinaryOp::Min => Self::new(a.least.min(b.least), a.most.min(b.most)),
            BinaryOp::Max => Self::new(a.least.max(b.least), a.most.max(b.most)),
            BinaryOp::Lt => Self::truth(a.most < b.least, a.least >= b.most),
            BinaryOp::Le => Self::truth(a.most <= b.least, a.least > b.most),
            BinaryOp::Gt => Self::truth(a.least > b.most, a.most <= b.least),
            BinaryOp::Ge => Self::truth(a.least >= b.most, a.most < b.least),
            BinaryOp::Eq => Self::truth(false, are_apart),
            BinaryOp::Ne => Self::truth(are_apart, false),
            BinaryOp::Shr => Self::new(a.least >> shift?, a.most >> shift?),
            BinaryOp::Shl => Self::binary(BinaryOp::Mul, ty, a, Self::point(1 << shift?))?,
            _ if a.least < 0 || b.least < 0 => return None,
            // A divisor is never zero where it is used.
            BinaryOp::Div => Self::new(a.least / b.most.max(1), a.most / b.least.max(1)),
            BinaryOp::Rem => Self::new(0, a.most.min(b.most.max(1) - 1)),
            BinaryOp::And => Self::new(0, a.most.min(b.most)),
            BinaryOp::Or | BinaryOp::Xor => {
                Self::new(0, (a.most.max(b.most) as u128 + 1).next_power_of_two() as i128 - 1)
            }
            _ => return None,
        })
    }

    /// The part of `a` for which `a op b` can lie in this interval, if `b` is one number and nothing wraps.
    pub fn source(self, op: BinaryOp, ty: Scalar, a: Self, b: Self) -> Option<Self> {
        let all_fit = [self, a, b, Self::binary(op, ty, a, b)?].iter().all(|each| each.fits(ty));
        if !all_fit || b.width() > 0 {
            return None;
        }
        let number = b.least;
        let (least, most) = match op {
            BinaryOp::Add => (self.least - number, self.most - number),
            BinaryOp::Sub => (self.least + number, self.most + number),
            _ if number <= 0 || a.least < 0 || self.least < 0 => return None,
            BinaryOp::Div => {
                (self.least.checked_mul(number)?, (self.most + 1).checked_mul(number)? - 1)
            }
            // Only the first and the last stretch between multiples can be cut off.
            BinaryOp::Rem => {
                (a.least / number * number + self.least, a.most / number * number + self.most)
            }
            _ => return None,
        };
        Some(Self::new(least.max(a.least), most.min(a.most)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Constant, fold};

    #[test]
    fn an_interval_holds_every_result() {
        use BinaryOp::*;
        let starts = [-130, -3, -1, 0, 1, 5, 14, 126, 254];
        let intervals: Vec<_> = starts
            .into_iter()
            .flat_map(|least| [0, 1, 4].map(|width| Interval::new(least, least + width)))
            .collect();
        let pairs = intervals.iter().flat_map(|a| intervals.iter().map(move |b| (*a, *b)));
        let operators =
            [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Min, Max, Eq, Ne, Lt, Le, Gt, Ge];
        for op in operators.into_iter().chain([AddOverflows, SubOverflows, MulOverflows]) {
            for ty in [Scalar::U8, Scalar::I8] {
                pairs.clone().for_each(|(a, b)| check(op, ty, a, b));
            }
        }
    }

    fn check(op: BinaryOp, ty: Scalar, a: Interval, b: Interval) {
        let Some(interval) = Interval::binary(op, ty, a, b) else { return };
        for (x, y) in (a.least..=a.most).flat_map(|x| (b.least..=b.most).map(move |y| (x, y))) {
            let result = fold::binary(op, Constant::integer(ty, x), Constant::integer(ty, y));
            let Some(result) = result else { continue };
            let distance = (result.as_integer() - interval.least).rem_euclid(256);
            assert!(distance <= interval.width(), "{x} {op:?} {y} in {a:?} and {b:?} of {ty:?}");
            let source = Interval::point(result.as_integer()).source(op, ty, a, b).unwrap_or(a);
            assert!(Interval::point(x).is_within(source), "{x} {op:?} {y} came from {source:?}");
        }
    }
}
