//! Values that are not `Copy`, the closures that borrow or take them, and calls through traits.

use crate::program::Generator;
use crate::types::{Ty, U32, U64};

impl Generator {
    /// Statements that use up a `Purse`, and bind what they learn of it.
    pub fn ownership(&mut self, depth: usize) -> String {
        let word = self.expr(&U64, depth.min(1));
        let step = self.expr(&U32, 0);
        let mut body = format!("let (mut purse, step) = (Purse::of({word}), {step});\n");
        body += "let mut seen = 0u64;\n";
        for _ in 0..=self.random.below(3) {
            body += &self.borrowing();
        }
        body += &self.consuming();
        format!("let {} = {{\n{body} }};\n", self.bind(&U64))
    }

    /// Statements after which `purse` is whole again.
    fn borrowing(&mut self) -> String {
        let test = self.condition(0);
        match self.random.below(9) {
            0 => "let mut pay = || purse.coin.add(step); pay(); pay();\n".into(),
            // It takes a copy of the one field.
            1 => "let mut count = move || { purse.spare ^= step; purse.spare };\n\
                  purse.spare |= 4; note(&mut seen, count());\n"
                .into(),
            2 => "let take = || { let mut own = purse.coin; own.add(step); own };\n\
                  purse.coin = take();\n"
                .into(),
            // It takes the field, which is then given a new value before the call.
            3 => "let take = || purse.coin.spend();\n\
                  purse.coin = Coin(step); note(&mut seen, take());\n"
                .into(),
            4 => format!("if {test} {{ purse = purse.doubled(); }}\n"),
            5 => {
                "note(&mut seen, std::mem::replace(&mut purse.coin, Coin(step)).spend());\n".into()
            }
            6 => "note(&mut seen, (purse.worth(), purse.coin.taxed(step)));\n".into(),
            7 => "note(&mut seen, (purse.taxed(step), appraise(&purse.coin)));\n".into(),
            _ => "let take = || purse.doubled(); purse = Purse::of(step as u64);\n\
                  note(&mut seen, appraise(&take()));\n"
                .into(),
        }
    }

    /// The end of the block, which takes `purse` or a part of it.
    fn consuming(&mut self) -> String {
        let test = self.expr(&Ty::Bool, 0);
        let value = match self.random.below(5) {
            0 => "once(|| purse.coin.spend()) ^ purse.spare as u64".into(),
            1 => "once(move || { purse.coin.add(step); purse.worth() })".into(),
            2 => format!("{test}.then(|| purse.doubled()).map_or(1, |own| own.worth())"),
            3 => "{ let Purse { coin, spare } = purse; coin.spend() ^ spare as u64 }".into(),
            _ => format!("choose({test}, purse.coin, Coin(step)).spend()"),
        };
        format!("seen ^ ({value})")
    }
}
