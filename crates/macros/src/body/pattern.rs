//! Patterns.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Lit, Pat, PatIdent, RangeLimits};

use super::call::is_capitalised;
use super::expr::is_option;
use super::{Lowered, Lowering, field_name, split};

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
        let none = || Lowered {
            witness: quote!(::core::option::Option::None),
            tree: quote!(__P::Option(None)),
        };
        match pat {
            Pat::Wild(_) => Lowered { witness: quote!(_), tree: quote!(__P::Any) },
            Pat::Paren(inner) => self.pattern(&inner.pat, refutable),
            Pat::Ident(name) if name.ident == "None" => none(),
            Pat::Path(path) if is_option(&path.path, "None") => none(),
            Pat::Ident(name)
                if refutable && name.subpat.is_none() && is_capitalised(&name.ident) =>
            {
                self.equal_to(pat, pat)
            }
            Pat::Ident(name) => self.variable(name),
            Pat::Lit(lit) if matches!(lit.lit, Lit::Int(_) | Lit::Bool(_) | Lit::Byte(_)) => {
                self.equal_to(pat, quote!(#pat as i128))
            }
            Pat::Path(_) => self.equal_to(pat, pat),
            Pat::Range(range) => {
                let bound = |bound: &Option<Box<syn::Expr>>, open| match bound {
                    Some(bound) => {
                        quote_spanned!(bound.span()=> __rt::Discrete::number(&(#bound as i128)))
                    }
                    None => open,
                };
                let (first, last) =
                    (bound(&range.start, quote!(i128::MIN)), bound(&range.end, quote!(i128::MAX)));
                let excluded = i128::from(matches!(range.limits, RangeLimits::HalfOpen(_)));
                let hook = self.hook(quote!(__rt::Hook::Range(#first, #last - #excluded)));
                Lowered { witness: quote!((#pat)), tree: quote!(__P::Range(#hook)) }
            }
            Pat::Tuple(tuple) => self.positional(quote!(), tuple.elems.iter().collect(), refutable),
            Pat::TupleStruct(tuple) if is_option(&tuple.path, "Some") && tuple.elems.len() == 1 => {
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
        let (slot, name) = (self.declare(ident), ident.unraw().to_string());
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

    fn equal_to(&mut self, pat: &Pat, value: impl ToTokens) -> Lowered {
        let hook = self.hook(quote_spanned!(pat.span()=> __rt::equal_to(&(#value))));
        Lowered { witness: quote!(#pat), tree: quote!(__P::Range(#hook)) }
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
