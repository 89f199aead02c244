//! Turns the exits from a block into `else` branches, where that removes the block.

use crate::{Label, Stmt, walk};

/// Each exit adds a level of nesting.
const MAX_EXITS: usize = 4;

pub fn nest(body: &mut Vec<Stmt>) {
    for mut stmt in std::mem::take(body) {
        stmt.bodies_mut().into_iter().for_each(nest);
        let dissolved = match &stmt {
            Stmt::Block(label, inner) if exits(inner, *label) <= MAX_EXITS => {
                dissolve(inner.clone(), *label)
            }
            _ => None,
        };
        body.extend(dissolved.unwrap_or_else(|| vec![stmt]));
    }
}

fn exits(body: &[Stmt], label: Label) -> usize {
    let mut count = 0;
    walk(body, &mut |stmt| count += usize::from(*stmt == Stmt::Break(label)));
    count
}

/// The index of the first statement that can leave the block of this name.
pub fn first_exit(body: &[Stmt], label: Label) -> Option<usize> {
    body.iter().position(|stmt| stmt.has(&|stmt| *stmt == Stmt::Break(label)))
}

/// Whether control plainly does not reach the end.
pub fn leaves(body: &[Stmt]) -> bool {
    matches!(body.last(), Some(Stmt::Break(_) | Stmt::Fail(..)))
}

/// `body`, whose end is that of the block `label`, without its exits from that block.
fn dissolve(mut body: Vec<Stmt>, label: Label) -> Option<Vec<Stmt>> {
    let Some(first) = first_exit(&body, label) else { return Some(body) };
    let rest = body.split_off(first + 1);
    match body.pop()? {
        Stmt::Break(_) => {}
        Stmt::If(condition, mut then, mut otherwise) => {
            if leaves(&then) {
                otherwise.extend(rest);
            } else if leaves(&otherwise) || rest.is_empty() {
                then.extend(rest);
            } else {
                return None;
            }
            body.push(Stmt::If(condition, dissolve(then, label)?, dissolve(otherwise, label)?));
        }
        _ => return None,
    }
    Some(body)
}
