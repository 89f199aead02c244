//! The functions that generated code calls, of which a shader gets only those it needs.
//!
//! The `.wgsl` files hold items, between empty lines. `$NAME` in one is replaced, for each type in
//! turn. An item that starts with `#if flag` or `#unless flag` is for some targets only.

use std::collections::HashMap;

use vicugna_ir::{Constant, Scalar};
use vicugna_simd::Coefficients;

use super::Target;
use super::expr::{bits, constant, type_name};
use crate::{LOG_RECORDS, RECORD_WORDS};

/// The shared memory that votes take.
pub const VOTE_BYTES: usize = 16;

const FLOAT_FILES: [&str; 4] = [
    include_str!("library/float.wgsl"),
    include_str!("library/rounded.wgsl"),
    include_str!("library/exponential.wgsl"),
    include_str!("library/trigonometry.wgsl"),
];

/// The identifiers and numbers in `text`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !is_in_word(c)).filter(|word| !word.is_empty())
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The items that `code` names, and those that they name in turn.
pub fn needed_by(code: &str, target: &Target, record_words: usize) -> String {
    let items = all_items(target, record_words);
    let index: HashMap<_, _> =
        items.iter().enumerate().map(|(at, item)| (name_of(item), at)).collect();
    let (mut is_needed, mut pending) = (vec![false; items.len()], vec![code]);
    while let Some(text) = pending.pop() {
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        for &at in code.flat_map(words).filter_map(|word| index.get(word)) {
            if !std::mem::replace(&mut is_needed[at], true) {
                pending.push(&items[at]);
            }
        }
    }
    items
        .iter()
        .zip(is_needed)
        .filter(|item| item.1)
        .map(|(item, _)| format!("{item}\n\n"))
        .collect()
}

fn name_of(item: &str) -> &str {
    let declaration = item.lines().find(|line| !line.starts_with("//")).unwrap_or_default();
    declaration.split(' ').nth(1).and_then(|name| words(name).next()).unwrap_or_default()
}

fn all_items(target: &Target, record_words: usize) -> Vec<String> {
    let mut block = Template::default();
    block.flags.extend([("wide_warps", target.warp_size == 64), ("strict", target.is_strict)]);
    block.set("WARP_BITS", format!("{:#x}u", (1u64 << target.warp_size.min(32)) - 1));
    block.set("WORDS", record_words);
    block.set("RECORD_WORDS", RECORD_WORDS);
    block.set("LOG_RECORDS", LOG_RECORDS);
    let mut items = block.items(include_str!("library/block.wgsl"));
    items.extend(block.items(include_str!("library/bits.wgsl")));
    for ty in [Scalar::U32, Scalar::I32, Scalar::U64, Scalar::I64] {
        let mut integer = Template::default();
        integer.flags.extend([("signed", ty.is_signed()), ("wide", ty.bytes() == 8)]);
        integer.set("I", type_name(ty));
        integer.set("WIDE", if ty.is_signed() { "i64" } else { "u64" });
        items.extend(integer.items(include_str!("library/integer.wgsl")));
    }
    for float in
        [Template::float::<f32>(Scalar::F32, target), Template::float::<f64>(Scalar::F64, target)]
    {
        items.extend(FLOAT_FILES.into_iter().flat_map(|file| float.items(file)));
    }
    items
}

#[derive(Default)]
struct Template {
    flags: HashMap<&'static str, bool>,
    values: HashMap<String, String>,
}

impl Template {
    fn set(&mut self, name: &str, value: impl ToString) {
        self.values.insert(name.to_owned(), value.to_string());
    }

    /// The constants are those of the CPU's lanes. A polynomial is in `z`.
    fn float<C: Coefficients>(ty: Scalar, target: &Target) -> Self {
        let (mut all, arithmetic) = (Self::default(), target.arithmetic(ty));
        all.flags.extend([
            ("double", ty == Scalar::F64),
            ("strict", target.is_strict),
            ("rounds", target.rounds(ty)),
            ("fuses", arithmetic.fuses),
            ("divides", arithmetic.divides),
            ("roots", arithmetic.roots),
        ]);
        let number = |value: f64| constant(Constant::float(ty, value));
        all.set("F", type_name(ty));
        all.set("U", type_name(ty.unsigned()));
        all.set("BITS", C::BITS);
        all.set("FRACTION", C::FRACTION_BITS);
        all.set("BIAS", C::BIAS);
        for (name, value) in
            [("SIGN", -0.0), ("ONE", 1.0), ("INFINITY", f64::INFINITY), ("NAN", f64::NAN)]
        {
            all.set(name, bits(Constant::float(ty, value)));
        }
        // Without fusion, a quotient's correction must be normal too.
        let moderate = if arithmetic.fuses { C::BIAS / 2.0 - 3.5 } else { C::BIAS / 4.0 };
        all.set("MODERATE", number(moderate.floor().exp2()));
        all.set("ROUNDER", number(C::ROUNDER));
        all.set("REDUCIBLE", number(C::REDUCIBLE));
        all.set("ERF_SATURATED", number(C::ERF_SATURATED));
        let sums: [(_, &[f64]); 6] = [
            ("HALF_PI", &C::HALF_PI),
            ("LN_2", &C::LN_2),
            ("LOG10_2", &C::LOG10_2),
            ("LOG2_E", &C::LOG2_E),
            ("LOG10_E", &C::LOG10_E),
            ("TWO_THIRDS", &C::TWO_THIRDS),
        ];
        for (name, parts) in sums {
            for (part, value) in ["HIGH", "LOW", "REST"].into_iter().zip(parts) {
                all.set(&format!("{name}_{part}"), number(*value));
            }
        }
        for (name, coefficients) in [
            ("SIN", C::SIN),
            ("COS", C::COS),
            ("ATAN", C::ATAN),
            ("ASIN", C::ASIN),
            ("EXP", C::EXP),
            ("ATANH", C::ATANH),
            ("ATANH_TAIL", C::ATANH_TAIL),
            ("CBRT", C::CBRT),
            ("ERF", C::ERF),
            ("LN_ERFC", C::LN_ERFC),
        ] {
            let terms = coefficients.iter().map(|coefficient| number(*coefficient));
            all.set(
                name,
                terms.reduce(|sum, term| format!("fma({sum}, z, {term})")).unwrap_or_default(),
            );
        }
        all
    }

    fn items(&self, file: &str) -> Vec<String> {
        let lines: Vec<_> = file.lines().collect();
        lines.split(|line| line.is_empty()).filter_map(|item| self.item(item)).collect()
    }

    fn item(&self, lines: &[&str]) -> Option<String> {
        let (first, rest) = lines.split_first()?;
        for (directive, wanted) in [("#if ", true), ("#unless ", false)] {
            if let Some(flag) = first.strip_prefix(directive) {
                return self.item(rest).filter(|_| self.flags[flag] == wanted);
            }
        }
        let text = lines.join("\n");
        let mut parts = text.split('$');
        let start = parts.next()?.to_owned();
        Some(parts.fold(start, |text, part| {
            let is_in_name = |c: char| is_in_word(c) && !c.is_ascii_lowercase();
            let name = part.split(|c| !is_in_name(c)).next().unwrap_or(part).trim_end_matches('_');
            text + &self.values[name] + &part[name.len()..]
        }))
    }
}
