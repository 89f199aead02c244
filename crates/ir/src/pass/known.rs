//! Puts constants in the place of the parameters that a module knows.

use super::builder::Builder;
use super::{Assumptions, narrow, tidy};
use crate::{Expr, Module, Stmt};

/// Folds the constants among [`Module::known`] into the code, and drops the checks that this settles.
pub fn fold_known(module: &mut Module, assumptions: &Assumptions) {
    if !module.known.iter().flatten().any(|known| known.is_constant) {
        return;
    }
    Builder::rewrite(module, |builder, body| {
        builder.map(body, &mut |builder, stmt| match stmt {
            Stmt::Let(id, Expr::Param(param))
                if let Some(known) = builder.module.known_param(param)
                    && known.is_constant =>
            {
                builder.alias(id, known.value.into());
            }
            other => builder.out.push(other),
        })
    });
    tidy(module, assumptions);
    narrow::settle(module, assumptions);
    tidy(module, assumptions);
}
