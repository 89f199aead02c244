//! Numbers that are the same in every thread of a launch, and that the host computes for them.
//!
//! The host then knows whether the length of a loop fits 32 bits, and can turn a divisor into a factor.

use std::collections::{HashMap, HashSet};

use crate::{
    BinaryOp, Constant, Expr, Module, Operand, Param, ParamId, ParamKind, Scalar, Stmt,
    ValidModule, ValueId, fold, pass, walk,
};

/// Products are moved to the host only while there are fewer constants than this. Some devices have
/// little room for parameters.
const MAX_FOR_PRODUCTS: usize = 8;

/// How to compute the parameters that [`Self::extract`] has added to a module.
#[derive(Clone, Debug, Default)]
pub struct LaunchConstants {
    /// Each has the type of its result. An operand that is a value names an earlier step.
    steps: Vec<(Scalar, Expr)>,
    /// The step that gives each added parameter. The reciprocals follow these.
    results: Vec<usize>,
    divisors: Vec<ParamId>,
    /// The lengths of the loops over elements.
    lengths: Vec<ParamId>,
    /// A bit for each of the first 64 parameters that is a `u64`.
    wide_params: u64,
}

impl LaunchConstants {
    /// The same kernel with further parameters, and the means to compute those. Its body starts
    /// with the definitions of all parameters.
    pub fn extract(module: &ValidModule) -> (ValidModule, Self) {
        let mut module = Module::clone(module);
        pass::simplify(&mut module, &|_| None, false);
        let mut search = Search::default();
        walk(&module.body, &mut |stmt| search.visit(&module, stmt));

        let mut constants = Self::default();
        let mut step_of = HashMap::new();
        let mut param_of = HashMap::new();
        for &id in &search.wanted {
            let param = search.param_of(id).unwrap_or_else(|| {
                let step = constants.add_steps(&module, &search, id, &mut step_of);
                constants.results.push(step);
                let ty = module.values[id.0].ty;
                let param = add_param(&mut module, "constant", ty);
                param_of.insert(id, param);
                param
            });
            constants.lengths.extend(search.lengths.contains(&id).then_some(param));
            if search.divisors.contains(&id) && !constants.divisors.contains(&param) {
                constants.divisors.push(param);
            }
        }
        for (index, param) in module.params.iter().enumerate().take(64) {
            constants.wide_params |=
                u64::from(param.kind == ParamKind::Scalar(Scalar::U64)) << index;
        }
        for &divisor in &constants.divisors {
            let reciprocal = add_param(&mut module, "reciprocal", Scalar::U64);
            module.reciprocals.push((divisor, reciprocal));
        }
        let mut params = Vec::new();
        take_params(&mut module.body, &param_of, &mut params);
        module.body.splice(..0, params);
        pass::prune(&mut module);
        (ValidModule::new(module).expect("the passes keep a module valid"), constants)
    }

    /// Appends the steps that compute a value, and returns the last.
    fn add_steps(
        &mut self,
        module: &Module,
        search: &Search,
        id: ValueId,
        step_of: &mut HashMap<ValueId, usize>,
    ) -> usize {
        if let Some(&step) = step_of.get(&id) {
            return step;
        }
        let mut stmt = Stmt::Let(id, search.definitions[&id].0.clone());
        for operand in stmt.operands_mut() {
            if let Operand::Value(input) = operand {
                *input = ValueId(self.add_steps(module, search, *input, step_of));
            }
        }
        let Stmt::Let(_, expr) = stmt else { unreachable!("made above") };
        step_of.insert(id, self.steps.len());
        self.steps.push((module.values[id.0].ty, expr));
        self.steps.len() - 1
    }

    /// The words of all parameters, given those of the kernel's own.
    pub fn complete(&self, arguments: &[u64]) -> Vec<u64> {
        let mut values: Vec<Constant> = Vec::with_capacity(self.steps.len());
        for (ty, expr) in &self.steps {
            let get = |operand| match operand {
                Operand::Constant(constant) => constant,
                Operand::Value(step) => values[step.0],
            };
            values.push(match *expr {
                Expr::Param(id) => Constant::from_bits(*ty, arguments[id.0]),
                Expr::Cast(a) => fold::cast(get(a), *ty),
                Expr::Binary(op, a, b) => fold::binary(op, get(a), get(b)).expect("it is harmless"),
                Expr::Select(condition, a, b) => {
                    get(if get(condition).bits() != 0 { a } else { b })
                }
                _ => unreachable!("the search takes no other"),
            });
        }
        let mut words =
            Vec::with_capacity(arguments.len() + self.results.len() + self.divisors.len());
        words.extend(arguments);
        words.extend(self.results.iter().map(|step| values[*step].bits()));
        for divisor in &self.divisors {
            words.push(reciprocal(words[divisor.0] as u32));
        }
        words
    }

    /// A bit for each `u64` among `words`, which are complete, that is not below [`pass::SMALL`].
    pub fn large_params(&self, words: &[u64]) -> u64 {
        let is_large = |(index, word): (usize, &u64)| u64::from(*word >= pass::SMALL) << index;
        words.iter().take(64).enumerate().map(is_large).sum::<u64>() & self.wide_params
    }

    /// The greatest length of a loop over elements, as far as `words` tell.
    pub fn longest_loop(&self, words: &[u64]) -> u64 {
        self.lengths.iter().map(|length| words[length.0]).max().unwrap_or(0)
    }

    /// The parameters by which the kernel divides.
    pub fn divisors(&self) -> &[ParamId] {
        &self.divisors
    }
}

/// A factor in the low half, and a shift in the high half. For any n below 2³¹, the quotient by `divisor`
/// is `n * factor >> shift` (Granlund and Montgomery, 1994).
fn reciprocal(divisor: u32) -> u64 {
    let divisor = u64::from(divisor.max(1));
    let shift = 31 + divisor.next_power_of_two().ilog2();
    u64::from(shift) << 32 | (1u64 << shift).div_ceil(divisor)
}

fn add_param(module: &mut Module, name: &str, ty: Scalar) -> ParamId {
    module.params.push(Param { name: name.to_owned(), kind: ParamKind::Scalar(ty) });
    ParamId(module.params.len() - 1)
}

/// Moves the definitions of parameters from `body` to `params`, with the values that have become ones.
fn take_params(body: &mut Vec<Stmt>, param_of: &HashMap<ValueId, ParamId>, params: &mut Vec<Stmt>) {
    body.retain_mut(|stmt| {
        stmt.bodies_mut().into_iter().for_each(|inner| take_params(inner, param_of, params));
        let Stmt::Let(id, expr) = stmt else { return true };
        let param = if let Expr::Param(param) = expr { Some(&*param) } else { param_of.get(id) };
        params.extend(param.map(|param| Stmt::Let(*id, Expr::Param(*param))));
        param.is_none()
    });
}

#[derive(Default)]
struct Search {
    /// The integers that depend on parameters alone, each with the depth of its expression.
    definitions: HashMap<ValueId, (Expr, usize)>,
    /// Those of them that are worth a parameter.
    wanted: Vec<ValueId>,
    divisors: HashSet<ValueId>,
    lengths: HashSet<ValueId>,
}

impl Search {
    /// A deeper expression is a hash, not a size.
    const MAX_DEPTH: usize = 12;

    fn param_of(&self, id: ValueId) -> Option<ParamId> {
        if let Expr::Param(param) = self.definitions[&id].0 { Some(param) } else { None }
    }

    fn want(&mut self, operand: Operand) -> Option<ValueId> {
        let Operand::Value(id) = operand else { return None };
        self.definitions.get(&id)?;
        if !self.wanted.contains(&id) {
            self.wanted.push(id);
        }
        Some(id)
    }

    fn visit(&mut self, module: &Module, stmt: &Stmt) {
        let Stmt::Let(id, expr) = stmt else { return };
        let ty = module.values[id.0].ty;
        let depth_of = |operand| match operand {
            Operand::Constant(_) => Some(0),
            Operand::Value(input) => self.definitions.get(&input).map(|known| known.1 + 1),
        };
        let depths: Option<Vec<_>> = expr.operands().into_iter().map(depth_of).collect();
        let depth = depths.map(|depths| depths.into_iter().max().unwrap_or(0));
        let host_can =
            matches!(expr, Expr::Param(_) | Expr::Cast(_) | Expr::Binary(..) | Expr::Select(..));
        if let Some(depth @ ..Self::MAX_DEPTH) = depth
            && host_can
            && !ty.is_float()
            && expr.is_harmless(ty)
        {
            self.definitions.insert(*id, (expr.clone(), depth));
        }
        match *expr {
            Expr::Element(len) => {
                let wanted = self.want(len);
                self.lengths.extend(wanted);
            }
            Expr::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor)
                if matches!(ty, Scalar::U32 | Scalar::U64) =>
            {
                let wanted = self.want(divisor);
                self.divisors.extend(wanted);
            }
            Expr::Binary(BinaryOp::Mul, Operand::Value(_), Operand::Value(_))
                if ty == Scalar::U64 && self.wanted.len() < MAX_FOR_PRODUCTS =>
            {
                self.want(Operand::Value(*id));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_reciprocal_gives_every_quotient() {
        let near = |power: u32| [1u32 << power, (1 << power) + 1, (1 << power) - 1, 3 << power];
        let numbers: Vec<u32> = (0..32).flat_map(near).chain([7, 641, u32::MAX]).collect();
        for &divisor in numbers.iter().filter(|divisor| **divisor > 0) {
            let word = super::reciprocal(divisor);
            let multiple = i32::MAX as u32 / divisor * divisor;
            for &n in
                numbers.iter().chain(&[multiple, multiple.max(1) - 1]).filter(|n| **n < 1 << 31)
            {
                let quotient = (u64::from(n) * (word & 0xffff_ffff)) >> (word >> 32);
                assert_eq!(quotient, u64::from(n / divisor), "{n} / {divisor}");
            }
        }
    }
}
