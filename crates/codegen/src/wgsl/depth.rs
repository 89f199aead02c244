//! Keeps statements from nesting deeper than compilers can follow.
//!
//! naga refuses more than 127 braces. Mesa nests all that follows an exit, and lavapipe ignores the
//! conditions beyond 80 levels without a word. So a deep list is written as a cooperative one is:
//! in shallow parts, each of which a thread skips unless it runs.

use std::collections::BTreeSet;

use vicugna_ir::{Stmt, walk};

use super::Writer;
use super::flow::{FAILED, exit_to};

/// The most levels from one loop to the next.
const MAX_DEPTH: usize = 20;

/// How the statements of a list nest.
#[derive(Default)]
struct Nesting {
    /// The deepest level.
    depth: usize,
    /// The statements that hold an exit, where those push what follows down a level.
    exits: usize,
}

impl Writer<'_> {
    fn nesting(&self, body: &[Stmt]) -> Nesting {
        let mut nesting = Nesting::default();
        body.iter().for_each(|stmt| self.add(&mut nesting, stmt));
        nesting
    }

    fn add(&self, nesting: &mut Nesting, stmt: &Stmt) {
        let (depth, has_exit) = match stmt {
            Stmt::If(_, then, otherwise) => {
                let [then, otherwise] = [then, otherwise].map(|arm| self.nesting(arm));
                (1 + then.depth.max(otherwise.depth), then.exits + otherwise.exits > 0)
            }
            Stmt::Block(_, body) => {
                let inner = self.nesting(body);
                (1 + inner.depth, inner.exits > 0)
            }
            // A loop's body is split by itself.
            Stmt::Loop(_) => (1, true),
            stmt => (0, matches!(stmt, Stmt::Break(_) | Stmt::Fail(..))),
        };
        nesting.depth = nesting.depth.max(nesting.exits + depth);
        nesting.exits += usize::from(has_exit && self.target.is_software);
    }

    /// The number of leading statements that can be written as they are.
    pub(super) fn shallow_len(&self, body: &[Stmt]) -> usize {
        let mut nesting = Nesting::default();
        let is_too_deep = |stmt: &Stmt| {
            self.add(&mut nesting, stmt);
            nesting.depth > MAX_DEPTH
        };
        body.iter().position(is_too_deep).unwrap_or(body.len())
    }

    /// Writes a list that is too deep, and sends on the threads that have left it.
    pub(super) fn flattened(&mut self, body: &[Stmt]) {
        self.cooperative(body);
        let mut inner = BTreeSet::new();
        let mut exits = BTreeSet::new();
        walk(body, &mut |stmt| match stmt {
            Stmt::Block(label, _) => _ = inner.insert(exit_to(*label)),
            Stmt::Break(label) => _ = exits.insert(exit_to(*label)),
            Stmt::Fail(..) if self.fails_by_exit => _ = exits.insert(FAILED),
            _ => {}
        });
        self.pass_on(&exits - &inner);
    }
}
