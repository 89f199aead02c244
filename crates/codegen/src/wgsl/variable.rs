//! A thread's variables. Long arrays of narrow integers are packed, as their room can be scarce.

use std::collections::HashSet;

use vicugna_ir::{Expr, Operand, Stmt, VariableId, walk};

use super::Writer;
use super::expr::type_name;
use crate::names;
use crate::source::bare;

/// A shorter array may live in registers.
const MAX_UNPACKED: usize = 32;

impl Writer<'_> {
    /// The elements of a variable that share one of its cells.
    fn packing(&self, id: VariableId) -> usize {
        let variable = &self.module.variables[id.0];
        let is_packed = variable.len > MAX_UNPACKED && variable.ty.is_integer();
        if is_packed { (4 / variable.ty.bytes()).max(1) } else { 1 }
    }

    fn cell_count(&self, id: VariableId) -> usize {
        self.module.variables[id.0].len.div_ceil(self.packing(id))
    }

    pub(super) fn declare_variables(&mut self) {
        for id in self.source.variables() {
            let (name, ty) =
                (names::variable(self.module, id), type_name(self.module.variables[id.0].ty));
            match self.cell_count(id) {
                1 => self.line(format!("var {name}: {ty};")),
                len => self.line(format!("var {name}: array<{ty}, {len}>;")),
            }
        }
    }

    /// The size of the arrays that have a computed index, and so lie in memory.
    pub(super) fn local_bytes(&self) -> usize {
        let mut indexed = HashSet::new();
        walk(&self.module.body, &mut |stmt| {
            if let Stmt::Store(id, Operand::Value(_), _)
            | Stmt::Let(_, Expr::Load(id, Operand::Value(_))) = stmt
            {
                indexed.insert(*id);
            }
        });
        let bytes =
            |id: VariableId| self.cell_count(id) * self.module.variables[id.0].ty.bytes().max(4);
        indexed.into_iter().map(bytes).sum()
    }

    /// The cell of an element, and its first bit and width if it is packed.
    fn element(&self, id: VariableId, index: Operand) -> (String, Option<String>) {
        let (name, variable) = (names::variable(self.module, id), &self.module.variables[id.0]);
        // No thread gets to a fixed index that is out of bounds, but the compiler would refuse it.
        let known = index.known().map(|index| format!("{}u", index.min(variable.len as i128 - 1)));
        let index = known.unwrap_or_else(|| format!("u32({})", bare(&self.operand(index))));
        match (variable.len, self.packing(id), variable.ty.bits()) {
            (1, ..) => (name, None),
            (_, 1, _) => (format!("{name}[{index}]"), None),
            (_, packing, bits) => (
                format!("{name}[{index} / {packing}u]"),
                Some(format!("{index} % {packing}u * {bits}u, {bits}u")),
            ),
        }
    }

    pub(super) fn load_element(&self, id: VariableId, index: Operand) -> String {
        match self.element(id, index) {
            (cell, None) => cell,
            (cell, Some(bits)) => format!("extractBits({cell}, {bits})"),
        }
    }

    pub(super) fn store_element(&mut self, id: VariableId, index: Operand, value: Operand) {
        let value = self.operand(value);
        match self.element(id, index) {
            (cell, None) => self.line(format!("{cell} = {};", bare(&value))),
            (cell, Some(bits)) => {
                self.line(format!("{cell} = insertBits({cell}, {}, {bits});", bare(&value)))
            }
        }
    }
}
