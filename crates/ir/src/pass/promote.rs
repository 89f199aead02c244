//! Keeps in a variable what a loop updates in the thread's own memory, as in `out[i] += term`.
//!
//! Vulkan's drivers do not do this by themselves, and LLVM cannot for a store that has a mask.

use std::collections::{HashMap, HashSet};

use super::builder::Builder;
use crate::{
    Address, BinaryOp, Buffer, Expr, Module, Operand, ParamKind, Scalar, Stmt, VariableId,
    can_be_left, has, walk,
};

/// A number in a buffer, `index * stride + offset` bytes from its start.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    buffer: Buffer,
    index: Operand,
    stride: i128,
    offset: usize,
    ty: Scalar,
}

/// Moves to the ends of each loop its accesses to a place that the thread has already used, and which
/// therefore exists.
pub fn promote(module: &mut Module) {
    let mut products = HashMap::new();
    walk(&module.body, &mut |stmt| {
        if let Stmt::Let(id, Expr::Binary(BinaryOp::Mul, index, Operand::Constant(stride))) = *stmt
        {
            products.insert(Operand::Value(id), (index, stride.as_integer()));
        }
    });
    let pass = Pass { products };
    Builder::rewrite(module, |builder, body| pass.list(builder, body, &mut Vec::new()));
}

struct Pass {
    /// The two factors of each product with a constant.
    products: HashMap<Operand, (Operand, i128)>,
}

impl Pass {
    /// `used` has the accesses that every thread here has made.
    fn list(
        &self,
        builder: &mut Builder<'_>,
        body: Vec<Stmt>,
        used: &mut Vec<(Place, Address)>,
    ) -> Vec<Stmt> {
        let outer = used.len();
        let rewritten = builder.list(|builder| {
            for mut stmt in body {
                let places = self.places_to_promote(builder.module, &stmt, used);
                let mut variables = HashMap::new();
                for (place, address) in &places {
                    let value = builder.define(place.ty, Expr::Read(*address));
                    variables.insert(*place, builder.variable("kept", value));
                }
                if !variables.is_empty() {
                    self.replace(builder.module, &mut stmt, &variables);
                }
                for inner in stmt.bodies_mut() {
                    *inner = self.list(builder, std::mem::take(inner), used);
                }
                used.extend(self.access(builder.module, &stmt));
                builder.out.push(stmt);
                for (place, address) in places {
                    let value = builder.load(variables[&place]);
                    builder.out.push(Stmt::Write(address, value));
                }
            }
        });
        used.truncate(outer);
        rewritten
    }

    /// The place and the address of an access to the thread's own memory.
    fn access(&self, module: &Module, stmt: &Stmt) -> Option<(Place, Address)> {
        let (address, ty) = match *stmt {
            Stmt::Let(id, Expr::Read(address)) => (address, module.values[id.0].ty),
            Stmt::Write(address, value) => (address, module.type_of(value)),
            _ => return None,
        };
        let Address { buffer: buffer @ Buffer::Param(param), base, offset, .. } = address else {
            return None;
        };
        let (index, stride) = self.products.get(&base).copied().unwrap_or((base, 1));
        let is_own = module.params[param.0].kind == ParamKind::Exclusive;
        is_own.then_some((Place { buffer, index, stride, offset, ty }, address))
    }

    /// If `stmt` is a loop that is left only at its end, the places of each buffer in which it writes, and
    /// uses only parts of one element that are among `used`.
    fn places_to_promote(
        &self,
        module: &Module,
        stmt: &Stmt,
        used: &[(Place, Address)],
    ) -> Vec<(Place, Address)> {
        let Stmt::Block(_, body) = stmt else { return Vec::new() };
        if used.is_empty() || !matches!(body[..], [.., Stmt::Loop(_)]) || !is_self_contained(stmt) {
            return Vec::new();
        }
        let mut places = Vec::new();
        let mut written = HashSet::new();
        walk(body, &mut |stmt| {
            let Some((place, _)) = self.access(module, stmt) else { return };
            written.extend(matches!(stmt, Stmt::Write(..)).then_some(place.buffer));
            if !places.contains(&place) {
                places.push(place);
            }
        });
        let earlier = |place: &Place| used.iter().rfind(|(other, _)| other == place).copied();
        let is_alone = |place: &Place| {
            let neighbours = places.iter().filter(|other| other.buffer == place.buffer);
            neighbours.clone().all(|other| other == place || are_parts(*place, *other))
                && neighbours.clone().all(|other| earlier(other).is_some())
        };
        let unsuited: HashSet<_> =
            places.iter().filter(|place| !is_alone(place)).map(|place| place.buffer).collect();
        let suits =
            |place: &&Place| written.contains(&place.buffer) && !unsuited.contains(&place.buffer);
        places.iter().filter(suits).filter_map(earlier).collect()
    }

    fn replace(&self, module: &Module, stmt: &mut Stmt, variables: &HashMap<Place, VariableId>) {
        let variable = self.access(module, stmt).and_then(|(place, _)| variables.get(&place));
        match (&mut *stmt, variable) {
            (Stmt::Let(_, expr), Some(variable)) => *expr = Expr::Load(*variable, 0usize.into()),
            (Stmt::Write(_, value), Some(variable)) => {
                *stmt = Stmt::Store(*variable, 0usize.into(), *value);
            }
            (other, _) => {
                for inner in other.bodies_mut().into_iter().flatten() {
                    self.replace(module, inner, variables);
                }
            }
        }
    }
}

/// Whether two places are different parts of one element.
fn are_parts(a: Place, b: Place) -> bool {
    let are_apart = a.offset + a.ty.bytes() <= b.offset || b.offset + b.ty.bytes() <= a.offset;
    (a.index, a.stride) == (b.index, b.stride) && are_apart
}

/// Whether a thread that does not fail comes to the end of `stmt`, with no loop over elements on the way.
fn is_self_contained(stmt: &Stmt) -> bool {
    let alone = std::slice::from_ref(stmt);
    !can_be_left(alone) && !has(alone, &|stmt| matches!(stmt, Stmt::Let(_, Expr::Element(_))))
}
