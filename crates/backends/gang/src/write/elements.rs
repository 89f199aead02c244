//! A loop over a thread's elements, a gang of them at a time.

use vicugna_ir::{BinaryOp, Constant, Expr, Operand, Position, Scalar, Stmt, ValueId};

use super::Writer;
use super::text::{Register, Text};
use super::values::{Cell, Value};
use crate::plan::{Role, Shape};

/// A mask of the first `count` lanes, or of all if there are fewer.
pub fn first_lanes(text: &mut Text, count: &Register, width: usize) -> Register {
    let count = text.intrinsic("umin", &[count, &Register::integer(Scalar::U64, width)]);
    let count = text.cast(&count, Scalar::U32);
    let numbers = Register::vector(Scalar::U32, 0..width as i128);
    let count = text.splat(&count, numbers.ty);
    text.compare("slt", &numbers, &count)
}

/// The operand with which `op` changes nothing.
pub fn neutral(op: BinaryOp, scalar: Scalar) -> Constant {
    match op {
        BinaryOp::Add if scalar.is_float() => Constant::float(scalar, -0.0),
        _ if scalar.is_float() => Constant::float(scalar, f64::NAN),
        BinaryOp::And => Constant::integer(scalar, -1),
        BinaryOp::Min => Constant::integer(scalar, scalar.range().1),
        BinaryOp::Max => Constant::integer(scalar, scalar.range().0),
        _ => Constant::integer(scalar, 0),
    }
}

impl Writer<'_> {
    /// Three loops: over the thread's runs, over the rows in a run, and over the gangs in a row.
    pub(super) fn element_loop(&mut self, index: ValueId, len: Operand, body: &[Stmt]) {
        let found = self.plan.loops.by_index[&index];
        let len = self.scalar(len);
        let run = self.position(Position::Elements, Shape::UNIFORM);
        let (first, round) = self.first_run_and_round(&run);
        let [run_start, row_start, gang_start] =
            [(); 3].map(|()| Cell::local(&mut self.text, len.ty));
        let [next_run, next_row, next_gang, done] = self.text.labels();
        run_start.set(&mut self.text, &first);

        self.text.start(&next_run);
        let start = self.start_below(&run_start, &len, &done);
        let run_end = self.end_of(&start, &run, &len);
        let later = self.text.intrinsic("uadd.sat", &[&start, &round]);
        run_start.set(&mut self.text, &later);
        row_start.set(&mut self.text, &start);

        self.text.start(&next_row);
        let start = self.start_below(&row_start, &run_end, &next_run);
        let row_length = found
            .row_length
            .map_or(Register::integer(Scalar::U64, u64::MAX), |length| self.scalar(length));
        // If the length is zero, the kernel fails before it uses the row.
        let row_length =
            self.text.intrinsic("umax", &[&row_length, &Register::integer(Scalar::U64, 1)]);
        let row = self.text.op("udiv", &start, &row_length);
        let column = self.text.op("urem", &start, &row_length);
        let left_in_row = self.text.op("sub", &row_length, &column);
        let row_end = self.end_of(&start, &left_in_row, &run_end);
        let column_zero = self.text.op("sub", &start, &column);
        row_start.set(&mut self.text, &row_end);
        gang_start.set(&mut self.text, &start);

        self.text.start(&next_gang);
        let start = gang_start.get(&mut self.text);
        let left = self.text.op("sub", &row_end, &start);
        let mask = first_lanes(&mut self.text, &left, self.plan.width);
        self.mask.set(&mut self.text, &mask);
        self.place_in_rows = Some([row, self.text.op("sub", &start, &column_zero)]);
        self.hold(index, Value::new(start.clone(), Shape::Linear(1)));
        self.is_in_lanes = true;
        self.list(body);
        self.is_in_lanes = false;
        let width = Register::integer(Scalar::U64, self.plan.width);
        let later = self.text.op("add", &start, &width);
        gang_start.set(&mut self.text, &later);
        let has_more = self.text.compare("ugt", &left, &width);
        self.text.jump_usually(&has_more, &next_gang);
        self.text.jump(&next_row);

        self.text.start(&done);
        self.leave(found.exit);
    }

    /// The start of the block's first run, and the elements from there to its next.
    fn first_run_and_round(&mut self, run: &Register) -> (Register, Register) {
        let mut block = Register::integer(Scalar::U64, 0);
        let mut blocks = Register::integer(Scalar::U64, 1);
        for axis in 0..3 {
            let place = self.position(Position::Block(axis), Shape::UNIFORM);
            let extent = self.position(Position::Blocks(axis), Shape::UNIFORM);
            block = self.text.op("mul", &block, &extent);
            block = self.text.op("add", &block, &place);
            blocks = self.text.op("mul", &blocks, &extent);
        }
        (self.text.op("mul", &block, run), self.text.op("mul", &blocks, run))
    }

    /// What `start` holds. If that is not below `end`, the code jumps to `otherwise`.
    fn start_below(&mut self, start: &Cell, end: &Register, otherwise: &str) -> Register {
        let start = start.get(&mut self.text);
        let is_below = self.text.compare("ult", &start, end);
        self.text.jump_unless(&is_below, otherwise);
        start
    }

    /// `start + count`, or `limit` if that comes first.
    fn end_of(&mut self, start: &Register, count: &Register, limit: &Register) -> Register {
        let room = self.text.op("sub", limit, start);
        let count = self.text.intrinsic("umin", &[count, &room]);
        self.text.op("add", start, &count)
    }

    /// The scalar of a value that has a role in such a loop.
    pub(super) fn in_role(&mut self, role: Role, expr: &Expr) -> Register {
        match (role, expr, &self.place_in_rows) {
            (Role::Exists, ..) => Register::constant(true.into()),
            (Role::Row, _, Some([row, _])) => row.clone(),
            (Role::Column, _, Some([_, column])) => column.clone(),
            (Role::Total(before), &Expr::Binary(BinaryOp::Sub, _, term), _) => {
                let terms = self.vector(term);
                let zero = Register::constant(neutral(BinaryOp::Add, terms.ty.scalar));
                let zeros = self.text.splat(&zero, terms.ty);
                let negatives = self.text.binary(BinaryOp::Sub, &zeros, &terms);
                let before = self.scalar(before);
                self.combine_lanes(BinaryOp::Add, &before, &negatives)
            }
            (Role::Total(before), &Expr::Binary(op, a, b), _) => {
                let terms = self.vector(if a == before { b } else { a });
                let before = self.scalar(before);
                self.combine_lanes(op, &before, &terms)
            }
            _ => unreachable!("the plan gives a role only to such values"),
        }
    }

    /// `start`, combined with the term of each active lane in turn.
    pub(super) fn combine_lanes(
        &mut self,
        op: BinaryOp,
        start: &Register,
        terms: &Register,
    ) -> Register {
        let scalar = start.ty.scalar;
        let neutral = self.text.splat(&Register::constant(neutral(op, scalar)), terms.ty);
        let mask = self.mask();
        let mut terms = self.text.select(&mask, terms, &neutral);
        if op == BinaryOp::Add && scalar.is_float() {
            // Without the flag `reassoc`, this adds the lanes in their order.
            return self.text.intrinsic_of(
                start.ty,
                "vector.reduce.fadd",
                terms.ty,
                &[start, &terms],
            );
        }
        while let Some(half @ 1..) = terms.ty.lanes.map(|lanes| lanes / 2) {
            let low = self.text.shuffle(&terms, 0..half);
            let high = self.text.shuffle(&terms, half..2 * half);
            terms = self.text.binary(op, &low, &high);
        }
        let all = self.text.extract(&terms, &Register::integer(Scalar::U64, 0));
        self.text.binary(op, start, &all)
    }
}
