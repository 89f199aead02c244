//! Long chains of branches and of returns, as generated code and lookups have them.

use crate::program::Generator;
use crate::types::Ty;

impl Generator {
    /// An integer that one of many cases gives.
    pub fn chain(&mut self, ty: &Ty) -> String {
        let len = self.random.pick(&[6, 12, 25, 25, 45, 100]);
        let key = format!("x[{}] % {}", self.random.below(4), len + 1);
        let first = self.expr(ty, 0);
        let form = self.random.below(4);
        let mut cases = String::new();
        for case in 0..len {
            let value = if self.random.one_in(8) {
                format!("a ^ {case}")
            } else {
                self.random.below(100).to_string()
            };
            cases += &match form {
                0 => format!("{case} => {value},\n"),
                1 => format!("if key == {case} {{ {value} }} else "),
                2 => format!("if key <= {case} {{ return {value}; }}\n"),
                _ => format!("if key == {case} {{ break 'chain {value}; }}\n"),
            };
        }
        let chain = match form {
            0 => format!("match key {{\n{cases}_ => a }}"),
            1 => format!("{cases}{{ a }}"),
            2 => format!("(|| -> {ty} {{\n{cases}a }})()"),
            _ => format!("'chain: {{\n{cases}a }}"),
        };
        format!("({{ let (key, a) = ({key}, {first}); let found: {ty} = {chain}; found }})")
    }
}
