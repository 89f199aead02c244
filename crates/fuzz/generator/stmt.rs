//! Statements.

use crate::program::Generator;
use crate::types::{I16, Ty, U32};

impl Generator {
    pub fn stmt(&mut self, depth: usize) -> String {
        self.fuel -= 1;
        let ty = Ty::any(&mut self.random);
        if self.fuel <= 0 {
            return self.assignment(0);
        }
        let inner = depth.saturating_sub(1);
        match self.random.below(if depth == 0 { 9 } else { 40 }) {
            0..=2 => self.binding(&ty, depth.max(1)),
            3..=6 => self.assignment(depth.max(1)),
            7 => self.mutation(depth),
            8 if self.scope.targets.is_empty() && self.random.one_in(2) => self.assertion(),
            8 => self.conditional_exit(),
            9 | 10 => self.conditional(None, depth) + "\n",
            11 | 12 => self.matching(None, depth) + "\n",
            13..=15 => self.for_loop(depth) + "\n",
            16 => self.while_loop(depth) + "\n",
            17 => self.endless_loop(None, depth) + "\n",
            18 => {
                let ((value, ty), exit) = (self.scrutinee(depth), self.exit());
                format!("let {} = {value} else {{ {exit}; }};\n", self.subject(&ty))
            }
            19 => self.search(&ty, inner),
            20 | 21 => self.call(depth),
            22 | 23 => self.closure_calls(&ty, depth),
            24 => {
                let test = self.condition(inner);
                let (a, b) = (self.expr(&ty, inner), self.expr(&ty, inner));
                let name = self.bind(&ty);
                format!("let {name};\nif {test} {{ {name} = {a}; }} else {{ {name} = {b}; }}\n")
            }
            25 => self.ownership(depth),
            26 | 27 => {
                let ty = Ty::integer(&mut self.random);
                let value = self.idiom(&ty, depth);
                format!("let {} = {value};\n", self.bind(&ty))
            }
            28..=31 => self.iteration(),
            32..=35 if self.random.one_in(2) => self.stored_slices(),
            32..=35 => self.slices(depth),
            36..=38 => self.reference_choice(depth),
            _ => self.mutation(depth),
        }
    }

    /// A pattern for `let … else`, which seldom ends the program early.
    fn subject(&mut self, ty: &Ty) -> String {
        match ty {
            Ty::Int(_) => format!("{} @ (0 | 2..)", self.bind(ty)),
            _ => self.pattern(ty),
        }
    }

    pub fn binding(&mut self, ty: &Ty, depth: usize) -> String {
        let (value, name) = (self.expr(ty, depth), self.name());
        self.declare(name.clone(), ty, true);
        format!("let mut {name}: {ty} = {value};\n")
    }

    fn assignment(&mut self, depth: usize) -> String {
        let Some((place, ty, _)) = self.place(true, depth, |_| true) else {
            return self.binding(&U32, depth);
        };
        let rest = match (&ty, self.random.below(8)) {
            (Ty::Int(_), 0..=3) => self.operator_and_operand(&ty, "=", depth),
            (Ty::Int(_), 4) => {
                format!("{}= {} & 1", self.random.word_of("+ - *"), self.expr(&ty, depth))
            }
            (Ty::Float(_), 0..=3) => {
                format!("{}= {}", self.random.word_of("+ - /"), self.expr(&ty, depth))
            }
            (Ty::Bool, 0..=3) => {
                format!("{}= {}", self.random.word_of("& | ^"), self.expr(&ty, depth))
            }
            _ => format!("= {}", self.expr(&ty, depth)),
        };
        format!("{place} {rest};\n")
    }

    /// A write through a method, a reference or a tuple of places.
    fn mutation(&mut self, depth: usize) -> String {
        let Some((place, ty, root)) = self.place(true, 0, |_| true) else {
            return self.assignment(depth);
        };
        match &ty {
            Ty::Pair => format!("{place}.bump({});\n", self.expr_apart(&U32, root)),
            Ty::Shape => format!("{place}.grow({});\n", self.expr_apart(&I16, root)),
            Ty::Option(inner) if self.random.one_in(2) => {
                let method = self.random.word_of("insert replace get_or_insert");
                format!("{place}.{method}({});\n", self.expr_apart(inner, root))
            }
            Ty::Array(_, len) if self.random.one_in(2) => {
                format!("{place}.swap({}, {});\n", self.index(*len, 0), self.index(*len, 0))
            }
            Ty::Array(element, _) => format!("{place}.fill({});\n", self.expr_apart(element, root)),
            _ if self.random.one_in(2) => {
                let (other, other_ty, _) = self.place(true, 0, |_| true).expect("there was one");
                let (a, b) = (self.expr(&ty, depth), self.expr(&other_ty, depth));
                format!("({place}, {other}) = ({a}, {b});\n")
            }
            _ => self.scoped(|g| {
                let name = g.name();
                g.scope.variables.remove(root);
                g.declare(format!("(*{name})"), &ty, true);
                format!("{{ let {name} = &mut {place};\n{} }}\n", g.block(None, depth))
            }),
        }
    }

    /// An expression that leaves one variable alone, because that is borrowed.
    fn expr_apart(&mut self, ty: &Ty, borrowed: usize) -> String {
        self.scoped(|g| {
            g.scope.variables.remove(borrowed);
            g.expr(ty, 1)
        })
    }

    fn assertion(&mut self) -> String {
        let ty = Ty::number(&mut self.random);
        let (value, word) = (self.frozen(|g| g.expr(&ty, 1)), self.random.below(4));
        match self.random.below(5) {
            4 => {
                let shown = self.random.pick(&[Ty::Shape, Ty::Pair.result(&Ty::Fault), Ty::Nest]);
                let shown = self.frozen(|g| g.expr(&shown, 1));
                format!("assert!(x[{word}] % 16 != 7, \"{{:?}}\", {shown});\n")
            }
            0 => format!("assert!(x[{word}] % 16 != 5);\n"),
            1 => format!("assert_ne!({value}, 3{ty});\n"),
            2 => format!("if x[{word}] % 16 == 6 {{ panic!(\"at {{:?}}\", {value}); }}\n"),
            _ => format!("assert!(x[{word}] > 2 || {}, \"{{}}\", {value});\n", self.condition(1)),
        }
    }

    /// An option whose payload the tracer first sees inside a loop.
    fn search(&mut self, ty: &Ty, depth: usize) -> String {
        let (name, (items, item)) = (self.name(), self.sequence());
        let items = items.replace(".iter().copied()", ".into_iter()");
        self.declare(name.clone(), &ty.option(), true);
        self.scoped(|g| {
            g.scope.targets.clear();
            let (item, test, value) = (g.bind(&item), g.condition(depth), g.expr(ty, depth));
            format!(
                "let mut {name}: Option<{ty}> = None;\n\
                 for {item} in {items} {{ if {test} {{ {name} = Some({value}); }} }}\n"
            )
        })
    }

    fn call(&mut self, depth: usize) -> String {
        let (Some(hash), Some((place, ty, _))) = (self.hash(), self.place(true, 1, |_| true))
        else {
            return self.assignment(depth);
        };
        let known = self.helpers.iter().find(|helper| helper.borrowed == ty).cloned();
        let helper = known.unwrap_or_else(|| self.helper(&ty, depth));
        let name = self.bind(&helper.returns);
        format!("let {name} = {}(x, views, &mut {place}, &mut {hash});\n", helper.name)
    }

    /// A closure that is called twice. One that moves keeps its own copies meanwhile.
    fn closure_calls(&mut self, returns: &Ty, depth: usize) -> String {
        let (name, param) = (self.name(), Ty::number(&mut self.random));
        let (closure, between) = if self.random.one_in(2) {
            let closure = self.scoped(|g| {
                // It would take a reference away from the code that follows.
                g.scope.variables.retain(|variable| !variable.place.starts_with('('));
                g.closure(&[&param], returns, depth)
            });
            (format!("move {closure}"), self.assignment(1))
        } else {
            (self.closure(&[&param], returns, depth), String::new())
        };
        let literal = param.literal(&mut self.random);
        let (first, second) = (self.bind(returns), self.bind(returns));
        format!(
            "let mut {name} = {closure};\nlet {first} = {name}(x[0] as {param});\n{between}\
             let {second} = {name}({literal});\n"
        )
    }
}
