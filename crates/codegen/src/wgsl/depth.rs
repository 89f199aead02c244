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

/// How a statement or a list nests.
#[derive(Default)]
struct Nesting {
    /// Its deepest level.
    depth: usize,
    /// The statements in it that hold an exit, and so push what follows down a level.
    exits: usize,
}

impl Nesting {
    fn of(body: &[Stmt]) -> Self {
        let mut nesting = Self::default();
        body.iter().for_each(|stmt| nesting.add(stmt));
        nesting
    }

    fn add(&mut self, stmt: &Stmt) {
        let (depth, has_exit) = match stmt {
            Stmt::If(_, then, otherwise) => {
                let [then, otherwise] = [then, otherwise].map(|arm| Self::of(arm));
                (1 + then.depth.max(otherwise.depth), then.exits + otherwise.exits > 0)
            }
            Stmt::Block(_, body) => (1 + Self::of(body).depth, false),
            // A loop's body is split by itself.
            Stmt::Loop(_) => (1, true),
            stmt => (0, matches!(stmt, Stmt::Break(_))),
        };
        self.depth = self.depth.max(self.exits + depth);
        self.exits += usize::from(has_exit);
    }
}

/// The number of leading statements that can be written as they are.
pub fn shallow_len(body: &[Stmt]) -> usize {
    let mut nesting = Nesting::default();
    let is_too_deep = |stmt: &Stmt| {
        nesting.add(stmt);
        nesting.depth > MAX_DEPTH
    };
    body.iter().position(is_too_deep).unwrap_or(body.len())
}

impl Writer<'_> {
    /// Writes a list that is too deep, and sends on the threads that have left it.
    pub(super) fn flattened(&mut self, body: &[Stmt]) {
        self.cooperative(body);
        let mut inner = BTreeSet::new();
        let mut exits = BTreeSet::new();
        walk(body, &mut |stmt| match stmt {
            Stmt::Block(label, _) => _ = inner.insert(exit_to(*label)),
            Stmt::Break(label) => _ = exits.insert(exit_to(*label)),
            Stmt::Fail(..) if self.is_cooperative => _ = exits.insert(FAILED),
            _ => {}
        });
        self.pass_on(&exits - &inner);
    }
}
