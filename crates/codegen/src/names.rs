//! Identifiers for generated code.

use vicugna_ir::{Module, ParamId, ValueId, VariableId};

/// The user's name as far as every compiler accepts it. Callers add a suffix that makes it unique
/// and keeps it clear of keywords.
pub fn stem(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let stem = words.collect::<Vec<_>>().join("_");
    if stem.starts_with(|c: char| c.is_ascii_alphabetic()) { stem } else { format!("x{stem}") }
}

/// The name of the kernel in the compiled source.
pub fn entry_name(module: &Module) -> String {
    format!("{}_kernel", stem(&module.name))
}

pub fn param(module: &Module, id: ParamId) -> String {
    format!("{}_p{}", stem(&module.params[id.0].name), id.0)
}

pub fn variable(module: &Module, id: VariableId) -> String {
    format!("{}_v{}", stem(&module.variables[id.0].name), id.0)
}

/// `number` counts the values that the writer has declared.
pub fn value(module: &Module, id: ValueId, number: usize) -> String {
    format!("{}_{number}", stem(module.values[id.0].name.as_deref().unwrap_or("t")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_rust_name_gives_an_identifier() {
        assert_eq!(
            ["__self_x", "φ", "Δφ_2", "a__b"].map(super::stem),
            ["self_x", "x", "x2", "a_b"]
        );
    }
}
