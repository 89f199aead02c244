//! Merges branches on one condition. Making an `Option` and matching it gives two, between which
//! a device's compiler would test again and select.

use std::collections::HashMap;

use crate::{Expr, Stmt, ValueId, walk_uses};

type Uses = HashMap<ValueId, usize>;

fn uses(body: &[Stmt]) -> Uses {
    let mut counts = Uses::new();
    walk_uses(body, &mut |id| *counts.entry(id).or_default() += 1);
    counts
}

pub fn merge(body: &mut Vec<Stmt>) {
    let all = uses(body);
    list(body, &all);
}

fn list(body: &mut Vec<Stmt>, all: &Uses) {
    for mut stmt in std::mem::take(body) {
        match &mut stmt {
            Stmt::If(_, then, otherwise) => {
                [then, otherwise].into_iter().for_each(|arm| list(arm, all))
            }
            Stmt::Block(_, inner) | Stmt::Loop(inner) => list(inner, all),
            _ => {}
        }
        body.push(stmt);
        merge_last(body, all);
    }
}

/// The value of a statement that loads a fixed element.
fn loaded(stmt: &Stmt) -> Option<ValueId> {
    match stmt {
        Stmt::Let(id, Expr::Load(_, index)) => index.known().map(|_| *id),
        _ => None,
    }
}

/// Moves a final branch into an earlier one, if only loads lie between that one of its arms needs.
fn merge_last(body: &mut Vec<Stmt>, all: &Uses) -> Option<()> {
    let [before @ .., Stmt::If(condition, then, otherwise)] = &mut body[..] else { return None };
    let first = before.iter().rposition(|stmt| loaded(stmt).is_none())?;
    let [Stmt::If(earlier, its_then, its_otherwise), loads @ ..] = &mut before[first..] else {
        return None;
    };
    if earlier != condition {
        return None;
    }
    let inside = [uses(then), uses(otherwise)];
    let arm = |load| {
        let id = loaded(load)?;
        inside.iter().position(|arm| arm.get(&id) == all.get(&id))
    };
    let places: Vec<_> = loads.iter().map(arm).collect::<Option<_>>()?;
    let arms = [its_then, its_otherwise];
    loads.iter().zip(places).for_each(|(load, arm)| arms[arm].push(load.clone()));
    arms[0].append(then);
    arms[1].append(otherwise);
    body.truncate(first + 1);
    Some(())
}
