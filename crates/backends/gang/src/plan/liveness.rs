//! Which variables will still be read. A store need not spare the inactive lanes of one that will not.

use std::collections::HashMap;
use std::ptr;

use bit_set::BitSet;
use vicugna_ir::{Collective, Expr, Label, Module, Operand, Stmt, VariableId, walk};

/// Numbers the parts of variables that are tracked apart. An *array* is a variable that some access
/// indexes at run time, and is one slot. Any other has a slot for each element.
pub struct Slots {
    first: Vec<usize>,
    is_array: Vec<bool>,
    /// The variable of each slot.
    pub variables: Vec<VariableId>,
}

impl Slots {
    pub fn find(module: &Module) -> Self {
        let mut is_array = vec![false; module.variables.len()];
        // Elements past the last that is used get no slot.
        let mut counts = vec![0; module.variables.len()];
        walk(&module.body, &mut |stmt| {
            if let Stmt::Store(variable, index, _) | Stmt::Let(_, Expr::Load(variable, index)) =
                stmt
            {
                let end = index.known().map(|index| index as usize + 1).filter(|end| *end <= 4096);
                is_array[variable.0] |= end.is_none();
                counts[variable.0] = counts[variable.0].max(end.unwrap_or(1));
            }
        });
        let mut first = Vec::new();
        let mut variables = Vec::new();
        for (variable, count) in counts.into_iter().enumerate() {
            first.push(variables.len());
            variables.extend(std::iter::repeat_n(
                VariableId(variable),
                if is_array[variable] { 1 } else { count },
            ));
        }
        Self { first, is_array, variables }
    }

    pub fn is_array(&self, variable: VariableId) -> bool {
        self.is_array[variable.0]
    }

    pub fn of(&self, variable: VariableId, index: Operand) -> usize {
        let element = index.known().filter(|_| !self.is_array(variable));
        self.first[variable.0] + element.unwrap_or(0) as usize
    }
}

/// The slots that are live at the places where lanes can wait.
pub struct Liveness {
    pub slots: Slots,
    /// By the address of a statement.
    at: HashMap<usize, Places>,
    /// Those that are live at any barrier.
    pub at_barriers: BitSet,
}

pub struct Places {
    /// At the start of each list in the statement.
    pub starts: Vec<BitSet>,
    pub after: BitSet,
}

impl Liveness {
    pub fn find(module: &Module) -> Self {
        let liveness =
            Self { slots: Slots::find(module), at: HashMap::new(), at_barriers: BitSet::new() };
        let mut search =
            Search { module, liveness, exits: HashMap::new(), loops: 0, has_changed: true };
        while std::mem::take(&mut search.has_changed) {
            search.list(&module.body, BitSet::new());
        }
        search.liveness
    }

    /// For a loop, a block, or a branch that is no check. It lies in the module that was searched.
    pub fn around(&self, stmt: &Stmt) -> &Places {
        &self.at[&ptr::from_ref(stmt).addr()]
    }
}

struct Search<'a> {
    module: &'a Module,
    liveness: Liveness,
    /// What is live after each block.
    exits: HashMap<Label, BitSet>,
    /// The number of loops around the statement that is being visited.
    loops: usize,
    /// Whether more has become live at the start of some loop.
    has_changed: bool,
}

impl Search<'_> {
    /// What is live before `body`, given what is after it.
    fn list(&mut self, body: &[Stmt], mut live: BitSet) -> BitSet {
        for stmt in body.iter().rev() {
            let slots = &self.liveness.slots;
            match stmt {
                Stmt::Let(_, Expr::Load(variable, index)) => {
                    _ = live.insert(slots.of(*variable, *index))
                }
                Stmt::Store(variable, index, _) if !slots.is_array(*variable) => {
                    live.remove(slots.of(*variable, *index));
                }
                Stmt::Let(
                    _,
                    Expr::Collective(Collective::Barrier | Collective::BarrierCount, ..),
                ) => {
                    self.liveness.at_barriers.union_with(&live);
                }
                Stmt::Break(label) => live = self.exits[label].clone(),
                Stmt::Fail(..) => live = BitSet::new(),
                Stmt::If(..) if stmt.as_check().is_some() => {}
                Stmt::If(..) | Stmt::Block(..) | Stmt::Loop(_) => live = self.nested(stmt, live),
                _ => {}
            }
        }
        live
    }

    fn nested(&mut self, stmt: &Stmt, after: BitSet) -> BitSet {
        let key = ptr::from_ref(stmt).addr();
        if let Stmt::Block(label, _) = stmt {
            self.exits.insert(*label, after.clone());
        }
        let starts = match stmt {
            Stmt::Loop(body) => vec![self.start_of_loop(key, body)],
            _ => stmt.bodies().into_iter().map(|inner| self.list(inner, after.clone())).collect(),
        };
        let mut before = BitSet::new();
        starts.iter().for_each(|start| before.union_with(start));
        self.liveness.at.insert(key, Places { starts, after });
        before
    }

    fn start_of_loop(&mut self, key: usize, body: &[Stmt]) -> BitSet {
        let earlier =
            self.liveness.at.get(&key).map(|places| places.starts[0].clone()).unwrap_or_default();
        self.loops += 1;
        let live = self.list(body, earlier.clone());
        // A variable that the loop declares may be read before it is written, if that value is not used.
        let variables = &self.liveness.slots.variables;
        let outlives = |slot: &usize| self.module.variables[variables[*slot].0].loops < self.loops;
        let start: BitSet = live.iter().filter(outlives).collect();
        self.loops -= 1;
        self.has_changed |= !start.is_subset(&earlier);
        start
    }
}
