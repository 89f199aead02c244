//! Writes new statements for a pass.

use std::collections::HashMap;

use crate::{
    BinaryOp, Constant, Expr, Label, Location, Module, Operand, Scalar, Stmt, UnaryOp, ValueId,
    ValueInfo, Variable, VariableId, fold, walk,
};

/// Holds a module whose body is being rewritten.
pub struct Builder<'a> {
    /// The module, without its body.
    pub module: &'a mut Module,
    /// The statements of the list that is being written.
    pub out: Vec<Stmt>,
    /// Where new values are said to be computed.
    pub location: Location,
    labels: usize,
}

#[expect(missing_docs, reason = "these are named after the IR that they write")]
impl Builder<'_> {
    /// Replaces the body of `module` with what `rewrite` makes of it.
    pub fn rewrite(
        module: &mut Module,
        rewrite: impl FnOnce(&mut Builder<'_>, Vec<Stmt>) -> Vec<Stmt>,
    ) {
        let body = std::mem::take(&mut module.body);
        let mut labels = 0;
        walk(&body, &mut |stmt| {
            if let Stmt::Block(label, _) = stmt {
                labels = labels.max(label.0);
            }
        });
        let mut builder =
            Builder { module, out: Vec::new(), location: Location::default(), labels };
        module.body = rewrite(&mut builder, body);
    }

    /// The statements that `write` appends.
    pub fn list(&mut self, write: impl FnOnce(&mut Self)) -> Vec<Stmt> {
        let outer = std::mem::take(&mut self.out);
        write(self);
        std::mem::replace(&mut self.out, outer)
    }

    /// What `each` appends in place of each statement of `body`, innermost first.
    pub fn map(&mut self, body: Vec<Stmt>, each: &mut impl FnMut(&mut Self, Stmt)) -> Vec<Stmt> {
        self.list(|builder| {
            for mut stmt in body {
                for inner in stmt.bodies_mut() {
                    *inner = builder.map(std::mem::take(inner), each);
                }
                if let Stmt::Let(id, _) | Stmt::If(Operand::Value(id), ..) = stmt {
                    builder.location = builder.module.values[id.0].location;
                }
                each(builder, stmt);
            }
        })
    }

    pub fn type_of(&self, operand: Operand) -> Scalar {
        self.module.type_of(operand)
    }

    pub fn define(&mut self, ty: Scalar, expr: Expr) -> Operand {
        let id = ValueId(self.module.values.len());
        self.module.values.push(ValueInfo { ty, name: None, location: self.location });
        self.out.push(Stmt::Let(id, expr));
        Operand::Value(id)
    }

    /// Defines `id` as another name for `value`, which the next propagation puts in its place.
    pub fn alias(&mut self, id: ValueId, value: Operand) {
        self.out.push(Stmt::Let(id, Expr::Select(true.into(), value, value)));
    }

    pub fn binary(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Operand {
        let ty = self.type_of(a);
        let result = if op.is_comparison() { Scalar::Bool } else { ty };
        fold::shortcut(op, ty, a, b).unwrap_or_else(|| self.define(result, Expr::Binary(op, a, b)))
    }

    /// `a op number`, where the number takes the type of `a`.
    pub fn with_number(&mut self, op: BinaryOp, a: Operand, number: i128) -> Operand {
        self.binary(op, a, Constant::integer(self.type_of(a), number).into())
    }

    pub fn cast(&mut self, a: Operand, ty: Scalar) -> Operand {
        match a {
            _ if self.type_of(a) == ty => a,
            Operand::Constant(a) => fold::cast(a, ty).into(),
            Operand::Value(_) => self.define(ty, Expr::Cast(a)),
        }
    }

    pub fn select(&mut self, condition: Operand, a: Operand, b: Operand) -> Operand {
        self.define(self.type_of(a), Expr::Select(condition, a, b))
    }

    /// Whether `condition` has the value `wanted`.
    pub fn is(&mut self, condition: Operand, wanted: bool) -> Operand {
        if wanted {
            condition
        } else {
            self.define(Scalar::Bool, Expr::Unary(UnaryOp::Not, condition))
        }
    }

    /// A new variable of one element, which is given its first value here.
    pub fn variable(&mut self, name: &str, first: Operand) -> VariableId {
        let variable =
            Variable { ty: self.type_of(first), len: 1, name: name.to_owned(), loops: 0 };
        self.module.variables.push(variable);
        let id = VariableId(self.module.variables.len() - 1);
        self.store(id, first);
        id
    }

    pub fn load(&mut self, variable: VariableId) -> Operand {
        self.load_element(variable, 0usize.into())
    }

    pub fn load_element(&mut self, variable: VariableId, index: Operand) -> Operand {
        self.define(self.module.variables[variable.0].ty, Expr::Load(variable, index))
    }

    pub fn store(&mut self, variable: VariableId, value: Operand) {
        self.out.push(Stmt::Store(variable, 0usize.into(), value));
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    /// Gives all that `body` defines a new name, so that it can stand beside its original.
    pub fn rename(&mut self, body: &mut [Stmt]) {
        self.rename_with(body, &mut HashMap::new(), &mut HashMap::new());
    }

    fn rename_with(
        &mut self,
        body: &mut [Stmt],
        values: &mut HashMap<ValueId, ValueId>,
        labels: &mut HashMap<Label, Label>,
    ) {
        for stmt in body {
            for operand in stmt.operands_mut() {
                if let Operand::Value(id) = operand {
                    *id = *values.get(id).unwrap_or(id);
                }
            }
            match stmt {
                Stmt::Let(id, _) => {
                    let new = ValueId(self.module.values.len());
                    self.module.values.push(self.module.values[id.0].clone());
                    values.insert(std::mem::replace(id, new), new);
                }
                Stmt::Block(label, _) => {
                    let new = self.label();
                    labels.insert(std::mem::replace(label, new), new);
                }
                Stmt::Break(label) => *label = *labels.get(label).unwrap_or(label),
                _ => {}
            }
            for inner in stmt.bodies_mut() {
                self.rename_with(inner, values, labels);
            }
        }
    }
}
