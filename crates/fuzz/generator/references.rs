//! References whose referent is chosen at run time.

use crate::program::Generator;
use crate::types::Ty;

/// The variables that a reference can point into: a plain one, a tuple and an array.
struct Referents {
    names: [String; 3],
    /// `&` or `&mut `.
    borrow: &'static str,
}

impl Generator {
    /// Statements that declare some variables, and use them through a reference that moves among them.
    pub fn reference_choice(&mut self, depth: usize) -> String {
        let ty = Ty::nested(&mut self.random, 1);
        let is_mutable = !self.random.one_in(3);
        let types = [ty.clone(), Ty::Bool.beside(&ty), Ty::Array(Box::new(ty.clone()), 3)];
        let first = self.scope.variables.len();
        let bindings: String = types.iter().map(|ty| self.binding(ty, 1)).collect();
        let names = std::array::from_fn(|i| self.scope.variables[first + i].place.clone());
        let referents = Referents { names, borrow: if is_mutable { "&mut " } else { "&" } };
        let uses = self.scoped(|g| {
            g.scope.variables.truncate(first);
            let name = g.name();
            let chosen = g.chosen(&referents);
            g.declare(format!("(*{name})"), &ty, is_mutable);
            let notes = g.notes(first);
            let step = format!("{}{notes}", g.block(None, depth.min(1)));
            let next = g.chosen(&referents);
            let test = g.frozen(|g| g.condition(1));
            let rest = match g.random.below(4) {
                0 => step,
                1 => format!("if {test} {{ {name} = {next}; }}\n{step}"),
                2 => format!(
                    "for _ in 0..{} {{ {step}\nif {test} {{ {name} = {next}; }} }}\n{notes}",
                    g.small(&Ty::Int("u8"))
                ),
                _ => format!("for _ in 0..x[2] % 4 {{ {step}\n{name} = {next}; }}\n{notes}"),
            };
            format!("{{ let mut {name}: {}{ty} = {chosen};\n{rest} }}\n", referents.borrow)
        });
        bindings + &uses
    }

    /// A reference into one of the referents. Its conditions read only the input, since a reference
    /// that is being replaced cannot be read once its successor exists.
    fn chosen(&mut self, referents: &Referents) -> String {
        let Referents { names: [plain, tuple, array], borrow } = referents;
        let word = format!("(x[{}] >> {})", self.random.below(4), self.random.below(3));
        let mut all = [
            format!("{borrow}{plain}"),
            format!("{borrow}{tuple}.1"),
            format!("{borrow}{array}[{}]", self.index(3, 0)),
        ];
        all.rotate_left(self.random.below(3));
        let [a, b, c] = all;
        match self.random.below(7) {
            0 => a,
            1 | 2 => format!("if {word} & 1 == 0 {{ {a} }} else {{ {b} }}"),
            3 => format!("match {word} % 4 {{ 0 => {a}, 1 | 2 => {b}, _ => {c} }}"),
            4 => format!("choose({word} & 1 == 0, {a}, {b})"),
            5 => format!("({word} & 1 == 0).then_some({a}).unwrap_or({b})"),
            _ => format!("[{a}, {b}].into_iter().nth({word} as usize % 3).unwrap_or({c})"),
        }
    }
}
