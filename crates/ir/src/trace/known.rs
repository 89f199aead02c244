//! What variables are known to hold, so that a load that follows a store costs nothing.

use std::collections::{HashMap, HashSet};

use crate::{Operand, VariableId};

/// One element of a variable, or all of them.
pub(super) type Key = (VariableId, Option<i128>);

/// An operand, and the loop in which it was found. A later round of an inner loop may change it.
type Fact = (Operand, usize);

enum Change {
    /// An element, and what was known of it before.
    Fact(VariableId, i128, Option<Fact>),
    Store(Key),
}

#[derive(Default)]
pub(super) struct Known {
    facts: HashMap<VariableId, HashMap<i128, Fact>>,
    /// What has happened on the path that is being traced, so that it can be undone.
    trail: Vec<Change>,
    /// The number of loops that are open.
    pub loops: usize,
}

impl Known {
    pub fn get(&self, variable: VariableId, index: i128) -> Option<Operand> {
        let (operand, loops) = *self.facts.get(&variable)?.get(&index)?;
        (loops == self.loops).then_some(operand)
    }

    /// Notes what an element holds.
    pub fn learn(&mut self, variable: VariableId, index: i128, operand: Operand) {
        let old = self.facts.entry(variable).or_default().insert(index, (operand, self.loops));
        self.trail.push(Change::Fact(variable, index, old));
    }

    /// Notes a store, which ends what was known of its elements.
    pub fn forget(&mut self, key: Key) {
        let (variable, index) = key;
        self.trail.push(Change::Store(key));
        let Some(facts) = self.facts.get_mut(&variable) else { return };
        let change = |(index, fact)| Change::Fact(variable, index, Some(fact));
        match index {
            Some(index) => self.trail.extend(facts.remove_entry(&index).map(change)),
            None => self.trail.extend(facts.drain().map(change)),
        }
    }

    /// The present point of the path.
    pub fn position(&self) -> usize {
        self.trail.len()
    }

    /// Adds to `stored` what the path has stored to since `position`.
    pub fn add_stores(&self, position: usize, stored: &mut HashSet<Key>) {
        for change in &self.trail[position..] {
            if let Change::Store(key) = change {
                stored.insert(*key);
            }
        }
    }

    /// Goes back to what was known at `position`.
    pub fn undo(&mut self, position: usize) {
        for change in self.trail.drain(position..).rev() {
            if let Change::Fact(variable, index, old) = change {
                let facts = self.facts.entry(variable).or_default();
                match old {
                    Some(fact) => facts.insert(index, fact),
                    None => facts.remove(&index),
                };
            }
        }
    }
}
