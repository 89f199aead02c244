//! Lowers a function's body to its tree, witness and hooks.

mod call;
mod control;
mod expr;
mod macros;
mod message;
mod pattern;

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;
use syn::{Block, Error, Ident, Item, Lifetime, Member, Pat, Stmt, Type};

use crate::Options;
use crate::generics::without_lifetimes;

/// The name by which the tracer knows a field.
pub fn field_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

/// An expression that builds the function's `Body`.
pub fn lower(
    options: &Options,
    params: &[(Pat, Type)],
    output: &Type,
    block: &Block,
    track_caller: bool,
) -> TokenStream {
    let rt = &options.rt;
    let mut cx = Lowering::default();
    // Hooks stand outside the witness, and must see the same items.
    let mut block = block.clone();
    let items: Vec<_> = block.stmts.extract_if(.., |stmt| is_plain_item(stmt)).collect();
    cx.visit_block_mut(&mut block);

    let patterns: Vec<_> = params.iter().map(|param| cx.irrefutable(&param.0)).collect();
    let (bindings, trees) = split(&patterns);
    let types = params.iter().map(|param| without_lifetimes(&param.1));
    let Lowered { witness, tree } = cx.returning(|cx| cx.block(&block));
    if let Some(error) = cx.errors.into_iter().reduce(|mut all, next| {
        all.combine(next);
        all
    }) {
        let error = error.into_compile_error();
        return quote!({ #error });
    }

    let output = without_lifetimes(output);
    let Lowering { probes, hooks, callees, slots, .. } = cx;
    let probes = (0..probes).map(probe_name);
    let aliases: Vec<_> = (0..callees.len()).map(callee_name).collect();
    let fallbacks = callees.iter().map(|(path, arity)| call::fallback(path, *arity));
    let paths = callees.iter().map(|callee| &callee.0);
    quote!({
        use #rt::{self as __rt, methods::*, syntax::{Arm as __Arm, Expr as __E, Pat as __P}};
        static __SOURCE: __rt::syntax::Source = __rt::syntax::Source {
            file: ::core::file!(),
            track_caller: #track_caller,
            slots: #slots,
            params: &[#(#trees),*],
            body: #tree,
        };
        #(#items)*
        // An import hides one of these only if the function has a twin.
        #(type #aliases = #fallbacks;)*
        {
            #(use #paths as #aliases;)*
            #(let #probes = __rt::Probe::new();)*
            let _ = || -> #output {
                __rt::never();
                #(let #bindings: #types = __rt::any();)*
                #witness
            };
            __rt::Body::Source(&__SOURCE, __rt::Rc::from([#(#hooks),*]))
        }
    })
}

fn is_plain_item(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Item(Item::Const(_) | Item::Static(_) | Item::Use(_) | Item::Type(_)))
}

fn probe_name(index: usize) -> Ident {
    format_ident!("__probe{index}")
}

fn callee_name(index: usize) -> Ident {
    format_ident!("__Callee{index}")
}

/// One expression or pattern, twice.
#[derive(Clone, Default)]
struct Lowered {
    /// Rust that has the original's type. An expression is safe to use as any operand.
    witness: TokenStream,
    /// A `syntax::Expr` or `syntax::Pat`.
    tree: TokenStream,
}

fn split(all: &[Lowered]) -> (Vec<&TokenStream>, Vec<&TokenStream>) {
    all.iter().map(|lowered| (&lowered.witness, &lowered.tree)).unzip()
}

fn unit() -> TokenStream {
    quote!(__E::Sequence(&[]))
}

/// Marks the line on which `tree` fails.
fn at(span: Span, tree: TokenStream) -> TokenStream {
    let line = span.unwrap().line() as u32;
    quote!(__E::At(#line, &#tree))
}

/// What `break`, `continue` or `return` can leave.
struct Target {
    label: Option<Lifetime>,
    /// The scope that `break` leaves.
    whole: usize,
    /// The scope that `continue` leaves, if this is a loop.
    round: Option<usize>,
}

#[derive(Default)]
struct Lowering {
    errors: Vec<Error>,
    probes: usize,
    hooks: Vec<TokenStream>,
    /// The free functions that are called, and their numbers of arguments.
    callees: Vec<(syn::Path, usize)>,
    /// The variables in scope and their slots, innermost last.
    locals: Vec<(Ident, usize)>,
    slots: usize,
    /// Every use of a variable so far.
    uses: Vec<usize>,
    scopes: usize,
    targets: Vec<Target>,
    /// The scope that `return` leaves.
    function: usize,
    /// The scopes that something leaves early.
    exited: Vec<usize>,
}

impl Lowering {
    fn refuse(&mut self, tokens: impl ToTokens, message: impl Display) -> Lowered {
        self.errors.push(Error::new_spanned(tokens, message));
        Lowered::default()
    }

    /// A new probe. Errors about its type point at `span`.
    fn probe(&mut self, span: Span) -> Ident {
        let mut name = probe_name(self.probes);
        self.probes += 1;
        name.set_span(name.span().located_at(span));
        name
    }

    fn hook(&mut self, hook: TokenStream) -> usize {
        self.hooks.push(hook);
        self.hooks.len() - 1
    }

    fn slot(&mut self) -> usize {
        self.slots += 1;
        self.slots - 1
    }

    fn declare(&mut self, name: &Ident) -> usize {
        let slot = self.slot();
        self.locals.push((name.clone(), slot));
        slot
    }

    fn lookup(&self, name: &Ident) -> Option<usize> {
        // In the output of `macro_rules!`, two variables of one name can differ in hygiene alone.
        let hygiene = |name: &Ident| format!("{:?}", name.span().located_at(Span::call_site()));
        let named = || self.locals.iter().rev().filter(|local| local.0.unraw() == name.unraw());
        named()
            .find(|local| hygiene(&local.0) == hygiene(name))
            .or_else(|| named().next())
            .map(|local| local.1)
    }

    /// Runs `lower`, and then forgets the variables that it declared.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.locals.len();
        let result = lower(self);
        self.locals.truncate(outer);
        result
    }
}

/// Finds attributes that would remove code from the function but not from its twin.
impl VisitMut for Lowering {
    fn visit_attribute_mut(&mut self, attr: &mut syn::Attribute) {
        if attr.path().is_ident("cfg") || attr.path().is_ident("cfg_attr") {
            self.refuse(
                attr,
                "device code cannot have `cfg` inside a body; test a `const` with `if`",
            );
        }
    }
}
