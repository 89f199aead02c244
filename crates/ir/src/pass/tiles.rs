//! Deals out the elements of a covering grid in the way that suits a GPU best.
//!
//! A block takes a tile of a two-dimensional array, and not a stretch of one row. Its warps then lie one above
//! another, and find in the cache what their neighbours have read. In a light kernel each thread also takes a
//! strip of several rows, so that more reads are in flight and fewer blocks have to be started.

use super::builder::Builder;
use super::elements::{is_element_loop, position};
use crate::{
    AtomicOp, BinaryOp, Constant, Expr, MathFn, Module, Operand, ParamId, Position, Stmt, ValueId,
    has, size, walk,
};

/// Rows are rounded to a multiple of this, so that the elements of a warp stay aligned.
const GRAIN: usize = 32;
/// Tiles of strips are as wide as this if that divides a row, so that few reads cross their sides.
const WIDEST: usize = 128;
/// A smaller array fits a GPU's cache in any order.
const FEWEST_FOR_TILES: usize = 1 << 16;
/// The elements of each thread in a light kernel.
const STRIP: usize = 4;
/// With fewer elements, strips would leave too few blocks to fill a GPU evenly.
const FEWEST_FOR_STRIPS: usize = 1 << 21;
const MAX_LIGHT_STATEMENTS: usize = 250;
/// A round that writes more has enough accesses in flight by itself.
const MAX_LIGHT_BYTES: usize = 16;

/// A kernel whose one loop over elements has a parameter as its length, and which cannot tell
/// which thread takes an element.
#[derive(Clone, Copy, Debug)]
pub struct Tileable {
    /// What the loop divides its index by.
    row: Option<Row>,
    /// Whether a round is so short that the time goes into waiting for memory.
    is_light: bool,
}

#[derive(Clone, Copy, Debug)]
enum Row {
    Constant(usize),
    Param(ParamId),
}

impl Tileable {
    /// Examines a module from [`LaunchConstants::extract`](crate::LaunchConstants::extract).
    pub fn of(module: &Module) -> Option<Self> {
        let mut loops = Vec::new();
        walk(&module.body, &mut |stmt| match stmt {
            Stmt::Loop(body) if is_element_loop(body) => loops.push(body),
            _ => {}
        });
        let [body] = loops[..] else { return None };
        let Stmt::Let(index, Expr::Element(len)) = body[0] else { return None };
        module.param_of(len)?;
        let sees_grid =
            |stmt: &Stmt| matches!(stmt, Stmt::Let(_, Expr::Position(_) | Expr::Collective(..)));
        if has(&module.body, &sees_grid) || !module.shared.is_empty() {
            return None;
        }
        let mut written = 0;
        walk(body, &mut |stmt| {
            if let Stmt::Write(_, value) = stmt {
                written += module.type_of(*value).bytes();
            }
        });
        let is_light = size(body) <= MAX_LIGHT_STATEMENTS
            && written <= MAX_LIGHT_BYTES
            && !has(body, &is_heavy);
        Some(Self { row: find_row(module, index, body), is_light })
    }

    /// The tiles for `len` elements in blocks of so many threads, unless they would gain nothing.
    /// `constant` gives the parameters that the code may hold as constants.
    pub fn tiles(
        self,
        len: usize,
        threads: usize,
        constant: impl FnOnce(ParamId) -> Option<Constant>,
    ) -> Option<Tiles> {
        if len < FEWEST_FOR_TILES || !threads.is_multiple_of(WIDEST) {
            return None;
        }
        let strip = if self.is_light && len >= FEWEST_FOR_STRIPS { STRIP } else { 1 };
        let row = self.row.and_then(|row| match row {
            Row::Constant(row) => Some(row),
            Row::Param(param) => usize::try_from(constant(param)?.as_integer()).ok(),
        });
        // A band that is mostly empty would cost more than its tiles gain.
        let longest_row = len / (4 * strip * threads / GRAIN);
        let Some(row) = row.filter(|row| (2 * GRAIN..=longest_row).contains(row)) else {
            return (strip > 1).then_some(Tiles { width: threads, per_band: 1, strip });
        };
        let row = (row + GRAIN / 2) / GRAIN * GRAIN;
        let width = if strip > 1 { WIDEST.min(1 << row.trailing_zeros()) } else { GRAIN };
        Some(Tiles { width, per_band: row / width, strip })
    }
}

fn is_heavy(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Let(_, Expr::Math(function, _)) => !function.is_exact() && *function != MathFn::Rsqrt,
        Stmt::Let(_, Expr::Atomic(op, ..)) => !matches!(op, AtomicOp::Load | AtomicOp::Store),
        other => matches!(other, Stmt::Loop(_) | Stmt::Print(..) | Stmt::Fence(_)),
    }
}

/// The first divisor of the loop's index.
fn find_row(module: &Module, index: ValueId, body: &[Stmt]) -> Option<Row> {
    let mut indices = vec![Operand::Value(index)];
    let mut divisor = None;
    walk(body, &mut |stmt| match *stmt {
        Stmt::Let(id, Expr::Cast(a)) if indices.contains(&a) => indices.push(Operand::Value(id)),
        Stmt::Let(_, Expr::Binary(BinaryOp::Div, a, b)) if indices.contains(&a) => {
            divisor = divisor.or(Some(b));
        }
        _ => {}
    });
    match divisor?.known() {
        Some(row) => usize::try_from(row).ok().map(Row::Constant),
        None => module.param_of(divisor?).map(Row::Param),
    }
}

/// The elements are cut into bands of rows, and each band into one tile for each block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tiles {
    /// The consecutive elements in each row of a tile. It divides the number of threads in a block.
    pub width: usize,
    /// The tiles side by side in a band.
    pub per_band: usize,
    /// The elements of each thread, which lie one above another.
    pub strip: usize,
}

impl Tiles {
    /// The blocks of so many threads that cover `len` elements with whole bands.
    pub fn blocks(self, len: usize, threads: usize) -> usize {
        len.div_ceil(threads * self.strip).next_multiple_of(self.per_band)
    }

    /// The thread's elements, in rising order. No other thread has one of them.
    pub(super) fn elements(self, builder: &mut Builder<'_>, threads: usize) -> Vec<Operand> {
        use BinaryOp::*;
        let row = self.width * self.per_band;
        let rows_in_band = threads / self.width * self.strip;
        let block = position(builder, Position::Block(2));
        let thread = position(builder, Position::Thread(2));
        let mut start = Operand::from(0usize);
        let parts = [
            (block, Div, self.per_band, rows_in_band * row),
            (block, Rem, self.per_band, self.width),
            (thread, Div, self.width, self.strip * row),
            (thread, Rem, self.width, 1),
        ];
        for (place, op, divisor, stride) in parts {
            let coordinate = builder.binary(op, place, divisor.into());
            let offset = builder.binary(Mul, coordinate, stride.into());
            start = builder.binary(Add, start, offset);
        }
        (0..self.strip).map(|round| builder.binary(Add, start, (round * row).into())).collect()
    }
}
