//! Failures and printing.

use super::{Stop, Traced, Tracer, Value};
use crate::{BinaryOp, Message, Operand, Scalar, Site, Stmt};

impl Tracer {
    /// Fails unless `index < len`.
    pub fn check_index(&mut self, index: Operand, len: Operand) -> Traced<()> {
        let outside = match len.known() {
            Some(0) => true.into(),
            _ => self.unchecked(BinaryOp::Ge, index, len),
        };
        self.fail_if(outside, &Message::OutOfBounds, &[index, len])
    }

    /// Fails if `condition` holds.
    pub fn panic_if(&mut self, condition: Operand, message: &'static str) -> Traced<()> {
        self.fail_if(condition, &Message::Fixed(message), &[])
    }

    /// Whether an operator that overflows fails, as in a debug build.
    pub fn checks_overflow(&self) -> bool {
        self.checks_overflow
    }

    pub(super) fn fail_if(
        &mut self,
        condition: Operand,
        message: &Message,
        values: &[Operand],
    ) -> Traced<()> {
        let side = |tracer: &mut Self, taken| {
            if taken { tracer.fail(message.clone(), values) } else { Ok(Value::unit()) }
        };
        self.branch(condition, side).map(drop)
    }

    pub(super) fn fail<T>(&mut self, message: Message, values: &[Operand]) -> Traced<T> {
        let (site, words) = self.site(message, values);
        self.emit(Stmt::Fail(site, words));
        Err(Stop::Diverged)
    }

    pub(super) fn print(&mut self, message: Message, values: &[Operand]) -> Value {
        let (site, words) = self.site(message, values);
        self.emit(Stmt::Print(site, words));
        Value::unit()
    }

    /// A new site, and the bits of each value as a `u64`.
    fn site(&mut self, message: Message, values: &[Operand]) -> (usize, Vec<Operand>) {
        let word = |value: &Operand| {
            let bits = self.bits(*value);
            self.cast(bits, Scalar::U64)
        };
        let words = values.iter().map(word).collect();
        self.module.sites.push(Site { location: self.location, message });
        (self.module.sites.len() - 1, words)
    }
}
