//! Enums with fields, `Result` and `Ordering`: their values and their patterns.

use crate::program::Generator;
use crate::types::{I16, Ty, U8};

impl Generator {
    pub fn shape(&mut self, depth: usize) -> String {
        match self.random.below(7) {
            0 => "Shape::Dot".into(),
            1 => format!("Shape::Line({})", self.expr(&I16, depth)),
            2 => {
                let first = self.expr(&U8, depth);
                format!("(Shape::Square {{ depth: {first}, side: {} }})", self.expr(&I16, depth))
            }
            3 => {
                let pair = self.expr(&Ty::Pair, depth);
                format!("Shape::Ring({pair}, {})", self.expr(&U8.option(), depth))
            }
            4 => format!("Shape::Disc({})", self.expr(&Ty::Float("f32"), depth)),
            5 => format!("{}.map_or(Shape::Dot, Shape::Line)", self.expr(&I16.option(), depth)),
            _ => {
                let shape = self.expr(&Ty::Shape, depth);
                let step = self.expr(&I16, depth);
                format!("({{ let (mut own, step) = ({shape}, {step}); own.grow(step); own }})")
            }
        }
    }

    pub fn fault(&mut self, depth: usize) -> String {
        match self.random.below(4) {
            0 => "Fault::Unknown".into(),
            1 => format!("(Fault::Lost {{ at: {} }})", self.expr(&Ty::Int("i64"), depth)),
            2 => format!("Fault::from({})", self.expr(&Ty::Slip, depth)),
            _ => format!("Fault::Slipped({})", self.expr(&Ty::Slip, depth)),
        }
    }

    pub fn result(&mut self, value: &Ty, error: &Ty, depth: usize) -> String {
        let ty = value.result(error);
        let other = Ty::number(&mut self.random);
        match self.random.below(if depth == 0 { 5 } else { 11 }) {
            0 => format!("Err::<{value}, {error}>({})", self.expr(error, depth)),
            1 => format!("Ok::<{value}, {error}>({})", self.expr(value, depth)),
            2 if matches!(value, Ty::Int(_)) => {
                let from = Ty::integer(&mut self.random);
                let from = self.expr(&from, depth);
                let error = self.expr(error, depth);
                format!("{value}::try_from({from}).or(Err({error}))")
            }
            2..=4 => {
                let option = self.expr(&value.option(), depth);
                format!("{option}.ok_or({})", self.expr(error, depth))
            }
            5 => {
                let result = self.expr(&other.result(error), depth);
                format!("{result}.map({})", self.closure(&[&other], value, depth))
            }
            6 => {
                let result = self.expr(&other.result(error), depth);
                format!("{result}.and_then({})", self.closure(&[&other], &ty, depth))
            }
            7 => {
                let result = self.expr(&value.result(&Ty::Slip), depth);
                format!("{result}.map_err({error}::from)")
            }
            8 => {
                let result = self.expr(&value.result(&Ty::Fault), depth);
                format!("{result}.or_else({})", self.closure(&[&Ty::Fault], &ty, depth))
            }
            // A closure in which `?` can stand.
            _ => format!("({})()", self.closure(&[], &ty, depth + 1)),
        }
    }

    /// An expression that ends in `?`, if the function or closure around it can take that.
    pub fn tried(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let tried = match self.scope.returns.clone()? {
            Ty::Option(_) => ty.option(),
            Ty::Result(_, error) => ty.result(&self.random.pick(&[Ty::Slip, *error])),
            _ => return None,
        };
        self.random.one_in(2).then(|| format!("({}?)", self.expr(&tried, depth)))
    }

    /// The value of a `Result`, or something in place of its error.
    pub fn recovered(&mut self, ty: &Ty, depth: usize) -> String {
        let error = Ty::error(&mut self.random);
        let result = self.expr(&ty.result(&error), depth);
        match self.random.below(8) {
            0 => format!("{result}.unwrap()"),
            1..=3 => format!("{result}.unwrap_or_else({})", self.closure(&[&error], ty, depth)),
            4 => format!("{result}.ok().unwrap_or({})", self.expr(ty, depth)),
            _ => format!("{result}.unwrap_or({})", self.expr(ty, depth)),
        }
    }

    pub fn ordering(&mut self, depth: usize) -> String {
        let compared = Ty::any(&mut self.random);
        match self.random.below(if depth == 0 { 4 } else { 7 }) {
            0 => format!("Ordering::{}", self.random.word_of("Less Equal Greater")),
            1..=3 => {
                // The braces copy the left side, which the call would otherwise borrow.
                let a = self.expr(&compared, depth);
                let b = self.expr(&compared, depth);
                if compared.is_ord() {
                    format!("({{ {a} }}).cmp(&{b})")
                } else {
                    format!("({{ {a} }}).partial_cmp(&{b}).unwrap_or(Ordering::Less)")
                }
            }
            4 => format!("{}.reverse()", self.expr(&Ty::Ordering, depth)),
            5 => {
                let first = self.expr(&Ty::Ordering, depth);
                format!("{first}.then({})", self.expr(&Ty::Ordering, depth))
            }
            _ => {
                let first = self.expr(&Ty::Ordering, depth);
                format!("{first}.then_with({})", self.closure(&[], &Ty::Ordering, depth))
            }
        }
    }

    pub fn shape_pattern(&mut self) -> String {
        match self.random.below(9) {
            0 => "(Shape::Dot | Shape::Ring(..))".into(),
            1 => format!("Shape::Line({})", self.subpattern(&I16)),
            2 => format!("Shape::Square {{ depth: {}, .. }}", self.subpattern(&U8)),
            3 => {
                let pair = self.subpattern(&Ty::Pair);
                format!("Shape::Ring({pair}, {})", self.subpattern(&U8.option()))
            }
            4 => format!("Shape::Disc({})", self.subpattern(&Ty::Float("f32"))),
            5 => format!("{} @ (Shape::Line(0..) | Shape::Disc(_))", self.bind(&Ty::Shape)),
            6 => {
                let name = self.bind(&U8);
                format!("(Shape::Ring(_, Some({name})) | Shape::Square {{ depth: {name}, .. }})")
            }
            _ => {
                let name = self.bind(&I16);
                format!(
                    "(Shape::Line({name}) | Shape::Square {{ side: {name}, depth: 1.. }} \
                     | Shape::Ring(Pair {{ a: {name}, .. }}, _))"
                )
            }
        }
    }

    pub fn fault_pattern(&mut self) -> String {
        match self.random.below(3) {
            0 => "(Fault::Unknown | Fault::Slipped(Slip(0..4)))".into(),
            1 => format!("Fault::Lost {{ at: {} }}", self.subpattern(&Ty::Int("i64"))),
            _ => format!("Fault::Slipped({})", self.subpattern(&Ty::Slip)),
        }
    }
}
