//! Which loops over elements can run several rounds side by side, with the same result.

use std::collections::{HashMap, HashSet};

use vicugna_ir::{
    Address, AtomicOp, BinaryOp, Buffer, Expr, Label, Module, Operand, ParamKind, Stmt, ValueId,
    has, walk,
};

use super::Liveness;
use crate::Variant;
use crate::source::SHORT_ROW;

/// A loop whose elements go into the lanes.
#[derive(Clone, Copy)]
pub struct ElementLoop {
    /// The block that it leaves when it has no more elements.
    pub exit: Label,
    /// A number by which it divides its index. No gang then crosses a multiple of that.
    pub row_length: Option<Operand>,
}

/// What a value in such a loop is, if it is not simply computed in each lane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Whether the element exists, as it does in every active lane.
    Exists,
    /// The index divided by the length of a row, and the remainder.
    Row,
    Column,
    /// A running total after this round. It combines this operand, the total so far, with every lane's term.
    Total(Operand),
}

/// The loops of a module whose elements go into the lanes.
#[derive(Default)]
pub struct ElementLoops {
    pub by_index: HashMap<ValueId, ElementLoop>,
    pub roles: HashMap<ValueId, Role>,
    /// Whether some loop over elements is not among them.
    has_others: bool,
}

fn index_of(stmt: &Stmt) -> Option<ValueId> {
    match stmt {
        Stmt::Loop(body) if let Some(Stmt::Let(index, Expr::Element(_))) = body.first() => {
            Some(*index)
        }
        _ => None,
    }
}

/// Whether a kernel has effects only in loops over elements, and never looks at its place in the grid.
pub fn ignores_grid(module: &Module) -> bool {
    fn acts_outside_loops(stmt: &Stmt) -> bool {
        let acts = matches!(stmt, Stmt::Write(..) | Stmt::Let(_, Expr::Atomic(..)));
        acts || index_of(stmt).is_none()
            && stmt.bodies().into_iter().flatten().any(acts_outside_loops)
    }
    let sees_grid = |stmt: &Stmt| {
        matches!(stmt, Stmt::Let(_, Expr::Position(_) | Expr::Collective(..)))
            || access(stmt).is_some_and(|address| !matches!(address.buffer, Buffer::Param(_)))
    };
    !has(&module.body, &sees_grid) && !module.body.iter().any(acts_outside_loops)
}

fn access(stmt: &Stmt) -> Option<&Address> {
    match stmt {
        Stmt::Write(address, _)
        | Stmt::Let(_, Expr::Read(address) | Expr::Atomic(_, address, _)) => Some(address),
        _ => None,
    }
}

impl ElementLoops {
    /// If `neighbours_are_apart`, a kernel cannot count on one thread taking consecutive elements. The
    /// order of their accesses to memory that threads share is then open.
    pub fn find(module: &Module, variant: Variant, neighbours_are_apart: bool) -> Self {
        let search =
            Search { module, variant, liveness: Liveness::find(module), uses: module.uses() };
        let mut loops = Self::default();
        walk(&module.body, &mut |stmt| {
            let Some(index) = index_of(stmt) else { return };
            match search.examine(stmt, index, neighbours_are_apart) {
                Some((found, roles)) => {
                    loops.by_index.insert(index, found);
                    loops.roles.extend(roles);
                }
                None => loops.has_others = true,
            }
        });
        loops
    }

    /// Whether no loop over elements carries anything from one element to the next.
    pub fn are_all_independent(&self) -> bool {
        !self.has_others && !self.has_totals()
    }

    /// Whether some loop carries a running total.
    pub fn has_totals(&self) -> bool {
        self.roles.values().any(|role| matches!(role, Role::Total(_)))
    }

    /// Whether the totals are still updated as they were, in what passes have made of the module.
    pub fn totals_hold_in(&self, module: &Module, variant: Variant) -> bool {
        let totals = |loops: &Self| -> HashMap<ValueId, Role> {
            let all = loops.roles.iter().map(|(id, role)| (*id, *role));
            all.filter(|(_, role)| matches!(role, Role::Total(_))).collect()
        };
        !self.has_totals() || totals(self) == totals(&Self::find(module, variant, true))
    }

    /// Forgets each length of a row that passes have removed from the module, with all its divisions.
    pub fn forget_unused_rows(&mut self, module: &Module) {
        let uses = module.uses();
        for found in self.by_index.values_mut() {
            found
                .row_length
                .take_if(|length| matches!(length, Operand::Value(id) if uses[id.0] == 0));
        }
    }
}

struct Search<'a> {
    module: &'a Module,
    variant: Variant,
    liveness: Liveness,
    uses: Vec<usize>,
}

type Roles = Vec<(ValueId, Role)>;

impl Search<'_> {
    fn examine(
        &self,
        stmt: &Stmt,
        index: ValueId,
        neighbours_are_apart: bool,
    ) -> Option<(ElementLoop, Roles)> {
        let [_, Stmt::Let(exists, _), Stmt::If(condition, stay, leave), body @ ..] =
            stmt.bodies()[0]
        else {
            return None;
        };
        let (&[], &[Stmt::Break(exit)]) = (&stay[..], &leave[..]) else { return None };
        let is_the_test = *condition == Operand::Value(*exists)
            && matches!(stmt.bodies()[0][..2], [Stmt::Let(_, Expr::Element(len)), Stmt::Let(_, ref test)]
                if *test == Expr::Binary(BinaryOp::Lt, Operand::Value(index), len));
        let keeps_order = neighbours_are_apart || self.keeps_order_of_shared_accesses(body);
        if !is_the_test
            || !is_self_contained(body)
            || !keeps_order
            || self.uses_other_tokens(index, body)
        {
            return None;
        }
        let mut roles = self.totals(stmt, body)?;
        roles.push((*exists, Role::Exists));
        let row_length = self.rows(index, body, &mut roles);
        Some((ElementLoop { exit, row_length }, roles))
    }

    /// Whether `body` reaches memory that is a thread's own by another token than the loop's. Every token
    /// comes from a position or from the index of such a loop.
    fn uses_other_tokens(&self, index: ValueId, body: &[Stmt]) -> bool {
        let mut values = HashSet::new();
        let mut variables = HashSet::new();
        loop {
            let before = values.len() + variables.len();
            walk(&self.module.body, &mut |stmt| {
                let inherits = stmt.operands().iter().any(|operand| values.contains(operand));
                match stmt {
                    Stmt::Let(id, _) if *id == index => false,
                    Stmt::Let(id, Expr::Position(_) | Expr::Element(_)) => {
                        values.insert(Operand::Value(*id))
                    }
                    Stmt::Let(id, Expr::Load(variable, _)) if variables.contains(variable) => {
                        values.insert(Operand::Value(*id))
                    }
                    Stmt::Let(id, _) => inherits && values.insert(Operand::Value(*id)),
                    Stmt::Store(variable, ..) => inherits && variables.insert(*variable),
                    _ => false,
                };
            });
            if values.len() + variables.len() == before {
                break;
            }
        }
        let is_foreign = |address: &Address| {
            self.kind(address.buffer) == ParamKind::Exclusive && values.contains(&address.base)
        };
        has(body, &|stmt| access(stmt).is_some_and(is_foreign))
    }

    fn kind(&self, buffer: Buffer) -> ParamKind {
        if let Buffer::Param(id) = buffer {
            self.module.params[id.0].kind
        } else {
            ParamKind::Atomic
        }
    }

    /// Whether the memory that any thread may write ends up as it does when the elements take turns.
    fn keeps_order_of_shared_accesses(&self, body: &[Stmt]) -> bool {
        let mut by_buffer: HashMap<Buffer, Vec<&Stmt>> = HashMap::new();
        walk(body, &mut |stmt| {
            if let Some(address) =
                access(stmt).filter(|address| self.kind(address.buffer) == ParamKind::Atomic)
            {
                by_buffer.entry(address.buffer).or_default().push(stmt);
            }
        });
        by_buffer.values().all(|accesses| {
            let reads = |stmt: &&Stmt| {
                matches!(stmt, Stmt::Let(_, Expr::Read(_) | Expr::Atomic(AtomicOp::Load, ..)))
            };
            let first = self.commuting_update(accesses[0]);
            let all_commute =
                first.is_some() && accesses.iter().all(|stmt| self.commuting_update(stmt) == first);
            accesses.iter().all(reads) || all_commute || is_one_write(body, accesses)
        })
    }

    /// The operation and the size of an update of an integer whose order cannot be seen.
    fn commuting_update(&self, stmt: &Stmt) -> Option<(AtomicOp, vicugna_ir::Scalar)> {
        use AtomicOp::*;
        let Stmt::Let(id, Expr::Atomic(op @ (Add | Sub | Min | Max | And | Or | Xor), ..)) = stmt
        else {
            return None;
        };
        let ty = self.module.values[id.0].ty;
        (ty.is_integer() && self.uses[id.0] == 0).then_some((*op, ty))
    }

    /// The roles of the running totals, unless the loop carries anything else from round to round.
    fn totals(&self, stmt: &Stmt, body: &[Stmt]) -> Option<Roles> {
        let slots = &self.liveness.slots;
        let mut mentions: HashMap<usize, usize> = HashMap::new();
        let mut carried = HashSet::new();
        let loaded_outside = self.loaded_outside(stmt);
        walk(body, &mut |inner| {
            if let Stmt::Store(variable, index, _) | Stmt::Let(_, Expr::Load(variable, index)) =
                inner
            {
                let slot = slots.of(*variable, *index);
                *mentions.entry(slot).or_default() += 1;
                // Code outside the loop has no lanes, so there a slot must be one scalar, as a total is.
                let outlives_round = self.liveness.around(stmt).starts[0].contains(slot);
                if matches!(inner, Stmt::Store(..))
                    && (outlives_round || loaded_outside.contains(&slot))
                {
                    carried.insert(slot);
                }
            }
        });
        let mut roles = Vec::new();
        for slot in carried {
            let mut updates = Vec::new();
            self.find_updates(body, slot, false, &mut updates);
            let first = updates.first()?;
            let is_float_sum =
                first.op == BinaryOp::Add && self.module.values[first.result.0].ty.is_float();
            // Floats are added in the order of the elements, so each may have only one term.
            let keeps_order = !is_float_sum || updates.len() == 1 && !first.is_repeated;
            let are_alike = updates.iter().all(|update| update.op == first.op);
            if slots.is_array(slots.variables[slot])
                || mentions[&slot] != 2 * updates.len()
                || !are_alike
                || !keeps_order
            {
                return None;
            }
            roles.extend(updates.iter().map(|update| (update.result, Role::Total(update.before))));
        }
        Some(roles)
    }

    /// The slots that the module loads anywhere but in `stmt`.
    fn loaded_outside(&self, stmt: &Stmt) -> HashSet<usize> {
        let mut inside = HashSet::new();
        walk(std::slice::from_ref(stmt), &mut |inner| _ = inside.insert(std::ptr::from_ref(inner)));
        let mut slots = HashSet::new();
        walk(&self.module.body, &mut |other| {
            if let Stmt::Let(_, Expr::Load(variable, index)) = other
                && !inside.contains(&std::ptr::from_ref(other))
            {
                slots.insert(self.liveness.slots.of(*variable, *index));
            }
        });
        slots
    }

    /// Adds each `slot = slot op term` in `body` whose values have no other use.
    fn find_updates(
        &self,
        body: &[Stmt],
        slot: usize,
        is_repeated: bool,
        updates: &mut Vec<Update>,
    ) {
        use BinaryOp::*;
        let is_slot = |variable, index| self.liveness.slots.of(variable, index) == slot;
        let mut loaded = None;
        let mut update = None;
        for stmt in body {
            match *stmt {
                Stmt::Let(id, Expr::Load(variable, index)) if is_slot(variable, index) => {
                    loaded = (self.uses[id.0] == 1).then_some(Operand::Value(id));
                    update = None;
                }
                // Taking a term away is adding its negative.
                Stmt::Let(result, Expr::Binary(Sub, before, _))
                    if loaded == Some(before) && self.uses[result.0] == 1 =>
                {
                    update = Some(Update { op: Add, before, result, is_repeated });
                }
                Stmt::Let(result, Expr::Binary(op @ (Add | Min | Max | And | Or | Xor), a, b)) => {
                    if let Some(before) =
                        loaded.filter(|before| [a, b].contains(before) && self.uses[result.0] == 1)
                    {
                        update = Some(Update { op, before, result, is_repeated });
                    }
                }
                Stmt::Store(variable, index, value) if is_slot(variable, index) => {
                    updates.extend(
                        update.take().filter(|update| value == Operand::Value(update.result)),
                    );
                    loaded = None;
                }
                _ => {
                    let earlier = updates.len();
                    for inner in stmt.bodies() {
                        self.find_updates(
                            inner,
                            slot,
                            is_repeated || matches!(stmt, Stmt::Loop(_)),
                            updates,
                        );
                    }
                    // A lane that leaves before the store must not add its term.
                    if stmt.has(&|stmt| matches!(stmt, Stmt::Break(_))) {
                        update = None;
                    }
                    // An update in between would be overwritten, and so is not just one more term.
                    if updates.len() > earlier {
                        loaded = None;
                        update = None;
                    }
                }
            }
        }
    }

    /// The length of a row, if the loop divides its index by a number that is not small.
    fn rows(&self, index: ValueId, body: &[Stmt], roles: &mut Roles) -> Option<Operand> {
        // The values that the kernel defines first are visible in every loop.
        let params = self.module.body.iter().map_while(|stmt| match stmt {
            Stmt::Let(id, Expr::Param(param)) => Some((Operand::Value(*id), param.0)),
            _ => None,
        });
        let params: HashMap<_, _> = params.collect();
        let is_long = |divisor: Operand| match divisor.known() {
            Some(length) => length >= SHORT_ROW.into(),
            None => params
                .get(&divisor)
                .is_some_and(|param| *param < 64 && self.variant.short_divisors >> param & 1 == 0),
        };
        let mut row_length = None;
        walk(body, &mut |stmt| {
            if let Stmt::Let(
                id,
                Expr::Binary(op @ (BinaryOp::Div | BinaryOp::Rem), dividend, divisor),
            ) = *stmt
                && dividend == Operand::Value(index)
                && is_long(divisor)
                && *row_length.get_or_insert(divisor) == divisor
            {
                roles.push((id, if op == BinaryOp::Div { Role::Row } else { Role::Column }));
            }
        });
        row_length
    }
}

struct Update {
    op: BinaryOp,
    before: Operand,
    result: ValueId,
    /// Whether it lies in an inner loop.
    is_repeated: bool,
}

/// Whether `body` is left only at its end or by a failure, and never waits for other threads.
fn is_self_contained(body: &[Stmt]) -> bool {
    let mut labels = HashSet::new();
    let mut is_contained = true;
    walk(body, &mut |stmt| {
        is_contained &= match stmt {
            Stmt::Block(label, _) => labels.insert(*label),
            Stmt::Break(label) => labels.contains(label),
            Stmt::Let(_, Expr::Element(_) | Expr::Collective(..)) | Stmt::Fence(_) => false,
            _ => true,
        };
    });
    is_contained
}

/// Whether `accesses` are one atomic operation, or write the parts of one element, and run at most once
/// in a round. The lanes then do that in their order.
fn is_one_write(body: &[Stmt], accesses: &[&Stmt]) -> bool {
    let addresses: Vec<_> = accesses.iter().filter_map(|stmt| access(stmt)).collect();
    let are_parts = accesses.iter().all(|stmt| matches!(stmt, Stmt::Write(..)))
        && addresses.is_sorted_by(|a, b| a.base == b.base && a.offset < b.offset);
    let is_among = |stmt: &Stmt| accesses.iter().any(|access| std::ptr::eq(*access, stmt));
    let is_repeated = has(body, &|stmt| matches!(stmt, Stmt::Loop(_)) && stmt.has(&is_among));
    (accesses.len() == 1 || are_parts) && !is_repeated
}
