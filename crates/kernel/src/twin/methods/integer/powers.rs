//! Powers, roots and logarithms of integers.

use vicugna_ir::trace::Value;
use vicugna_macros::device;

use super::{IntegerMethods, Internal, Signs, unless_overflowed};

/// `base` to the power of `exponent`, with the products that std forms. The loop has a constant
/// length if the exponent is constant, and then leaves only those products.
#[device]
fn power<T: IntegerMethods, F: FnMut(T, T) -> T>(base: T, exponent: u32, mut multiply: F) -> T {
    let mut power = T::ONE;
    let mut square = base;
    for bit in 0..(exponent | 1).ilog2() {
        if (exponent >> bit) % 2 == 1 {
            power = multiply(power, square);
        }
        square = multiply(square, square);
    }
    if exponent == 0 { power } else { multiply(power, square) }
}

/// Whether an operator that overflows fails, as in a debug build.
#[device]
#[builtin(unsafe { |tracer, _| Ok(Value::scalar(tracer.checks_overflow())) })]
fn checks_overflow() -> bool {
    cfg!(debug_assertions)
}

#[device(unsafe twins_only)]
pub trait PowerMethods: IntegerMethods {
    #[track_caller]
    fn pow(self, exponent: u32) -> Self {
        if checks_overflow() { self.strict_pow(exponent) } else { self.wrapping_pow(exponent) }
    }

    fn overflowing_pow(self, exponent: u32) -> (Self, bool) {
        let mut overflows = false;
        let power = power(self, exponent, |a: Self, b: Self| {
            overflows |= a.mul_overflows(b);
            a.wrapping_mul(b)
        });
        (power, overflows)
    }

    fn wrapping_pow(self, exponent: u32) -> Self {
        power(self, exponent, |a: Self, b: Self| a.wrapping_mul(b))
    }

    fn checked_pow(self, exponent: u32) -> Option<Self> {
        unless_overflowed(self.overflowing_pow(exponent))
    }

    #[track_caller]
    fn strict_pow(self, exponent: u32) -> Self {
        let (result, overflows) = self.overflowing_pow(exponent);
        assert!(!overflows, "attempt to multiply with overflow");
        result
    }

    fn saturating_pow(self, exponent: u32) -> Self {
        let is_negative = self.is_below_zero() && exponent % 2 == 1;
        self.checked_pow(exponent).unwrap_or(if is_negative { Self::LEAST } else { Self::MOST })
    }

    /// Finds one bit of the root in each round, from the highest down.
    #[track_caller]
    fn isqrt(self) -> Self {
        assert!(!self.is_below_zero(), "argument of integer square root cannot be negative");
        let mut rest = self;
        let mut root = Self::ZERO;
        for round in 1..Self::WIDTH / 2 + 1 {
            let bit = Self::ONE << (Self::WIDTH - 2 * round);
            let step = root | bit;
            root = root >> 1;
            if rest >= step {
                rest = rest.wrapping_sub(step);
                root = root | bit;
            }
        }
        root
    }

    #[track_caller]
    fn ilog2(self) -> u32 {
        assert!(self > Self::ZERO, "argument of integer logarithm must be positive");
        Self::WIDTH - 1 - self.leading_zeros()
    }

    #[track_caller]
    fn ilog10(self) -> u32 {
        assert!(self > Self::ZERO, "argument of integer logarithm must be positive");
        let mut log = 0;
        for exponent in 1..Self::MOST_LOG10 + 1 {
            log += (self >= 10u8.cast::<Self>().wrapping_pow(exponent)) as u32;
        }
        log
    }

    #[track_caller]
    fn ilog(self, base: Self) -> u32 {
        assert!(base > Self::ONE, "base of integer logarithm must be at least 2");
        assert!(self > Self::ZERO, "argument of integer logarithm must be positive");
        let limit = self / base;
        let mut log = 0;
        let mut power = Self::ONE;
        while power <= limit {
            power = power.wrapping_mul(base);
            log += 1;
        }
        log
    }

    fn checked_ilog2(self) -> Option<u32> {
        (self > Self::ZERO).then(|| self.ilog2())
    }

    fn checked_ilog10(self) -> Option<u32> {
        (self > Self::ZERO).then(|| self.ilog10())
    }

    fn checked_ilog(self, base: Self) -> Option<u32> {
        (self > Self::ZERO && base > Self::ONE).then(|| self.ilog(base))
    }
}

impl<T: IntegerMethods> PowerMethods for T {}
