//! Arithmetic. What can fail mostly gets operands on which it does not, so that most runs finish.

use crate::program::Generator;
use crate::types::{Ty, U32};

impl Generator {
    pub fn integer(&mut self, ty: &Ty, depth: usize) -> String {
        match self.random.below(24) {
            20..=22 => self.idiom(ty, depth),
            23 if self.random.one_in(2) => self.chain(ty),
            0..=2 => {
                let from = match self.random.below(8) {
                    0 => Ty::Bool,
                    1 => Ty::Colour,
                    2 | 3 => Ty::float(&mut self.random),
                    _ => Ty::integer(&mut self.random),
                };
                format!("({} as {ty})", self.expr(&from, depth))
            }
            3 => {
                let (table, len) = self.random.pick(&[("SHORT", 5), ("LONG", 80), ("PAIRS", 3)]);
                let field = if table == "PAIRS" { ".a" } else { "" };
                format!("({table}[{}]{field} as {ty})", self.index(len, depth + 1))
            }
            4 => format!("(GRID[{}][{}] as {ty})", self.index(2, depth), self.index(3, depth)),
            5 => format!("({}.weight() as {ty})", self.expr(&Ty::Pair, depth)),
            _ => {
                let a = self.expr(ty, depth);
                self.integer_operation(&a, ty, depth)
            }
        }
    }

    fn integer_operation(&mut self, a: &str, ty: &Ty, depth: usize) -> String {
        match self.random.below(21) {
            16.. => self.rarer_method(a, ty, depth),
            0..=2 => format!("({a} {})", self.operator_and_operand(ty, "", depth)),
            3 | 4 => {
                let op = self.random.word_of("+ - *");
                let b = self.expr(ty, depth);
                if self.random.one_in(6) {
                    format!("({a} {op} {b})")
                } else {
                    format!("(({a} % 8 + 7) {op} ({b} & 7))")
                }
            }
            5..=7 => {
                let method = self.random.word_of(
                    "wrapping_add wrapping_sub wrapping_mul saturating_add saturating_sub \
                     saturating_mul min max",
                );
                format!("{a}.{method}({})", self.expr(ty, depth))
            }
            8 => {
                let method =
                    self.random.word_of("wrapping_shl wrapping_shr rotate_left rotate_right");
                format!("{a}.{method}({})", self.expr(&U32, depth))
            }
            9 => {
                let method = self.random.word_of(
                    "count_ones count_zeros leading_zeros trailing_zeros leading_ones \
                     trailing_ones reverse_bits swap_bytes wrapping_neg",
                );
                format!("({a}.{method}() as {ty})")
            }
            10 if ty.is_signed() => {
                match self.random.word_of("- abs wrapping_abs unsigned_abs signum") {
                    "-" => format!("(-{a})"),
                    method => format!("({a}.{method}() as {ty})"),
                }
            }
            10 => format!("({a} >> 1).next_power_of_two()"),
            11 => {
                let unsigned = "div_euclid rem_euclid div_ceil next_multiple_of";
                let methods = if ty.is_signed() { "div_euclid rem_euclid" } else { unsigned };
                format!("{a}.{}({})", self.random.word_of(methods), self.divisor(ty, depth))
            }
            12 => {
                let (op, b) = (self.random.word_of("add sub mul"), self.expr(ty, depth));
                format!("({a}.overflowing_{op}({b}).{} as {ty})", self.random.below(2))
            }
            13 => format!("({a}.abs_diff({}) as {ty})", self.expr(ty, depth)),
            14 => match self.random.below(3) {
                0 => format!("({a} % 6).pow({} % 5)", self.expr(&U32, depth)),
                1 => format!("{a}.clamp({} % 11, 9)", self.expr(ty, depth)),
                _ => format!("(({a} & {ty}::MAX | 1).ilog2() as {ty})"),
            },
            _ => format!("(!{a})"),
        }
    }

    fn rarer_method(&mut self, a: &str, ty: &Ty, depth: usize) -> String {
        let other_sign = if ty.is_signed() { "unsigned" } else { "signed" };
        let value = match self.random.below(10) {
            0 => format!("{a}.midpoint({})", self.expr(ty, depth)),
            1 => {
                let method =
                    self.random.word_of("wrapping_pow saturating_pow unbounded_shl unbounded_shr");
                format!("{a}.{method}({} % 70)", self.expr(&U32, depth))
            }
            2 => {
                let op = self.random.word_of("pow shl shr");
                format!("{a}.checked_{op}({} % 40).unwrap_or(3)", self.expr(&U32, depth))
            }
            3 => {
                let method = self
                    .random
                    .word_of("wrapping_div wrapping_rem_euclid saturating_div strict_div");
                format!("{a}.{method}({})", self.divisor(ty, depth))
            }
            4 => {
                let method =
                    self.random.word_of("wrapping_add wrapping_sub saturating_add saturating_sub");
                format!("{a}.{method}_{other_sign}({}.cast_{other_sign}())", self.expr(ty, depth))
            }
            5 => format!("({a} & {ty}::MAX).isqrt()"),
            6 => match self.random.below(2) {
                0 => format!("{a}.checked_ilog10().unwrap_or(77)"),
                _ => format!("{a}.checked_ilog({}).unwrap_or(77)", self.expr(ty, depth)),
            },
            7 => {
                let from = self.random.word_of("be le");
                format!(
                    "{ty}::from_{from}_bytes({a}.to_{}_bytes())",
                    self.random.word_of("be le ne")
                )
            }
            8 if !ty.is_signed() => {
                let b = self.expr(ty, depth);
                format!("{a}.carrying_mul({b}, {}).1", self.expr(ty, depth))
            }
            _ => format!("{a}.to_le_bytes()[{}]", self.index(ty.bits() as usize / 8, depth)),
        };
        format!("({value} as {ty})")
    }

    /// The rest of a binary operation on integers, or with the suffix `=` of an assignment.
    pub fn operator_and_operand(&mut self, ty: &Ty, suffix: &str, depth: usize) -> String {
        let op = self.random.word_of("& | ^ ^ / % << >>");
        let operand = match op {
            "/" | "%" => self.divisor(ty, depth),
            "<<" | ">>" => {
                let count = Ty::integer(&mut self.random);
                let count = self.expr(&count, depth);
                if self.random.one_in(20) {
                    count
                } else {
                    format!("({count} & {})", ty.bits() - 1)
                }
            }
            _ => self.expr(ty, depth),
        };
        format!("{op}{suffix} {operand}")
    }

    fn divisor(&mut self, ty: &Ty, depth: usize) -> String {
        let divisor = self.expr(ty, depth);
        if self.random.one_in(6) { divisor } else { format!("({divisor} | 1)") }
    }

    /// Only operations whose results IEEE 754 fixes.
    pub fn float(&mut self, ty: &Ty, depth: usize) -> String {
        if self.random.one_in(4) {
            let from = Ty::number(&mut self.random);
            return format!("({} as {ty})", self.expr(&from, depth));
        }
        let a = self.expr(ty, depth);
        if self.random.one_in(3) {
            let methods = "- abs floor ceil round round_ties_even trunc sqrt fract signum";
            return match self.random.word_of(methods) {
                "-" => format!("(-{a})"),
                method => format!("{a}.{method}()"),
            };
        }
        let b = self.expr(ty, depth);
        match self.random.below(10) {
            // A GPU may contract a product with a sum, unless it is rounded first or is exact.
            0 => format!("({a} * {b}).floor()"),
            1 => format!("(({a} as i8 as {ty}) * ({b} as i8 as {ty}))"),
            // The sum drops the sign of a zero, which is unspecified here.
            2 => format!("({a}.{}({b}) + 0.0)", self.random.word_of("min max")),
            // So is the sign of a NaN.
            3 => format!("{a}.copysign({b}.settled())"),
            4 => format!("{a}.mul_add({b}, {})", self.expr(ty, depth)),
            5 => format!("{a}.{}({b})", self.random.word_of("rem_euclid div_euclid")),
            _ => format!("({a} {} {b})", self.random.word_of("+ - + - / %")),
        }
    }
}
