//! Branches, patterns and loops. Where `ty` is `None` the construct is a statement.

use crate::program::{Generator, Target};
use crate::types::{COLOURS, Ty, U8, U32, U64};

impl Generator {
    pub fn block(&mut self, ty: Option<&Ty>, depth: usize) -> String {
        self.scoped(|g| {
            let first = g.scope.variables.len();
            let count = if depth == 0 { 0 } else { g.random.below(2) } + usize::from(ty.is_none());
            let count = if ty.is_some() && depth > 1 { count + 1 } else { count };
            let stmts: String = (0..count).map(|_| g.stmt(depth.saturating_sub(1))).collect();
            let notes = g.notes(first);
            let value = ty.map(|ty| g.expr(ty, depth.min(2))).unwrap_or_default();
            format!("{{\n{stmts}{notes}{value} }}")
        })
    }

    pub fn conditional(&mut self, ty: Option<&Ty>, depth: usize) -> String {
        let then = self.scoped(|g| {
            let parts: Vec<_> = (0..g.random.pick(&[1, 1, 2, 3])).map(|_| g.test(depth)).collect();
            format!("if {} {}", parts.join(" && "), g.block(ty, depth))
        });
        if ty.is_none() && self.random.one_in(2) {
            return then;
        }
        format!("{then} else {}", self.block(ty, depth))
    }

    /// One link of a `let` chain.
    fn test(&mut self, depth: usize) -> String {
        if self.random.one_in(3) {
            let (value, ty) = self.scrutinee(depth);
            format!("let {} = {value}", self.pattern(&ty))
        } else {
            self.condition(depth.min(2))
        }
    }

    pub fn scrutinee(&mut self, depth: usize) -> (String, Ty) {
        if self.random.one_in(2)
            && let Some((place, ty, _)) = self.place(false, 0, |ty| *ty != U64)
        {
            return (place, ty);
        }
        let ty = Ty::any(&mut self.random);
        (self.expr(&ty, depth.min(1)), ty)
    }

    pub fn matching(&mut self, ty: Option<&Ty>, depth: usize) -> String {
        let (value, matched) = self.scrutinee(depth);
        let mut arms = String::new();
        for _ in 0..=self.random.below(2) {
            arms += &self.scoped(|g| {
                let first = g.scope.variables.len();
                let mut pattern = g.pattern(&matched);
                if let Some(hash) = g.hash()
                    && g.random.one_in(4)
                {
                    // The guard depends on every variable, so it matters which alternative binds them.
                    let bound = g.scope.variables[first..].iter();
                    let digests: String =
                        bound.map(|v| format!(" ^ {}.digest()", v.place)).collect();
                    pattern += &format!(" if ({hash}{digests}) % 3 == 0");
                } else if g.random.one_in(3) {
                    pattern += &format!(" if {}", g.frozen(|g| g.condition(1)));
                }
                format!("{pattern} => {},\n", g.block(ty, depth))
            });
        }
        format!("match {value} {{\n{arms}_ => {} }}", self.block(ty, 0))
    }

    /// A pattern, whose variables it declares.
    pub fn pattern(&mut self, ty: &Ty) -> String {
        match ty {
            Ty::Bool => self.random.word_of("true false").into(),
            Ty::Colour if self.random.one_in(2) => "(Colour::Red | Colour::Blue)".into(),
            Ty::Colour => self.random.word_of(COLOURS).into(),
            Ty::Int(_) => {
                let low = self.random.below(4) as i32 - if ty.is_signed() { 2 } else { 0 };
                let high = low + 1 + self.random.below(100) as i32;
                match self.random.below(6) {
                    0 => format!("({low} | {high} | {ty}::MAX)"),
                    1 => format!("{low}..{high}"),
                    2 => format!("({high}..)"),
                    3 => format!("{ty}::MIN..={high}"),
                    4 => format!("{} @ {low}..={high}", self.bind(ty)),
                    _ => low.to_string(),
                }
            }
            Ty::Float(_) => {
                let low = self.random.word_of("-8.5 -2.4 -0.5 -0.0 0.0 0.25");
                let high = self.random.word_of("0.5 0.75 2.4 2.5 1e10");
                match self.random.below(7) {
                    0 => format!("({low} | {high} | {ty}::INFINITY)"),
                    1 => format!("{low}..{high}"),
                    2 => format!("({low}..)"),
                    3 => format!("(..{high})"),
                    4 => format!("{} @ {low}..={high}", self.bind(ty)),
                    5 => format!("{ty}::MIN..={low}"),
                    _ => self.bind(ty),
                }
            }
            Ty::Option(_) if self.random.one_in(5) => "None".into(),
            Ty::Option(inner) => format!("Some({})", self.subpattern(inner)),
            Ty::Tuple(a, b) => format!("({}, {})", self.subpattern(a), self.subpattern(b)),
            Ty::Pair | Ty::Nest => {
                let (name, field) = self.random.pick(&ty.fields());
                format!("{ty} {{ {name}: {}, .. }}", self.subpattern(&field))
            }
            Ty::Shape => self.shape_pattern(),
            Ty::Fault => self.fault_pattern(),
            Ty::Slip => format!("Slip({})", self.subpattern(&U8)),
            Ty::Ordering => {
                self.random.word_of("Ordering::Less (Ordering::Equal|Ordering::Greater)").into()
            }
            Ty::Result(_, error) if self.random.one_in(3) => {
                format!("Err({})", self.subpattern(error))
            }
            Ty::Result(value, _) => format!("Ok({})", self.subpattern(value)),
            // A guard that fails is tried again with the second alternative.
            Ty::Array(element, 2..) if self.random.one_in(4) => {
                let name = self.bind(element);
                format!("([{name}, ..] | [.., {name}])")
            }
            Ty::Array(element, len @ 2..) if self.random.one_in(3) => {
                let first = self.subpattern(element);
                format!("[{first}, {} @ ..]", self.bind(&Ty::Array(element.clone(), len - 1)))
            }
            Ty::Array(element, len @ ..=4) => {
                let parts: Vec<_> = (0..*len).map(|_| self.subpattern(element)).collect();
                format!("[{}]", parts.join(", "))
            }
            _ => self.bind(ty),
        }
    }

    pub fn subpattern(&mut self, ty: &Ty) -> String {
        match self.random.below(5) {
            0 => "_".into(),
            1 | 2 => self.pattern(ty),
            _ => self.bind(ty),
        }
    }

    /// A label, and the statements that may leave it.
    fn target(&mut self, value: Option<&Ty>, is_loop: bool, depth: usize) -> (String, String) {
        self.scoped(|g| {
            let label = format!("'{}", g.name());
            g.scope.targets.push(Target { label: label.clone(), value: value.cloned(), is_loop });
            let leaves = !is_loop || g.random.one_in(2);
            let exit = if leaves { g.conditional_exit() } else { String::new() };
            let body = g.block(None, depth);
            (label, if g.random.one_in(2) { exit + &body } else { body + &exit })
        })
    }

    pub fn labelled_block(&mut self, ty: &Ty, depth: usize) -> String {
        let (label, body) = self.target(Some(ty), false, depth - 1);
        format!("{label}: {{\n{body}\n{} }}", self.expr(ty, 0))
    }

    /// Its counter is no variable to the generator, so nothing can keep it from ending.
    pub fn endless_loop(&mut self, ty: Option<&Ty>, depth: usize) -> String {
        let (rounds, limit) = (self.name(), self.small(&U32));
        let last = ty.map(|ty| self.expr(ty, 0)).unwrap_or_default();
        let (label, body) = self.target(ty, true, depth);
        format!(
            "{{ let mut {rounds} = {limit};\n{label}: loop {{\nif {rounds} == 0 {{ break {last}; }}\n\
             {rounds} -= 1;\n{body} }} }}"
        )
    }

    pub fn while_loop(&mut self, depth: usize) -> String {
        self.scoped(|g| {
            let (rounds, limit) = (g.name(), 1 + g.random.below(5));
            // A `break` in the condition needs a label, so it may only leave what is inside that.
            let outer = std::mem::take(&mut g.scope.targets);
            let test = g.test(depth);
            g.scope.targets = outer;
            let (label, body) = g.target(None, true, depth);
            format!(
                "let mut {rounds} = 0u8;\n{label}: while {rounds} < {limit} && {test} {{\n\
                 {rounds} += 1;\n{body} }}"
            )
        })
    }

    pub fn for_loop(&mut self, depth: usize) -> String {
        self.scoped(|g| {
            let first = g.scope.variables.len();
            let (pattern, items, first) = if g.random.one_in(3)
                && let Some((array, Ty::Array(element, _), root)) =
                    g.place(true, 0, |ty| matches!(ty, Ty::Array(..)))
            {
                let name = g.name();
                g.scope.variables.remove(root);
                g.declare(format!("(*{name})"), &element, true);
                (name, format!("{array}.iter_mut(){}", g.adaptor()), first - 1)
            } else {
                let (items, item) = g.sequence();
                // The body may write to an array that the sequence reads.
                (g.bind(&item), items.replace(".iter().copied()", ".into_iter()"), first)
            };
            let notes = g.notes(first);
            let (label, body) = g.target(None, true, depth);
            format!("{label}: for {pattern} in {items} {{\n{notes}{body} }}")
        })
    }

    /// A short iterator, and the type of its items.
    pub fn sequence(&mut self) -> (String, Ty) {
        let (items, item) = self.source();
        match self.random.below(5) {
            0 => (format!("{items}.enumerate()"), Ty::Int("usize").beside(&item)),
            1 => {
                let (others, other) = self.source();
                (format!("{items}.zip({others})"), item.beside(&other))
            }
            _ => (items, item),
        }
    }

    fn source(&mut self) -> (String, Ty) {
        if self.random.one_in(2)
            && let Some((array, Ty::Array(element, _), _)) =
                self.place(false, 0, |ty| matches!(ty, Ty::Array(..)))
        {
            return (format!("{array}.iter().copied(){}", self.adaptor()), *element);
        }
        let (range, ty) = self.small_range();
        let reversed = if self.random.one_in(4) { ".rev()" } else { "" };
        let adaptor = self.adaptor();
        (format!("{range}{reversed}{adaptor}"), ty)
    }

    /// A short range, often at an end of its type, and that type.
    pub fn small_range(&mut self) -> (String, Ty) {
        let ty = Ty::integer(&mut self.random);
        let (a, b, dots) = (self.small(&ty), self.small(&ty), self.random.word_of(".. ..="));
        let range = match self.random.below(6) {
            0 => format!("({ty}::MAX - {a}{dots}{ty}::MAX)"),
            1 => format!("({ty}::MIN{dots}{ty}::MIN + {a})"),
            2 => format!("({a}{dots}{b})"),
            3 if ty.is_signed() => format!("(-{a}{dots}{b})"),
            _ => format!("(0{dots}{b})"),
        };
        (range, ty)
    }

    fn adaptor(&mut self) -> String {
        let count = self.small(&Ty::Int("usize"));
        match self.random.below(10) {
            0 | 1 => ".rev()".into(),
            2 | 3 => format!(".step_by({count} + 1)"),
            4 => format!(".skip({count})"),
            5 => format!(".take({count})"),
            _ => String::new(),
        }
    }

    /// A count that is known when tracing, so that a loop is unrolled, or one that is not.
    pub fn small(&mut self, ty: &Ty) -> String {
        if self.random.one_in(2) {
            format!("{}{ty}", self.random.below(4))
        } else {
            format!("((x[{}] % 6) as {ty})", self.random.below(4))
        }
    }

    pub fn conditional_exit(&mut self) -> String {
        format!("if {} {{ {}; }}\n", self.condition(1), self.exit())
    }

    /// A `break`, `continue` or `return`.
    pub fn exit(&mut self) -> String {
        let count = self.scope.targets.len();
        if count == 0 || self.random.one_in(8) {
            return match self.scope.returns.clone() {
                Some(ty) => format!("return {}", self.expr(&ty, 1)),
                None => format!("return [h, {}]", self.expr(&U64, 1)),
            };
        }
        let index = self.random.below(count);
        let Target { mut label, value, is_loop } = self.scope.targets[index].clone();
        if is_loop && index + 1 == count && self.random.one_in(2) {
            label.clear();
        }
        if is_loop && self.random.one_in(2) {
            return format!("continue {label}");
        }
        format!("break {label} {}", value.map(|ty| self.expr(&ty, 1)).unwrap_or_default())
    }
}
