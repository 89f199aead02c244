//! Lowers a function's body to its tree, witness and hooks.

pub mod agreement;
mod assign;
mod call;
mod capture;
mod control;
mod expr;
mod items;
pub mod macros;
mod message;
pub mod path;
mod pattern;
mod probes;
mod progress;

use std::collections::BTreeSet;
use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;
use syn::{Block, Error, Ident, Lifetime, Member, Type};

use crate::Options;
use crate::copy::{PlainCopy, lacks_result};
use crate::generics::{arguments, mentions, without_lifetimes};
use crate::signature::DeviceFn;
use agreement::Agreement;
use capture::{Local, Locals, Place, Use, Watch};
use path::{Callee, callee_name};
use probes::Probes;

/// The name by which the tracer knows a field.
pub fn field_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

/// The type of a function's result.
enum Output {
    Named(Box<Type>),
    /// It has an `impl Trait`. This expression gives a probe for it.
    Opaque(TokenStream),
}

/// An expression that builds the function's `Body`.
pub fn lower(
    options: &Options,
    function: &DeviceFn,
    block: &Block,
    copy: Option<PlainCopy>,
    track_caller: bool,
    is_twin_only: bool,
) -> TokenStream {
    let rt = &options.rt;
    let params = &function.params;
    let output = &match function.opaque_probe() {
        Some(probe) => Output::Opaque(probe),
        None => Output::Named(Box::new(function.output())),
    };
    let generics = arguments(&function.generics).into_iter().cloned().collect();
    let mut cx = Lowering { is_twin_only, generics, ..Lowering::default() };
    let counts_lanes = mentions(block.to_token_stream(), "LANES");
    let mut block = block.clone();
    crate::item::mark_inner_items(options, &mut block);
    if !is_twin_only {
        crate::tokens::for_twin(params, &mut block);
    }
    let mut signature: TokenStream = params.iter().map(|(pat, ty)| quote!(#pat #ty)).collect();
    if let Output::Named(ty) = output {
        ty.to_tokens(&mut signature);
    }
    let items = cx.hoist(signature, &mut block);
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

    // The function itself reports a result that is missing.
    let is_left_out = !is_twin_only && lacks_result(&block) && matches!(output, Output::Named(_));
    let end = is_left_out.then(|| quote!(; __rt::never()));
    let body = quote!({
        __rt::never();
        #(let #bindings: #types = __gate.any();)*
        #witness #end
    });
    let witness = match output {
        Output::Named(ty) => {
            let ty = without_lifetimes(ty);
            quote!(let _ = || -> #ty #body;)
        }
        Output::Opaque(probe) => quote!(__rt::returning(#probe, || #body);),
    };
    let advice = (!is_twin_only).then(|| path::advice(&cx.methods));
    let Lowering { probes, hooks, callees, slots, mut agreement, confirmations, .. } = cx;
    confirmations.into_iter().for_each(|check| agreement.add(check));
    let before = probes.before();
    let after = probes.after();
    let agreement = (!is_twin_only).then(|| agreement.finish());
    let aliases: Vec<_> = (0..callees.len()).map(callee_name).collect();
    let fallbacks = callees.iter().map(|callee| &callee.fallback);
    let imports = callees.iter().enumerate().map(|(index, callee)| callee.import(index));
    let unknown = (!callees.is_empty()).then(|| {
        quote!(
            use __rt::unknown_name as __function;
        )
    });
    let gate = match &copy {
        Some(PlainCopy { call, .. }) => quote!(if true { __rt::Gate } else {
            use __rt::{HasErrors as _, HasNoErrors as _};
            __rt::never();
            #call.__gate().0
        }),
        None => quote!(__rt::Gate),
    };
    let hooks = hooks.iter().map(hook_statement);
    let body = quote!({
        use #rt::{self as __rt, in_scope::*, syntax::{Arm as __Arm, Expr as __E, Pat as __P}};
        // In a `static`, rustc would search each borrow's type for cells, which is slow.
        #[inline(never)]
        fn __source() -> &'static __rt::syntax::Source {
            &__rt::syntax::Source {
                file: ::core::file!(),
                track_caller: #track_caller,
                counts_lanes: #counts_lanes,
                slots: #slots,
                params: &[#(#trees),*],
                body: #tree,
            }
        }
        #(#items)*
        #advice
        // An import hides one of these only if the function has a twin.
        #(type #aliases = #fallbacks;)*
        #unknown
        {
            #(#imports)*
            let __gate = #gate;
            #before
            #witness
            #after
            #agreement
            let mut __hooks = __gate.hooks();
            #(#hooks)*
            __hooks.finish(__source(), __rt::type_of(&|| ()))
        }
    });
    // The copy sees the function's names, and none that the twin imports.
    let copy = copy.map(|copy| copy.items);
    quote!({ #copy #body })
}

/// Appends a hook. An error in the statement points where the hook's first token does.
fn hook_statement(hook: &TokenStream) -> TokenStream {
    let first = hook.clone().into_iter().next();
    let span = first.map_or(Span::call_site(), |token| token.span());
    let list = Ident::new("__hooks", Span::call_site().located_at(span));
    quote_spanned!(span=> #list.#hook;)
}

/// The twin's gate, as a variable at `span`.
fn gate(span: Span) -> Ident {
    Ident::new("__gate", Span::call_site().located_at(span))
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
    /// The free functions that are named.
    callees: Vec<Callee>,
    /// The names of the signatures of the methods and associated functions that are named.
    methods: BTreeSet<String>,
    /// Checks that those named as std's are std's.
    confirmations: Vec<TokenStream>,
    /// The function's type and const parameters.
    generics: Vec<Ident>,
    /// While the patterns of a `match` or a `let` are lowered, any probe that its subject needs.
    subject: Option<Option<Ident>>,
    /// The name, slot and any depth hook of each variable of a pattern so far.
    bindings: Vec<(Ident, usize, Option<usize>)>,
    /// Whether the pattern is among alternatives, of which one has a `&`.
    has_dereferenced_alternative: bool,
    /// The slots and depth hooks of the variables that wait for their first use.
    unseen: Vec<(usize, usize)>,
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
