//! The methods of integers. A row whose method can panic is guarded by its `checked_` form.

use vicugna::Queue;
use vicugna::prelude::*;

use super::table::{Table, Words};
use crate::case::Outcome;

/// Counts of bits and exponents. There are as many as there are [`edges`], less one, so that each
/// value meets each count.
const COUNTS: [u32; 14] = [0, 1, 2, 3, 5, 7, 8, 15, 16, 31, 32, 63, 64, u32::MAX];

macro_rules! edges {
    ($ty:ident) => {{
        let half = $ty::MAX / 2;
        let root = $ty::MAX.isqrt();
        let ten = (10 as $ty).pow($ty::MAX.ilog10());
        [
            0,
            1,
            2,
            10,
            root,
            root + 1,
            ten - 1,
            ten,
            half + 1,
            $ty::MAX,
            $ty::MIN,
            $ty::MIN + 3,
            !0,
            !1,
            !6,
        ]
    }};
}

#[expect(clippy::unnecessary_cast, reason = "each row is for all the types")]
pub fn integer_methods<B: Backend>(queue: &Queue<B>) -> Outcome {
    table!(queue, N in [u8, u16, u32, u64, i8, i16, i32, i64], edges!(N), COUNTS, (a, b, n) {
        (a.count_ones(), a.count_zeros());
        (a.leading_zeros(), a.trailing_zeros());
        (a.leading_ones(), a.trailing_ones());
        (a.rotate_left(n), a.rotate_right(n));
        (a.reverse_bits(), a.swap_bytes());
        (a.to_be(), a.to_le());
        (N::from_be(a), N::from_le(a));
        (a.to_be_bytes(), a.to_le_bytes());
        (N::from_be_bytes(a.to_ne_bytes()), N::from_le_bytes(a.to_be_bytes()));
        (N::from_ne_bytes(a.to_le_bytes()), a.clamp(1, 5));
        (a.min(b), a.max(b));
        (a.abs_diff(b), a.midpoint(b));

        a.overflowing_add(b);
        a.overflowing_sub(b);
        a.overflowing_mul(b);
        a.overflowing_neg();
        a.overflowing_shl(n);
        a.overflowing_shr(n);
        a.overflowing_pow(n);
        a.checked_add(b).map(|sum| sum ^ a.strict_add(b).rotate_left(1));
        a.checked_sub(b).map(|difference| difference ^ a.strict_sub(b).rotate_left(1));
        a.checked_mul(b).map(|product| product ^ a.strict_mul(b).rotate_left(1));
        a.checked_neg().map(|negative| negative ^ a.strict_neg().rotate_left(1));
        a.checked_shl(n).map(|shifted| shifted ^ a.strict_shl(n).rotate_left(1));
        a.checked_shr(n).map(|shifted| shifted ^ a.strict_shr(n).rotate_left(1));
        a.checked_pow(n).map(|power| power ^ a.strict_pow(n).rotate_left(1) ^ a.pow(n) >> 1);
        (a.saturating_add(b), a.saturating_sub(b));
        (a.saturating_mul(b), a.saturating_pow(n));
        (a.wrapping_pow(n), a.wrapping_pow(5));
        (a.unbounded_shl(n), a.unbounded_shr(n));

        a.checked_div(b).map(|quotient| quotient ^ a.strict_div(b).rotate_left(1));
        a.checked_rem(b).map(|rest| rest ^ a.strict_rem(b).rotate_left(1));
        a.checked_div_euclid(b).map(|quotient| quotient ^ a.strict_div_euclid(b).rotate_left(1));
        a.checked_rem_euclid(b).map(|rest| rest ^ a.strict_rem_euclid(b).rotate_left(1));
        a.overflowing_div(b | 1);
        a.overflowing_rem(b | 1);
        a.overflowing_div_euclid(b | 1);
        a.overflowing_rem_euclid(b | 1);
        a.saturating_div(b | 1);

        a.checked_ilog2();
        a.checked_ilog10();
        a.checked_ilog(b);
        a.max(1).isqrt();

        // GPU compilers have an instruction in mind for each of these.
        a.cmp(&b) as i32;
        i32::from(a > b) - i32::from(a < b);
        if a == b { 0i64 } else { 2 * i64::from(a > b) - 1 };
        (a as i16).wrapping_mul(-1);
        0u32.wrapping_sub(a as u32) as i16;
    });
    Ok(())
}

pub fn signed_methods<B: Backend>(queue: &Queue<B>) -> Outcome {
    table!(queue, N in [i8, i16, i32, i64, isize], edges!(N), [0], (a, b, _) {
        (a.is_negative(), a.is_positive());
        (a.signum(), a.cast_unsigned());
        (a.wrapping_abs(), a.unsigned_abs());
        (a.saturating_abs(), a.saturating_neg());
        a.overflowing_abs();
        a.checked_abs().map(|size| size ^ a.strict_abs().rotate_left(1) ^ a.abs() >> 1);
        a.checked_isqrt();
        a.overflowing_add_unsigned(b as _);
        a.overflowing_sub_unsigned(b as _);
        a.checked_add_unsigned(b as _).map(|sum| sum ^ a.strict_add_unsigned(b as _).rotate_left(1));
        a.checked_sub_unsigned(b as _).map(|rest| rest ^ a.strict_sub_unsigned(b as _).rotate_left(1));
        (a.wrapping_add_unsigned(b as _), a.wrapping_sub_unsigned(b as _));
        (a.saturating_add_unsigned(b as _), a.saturating_sub_unsigned(b as _));
    });
    Ok(())
}

pub fn unsigned_methods<B: Backend>(queue: &Queue<B>) -> Outcome {
    table!(queue, N in [u8, u16, u32, u64, usize], edges!(N), [0, 1], (a, b, n) {
        (a.cast_signed(), a.div_ceil(b.max(1)));
        (a.is_power_of_two(), a.is_multiple_of(b));
        a.checked_next_multiple_of(b).map(|next| next ^ a.next_multiple_of(b).rotate_left(1));
        a.checked_next_power_of_two();
        a.checked_signed_diff(b);
        a.overflowing_add_signed(b as _);
        a.overflowing_sub_signed(b as _);
        a.checked_add_signed(b as _).map(|sum| sum ^ a.strict_add_signed(b as _).rotate_left(1));
        a.checked_sub_signed(b as _).map(|rest| rest ^ a.strict_sub_signed(b as _).rotate_left(1));
        (a.wrapping_add_signed(b as _), a.wrapping_sub_signed(b as _));
        (a.saturating_add_signed(b as _), a.saturating_sub_signed(b as _));
        a.carrying_add(b, n == 1);
        a.borrowing_sub(b, n == 1);
        a.carrying_mul(b, a | b);
        a.carrying_mul_add(b, a, !b);
    });
    Ok(())
}

pub fn ascii_methods<B: Backend>(queue: &Queue<B>) -> Outcome {
    // The upper half of `a` and the lower half of `b` make every byte.
    let halves: [u8; 16] = std::array::from_fn(|i| i as u8 * 0x11);
    #[device]
    fn byte(a: u8, b: u8) -> u8 {
        a & 0xf0 | b & 0x0f
    }
    #[device]
    fn in_both_cases(byte: u8) -> (u8, u8) {
        let (mut upper, mut lower) = (byte, byte);
        upper.make_ascii_uppercase();
        lower.make_ascii_lowercase();
        (upper, lower)
    }
    table!(queue, N in [u8], halves, [0], (a, b, _) {
        (byte(a, b).is_ascii(), byte(a, b).is_ascii_control());
        (byte(a, b).is_ascii_uppercase(), byte(a, b).is_ascii_lowercase());
        (byte(a, b).is_ascii_alphabetic(), byte(a, b).is_ascii_alphanumeric());
        (byte(a, b).is_ascii_digit(), byte(a, b).is_ascii_hexdigit());
        (byte(a, b).is_ascii_punctuation(), byte(a, b).is_ascii_graphic());
        (byte(a, b).is_ascii_whitespace(), byte(a, b).eq_ignore_ascii_case(&(byte(a, b) ^ 0x20)));
        (byte(a, b).to_ascii_uppercase(), byte(a, b).to_ascii_lowercase());
        in_both_cases(byte(a, b));
    });
    Ok(())
}

/// Roots of squares and of their neighbours, where a wrong last bit would show.
pub fn integer_roots<B: Backend>(queue: &Queue<B>) -> Outcome {
    let roots = [1, 2, 3, 255, 4_097, 65_535, 65_536, 94_906_267, (1 << 32) - 1];
    table!(queue, N in [u64], roots, [0], (a, b, _) {
        ((a * b).isqrt(), (a * b - 1).isqrt());
    });
    Ok(())
}
