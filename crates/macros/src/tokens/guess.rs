//! Which variables may hold tokens, as far as the syntax tells.

use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Pat, Type, UnOp};

use crate::generics::mentions;

/// The adaptors that leave an iterator's items as they are.
const KEEP_ITEMS: [&str; 8] =
    ["by_ref", "filter", "into_iter", "skip", "skip_while", "step_by", "take", "take_while"];

/// What a value looks like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guess {
    /// A token, or a shared reference to one.
    Token,
    /// A pair of a token and a position.
    Point,
    /// An iterator of tokens.
    Tokens,
    /// An iterator of points.
    Points,
    /// Anything that has come from those, and so may be or hold a token.
    Derived,
    /// None of them.
    Other,
}

impl Guess {
    /// The guess at an item of this iterator.
    pub fn item(self) -> Self {
        match self {
            Self::Tokens => Self::Token,
            Self::Points => Self::Point,
            Self::Derived => Self::Derived,
            _ => Self::Other,
        }
    }

    /// The guess at an unknown part of this value.
    pub fn part(self) -> Self {
        if self == Self::Other { Self::Other } else { Self::Derived }
    }

    pub fn of_type(ty: &Type) -> Self {
        let names = |name| mentions(ty.to_token_stream(), name);
        match ty {
            Type::Path(path)
                if path.path.segments.last().is_some_and(|last| last.ident == "ElementIndex") =>
            {
                Self::Token
            }
            _ if ["ElementIndex", "Elements", "ElementsIn"].into_iter().any(names) => Self::Derived,
            _ => Self::Other,
        }
    }
}

/// A variable that is in scope.
pub struct Variable {
    name: Ident,
    guess: Guess,
    /// Whether a number has been assigned to it.
    pub takes_numbers: bool,
}

/// The variables in scope, the innermost last.
#[derive(Default)]
pub struct Variables(pub Vec<Variable>);

impl Variables {
    /// The index of the variable that `expr` names.
    pub fn find(&self, expr: &Expr) -> Option<usize> {
        let Expr::Path(path) = expr else { return None };
        self.0.iter().rposition(|variable| path.path.is_ident(&variable.name))
    }

    fn declare(&mut self, name: &Ident, guess: Guess) {
        self.0.push(Variable { name: name.clone(), guess, takes_numbers: false });
    }

    /// Whether `expr` is very unlikely to be a token. A function or a field may well give one.
    pub fn is_number(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Lit(_) | Expr::Binary(_) | Expr::Cast(_) => true,
            Expr::Path(_) | Expr::Index(_) => self.guess(expr) == Guess::Other,
            Expr::Paren(inner) => self.is_number(&inner.expr),
            Expr::MethodCall(call) => {
                call.method == "len" || self.guess(&call.receiver) == Guess::Token
            }
            _ => false,
        }
    }

    pub fn guess(&self, expr: &Expr) -> Guess {
        match expr {
            Expr::Path(_) => self.find(expr).map_or(Guess::Other, |index| self.0[index].guess),
            Expr::Call(syn::ExprCall { args: parts, .. })
            | Expr::Array(syn::ExprArray { elems: parts, .. })
            | Expr::Tuple(syn::ExprTuple { elems: parts, .. }) => {
                let mut guesses = parts.iter().map(|part| self.guess(part).part());
                guesses.find(|guess| *guess != Guess::Other).unwrap_or(Guess::Other)
            }
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.guess(expr)
            }
            Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Field(syn::ExprField { base: expr, .. })
            | Expr::Index(syn::ExprIndex { expr, .. })
            | Expr::Try(syn::ExprTry { expr, .. }) => self.guess(expr).part(),
            Expr::MethodCall(call) => match (call.method.to_string().as_str(), call.args.len()) {
                ("elements", 1) => Guess::Tokens,
                ("elements", 0) | ("elements_in", 1) => Guess::Points,
                (method, _) => match self.guess(&call.receiver) {
                    Guess::Token => Guess::Other,
                    items @ (Guess::Tokens | Guess::Points) if KEEP_ITEMS.contains(&method) => {
                        items
                    }
                    receiver => receiver.part(),
                },
            },
            _ => Guess::Other,
        }
    }

    /// Declares the variables of a pattern that matches such a value.
    pub fn bind(&mut self, pat: &Pat, guess: Guess) {
        match pat {
            Pat::Ident(syn::PatIdent { ident, by_ref: None, subpat: None, .. }) => {
                self.declare(ident, guess);
            }
            Pat::Type(typed) => self.bind(&typed.pat, Guess::of_type(&typed.ty)),
            Pat::Guard(guarded) => self.bind(&guarded.pat, guess),
            Pat::Tuple(pair) if guess == Guess::Point && pair.elems.len() == 2 => {
                self.bind(&pair.elems[0], Guess::Token);
                self.bind(&pair.elems[1], Guess::Other);
            }
            pat => Parts(self, guess.part()).visit_pat_mut(&mut pat.clone()),
        }
    }
}

/// Declares every variable of a pattern with one guess.
struct Parts<'a>(&'a mut Variables, Guess);

impl VisitMut for Parts<'_> {
    fn visit_pat_ident_mut(&mut self, pat: &mut syn::PatIdent) {
        self.0.declare(&pat.ident, self.1);
        visit_mut::visit_pat_ident_mut(self, pat);
    }
}
