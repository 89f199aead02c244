//! Patterns.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit, Pat, PatIdent, RangeLimits};

use super::call::is_capitalised;
use super::expr::is_option;
use super::{Lowered, Lowering, field_name, split};

/// The hook of a literal or a constant in a pattern. A literal takes the type of what it matches.
fn bound_hook(bound: &Expr, is_negated: bool) -> TokenStream {
    let sign = is_negated.then(|| quote!(-));
    let float = |digits: &str| {
        let single = digits.parse().map_or(0, f32::to_bits);
        let double = digits.parse().map_or(0, f64::to_bits);
        quote!(float(#sign f32::from_bits(#single), #sign f64::from_bits(#double)))
    };
    match bound {
        Expr::Group(group) => bound_hook(&group.expr, is_negated),
        Expr::Unary(unary) => bound_hook(&unary.expr, !is_negated),
        Expr::Lit(ExprLit { lit: Lit::Float(literal), .. }) => float(literal.base10_digits()),
        Expr::Lit(ExprLit { lit: Lit::Int(literal), .. }) if literal.suffix().starts_with('f') => {
            float(literal.base10_digits())
        }
        Expr::Lit(ExprLit { lit: Lit::Int(literal), .. }) => {
            let value: i128 = literal.base10_parse().unwrap_or(0);
            quote!(integer(#sign #value))
        }
        constant => quote_spanned!(constant.span()=> pattern(&(#constant))),
    }
}

impl Lowering {
    /// A pattern that always matches, so that every name in it is a variable.
    pub(super) fn irrefutable(&mut self, pat: &Pat) -> Lowered {
        self.pattern(pat, false)
    }

    /// A pattern in which a capitalised name is a constant.
    pub(super) fn refutable(&mut self, pat: &Pat) -> Lowered {
        self.pattern(pat, true)
    }

    fn patterns<'a>(
        &mut self,
        pats: impl IntoIterator<Item = &'a Pat>,
        refutable: bool,
    ) -> Vec<Lowered> {
        pats.into_iter().map(|pat| self.pattern(pat, refutable)).collect()
    }

    fn pattern(&mut self, pat: &Pat, refutable: bool) -> Lowered {
        match pat {
            Pat::Wild(_) => Lowered { witness: quote!(_), tree: quote!(__P::Any) },
            Pat::Paren(inner) => self.pattern(&inner.pat, refutable),
            Pat::Ident(name) if name.ident == "None" => self.none(&name.ident.clone().into()),
            Pat::Path(path) if is_option(&path.path, "None") => self.none(&path.path),
            Pat::Ident(name)
                if refutable && name.subpat.is_none() && is_capitalised(&name.ident) =>
            {
                self.equal_to(pat, &syn::parse_quote!(#pat))
            }
            Pat::Ident(name) => self.variable(name),
            Pat::Lit(lit)
                if matches!(lit.lit, Lit::Int(_) | Lit::Float(_) | Lit::Bool(_) | Lit::Byte(_)) =>
            {
                self.equal_to(pat, &Expr::Lit(lit.clone()))
            }
            Pat::Path(path) => self.equal_to(pat, &Expr::Path(path.clone())),
            Pat::Range(range) => {
                let mut tests = Vec::new();
                tests.extend(
                    range.start.as_ref().map(|start| self.comparison_with(quote!(Ge), start)),
                );
                let is_closed = matches!(range.limits, RangeLimits::Closed(_));
                let below = if is_closed { quote!(Le) } else { quote!(Lt) };
                tests.extend(range.end.as_ref().map(|end| self.comparison_with(below, end)));
                Lowered { witness: quote!((#pat)), tree: quote!(__P::Compare(&[#(#tests),*])) }
            }
            Pat::Tuple(tuple) => self.positional(quote!(), tuple.elems.iter().collect(), refutable),
            Pat::TupleStruct(tuple) if is_option(&tuple.path, "Some") && tuple.elems.len() == 1 => {
                self.agreement.variant(&tuple.path, true);
                let Lowered { witness, tree } = self.pattern(&tuple.elems[0], refutable);
                let witness = quote!(::core::option::Option::Some(#witness));
                Lowered { witness, tree: quote!(__P::Option(Some(&#tree))) }
            }
            Pat::TupleStruct(tuple) => self.positional(
                tuple.path.to_token_stream(),
                tuple.elems.iter().collect(),
                refutable,
            ),
            Pat::Struct(syn::PatStruct { path, fields, rest, .. }) => {
                let parts = self.patterns(fields.iter().map(|field| &*field.pat), refutable);
                let (witnesses, trees) = split(&parts);
                let members = fields.iter().map(|field| &field.member);
                let names = members.clone().map(field_name);
                Lowered {
                    witness: quote!(#path { #(#members: #witnesses,)* #rest }),
                    tree: quote!(__P::Fields(&[#((#names, #trees)),*])),
                }
            }
            Pat::Slice(slice) => {
                let parts = self.patterns(&slice.elems, refutable);
                let (witnesses, trees) = split(&parts);
                Lowered {
                    witness: quote!([#(#witnesses),*]),
                    tree: quote!(__P::Array(&[#(#trees),*])),
                }
            }
            Pat::Reference(reference) if reference.mutability.is_none() => {
                let Lowered { witness, tree } = self.pattern(&reference.pat, refutable);
                Lowered { witness: quote!(&(#witness)), tree: quote!(__P::Deref(&#tree)) }
            }
            Pat::Or(or) => {
                let slots = self.slots;
                let cases = self.patterns(&or.cases, true);
                if self.slots != slots {
                    return self.refuse(
                        pat,
                        "alternatives cannot bind variables here; write an arm for each",
                    );
                }
                let (witnesses, trees) = split(&cases);
                Lowered {
                    witness: quote!((#(#witnesses)|*)),
                    tree: quote!(__P::Or(&[#(#trees),*])),
                }
            }
            _ => self.refuse(
                pat,
                "device code does not support this pattern; bind a name and test it with `if`",
            ),
        }
    }

    fn variable(&mut self, pat: &PatIdent) -> Lowered {
        let PatIdent { ident, mutability, .. } = pat;
        if pat.by_ref.is_some() {
            return self.refuse(
                pat,
                "device code has no `ref` bindings; borrow the matched value with `&`",
            );
        }
        let slot = self.declare(ident, mutability.is_some());
        let name = ident.unraw().to_string();
        let node = if mutability.is_some() { quote!(BindMut) } else { quote!(Bind) };
        let tree = quote!(__P::#node(#slot, #name));
        match pat.subpat.as_ref().map(|(_, inner)| self.refutable(inner)) {
            Some(Lowered { witness, tree: inner }) => Lowered {
                witness: quote!(#mutability #ident @ (#witness)),
                tree: quote!(__P::Both(&#tree, &#inner)),
            },
            // With `@ _`, rustc refuses a name that is really a constant.
            None => Lowered { witness: quote!(#mutability #ident @ _), tree },
        }
    }

    fn none(&mut self, path: &syn::Path) -> Lowered {
        self.agreement.variant(path, false);
        Lowered { witness: quote!(::core::option::Option::None), tree: quote!(__P::Option(None)) }
    }

    fn equal_to(&mut self, pat: &Pat, value: &Expr) -> Lowered {
        let test = self.comparison_with(quote!(Eq), value);
        Lowered { witness: quote!(#pat), tree: quote!(__P::Compare(&[#test])) }
    }

    /// The operator `op` and the hook of its right side, which is a literal or a constant.
    fn comparison_with(&mut self, op: TokenStream, bound: &Expr) -> TokenStream {
        let hook = self.hook(bound_hook(bound, false));
        quote!((__rt::BinaryOp::#op, #hook))
    }

    /// A tuple, or the tuple struct at `path`. It may end in `..`.
    fn positional(
        &mut self,
        path: TokenStream,
        mut elements: Vec<&Pat>,
        refutable: bool,
    ) -> Lowered {
        let rest = elements.pop_if(|last| matches!(last, Pat::Rest(_)));
        let parts = self.patterns(elements, refutable);
        let (witnesses, trees) = split(&parts);
        let names = (0..parts.len()).map(|i| i.to_string());
        Lowered {
            witness: quote!(#path(#(#witnesses,)* #rest)),
            tree: quote!(__P::Fields(&[#((#names, #trees)),*])),
        }
    }
}
