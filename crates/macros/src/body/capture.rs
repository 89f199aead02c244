//! Variables, and the uses from which the tracer works out what a closure captures.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Ident};

use super::expr::Access;
use super::{Lowered, Lowering, field_name};

/// A variable that is in scope.
pub struct Local {
    pub name: Ident,
    pub slot: usize,
    pub is_mutable: bool,
}

/// A mutable variable, or a field of it at any depth.
#[derive(Clone)]
pub struct Place {
    slot: usize,
    fields: Vec<String>,
}

impl Place {
    fn overlaps(&self, other: &Self) -> bool {
        self.slot == other.slot && self.fields.iter().zip(&other.fields).all(|(a, b)| a == b)
    }
}

/// A closure's use of a place outside it.
pub struct Use {
    place: Place,
    /// A `syntax::Mode`.
    mode: TokenStream,
    /// The hook that tells whether the place's type is `Copy`.
    is_copy: usize,
}

/// A hook that tells whether a place is assigned after a closure that uses it.
pub struct Watch {
    hook: usize,
    place: Place,
    /// The number of assignments up to the end of the closure.
    assignments: usize,
}

/// In the output of `macro_rules!`, two names that read the same can differ in hygiene alone.
/// This text is only a guess at it, which [`Lowering::resolve`] has rustc confirm.
fn hygiene(name: &Ident) -> String {
    format!("{:?}", name.span().located_at(Span::call_site()))
}

impl Lowering {
    /// The number of the declaration that `name` refers to. `declared` has the innermost first.
    pub(super) fn resolve(&mut self, name: &Ident, declared: Vec<(Ident, usize)>) -> Option<usize> {
        let mut distinct: Vec<(String, (Ident, usize))> = Vec::new();
        for declaration in declared {
            let hygiene = hygiene(&declaration.0);
            if distinct.iter().all(|known| known.0 != hygiene) {
                distinct.push((hygiene, declaration));
            }
        }
        let own = hygiene(name);
        let exact = distinct.iter().find(|known| known.0 == own);
        let chosen = exact.or(distinct.first())?.1.1;
        if exact.is_none() || distinct.len() > 1 {
            let declared: Vec<_> = distinct.into_iter().rev().map(|known| known.1).collect();
            self.agreement.variable(name, &declared, chosen);
        }
        Some(chosen)
    }

    /// The slot of the variable that `path` names, if it names one.
    fn lookup(&mut self, path: &syn::ExprPath) -> Option<(Ident, usize)> {
        let name = path.path.get_ident().filter(|_| path.qself.is_none())?;
        let name = if name == "self" { syn::parse_quote!(__self) } else { name.clone() };
        let declared = self.locals.named(&name).map(|local| (local.name.clone(), local.slot));
        let slot = self.resolve(&name, declared.collect())?;
        Some((name, slot))
    }

    /// The variable that `path` names, if it names one.
    pub(super) fn local(&mut self, path: &syn::ExprPath) -> Option<Lowered> {
        let (name, slot) = self.lookup(path)?;
        self.mentions.push(slot);
        let mut witness = quote!(#name);
        if let Some(index) = self.unseen.iter().position(|unseen| unseen.0 == slot) {
            let (_, hook) = self.unseen.swap_remove(index);
            let probe = self.probe(path.span());
            self.hooks[hook] = quote!(depth(#probe));
            witness = quote!((*__rt::place(#probe, &#name).0));
        }
        Some(Lowered { witness, tree: quote!(__E::Local(#slot)) })
    }

    /// A hook for the number of `&` at the start of a variable's type, which its first use finds.
    pub(super) fn depth_hook(&mut self, slot: usize) -> usize {
        let hook = self.hook(quote!(flag(false)));
        self.unseen.push((slot, hook));
        hook
    }

    /// The place that `expr` is, if it is a mutable variable or a field of one.
    pub(super) fn mutable_place(&mut self, expr: &Expr) -> Option<Place> {
        match expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.mutable_place(expr)
            }
            Expr::Field(field) => {
                let mut place = self.mutable_place(&field.base)?;
                place.fields.push(field_name(&field.member));
                Some(place)
            }
            Expr::Path(path) => {
                let (name, slot) = self.lookup(path)?;
                let is_mutable =
                    self.locals.named(&name).any(|local| local.slot == slot && local.is_mutable);
                is_mutable.then_some(Place { slot, fields: Vec::new() })
            }
            _ => None,
        }
    }

    /// Notes a use of `place`, which is `expr`. Returns a probe for its type if a closure needs that.
    pub(super) fn note_use(&mut self, expr: &Expr, place: Place, access: &Access) -> Option<Ident> {
        if let Access::MatchAndWrite = access {
            self.assignments.push(place.clone());
            let probe = self.note_use(expr, place.clone(), &Access::Match)?;
            let is_copy = self.uses.last()?.is_copy;
            self.uses.push(Use { place, mode: quote!(Assign), is_copy });
            return Some(probe);
        }
        if let Access::Write = access {
            self.assignments.push(place.clone());
        }
        if place.slot >= self.first_slot_of_closure {
            return None;
        }
        let probe = self.probes.add(expr.span());
        let is_copy = self.hook(quote!(flag(#probe.__is_copy())));
        let mode = match access {
            Access::Read => quote!(Borrow),
            Access::Write | Access::MatchAndWrite => quote!(Assign),
            Access::Value => quote!(Move),
            Access::Match => {
                let hook = self.hook(quote!());
                self.open_watches.push(Watch { hook, place: place.clone(), assignments: 0 });
                quote!(Match(#hook))
            }
            Access::Receiver { callee, .. } => quote!(Receiver(#callee)),
            Access::Inside(inner) => match &**inner {
                Access::Write | Access::MatchAndWrite => quote!(Change),
                Access::Receiver { callee, .. } => quote!(HoldsReceiver(#callee)),
                _ => quote!(Borrow),
            },
        };
        self.uses.push(Use { place, mode, is_copy });
        Some(probe)
    }

    /// Lowers a closure's parameters and body. Also gives the fields of its `syntax::Closure` that
    /// say what it captures.
    pub(super) fn capturing<T>(
        &mut self,
        is_move: bool,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> (T, TokenStream) {
        let first_slot = self.slots;
        let outer_first_slot = std::mem::replace(&mut self.first_slot_of_closure, first_slot);
        let first_mention = self.mentions.len();
        let first_use = self.uses.len();
        let first_watch = self.open_watches.len();
        let lowered = self.scoped(lower);
        self.first_slot_of_closure = outer_first_slot;

        let assignments = self.assignments.len();
        let watches = self.open_watches.drain(first_watch..);
        self.watches.extend(watches.map(|watch| Watch { assignments, ..watch }));

        let mut captures: Vec<_> = self.mentions[first_mention..].to_vec();
        captures.retain(|slot| *slot < first_slot);
        captures.sort();
        captures.dedup();
        let mut uses = Vec::new();
        for Use { place, mode, is_copy } in &mut self.uses[first_use..] {
            if is_move {
                // A closure around this one sees only that the place is moved.
                *mode = quote!(Move);
            } else if place.slot < first_slot {
                let Place { slot, fields } = place;
                uses.push(quote!(__rt::syntax::Use {
                    slot: #slot,
                    fields: &[#(#fields),*],
                    mode: __rt::syntax::Mode::#mode,
                    is_copy: #is_copy,
                }));
            }
        }
        (lowered, quote!(by_value: #is_move, captures: &[#(#captures),*], uses: &[#(#uses),*],))
    }

    /// Writes the hooks that depend on what follows a closure.
    pub(super) fn close_watches(&mut self) {
        for Watch { hook, place, assignments } in std::mem::take(&mut self.watches) {
            let is_assigned = self.assignments[assignments..].iter().any(|to| to.overlaps(&place));
            self.hooks[hook] = quote!(flag(#is_assigned));
        }
    }
}

/// The variables in scope.
#[derive(Default)]
pub struct Locals {
    /// With the innermost last, each with its name as text.
    all: Vec<(String, Local)>,
}

impl Locals {
    pub fn push(&mut self, local: Local) {
        self.all.push((local.name.unraw().to_string(), local));
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn truncate(&mut self, len: usize) {
        self.all.truncate(len);
    }

    /// Those with this name, from the innermost.
    pub fn named(&self, name: &Ident) -> impl Iterator<Item = &Local> + use<'_> {
        let text = name.unraw().to_string();
        self.all.iter().rev().filter(move |local| local.0 == text).map(|local| &local.1)
    }

    pub fn names(&self) -> impl Iterator<Item = &Ident> {
        self.all.iter().map(|local| &local.1.name)
    }
}
