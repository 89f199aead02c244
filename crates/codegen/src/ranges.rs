//! The ranges of integers that follow from the block's shape.
//!
//! They settle the bounds checks of shared tiles. A device compiler tracks which bits of an index
//! can be set, and so keeps the checks of any tile that is padded or whose side is no power of two.

use std::collections::HashMap;

use vicugna_ir::{BinaryOp, Expr, Module, Operand, Position, Stmt, UnaryOp, ValueId, walk};

/// The least and the greatest value. A `bool` is 0 or 1.
type Range = (i128, i128);

const EITHER: Range = (0, 1);

/// What is known about each value that is an integer or a `bool`.
pub struct Ranges(HashMap<ValueId, Range>);

impl Ranges {
    /// For blocks of exactly `threads`.
    pub fn find(module: &Module, threads: [usize; 3]) -> Self {
        let mut ranges = Self(HashMap::new());
        walk(&module.body, &mut |stmt| {
            let Stmt::Let(id, expr) = stmt else { return };
            let ty = module.values[id.0].ty;
            if ty.is_float() {
                return;
            }
            let whole = if ty.is_integer() { ty.range() } else { EITHER };
            // A result that leaves its type wraps, and can then be anything.
            let fits = |range: &Range| whole.0 <= range.0 && range.1 <= whole.1;
            let range = ranges.of_expr(module, expr, threads).filter(fits);
            ranges.0.insert(*id, range.unwrap_or(whole));
        });
        ranges
    }

    /// Whether every thread takes an arm of this `if` that is empty.
    pub fn skips(&self, condition: Operand, then: &[Stmt], otherwise: &[Stmt]) -> bool {
        match self.of(condition) {
            Some((0, 0)) => otherwise.is_empty(),
            Some((1, 1)) => then.is_empty(),
            _ => false,
        }
    }

    fn of(&self, operand: Operand) -> Option<Range> {
        match operand {
            Operand::Constant(constant) if constant.ty().is_float() => None,
            Operand::Constant(constant) => Some((constant.as_integer(), constant.as_integer())),
            Operand::Value(id) => self.0.get(&id).copied(),
        }
    }

    fn of_expr(&self, module: &Module, expr: &Expr, threads: [usize; 3]) -> Option<Range> {
        match *expr {
            Expr::Position(Position::Thread(axis)) => Some((0, threads[axis] as i128 - 1)),
            Expr::Cast(a) => self.of(a),
            Expr::Unary(UnaryOp::Not, a) if !module.type_of(a).is_integer() => {
                self.of(a).map(|(least, most)| (1 - most, 1 - least))
            }
            Expr::Binary(op, a, b) => binary(op, self.of(a)?, self.of(b)?),
            Expr::Select(_, a, b) => {
                let (a, b) = (self.of(a)?, self.of(b)?);
                Some((a.0.min(b.0), a.1.max(b.1)))
            }
            _ => None,
        }
    }
}

/// The range of `a op b` over the integers, without wrapping.
fn binary(op: BinaryOp, a: Range, b: Range) -> Option<Range> {
    let less = |a: Range, b: Range| ((a.1 < b.0).into(), (a.0 < b.1).into());
    let not = |(least, most): Range| (1 - most, 1 - least);
    Some(match op {
        BinaryOp::Add => (a.0 + b.0, a.1 + b.1),
        BinaryOp::Sub => (a.0 - b.1, a.1 - b.0),
        BinaryOp::Min => (a.0.min(b.0), a.1.min(b.1)),
        BinaryOp::Max => (a.0.max(b.0), a.1.max(b.1)),
        BinaryOp::Lt => less(a, b),
        BinaryOp::Gt => less(b, a),
        BinaryOp::Ge => not(less(a, b)),
        BinaryOp::Le => not(less(b, a)),
        _ if a.0 < 0 || b.0 < 0 => return None,
        BinaryOp::Mul => (a.0.checked_mul(b.0)?, a.1.checked_mul(b.1)?),
        BinaryOp::Div if b.0 > 0 => (a.0 / b.1, a.1 / b.0),
        BinaryOp::Rem if b.0 > 0 => (0, a.1.min(b.1 - 1)),
        BinaryOp::And => (0, a.1.min(b.1)),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use vicugna_ir::{Constant, Scalar, fold};

    use super::*;

    #[test]
    fn a_range_holds_every_result() {
        use BinaryOp::*;
        let ranges: Vec<Range> = (-3..=5).flat_map(|a| (a..=5).map(move |b| (a, b))).collect();
        let constant = |value| Constant::integer(Scalar::I32, value);
        for op in [Add, Sub, Mul, Div, Rem, And, Min, Max, Lt, Le, Gt, Ge] {
            for (&a, &b) in ranges.iter().flat_map(|a| ranges.iter().map(move |b| (a, b))) {
                let Some((least, most)) = binary(op, a, b) else { continue };
                for (x, y) in (a.0..=a.1).flat_map(|x| (b.0..=b.1).map(move |y| (x, y))) {
                    let result = fold::binary(op, constant(x), constant(y)).unwrap().as_integer();
                    assert!((least..=most).contains(&result), "{x} {op:?} {y} in {a:?}, {b:?}");
                }
            }
        }
    }
}
