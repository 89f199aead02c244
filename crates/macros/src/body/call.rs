//! Calls and closures.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprClosure, ExprMethodCall, ExprPath, Ident, Pat};

use super::expr::{Access, is_option, tuple_tree};
use super::{Lowered, Lowering, at, callee_name, split};
use crate::signature::signature_name;
use crate::{Options, operators};

/// By Rust's naming conventions, whether this is a type or a constant.
pub fn is_capitalised(name: &Ident) -> bool {
    name.to_string().trim_start_matches('_').starts_with(char::is_uppercase)
}

fn is_type(name: &Ident) -> bool {
    const PRIMITIVES: [&str; 15] = [
        "bool", "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "f16",
        "bf16", "f32", "f64",
    ];
    is_capitalised(name) || PRIMITIVES.iter().any(|primitive| name == primitive)
}

/// What holds the signature of a free function that has no twin of its own.
pub fn fallback(path: &syn::Path, arity: usize) -> TokenStream {
    const STD: [(&str, &str); 6] = [
        ("hint", "cold_path"),
        ("mem", "swap"),
        ("mem", "replace"),
        ("array", "from_fn"),
        ("cmp", "min"),
        ("cmp", "max"),
    ];
    match path.segments.iter().map(|segment| &segment.ident).collect::<Vec<_>>()[..] {
        [.., module, name] if STD.iter().any(|std| module == std.0 && name == std.1) => {
            quote!(__rt::functions::#module::#name)
        }
        _ => quote!(__rt::NoTwin<(), #arity>),
    }
}

impl Lowering {
    pub(super) fn call(&mut self, call: &ExprCall) -> Lowered {
        let mut callee = &*call.func;
        while let Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. }) = callee
        {
            callee = expr;
        }
        let closure = match callee {
            Expr::Path(path) => self.local(path).ok_or(path),
            callee => Ok(self.value(callee)),
        };
        let arguments = self.values(&call.args);
        let (witnesses, trees) = split(&arguments);
        let span = call.func.span();
        let path = match closure {
            Ok(Lowered { witness, tree }) => {
                let tree = at(span, quote!(__E::Invoke(&#tree, &[#(#trees),*])));
                return Lowered { witness: quote!(#witness(#(#witnesses),*)), tree };
            }
            Err(path) => path,
        };
        if is_option(&path.path, "Some") {
            let witness = quote_spanned!(span=> __rt::option(#path(#(#witnesses),*)));
            return Lowered { witness, tree: quote!(__E::Option(Some(&#(#trees)*))) };
        }
        if path.path.segments.last().is_some_and(|last| is_capitalised(&last.ident)) {
            // Braces, because only a constructor accepts them.
            let members = (0..arguments.len()).map(syn::Index::from);
            let witness =
                quote_spanned!(span=> __rt::structure(#path { #(#members: #witnesses),* }));
            return Lowered { witness, tree: tuple_tree(&trees) };
        }
        if path.path.segments.iter().any(|part| {
            ["Box", "Vec", "String", "Rc", "Arc", "HashMap"].iter().any(|heap| part.ident == heap)
        }) {
            return self.refuse(path, "device code has no heap; use an array");
        }
        if path.path.segments.first().is_some_and(|first| first.ident == "std")
            && path.path.segments.iter().any(|part| {
                ["io", "fs", "env", "net", "process", "thread", "time"]
                    .iter()
                    .any(|io| part.ident == io)
            })
        {
            return self.refuse(
                path,
                "device code has no I/O except `print!` and `println!`; pass data as arguments",
            );
        }
        let (probe, signature) = (self.probe(span), self.signature_of(path, arguments.len()));
        let hook = self.hook(quote_spanned!(span=> __rt::callee(#probe)));
        Lowered {
            witness: quote_spanned!(span=> __rt::call(#probe, #signature(#(#witnesses),*)).0),
            tree: at(span, quote!(__E::Call(#hook, &[#(#trees),*]))),
        }
    }

    fn signature_of(&mut self, function: &ExprPath, arity: usize) -> TokenStream {
        let mut path = function.clone();
        let mut segments = path.path.segments.iter_mut().rev();
        let last = segments.next().expect("a path has a segment");
        if function.qself.is_some() || segments.next().is_some_and(|parent| is_type(&parent.ident))
        {
            last.ident = signature_name(&last.ident);
            let (last, mut owner) = (last.clone(), function.path.clone());
            owner.segments.pop();
            let twin =
                operators::twin_trait(&Options { rt: quote!(__rt), ..Options::default() }, &owner);
            return twin
                .filter(|_| function.qself.is_none())
                .map_or(quote!(#path), |twin| quote!(#twin::#last));
        }
        let (span, turbofish) = (last.ident.span(), std::mem::take(&mut last.arguments));
        drop(segments);
        let path = path.path;
        let known = self
            .callees
            .iter()
            .position(|(known, _)| quote!(#known).to_string() == quote!(#path).to_string());
        let mut alias = callee_name(known.unwrap_or_else(|| {
            self.callees.push((path, arity));
            self.callees.len() - 1
        }));
        alias.set_span(alias.span().located_at(span));
        quote_spanned!(span=> #alias::signature #turbofish)
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Lowered {
        let span = call.method.span();
        let (probe, access) = (self.probe(span), self.probe(span));
        let Lowered { witness, tree } =
            self.expr(&call.receiver, &Access::Receiver(access.clone()));
        let arguments = self.values(&call.args);
        let (witnesses, trees) = split(&arguments);
        let (signature, turbofish) = (signature_name(&call.method), &call.turbofish);
        let hook = self.hook(quote_spanned!(span=> __rt::callee(#probe)));
        Lowered {
            witness: quote_spanned! {span=>
                __rt::method(#probe, #access, #witness.#signature #turbofish(#(#witnesses),*)).0
            },
            tree: at(span, quote!(__E::Method(#hook, &#tree, &[#(#trees),*]))),
        }
    }

    pub(super) fn closure(&mut self, closure: &ExprClosure) -> Lowered {
        if let Some(token) = &closure.asyncness {
            return self.refuse(token, "device code cannot be `async`");
        }
        let (outer_slots, outer_uses) = (self.slots, self.uses.len());
        let (params, Lowered { witness, tree }) = self.scoped(|cx| {
            let params = closure.inputs.iter().map(|pat| match pat {
                Pat::Type(syn::PatType { pat, ty, .. }) => {
                    let Lowered { witness, tree } = cx.irrefutable(pat);
                    Lowered { witness: quote!(#witness: #ty), tree }
                }
                pat => cx.irrefutable(pat),
            });
            (params.collect::<Vec<_>>(), cx.returning(|cx| cx.value(&closure.body)))
        });
        let mut captures: Vec<_> =
            self.uses[outer_uses..].iter().filter(|slot| **slot < outer_slots).collect();
        captures.sort();
        captures.dedup();

        let (witnesses, trees) = split(&params);
        let (capture, output, by_value) =
            (closure.capture, &closure.output, closure.capture.is_some());
        Lowered {
            witness: quote!(#capture |#(#witnesses),*| #output { __rt::never(); #witness }),
            tree: quote!(__E::Closure(&__rt::syntax::Closure {
                by_value: #by_value,
                captures: &[#(#captures),*],
                params: &[#(#trees),*],
                body: #tree,
            })),
        }
    }
}
