//! What people write often and GPU compilers rewrite: clamps, minima and absolute values of narrow
//! integers, next to comparisons with their own bounds.

use crate::program::Generator;
use crate::types::Ty;

impl Generator {
    /// An integer that depends on one such comparison.
    pub fn idiom(&mut self, ty: &Ty, depth: usize) -> String {
        let narrow = Ty::Int(self.random.word_of("i32 i32 i32 i16 i8 u8 u16 u32 i64"));
        let value = self.expr(&narrow, depth.min(1));
        let bound = self.expr(&narrow, 0);
        let mut limited = "a".to_owned();
        for _ in 0..=self.random.below(3) {
            limited = self.limit(&limited, &narrow);
        }
        let op = self.random.word_of("== == != < <= > >=");
        let test = format!("(c {op} {})", self.random.word_of("a b b 0 1"));
        let result = match self.random.below(5) {
            0 => format!("i32::from{test}.abs()"),
            1 => format!("if {test} {{ c }} else {{ b }}"),
            2 => format!("c.wrapping_add({test} as {narrow})"),
            3 => format!("({test} as {narrow}).wrapping_neg() & a"),
            _ => format!("{test} as u8"),
        };
        format!("(({{ let (a, b) = ({value}, {bound}); let c = {limited}; {result} }}) as {ty})")
    }

    /// `value`, held to the bound `b` or to a small constant.
    fn limit(&mut self, value: &str, ty: &Ty) -> String {
        let bound = self.random.word_of("b b 0 0 1 127");
        match self.random.below(8) {
            0 | 1 => format!("{value}.min({bound})"),
            2 | 3 => format!("{value}.max({bound})"),
            4 => {
                let op = self.random.word_of("< <= > >=");
                format!("({{ let v = {value}; if v {op} {bound} {{ {bound} }} else {{ v }} }})")
            }
            5 => format!("{value}.clamp(0, b.max(0))"),
            6 if ty.is_signed() => format!("{value}.wrapping_abs()"),
            6 => format!("{value}.saturating_sub({bound})"),
            _ => format!("({value} as {} as {ty})", self.random.word_of("i8 u8 i16 u16")),
        }
    }
}
