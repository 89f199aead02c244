//! Fuses products with sums, for a compiler that has been told to leave arithmetic as it is.

use std::collections::HashMap;

use super::prune;
use crate::{
    BinaryOp, Expr, MathFn, Module, Operand, Stmt, UnaryOp, ValueId, ValueInfo, fold, walk,
};

/// Turns each sum of floats into a fused operation, if it has a product that nothing else uses.
pub fn contract(module: &mut Module) {
    let (uses, mut products) = (module.uses(), Products::new());
    walk(&module.body, &mut |stmt| {
        if let Stmt::Let(id, Expr::Binary(BinaryOp::Mul, a, b)) = *stmt
            && module.values[id.0].ty.is_float()
            && uses[id.0] == 1
        {
            products.insert(Operand::Value(id), [a, b]);
        }
    });
    fuse(&mut module.body, &products, &mut module.values);
    prune(module);
}

type Products = HashMap<Operand, [Operand; 2]>;

fn fuse(body: &mut Vec<Stmt>, products: &Products, values: &mut Vec<ValueInfo>) {
    for mut stmt in std::mem::take(body) {
        stmt.bodies_mut().into_iter().for_each(|inner| fuse(inner, products, values));
        if let Stmt::Let(id, Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), a, b)) = stmt {
            let ValueInfo { ty, location, .. } = values[id.0];
            let mut signed = |operand| match operand {
                _ if op == BinaryOp::Add => operand,
                Operand::Constant(constant) => fold::unary(UnaryOp::Neg, constant, ty).into(),
                Operand::Value(_) => {
                    let negated = ValueId(values.len());
                    values.push(ValueInfo { ty, name: None, location });
                    body.push(Stmt::Let(negated, Expr::Unary(UnaryOp::Neg, operand)));
                    Operand::Value(negated)
                }
            };
            let operands = match (products.get(&a), products.get(&b)) {
                (Some(&[x, y]), _) => Some(vec![x, y, signed(b)]),
                (_, Some(&[x, y])) => Some(vec![signed(x), y, a]),
                _ => None,
            };
            if let Some(operands) = operands {
                stmt = Stmt::Let(id, Expr::Math(MathFn::MulAdd, operands));
            }
        }
        body.push(stmt);
    }
}
