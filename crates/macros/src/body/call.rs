//! Calls and closures.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprClosure, ExprMethodCall, ExprPath, Ident, Pat};

use super::expr::{Access, is_option, tuple_tree};
use super::path::{Route, is_capitalised, last_name};
use super::{Lowered, Lowering, at, gate, split};
use crate::signature::signature_name;

fn ungrouped(mut expr: &Expr) -> &Expr {
    while let Expr::Group(syn::ExprGroup { expr: inner, .. })
    | Expr::Paren(syn::ExprParen { expr: inner, .. }) = expr
    {
        expr = inner;
    }
    expr
}

/// Why device code cannot call `path`, if its name tells.
fn refusal(path: &syn::Path) -> Option<&'static str> {
    let names =
        |any: &[&str]| path.segments.iter().any(|part| any.iter().any(|it| part.ident == it));
    if names(&["Box", "Vec", "String", "Rc", "Arc", "HashMap"]) {
        return Some("device code has no heap; use an array");
    }
    let is_std = path.segments.first().is_some_and(|first| first.ident == "std");
    (is_std && names(&["io", "fs", "env", "net", "process", "thread", "time"]))
        .then_some("device code has no I/O except `print!` and `println!`; pass data as arguments")
}

/// The arguments of a call of a device function.
struct Arguments {
    /// A signature takes these, and gives them the types of its parameters.
    probes: Vec<Ident>,
    /// Statements that then pass each argument as that type.
    passing: TokenStream,
    trees: Vec<TokenStream>,
}

impl Lowering {
    fn arguments<'a>(&mut self, exprs: impl IntoIterator<Item = &'a Expr> + Copy) -> Arguments {
        let probes: Vec<_> = exprs.into_iter().map(|expr| self.probe(expr.span())).collect();
        let values = self.values(exprs);
        // rustc looks at closures last, when it knows most about their parameters.
        let mut passing = [TokenStream::new(), TokenStream::new()];
        for ((expr, probe), Lowered { witness, .. }) in exprs.into_iter().zip(&probes).zip(&values)
        {
            let is_closure = matches!(ungrouped(expr), Expr::Closure(_));
            let statement = quote_spanned!(expr.span()=> *__rt::parameter(#probe) = #witness;);
            passing[usize::from(is_closure)].extend(statement);
        }
        let trees = values.into_iter().map(|value| value.tree).collect();
        Arguments { probes, passing: passing.into_iter().collect(), trees }
    }

    pub(super) fn call(&mut self, call: &ExprCall) -> Lowered {
        let span = call.func.span();
        let closure = match ungrouped(&call.func) {
            Expr::Path(path) => match self.local(path) {
                Some(closure) => closure,
                None => return self.named_call(call, path),
            },
            callee => self.value(callee),
        };
        let arguments = self.values(&call.args);
        let (witnesses, trees) = split(&arguments);
        let Lowered { witness, tree } = closure;
        let tree = at(span, quote!(__E::Invoke(&#tree, &[#(#trees),*])));
        Lowered { witness: quote!(#witness(#(#witnesses),*)), tree }
    }

    fn named_call(&mut self, call: &ExprCall, path: &ExprPath) -> Lowered {
        if path.path.segments.last().is_some_and(|last| is_capitalised(&last.ident)) {
            return self.construct(call, path);
        }
        if let Some(reason) = refusal(&path.path) {
            return self.refuse(path, reason);
        }
        let span = path.span();
        let takes_no_index =
            matches!(call.args.first(), Some(Expr::Closure(closure)) if closure.inputs.is_empty());
        let gate = gate(span);
        let Route { signature, free, real } = self.route(path, call.args.len(), takes_no_index);
        let probe = self.probe(span);
        let Arguments { probes, passing, trees } = self.arguments(&call.args);
        let hook = match free.zip(real) {
            Some((free, real)) => {
                // The twin is found by a type of the function's name. A local function can hide an
                // imported one but not its type, so the function itself is called too.
                let function = free.value(quote!());
                let function = quote_spanned!(span=> #gate.see(#real, #function).0);
                let result = quote_spanned!(span=> #function(#(__rt::any_of(#probes)),*));
                let agree = free.member(quote_spanned!(span=> __agree));
                let agreement = quote_spanned!(span=> #agree(__rt::any_of(#probe).0, #result));
                self.agreement.add(quote!(unsafe { #agreement };));
                quote_spanned!(span=> free_callee(#probe, #real))
            }
            None => quote_spanned!(span=> callee(#probe, (#(#probes,)*))),
        };
        let hook = self.hook(hook);
        let called = quote_spanned!(span=> #gate.signature(#signature)(__rt::any(), #(#probes),*));
        let called = quote_spanned!(span=> #gate.call(#probe, #called));
        Lowered {
            witness: result_of(span, called, passing),
            tree: at(span, quote!(__E::Call(#hook, &[#(#trees),*]))),
        }
    }

    /// A call of a tuple struct or a variant.
    fn construct(&mut self, call: &ExprCall, path: &ExprPath) -> Lowered {
        let span = path.span();
        let arguments = self.values(&call.args);
        let (witnesses, trees) = split(&arguments);
        let value = quote_spanned!(span=> #path(#(#witnesses),*));
        if is_option(&path.path, "Some") {
            self.agreement.variant(&path.path, true);
            let witness = quote_spanned!(span=> __rt::option(#value));
            return Lowered { witness, tree: quote!(__E::Option(Some(&#(#trees)*))) };
        }
        let (probe, lowered) = self.data(&path.path, Some(trees.len()), value, tuple_tree(&trees));
        // Only a constructor is a pattern too.
        self.agreement.add(quote_spanned!(span=> if let #path(..) = __rt::any_of(#probe) {}));
        lowered
    }

    /// The struct or the variant at `path`, given as a `value` and as a tree of its `fields`. `arity`
    /// is their number, if they are positional.
    pub(super) fn data(
        &mut self,
        path: &syn::Path,
        arity: Option<usize>,
        value: TokenStream,
        fields: TokenStream,
    ) -> (Ident, Lowered) {
        let span = path.span();
        let probe = self.probe(span);
        let name = last_name(path);
        let hook = self.hook(quote_spanned!(span=> data(#probe, #name)));
        let hook = self.imported_variant(path, arity, &probe).unwrap_or(hook);
        // Unlike `see`, this lets an expected type reach the fields.
        let gate = gate(span);
        let witness = quote_spanned!(span=> #gate.pass(#probe, #value));
        (probe, Lowered { witness, tree: at(span, quote!(__E::Variant(#hook, &#fields))) })
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Lowered {
        let span = call.method.span();
        let [probe, indexing, taken] = [(); 3].map(|()| self.probe(span));
        let callee = self.hook(quote!());
        let access = Access::Receiver { indexing: indexing.clone(), callee };
        let (receiver, Lowered { witness, tree }) = self.probed_place(&call.receiver, &access);
        self.agreement.method(&call.method, &receiver, &taken);
        let Arguments { probes, passing, trees } = self.arguments(&call.args);
        self.hooks[callee] = quote_spanned!(span=> callee(#probe, (#taken, #(#probes,)*)));
        let signature = signature_name(&call.method);
        self.methods.insert(signature.to_string());
        let turbofish = &call.turbofish;
        let call = quote_spanned!(span=> #witness.#signature #turbofish(#taken, #(#probes),*));
        let called = quote_spanned!(span=> __rt::method(#probe, #indexing, #call));
        Lowered {
            witness: result_of(span, called, passing),
            tree: at(span, quote!(__E::Method(#callee, &#tree, &[#(#trees),*]))),
        }
    }

    pub(super) fn closure(&mut self, closure: &ExprClosure) -> Lowered {
        if let Some(token) = &closure.asyncness {
            return self.refuse(token, "device code cannot be `async`");
        }
        let ((params, Lowered { witness, tree }), captures) =
            self.capturing(closure.capture.is_some(), |cx| {
                let params = closure.inputs.iter().map(|pat| match pat {
                    Pat::Type(syn::PatType { pat, ty, .. }) => {
                        let Lowered { witness, tree } = cx.irrefutable(pat);
                        Lowered { witness: quote!(#witness: #ty), tree }
                    }
                    pat => cx.irrefutable(pat),
                });
                (params.collect::<Vec<_>>(), cx.returning(|cx| cx.value(&closure.body)))
            });
        let (witnesses, trees) = split(&params);
        let capture = closure.capture;
        let output = &closure.output;
        Lowered {
            witness: quote!(#capture |#(#witnesses),*| #output { __rt::never(); #witness }),
            tree: quote!(__E::Closure(&__rt::syntax::Closure {
                #captures
                params: &[#(#trees),*],
                body: #tree,
            })),
        }
    }
}

/// The result of a signature's call, once its arguments have been passed.
fn result_of(span: Span, called: TokenStream, passing: TokenStream) -> TokenStream {
    if passing.is_empty() {
        return quote_spanned!(span=> #called.0);
    }
    let name = Ident::new("__called", Span::mixed_site().located_at(span));
    quote_spanned!(span=> ({ let #name = #called; #passing #name }).0)
}
