//! Patterns.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprLit, Ident, Lit, Pat, PatIdent, RangeLimits};

use super::expr::{Access, is_option};
use super::path::{is_capitalised, last_name, may_be_a_variant};
use super::{Lowered, Lowering, field_name, split};
use crate::generics::substitute;

/// Stands for the pattern that is being lowered, in the outline of the patterns around it.
const HOLE: &str = "__hole";

/// Where a pattern stands.
#[derive(Clone)]
struct Context {
    /// Whether it can fail to match, so that a capitalised name is a constant.
    is_refutable: bool,
    /// The patterns around it, with everything beside it left out.
    outline: TokenStream,
    /// Whether it is inside a `&` pattern.
    is_dereferenced: bool,
    /// The slots of the first alternative, if it is in a later one.
    slots: Vec<(Ident, usize, Option<usize>)>,
}

impl Context {
    fn new(is_refutable: bool) -> Self {
        Self { is_refutable, outline: quote!(__hole), is_dereferenced: false, slots: Vec::new() }
    }

    fn inside(&self, outline: TokenStream) -> Self {
        Self { outline: substitute(self.outline.clone(), HOLE, &outline), ..self.clone() }
    }
}

/// The hook of a literal or a constant in a range. A literal takes the type of what it matches.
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
        constant => quote_spanned!(constant.span()=> lift(__rt::Probe::new(), &(#constant))),
    }
}

fn written(name: &str) -> TokenStream {
    quote!(__rt::syntax::Name::Written(#name))
}

/// Whether `test` holds for `pat` or a pattern inside it.
fn has(pat: &Pat, test: fn(&Pat) -> bool) -> bool {
    struct Search(fn(&Pat) -> bool, bool);
    impl VisitMut for Search {
        fn visit_pat_mut(&mut self, pat: &mut Pat) {
            self.1 |= self.0(pat);
            visit_mut::visit_pat_mut(self, pat);
        }
    }
    let mut search = Search(test, false);
    search.visit_pat_mut(&mut pat.clone());
    search.1
}

fn is_rest(pat: &Pat) -> bool {
    match pat {
        Pat::Ident(PatIdent { subpat: Some((_, inner)), .. }) => matches!(**inner, Pat::Rest(_)),
        pat => matches!(pat, Pat::Rest(_)),
    }
}

/// The outline of a list of patterns that leads to the one at `index`.
fn outline_of_list(elements: &[&Pat], index: usize) -> TokenStream {
    let others = elements.iter().enumerate().map(|(other, pat)| match pat {
        _ if other == index => quote!(__hole),
        pat if is_rest(pat) => quote!(..),
        _ => quote!(_),
    });
    quote!(#(#others,)*)
}

impl Lowering {
    /// A pattern that always matches, so that every name in it is a variable.
    pub(super) fn irrefutable(&mut self, pat: &Pat) -> Lowered {
        self.pattern(pat, &Context::new(false))
    }

    /// A pattern in which a capitalised name is a constant.
    pub(super) fn refutable(&mut self, pat: &Pat) -> Lowered {
        self.pattern(pat, &Context::new(true))
    }

    /// Lowers `subject`, and then with `lower` the `patterns` that it is matched with.
    pub(super) fn matching<'a, T>(
        &mut self,
        subject: &Expr,
        patterns: impl IntoIterator<Item = &'a Pat>,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> (Lowered, T) {
        let writes = |pat: &Pat| {
            matches!(pat, Pat::Ident(PatIdent { by_ref: Some(_), mutability: Some(_), .. }))
        };
        let mut access = Access::Match;
        if patterns.into_iter().any(|pat| has(pat, writes)) {
            access = Access::MatchAndWrite;
        }
        let mut lowered = self.expr(subject, &access);
        let outer = self.subject.replace(None);
        let patterns = lower(self);
        if let Some(Some(probe)) = std::mem::replace(&mut self.subject, outer) {
            let witness = lowered.witness;
            lowered.witness = quote_spanned!(subject.span()=> (*__rt::place(#probe, &#witness).0));
        }
        (lowered, patterns)
    }

    /// Runs `lower` on code whose patterns are not those of the subject that is being matched.
    pub(super) fn apart_from_subject<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.subject.take();
        let lowered = lower(self);
        self.subject = outer;
        lowered
    }

    fn pattern(&mut self, pat: &Pat, cx: &Context) -> Lowered {
        match pat {
            Pat::Wild(_) | Pat::Rest(_) => {
                Lowered { witness: quote!(#pat), tree: quote!(__P::Any) }
            }
            Pat::Paren(inner) => self.pattern(&inner.pat, cx),
            Pat::Ident(name) if name.ident == "None" => self.none(&name.ident.clone().into()),
            Pat::Path(path) if is_option(&path.path, "None") => self.none(&path.path),
            Pat::Ident(name @ PatIdent { subpat: None, by_ref: None, mutability: None, .. })
                if cx.is_refutable && is_capitalised(&name.ident) =>
            {
                self.constant_pattern(&syn::parse_quote!(#pat), cx)
            }
            Pat::Path(path) => self.constant_pattern(path, cx),
            Pat::Ident(name) => self.variable(name, cx),
            Pat::Lit(ExprLit { lit: Lit::Str(_) | Lit::ByteStr(_), .. }) => {
                let hook = self.hook(quote!(lift(__rt::Probe::new(), &#pat)));
                Lowered { witness: quote!(#pat), tree: quote!(__P::Constant(#hook)) }
            }
            Pat::Lit(lit) => {
                let test = self.comparison_with(quote!(Eq), &Expr::Lit(lit.clone()));
                Lowered { witness: quote!(#pat), tree: quote!(__P::Compare(&[#test])) }
            }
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
            Pat::Tuple(tuple) => self.positional(None, tuple.elems.iter().collect(), cx),
            Pat::TupleStruct(tuple) => {
                self.positional(Some(&tuple.path), tuple.elems.iter().collect(), cx)
            }
            Pat::Struct(pat) => self.named_fields(pat, cx),
            Pat::Slice(slice) => self.slice(slice.elems.iter().collect(), cx),
            Pat::Reference(syn::PatReference { mutability, pat, .. }) => {
                let inside = cx.inside(quote!(&#mutability (__hole)));
                let Lowered { witness, tree } =
                    self.pattern(pat, &Context { is_dereferenced: true, ..inside });
                Lowered { witness: quote!(&#mutability (#witness)), tree }
            }
            Pat::Or(or) => self.alternatives(or, cx),
            _ => self.refuse(
                pat,
                "device code does not support this pattern; bind a name and test it with `if`",
            ),
        }
    }

    fn variable(&mut self, pat: &PatIdent, cx: &Context) -> Lowered {
        let PatIdent { ident, mutability, by_ref, .. } = pat;
        let mode = match (by_ref, mutability) {
            (None, None) => quote!(Plain),
            (None, Some(_)) => quote!(Mutable),
            (Some(_), None) => quote!(Shared),
            (Some(_), Some(_)) => quote!(Exclusive),
        };
        let (slot, depth) = match cx.slots.iter().find(|known| known.0 == *ident) {
            Some(&(_, slot, depth)) => (slot, depth),
            None => {
                let slot = self.declare(ident, mutability.is_some() && by_ref.is_none());
                let needs_depth = cx.is_dereferenced || self.has_dereferenced_alternative;
                (slot, needs_depth.then(|| self.depth_hook(slot)))
            }
        };
        self.bindings.push((ident.clone(), slot, depth));
        let name = ident.unraw().to_string();
        let depth = depth.map_or(quote!(None), |hook| quote!(Some(#hook)));
        let tree = quote!(__P::Bind(__rt::syntax::Binding {
            slot: #slot,
            name: #name,
            mode: __rt::syntax::BindingMode::#mode,
            depth: #depth,
        }));
        let binding = quote!(#by_ref #mutability #ident);
        match pat.subpat.as_ref().map(|(_, inner)| &**inner) {
            Some(rest @ Pat::Rest(_)) => Lowered { witness: quote!(#binding @ #rest), tree },
            Some(inner) => {
                let inner = self.pattern(inner, &Context { is_refutable: true, ..cx.clone() });
                let Lowered { witness, tree: inner } = inner;
                let tree = quote!(__P::Both(&#tree, &#inner));
                Lowered { witness: quote!(#binding @ (#witness)), tree }
            }
            // With `@ _`, rustc refuses a name that is really a constant.
            None => Lowered { witness: quote!(#binding @ _), tree },
        }
    }

    fn alternatives(&mut self, or: &syn::PatOr, cx: &Context) -> Lowered {
        let mut cx = Context { is_refutable: true, ..cx.clone() };
        let dereferences = |case| has(case, |pat| matches!(pat, Pat::Reference(_)));
        let outer = self.has_dereferenced_alternative;
        self.has_dereferenced_alternative |= or.cases.iter().any(dereferences);
        let mut cases = Vec::new();
        for case in &or.cases {
            let first = self.bindings.len();
            cases.push(self.pattern(case, &cx));
            cx.slots.extend_from_slice(&self.bindings[first..]);
        }
        self.has_dereferenced_alternative = outer;
        let (witnesses, trees) = split(&cases);
        Lowered { witness: quote!((#(#witnesses)|*)), tree: quote!(__P::Or(&[#(#trees),*])) }
    }

    fn none(&mut self, path: &syn::Path) -> Lowered {
        self.agreement.variant(path, false);
        let tree = quote!(__P::Fields(__rt::syntax::Name::Written("None"), &[], &[]));
        Lowered { witness: quote!(::core::option::Option::None), tree }
    }

    /// A constant, or a variant without fields.
    fn constant_pattern(&mut self, path: &syn::ExprPath, cx: &Context) -> Lowered {
        let span = path.span();
        let probe = self.probe(span);
        if may_be_a_variant(&path.path)
            && let Some(subject) = self.subject.take()
        {
            // The variant of a generic enum gets its type from what it is matched with.
            let subject = subject.unwrap_or_else(|| self.probe(span));
            let outline = substitute(cx.outline.clone(), HOLE, &quote!(__part @ #path));
            self.agreement.add(quote!(if let #outline = *__rt::any_reference(#subject) {
                __rt::same_referent(#probe, &#path, &__part);
            }));
            self.subject = Some(Some(subject));
        }
        let typed = quote_spanned!(span=> __rt::same_referent(#probe, &#path, &#path));
        let hook = self.hook(quote_spanned!(span=> push((&&#typed).__value(&(#path)))));
        Lowered { witness: quote!(#path), tree: quote!(__P::Constant(#hook)) }
    }

    /// The `Name` of the struct or the variant at `path`. `arity` counts its positional patterns.
    fn name(&mut self, path: &syn::Path, arity: Option<usize>, cx: &Context) -> TokenStream {
        // Without a subject the pattern always matches, so it has only one variant to name.
        let Some(subject) = self.subject.clone().filter(|_| self.may_be_renamed(path)) else {
            return written(&last_name(path));
        };
        let subject = subject.unwrap_or_else(|| self.probe(path.span()));
        let probe = self.probe(path.span());
        let outline = substitute(cx.outline.clone(), HOLE, &quote!(__part @ #path { .. }));
        self.agreement.add(quote!({
            if let #path { .. } = *__rt::any_reference(#probe) {}
            if let #outline = *__rt::any_reference(#subject) {
                __rt::same_referent(#probe, &__part, &__part);
            }
        }));
        self.subject = Some(Some(subject));
        let hook = self.imported_variant(path, arity, &probe);
        quote!(__rt::syntax::Name::Imported(#hook))
    }

    /// The operator `op` and the hook of its right side, which is a literal or a constant.
    fn comparison_with(&mut self, op: TokenStream, bound: &Expr) -> TokenStream {
        let hook = self.hook(bound_hook(bound, false));
        quote!((__rt::BinaryOp::#op, #hook))
    }

    /// Lowers a list of patterns, whose outline `enclose` completes.
    fn list(
        &mut self,
        elements: &[&Pat],
        cx: &Context,
        enclose: impl Fn(TokenStream) -> TokenStream,
    ) -> Vec<Lowered> {
        let lower = |(index, pat): (usize, &&Pat)| {
            self.pattern(pat, &cx.inside(enclose(outline_of_list(elements, index))))
        };
        elements.iter().enumerate().map(lower).collect()
    }

    /// A tuple, or the tuple struct or variant at `path`.
    fn positional(
        &mut self,
        path: Option<&syn::Path>,
        elements: Vec<&Pat>,
        cx: &Context,
    ) -> Lowered {
        if let Some(path) = path.filter(|path| is_option(path, "Some")) {
            self.agreement.variant(path, true);
        }
        let parts = self.list(&elements, cx, |list| quote!(#path(#list)));
        let (witnesses, trees) = split(&parts);
        let rest = elements.iter().position(|pat| is_rest(pat)).unwrap_or(elements.len());
        let first = &trees[..rest];
        let last = trees.iter().skip(rest + 1);
        let positions = (0..rest).map(|i| i.to_string());
        let name = match path {
            Some(path) if !is_option(path, "Some") => self.name(path, Some(elements.len()), cx),
            _ => written(&path.map(last_name).unwrap_or_default()),
        };
        Lowered {
            witness: quote!(#path(#(#witnesses,)*)),
            tree: quote!(__P::Fields(#name, &[#((#positions, #first)),*], &[#(#last),*])),
        }
    }

    fn named_fields(&mut self, pat: &syn::PatStruct, cx: &Context) -> Lowered {
        let syn::PatStruct { path, fields, rest, .. } = pat;
        let lower = |syn::FieldPat { member, pat, .. }: &syn::FieldPat| {
            self.pattern(pat, &cx.inside(quote!(#path { #member: __hole, .. })))
        };
        let parts: Vec<_> = fields.iter().map(lower).collect();
        let (witnesses, trees) = split(&parts);
        let members = fields.iter().map(|field| &field.member);
        let names = members.clone().map(field_name);
        let name = self.name(path, None, cx);
        let rest = rest.to_token_stream();
        Lowered {
            witness: quote!(#path { #(#members: #witnesses,)* #rest }),
            tree: quote!(__P::Fields(#name, &[#((#names, #trees)),*], &[])),
        }
    }

    fn slice(&mut self, elements: Vec<&Pat>, cx: &Context) -> Lowered {
        let parts = self.list(&elements, cx, |list| quote!([#list]));
        let (witnesses, trees) = split(&parts);
        let position = elements.iter().position(|pat| is_rest(pat)).unwrap_or(elements.len());
        let first = &trees[..position];
        let rest = trees.get(position).map_or(quote!(None), |rest| quote!(Some(&#rest)));
        let last = trees.iter().skip(position + 1);
        Lowered {
            witness: quote!([#(#witnesses),*]),
            tree: quote!(__P::Slice(&[#(#first),*], #rest, &[#(#last),*])),
        }
    }
}
