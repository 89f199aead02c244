//! Quotients and remainders. Only the least signed integer divided by -1 overflows.

use vicugna_macros::device;

use super::{Integer, IntegerMethods, Signs};

#[device]
fn division_overflows<T: Integer>(dividend: T, divisor: T) -> bool {
    T::LEAST < T::ZERO && dividend == T::LEAST && divisor == !T::ZERO
}

#[device]
fn can_divide<T: Integer>(dividend: T, divisor: T) -> bool {
    divisor != T::ZERO && !division_overflows(dividend, divisor)
}

/// 1 in place of a divisor that would overflow. That gives the wrapped quotient and remainder.
#[device]
fn safe_divisor<T: Integer>(dividend: T, divisor: T) -> T {
    if division_overflows(dividend, divisor) { T::ONE } else { divisor }
}

#[device(unsafe twins_only)]
pub trait DivisionMethods: IntegerMethods {
    #[track_caller]
    fn rem_euclid(self, divisor: Self) -> Self {
        let rest = self % divisor;
        if rest.is_below_zero() { rest.wrapping_add(divisor.size()) } else { rest }
    }

    #[track_caller]
    fn div_euclid(self, divisor: Self) -> Self {
        let quotient = self / divisor;
        if (self % divisor).is_below_zero() { quotient - divisor.sign() } else { quotient }
    }

    #[track_caller]
    fn overflowing_div(self, divisor: Self) -> (Self, bool) {
        (self.wrapping_div(divisor), division_overflows(self, divisor))
    }

    #[track_caller]
    fn wrapping_div(self, divisor: Self) -> Self {
        self / safe_divisor(self, divisor)
    }

    fn checked_div(self, divisor: Self) -> Option<Self> {
        can_divide(self, divisor).then(|| self / divisor)
    }

    #[track_caller]
    fn strict_div(self, divisor: Self) -> Self {
        self / divisor
    }

    #[track_caller]
    fn overflowing_rem(self, divisor: Self) -> (Self, bool) {
        (self.wrapping_rem(divisor), division_overflows(self, divisor))
    }

    #[track_caller]
    fn wrapping_rem(self, divisor: Self) -> Self {
        self % safe_divisor(self, divisor)
    }

    fn checked_rem(self, divisor: Self) -> Option<Self> {
        can_divide(self, divisor).then(|| self % divisor)
    }

    #[track_caller]
    fn strict_rem(self, divisor: Self) -> Self {
        self % divisor
    }

    #[track_caller]
    fn overflowing_div_euclid(self, divisor: Self) -> (Self, bool) {
        (self.wrapping_div_euclid(divisor), division_overflows(self, divisor))
    }

    #[track_caller]
    fn wrapping_div_euclid(self, divisor: Self) -> Self {
        self.div_euclid(safe_divisor(self, divisor))
    }

    fn checked_div_euclid(self, divisor: Self) -> Option<Self> {
        can_divide(self, divisor).then(|| self.div_euclid(divisor))
    }

    #[track_caller]
    fn strict_div_euclid(self, divisor: Self) -> Self {
        self.div_euclid(divisor)
    }

    #[track_caller]
    fn overflowing_rem_euclid(self, divisor: Self) -> (Self, bool) {
        (self.wrapping_rem_euclid(divisor), division_overflows(self, divisor))
    }

    #[track_caller]
    fn wrapping_rem_euclid(self, divisor: Self) -> Self {
        self.rem_euclid(safe_divisor(self, divisor))
    }

    fn checked_rem_euclid(self, divisor: Self) -> Option<Self> {
        can_divide(self, divisor).then(|| self.rem_euclid(divisor))
    }

    #[track_caller]
    fn strict_rem_euclid(self, divisor: Self) -> Self {
        self.rem_euclid(divisor)
    }

    #[track_caller]
    fn saturating_div(self, divisor: Self) -> Self {
        if division_overflows(self, divisor) { Self::MOST } else { self / divisor }
    }
}

impl<T: IntegerMethods> DivisionMethods for T {}
