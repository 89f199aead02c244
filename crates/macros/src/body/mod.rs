//! Lowers a function's body to its tree, witness and hooks.

pub mod agreement;
mod call;
mod capture;
mod control;
mod expr;
mod macros;
mod message;
mod pattern;
mod probes;

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;
use syn::{Block, Error, Ident, Item, Lifetime, Member, Pat, Stmt, Type};

use crate::Options;
use crate::generics::without_lifetimes;
use agreement::Agreement;
use capture::{Local, Locals, Place, Use, Watch};
use probes::Probes;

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
    is_twin_only: bool,
) -> TokenStream {
    let rt = &options.rt;
    let mut cx = Lowering { is_twin_only, ..Lowering::default() };
    // Hooks stand outside the witness, and must see the same items.
    let mut block = block.clone();
    let items: Vec<_> = block.stmts.extract_if(.., |stmt| is_plain_item(stmt)).collect();
    cx.visit_block_mut(&mut block);

    let patterns: Vec<_> = params.iter().map(|param| cx.irrefutable(&param.0)).collect();
    let (bindings, trees) = split(&patterns);
    cx.check_items(&items);
    let types = params.iter().map(|param| without_lifetimes(&param.1));
    let Lowered { witness, tree } = cx.returning(|cx| cx.block(&block));
    cx.close_watches();
    if let Some(error) = cx.errors.into_iter().reduce(|mut all, next| {
        all.combine(next);
        all
    }) {
        let error = error.into_compile_error();
        return quote!({ #error });
    }

    let output = without_lifetimes(output);
    let Lowering { probes, hooks, callees, slots, agreement, .. } = cx;
    let before = probes.before();
    let after = probes.after();
    let agreement = (!is_twin_only).then(|| agreement.finish());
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
            #before
            let _ = || -> #output {
                __rt::never();
                #(let #bindings: #types = __rt::any();)*
                #witness
            };
            #after
            #agreement
            let mut __hooks = __rt::Hooks::default();
            #(__hooks.#hooks;)*
            __hooks.finish(&__SOURCE)
        }
    })
}

fn is_plain_item(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Item(Item::Const(_) | Item::Static(_) | Item::Use(_) | Item::Type(_)))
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
    /// Whether CPUs run other code, so that the body may call what exists only as a twin.
    is_twin_only: bool,
    errors: Vec<Error>,
    probes: Probes,
    agreement: Agreement,
    /// Each is a call of a method of `Hooks`.
    hooks: Vec<TokenStream>,
    /// The free functions that are called, and their numbers of arguments.
    callees: Vec<(syn::Path, usize)>,
    locals: Locals,
    slots: usize,
    /// The slot of every variable that has been named so far.
    mentions: Vec<usize>,
    /// Every use so far of a mutable place inside a closure that it is declared outside of.
    uses: Vec<Use>,
    /// Every mutable place that has been assigned or borrowed exclusively so far.
    assignments: Vec<Place>,
    /// Those of the closures that are being lowered, and of those that are done.
    open_watches: Vec<Watch>,
    watches: Vec<Watch>,
    /// Earlier slots are outside the innermost closure.
    first_slot_of_closure: usize,
    /// Whether the expression is the base of a field of a place whose use has been noted.
    is_inside_place: bool,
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
        self.probes.add(span)
    }

    fn hook(&mut self, hook: TokenStream) -> usize {
        self.hooks.push(hook);
        self.hooks.len() - 1
    }

    fn slot(&mut self) -> usize {
        self.slots += 1;
        self.slots - 1
    }

    fn declare(&mut self, name: &Ident, is_mutable: bool) -> usize {
        let slot = self.slot();
        self.locals.push(Local { name: name.clone(), slot, is_mutable });
        slot
    }

    /// Checks that no item of the body hides a parameter, as the items are moved out of the witness.
    fn check_items(&mut self, items: &[Stmt]) {
        let parameters: Vec<_> = self.locals.names().cloned().collect();
        let mut imports = Vec::new();
        for item in items {
            match item {
                Stmt::Item(Item::Use(import)) => imports.push(import),
                Stmt::Item(
                    Item::Const(syn::ItemConst { ident, .. })
                    | Item::Static(syn::ItemStatic { ident, .. }),
                ) if parameters.contains(ident) => {
                    self.refuse(ident, "this hides a parameter; rename one of the two");
                }
                _ => {}
            }
        }
        if !imports.is_empty() {
            self.agreement.add(quote!({
                #(let #parameters = __rt::Declaration::<0>;)*
                { #(#imports)* #(let __rt::Declaration::<0> = #parameters;)* }
            }));
        }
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
