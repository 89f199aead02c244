//! Expressions of any type. Each can stand as an operand or a receiver without more parentheses.

use crate::program::Generator;
use crate::types::{COLOURS, Ty, U8, U32};

impl Generator {
    pub fn expr(&mut self, ty: &Ty, depth: usize) -> String {
        if depth == 0 || self.fuel <= 0 || self.random.one_in(6) {
            self.fuel -= 1;
            return self.leaf(ty);
        }
        self.fuel -= 1;
        if self.random.one_in(3) {
            self.generic(ty, depth - 1)
        } else {
            self.specific(ty, depth - 1)
        }
    }

    pub fn condition(&mut self, depth: usize) -> String {
        self.expr(&Ty::Bool, depth)
    }

    fn leaf(&mut self, ty: &Ty) -> String {
        if !self.random.one_in(5)
            && let Some((place, ..)) = self.place(false, 0, |found| found == ty)
        {
            return place;
        }
        let word = format!("x[{}]", self.random.below(4));
        match ty {
            Ty::Int(_) | Ty::Float(_) if self.random.one_in(3) => ty.literal(&mut self.random),
            Ty::Int(_)
                if self.random.one_in(3)
                    && let Some((place, ..)) =
                        self.place(false, 0, |ty| matches!(ty, Ty::Int(_))) =>
            {
                format!("({place} as {ty})")
            }
            Ty::Int(_) => format!("({word} as {ty})"),
            Ty::Float(_) => format!("to_{ty}({word})"),
            Ty::Bool if self.random.one_in(8) => self.random.word_of("true false").into(),
            Ty::Bool => format!("({word} & {} != 0)", 1 << self.random.below(3)),
            Ty::Colour if self.random.one_in(2) => self.random.word_of(COLOURS).into(),
            Ty::Colour => format!("Colour::of({word})"),
            Ty::Pair => format!("Pair::of({word})"),
            Ty::Nest => format!("Nest::of({word})"),
            Ty::Shape | Ty::Fault if !self.random.one_in(3) => format!("{ty}::of({word})"),
            _ => self.specific(ty, 0),
        }
    }

    /// The forms that every type has.
    fn generic(&mut self, ty: &Ty, depth: usize) -> String {
        let other = Ty::any(&mut self.random);
        if let Some(tried) = self.tried(ty, depth) {
            return tried;
        }
        match self.random.below(17) {
            0 | 1 => format!("({})", self.conditional(Some(ty), depth)),
            2 | 3 => format!("({})", self.matching(Some(ty), depth)),
            4 | 5 => format!("({})", self.block(Some(ty), depth + 1)),
            6 => format!("({})", self.labelled_block(ty, depth + 1)),
            7 => format!("({})", self.endless_loop(Some(ty), depth + 1)),
            8 => {
                let test = self.condition(depth);
                format!("choose({test}, {}, {})", self.expr(ty, depth), self.expr(ty, depth))
            }
            9 => {
                let option = self.expr(&ty.option(), depth);
                match self.random.below(8) {
                    0 => format!("{option}.unwrap()"),
                    1..=3 => format!("{option}.unwrap_or_else({})", self.closure(&[], ty, depth)),
                    _ => format!("{option}.unwrap_or({})", self.expr(ty, depth)),
                }
            }
            10 => {
                let (option, default) = (self.expr(&other.option(), depth), self.expr(ty, depth));
                format!("{option}.map_or({default}, {})", self.closure(&[&other], ty, depth))
            }
            11 => {
                let ((items, item), first) = (self.sequence(), self.expr(ty, depth));
                // The sequence may borrow an array.
                let step = self.frozen(|g| g.closure(&[ty, &item], ty, depth));
                format!("({{ let first = {first}; {items}.fold(first, {step}) }})")
            }
            12 => format!("twice({}, {})", self.expr(ty, depth), self.closure(&[ty], ty, depth)),
            14 => self.recovered(ty, depth),
            15 if ty.is_ord() => {
                let a = self.expr(ty, depth);
                format!("{a}.{}({})", self.random.word_of("min max"), self.expr(ty, depth))
            }
            13 if let Some((place, ..)) = self.place(true, 0, |found| found == ty) => {
                let value = self.expr(ty, depth);
                format!("({{ let new = {value}; std::mem::replace(&mut {place}, new) }})")
            }
            _ => match self.place(false, depth + 1, |found| found == ty) {
                Some((place, ..)) => place,
                None => {
                    let array = self.expr(&Ty::Array(Box::new(ty.clone()), 2), depth);
                    format!("{array}[{}]", self.index(2, depth))
                }
            },
        }
    }

    fn specific(&mut self, ty: &Ty, depth: usize) -> String {
        match ty {
            Ty::Bool => self.boolean(depth),
            Ty::Int(_) => self.integer(ty, depth),
            Ty::Float(_) => self.float(ty, depth),
            Ty::Colour => format!("{}.next()", self.expr(ty, depth)),
            Ty::Pair if self.random.one_in(3) => {
                format!("({} + {})", self.expr(ty, depth), self.expr(ty, depth))
            }
            Ty::Pair | Ty::Nest => self.structure(ty, depth),
            Ty::Shape => self.shape(depth),
            Ty::Slip => format!("Slip({})", self.expr(&U8, depth)),
            Ty::Fault => self.fault(depth),
            Ty::Ordering => self.ordering(depth),
            Ty::Result(value, error) => self.result(value, error, depth),
            Ty::Tuple(a, b) => format!("({}, {})", self.expr(a, depth), self.expr(b, depth)),
            Ty::Option(inner) => self.option(inner, depth),
            Ty::Array(element, len) => self.array(element, *len, depth),
        }
    }

    fn structure(&mut self, ty: &Ty, depth: usize) -> String {
        let mut fields = ty.fields();
        // Fields are evaluated as they are written, and not as they are declared.
        let (first, has_base) = (self.random.below(fields.len()), self.random.one_in(2));
        fields.rotate_left(first);
        fields.truncate(if has_base { 1 } else { fields.len() });
        let fields: String =
            fields.iter().map(|(name, ty)| format!("{name}: {}, ", self.expr(ty, depth))).collect();
        let base = if has_base { format!("..{}", self.expr(ty, depth)) } else { String::new() };
        format!("({ty} {{ {fields}{base} }})")
    }

    fn option(&mut self, inner: &Ty, depth: usize) -> String {
        let (ty, other) = (inner.option(), Ty::number(&mut self.random));
        match self.random.below(if depth == 0 { 6 } else { 12 }) {
            0 => format!("None::<{inner}>"),
            1 => format!("Some({})", self.expr(inner, depth)),
            2 | 3 if matches!(inner, Ty::Int(_)) => {
                let a = self.expr(inner, depth);
                let op = self.random.word_of("add sub mul div rem div_euclid rem_euclid");
                format!("{a}.checked_{op}({})", self.expr(inner, depth))
            }
            2..=5 => format!("{}.then_some({})", self.condition(depth), self.expr(inner, depth)),
            6 => format!("{}.then({})", self.condition(depth), self.closure(&[], inner, depth)),
            7 => format!("{}.or({})", self.expr(&ty, depth), self.expr(&ty, depth)),
            10 => format!("{}.ok()", self.expr(&inner.result(&Ty::Fault), depth)),
            11 => {
                let option = self.expr(&ty, depth);
                format!(
                    "{option}.filter({})",
                    self.closure_of_references(&[inner], &Ty::Bool, depth)
                )
            }
            choice => {
                let (method, returns) =
                    if choice == 8 { ("map", inner) } else { ("and_then", &ty) };
                let option = self.expr(&other.option(), depth);
                format!("{option}.{method}({})", self.closure(&[&other], returns, depth))
            }
        }
    }

    fn array(&mut self, element: &Ty, len: usize, depth: usize) -> String {
        match self.random.below(5) {
            0 => format!("[{}; {len}]", self.expr(element, depth)),
            1 if depth > 0 && len <= 4 => {
                let other = Ty::number(&mut self.random);
                let array = self.expr(&Ty::Array(Box::new(other.clone()), len), depth);
                format!("{array}.map({})", self.closure(&[&other], element, depth))
            }
            2 if len <= 9 => {
                let closure = self.closure(&[&Ty::Int("usize")], element, depth.min(1));
                format!("std::array::from_fn::<{element}, {len}, _>({closure})")
            }
            _ if len <= 4 => {
                let elements: Vec<_> = (0..len).map(|_| self.expr(element, depth)).collect();
                format!("[{}]", elements.join(", "))
            }
            _ => {
                let (even, odd) = (self.expr(element, depth), self.expr(element, depth));
                format!("striped::<{element}, {len}>({even}, {odd})")
            }
        }
    }

    fn boolean(&mut self, depth: usize) -> String {
        let (number, any) = (Ty::number(&mut self.random), Ty::any(&mut self.random));
        match self.random.below(16) {
            0..=2 => {
                let op = self.random.word_of("&& || && || & | ^");
                format!("({} {op} {})", self.condition(depth), self.condition(depth))
            }
            3 => format!("(!{})", self.condition(depth)),
            4 | 13 | 14 => {
                // The braces copy the left side, which the comparison would otherwise borrow.
                let a = self.expr(&any, depth);
                let op = self.random.word_of("== != < <= > >=");
                format!("(({{ {a} }}) {op} {})", self.expr(&any, depth))
            }
            5 => {
                let option = self.expr(&any.option(), depth);
                format!("{option}.{}()", self.random.word_of("is_some is_none"))
            }
            6 => {
                let value = self.expr(&any, depth);
                format!("matches!({value}, {})", self.scoped(|g| g.pattern(&any)))
            }
            7 => {
                let ty = Ty::float(&mut self.random);
                let method = self.random.word_of("is_nan is_finite is_infinite");
                format!("{}.{method}()", self.expr(&ty, depth))
            }
            8 => {
                let [a, b, c] = [(); 3].map(|()| self.expr(&number, depth));
                format!("({a}{}{b}).contains(&{c})", self.random.word_of(".. ..="))
            }
            15 => {
                let method = self.random.word_of("is_eq is_ne is_lt is_le is_gt is_ge");
                format!("{}.{method}()", self.expr(&Ty::Ordering, depth))
            }
            9 => format!("{}.is_power_of_two()", self.expr(&U32, depth)),
            _ => {
                let a = self.expr(&number, depth);
                let op = self.random.word_of("< <= > >= == !=");
                format!("({a} {op} {})", self.expr(&number, depth))
            }
        }
    }
}
