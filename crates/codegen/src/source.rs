//! What the writers share: indented lines, and the text that stands for each value.

use std::collections::{BTreeSet, HashMap};
use std::fmt::{Display, Write};

use vicugna_ir::{Expr, Location, MathFn, Module, Operand, Stmt, ValueId, VariableId, walk};

use crate::names;

/// An expression up to this long is written where it is used, if that is one place.
const MAX_INLINE: usize = 60;

pub struct Source<'a> {
    module: &'a Module,
    pub text: String,
    pub depth: usize,
    /// How often each value is used.
    pub uses: Vec<usize>,
    /// The name of each value, or its whole expression if it is written where it is used.
    pub values: HashMap<ValueId, String>,
    declared: usize,
    /// Whether a `#line` directive precedes each line that has a location.
    pub is_located: bool,
    location: Option<Location>,
}

impl<'a> Source<'a> {
    pub fn new(module: &'a Module) -> Self {
        let (text, uses, values) = (String::new(), module.uses(), HashMap::new());
        Self {
            module,
            text,
            depth: 0,
            uses,
            values,
            declared: 0,
            is_located: false,
            location: None,
        }
    }

    /// Attributes the lines from here on to `stmt`, if it says where it comes from.
    pub fn locate(&mut self, stmt: &Stmt) {
        let module = self.module;
        let location = match *stmt {
            Stmt::Let(id, _) | Stmt::If(Operand::Value(id), ..) => module.values[id.0].location,
            Stmt::Write(address, _) | Stmt::Prefetch(address) => address.location,
            Stmt::Print(site, _) | Stmt::Fail(site, _) => module.sites[site].location,
            _ => return,
        };
        if self.is_located && location.line > 0 {
            self.location = Some(location);
        }
    }

    pub fn line(&mut self, line: impl Display) {
        if let Some(Location { file, line }) = self.location {
            self.text += &format!("#line {line} \"{}\"\n", escaped(file));
        }
        writeln!(self.text, "{:1$}{line}", "", 2 * self.depth).expect("writing to a string");
    }

    /// Starts the braces that follow `head`.
    pub fn open(&mut self, head: impl Display) {
        self.line(format!("{head} {{").trim_start());
        self.depth += 1;
    }

    pub fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    /// Ends one arm of an `if`, and starts the other.
    pub fn otherwise(&mut self) {
        self.depth -= 1;
        self.open("} else");
    }

    /// Gives a value a name.
    pub fn declare(&mut self, id: ValueId) -> String {
        self.declared += 1;
        let name = names::value(self.module, id, self.declared);
        self.values.insert(id, name.clone());
        name
    }

    /// Lets `text` stand for a value, if that needs no name.
    pub fn inline(&mut self, id: ValueId, expr: &Expr, text: &str) -> bool {
        let is_brief = self.module.values[id.0].name.is_none() && text.len() <= MAX_INLINE;
        let inlines = is_trivial(expr) || (self.uses[id.0] == 1 && expr.is_pure() && is_brief);
        if inlines {
            self.values.insert(id, text.to_owned());
        }
        inlines
    }

    /// The variables that the body uses.
    pub fn variables(&self) -> impl Iterator<Item = VariableId> + use<> {
        let mut variables = BTreeSet::new();
        walk(&self.module.body, &mut |stmt| {
            if let Stmt::Store(id, ..) | Stmt::Let(_, Expr::Load(id, _)) = stmt {
                variables.insert(id.0);
            }
        });
        variables.into_iter().map(VariableId)
    }
}

/// The inside of a string literal of C++.
fn escaped(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'/' | b'.' | b'_' | b'-' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => {
            char::from(byte).to_string()
        }
        _ => format!("\\{byte:03o}"),
    };
    text.bytes().map(escape).collect()
}

/// Whether an expression is written at every use, and means the same anywhere.
pub fn is_trivial(expr: &Expr) -> bool {
    matches!(expr, Expr::Param(_) | Expr::Position(_))
}

/// An expression without the parentheses around the whole of it.
pub fn bare(text: &str) -> &str {
    let Some(inner) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) else {
        return text;
    };
    let deeper = |depth: u32, c| {
        if c == ')' { depth.checked_sub(1) } else { Some(depth + u32::from(c == '(')) }
    };
    if inner.chars().try_fold(0, deeper).is_some() { inner } else { text }
}

/// The angle, sine and cosine, if `body` starts with both of one angle. One call gives the two for
/// a single range reduction.
pub fn sin_cos(body: &[Stmt]) -> Option<(Operand, [ValueId; 2])> {
    match body {
        [
            Stmt::Let(sin, Expr::Math(MathFn::Sin, angle)),
            Stmt::Let(cos, Expr::Math(MathFn::Cos, same)),
            ..,
        ] if angle == same => Some((angle[0], [*sin, *cos])),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_stays_text() {
        assert_eq!(super::escaped("a\\\"\né1.rs"), r"a\134\042\012\303\2511.rs");
    }

    #[test]
    fn only_a_matching_pair_of_parentheses_goes() {
        assert_eq!(
            ["((a) + b)", "(u32)(a)", "f(a)"].map(super::bare),
            ["(a) + b", "(u32)(a)", "f(a)"]
        );
    }
}
