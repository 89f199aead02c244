//! Calls and closures.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprClosure, ExprMethodCall, ExprPath, Ident, Pat};

use super::agreement::without_arguments;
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

/// If `path` may be one of std's functions that have twins: what holds the twin, and the function.
fn std_function(path: &syn::Path) -> Option<(TokenStream, TokenStream)> {
    let mut names = path.segments.iter().rev().map(|segment| segment.ident.to_string());
    let name = names.next()?;
    let module = names.next()?;
    let generics = match (module.as_str(), name.as_str()) {
        ("hint", "cold_path") => quote!(),
        ("mem", "swap" | "replace") | ("cmp", "min" | "max") => quote!(::<u8>),
        ("array", "from_fn") => quote!(::<u8, 0, fn(usize) -> u8>),
        _ => return None,
    };
    let [module, name] = [module, name].map(|text| format_ident!("{text}"));
    Some((quote!(__rt::functions::#module::#name), quote!(::core::#module::#name #generics)))
}

/// What holds the signature of a free function that has no twin of its own.
pub fn fallback(path: &syn::Path, arity: usize) -> TokenStream {
    std_function(path).map_or(quote!(__rt::NoTwin<(), #arity>), |(holder, _)| holder)
}

/// The signature of a function of a type or a trait.
fn associated_signature(function: &ExprPath) -> TokenStream {
    let mut path = function.clone();
    if let Some(last) = path.path.segments.last_mut() {
        last.ident = signature_name(&last.ident);
    }
    quote!(#path)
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
            self.agreement.variant(&path.path, true);
            let witness = quote_spanned!(span=> __rt::option(#path(#(#witnesses),*)));
            return Lowered { witness, tree: quote!(__E::Option(Some(&#(#trees)*))) };
        }
        if path.path.segments.last().is_some_and(|last| is_capitalised(&last.ident)) {
            let probe = self.probe(span);
            // Only a constructor is a pattern too.
            self.agreement.add(quote_spanned!(span=> let #path(..) = __rt::any_of(#probe);));
            let witness =
                quote_spanned!(span=> __rt::see(#probe, __rt::structure(#path(#(#witnesses),*))).0);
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
        let probe = self.probe(span);
        let (signature, hook) = match path.path.segments.iter().rev().nth(1) {
            _ if path.qself.is_some() => (associated_signature(path), quote!(callee(#probe))),
            Some(owner) if is_type(&owner.ident) => {
                let signature = self.std_trait_signature(path);
                (
                    signature.unwrap_or_else(|| associated_signature(path)),
                    quote_spanned!(span=> callee(#probe)),
                )
            }
            _ => self.free_function(path, &probe, arguments.len()),
        };
        let hook = self.hook(hook);
        Lowered {
            witness: quote_spanned!(span=> __rt::call(#probe, #signature(#(#witnesses),*)).0),
            tree: at(span, quote!(__E::Call(#hook, &[#(#trees),*]))),
        }
    }

    /// The signature of a function such as `Default::default`, whose trait holds no twin itself.
    fn std_trait_signature(&mut self, function: &ExprPath) -> Option<TokenStream> {
        let mut owner = function.path.clone();
        let mut method = owner.segments.pop()?;
        let options = Options { rt: quote!(__rt), ..Options::default() };
        let twin = operators::twin_trait(&options, &owner)?;
        let plain = without_arguments(&function.path);
        let name = &owner.segments.last()?.ident;
        let real = match name.to_string().as_str() {
            "Default" => quote!(<u8 as ::core::default::Default>::default),
            _ => {
                let method = &method.ident;
                quote!(<u8 as ::core::convert::#name<u8>>::#method)
            }
        };
        self.agreement.add(quote_spanned!(plain.span()=> __rt::same_function(#real, #plain);));
        method.ident = signature_name(&method.ident);
        Some(quote!(#twin::#method))
    }

    /// The signature of a free function, and the hook of a call whose callee `probe` sees.
    fn free_function(
        &mut self,
        function: &ExprPath,
        probe: &Ident,
        arity: usize,
    ) -> (TokenStream, TokenStream) {
        let span = function.span();
        let turbofish = function.path.segments.last().map(|last| &last.arguments);
        let path = without_arguments(&function.path);
        let text = quote!(#path).to_string();
        let known = self.callees.iter().position(|(known, _)| quote!(#known).to_string() == text);
        let mut alias = callee_name(known.unwrap_or_else(|| {
            self.callees.push((path.clone(), arity));
            self.callees.len() - 1
        }));
        alias.set_span(alias.span().located_at(span));
        let signature = quote_spanned!(span=> #alias::signature #turbofish);
        if self.is_twin_only {
            return (signature, quote_spanned!(span=> callee(#probe)));
        }

        // The twin is found by a type of the function's name. A local function can hide an imported
        // one but not its type, so the function itself is called too, with the same arguments.
        let [found, real] = [(); 2].map(|()| self.probe(span));
        let arguments: Vec<_> = (0..arity).map(|i| format_ident!("__argument{i}")).collect();
        let call = quote_spanned!(span=> __rt::see(#real, #function).0(#(#arguments),*));
        let confirmation = std_function(&path)
            .map(|(_, std)| quote_spanned!(span=> #alias::__confirm(#std, #real, #path);));
        let result = quote_spanned!(span=> __rt::any_of(#found)(#(#arguments),*).0);
        self.agreement.add(quote!({
            #(let #arguments = __rt::any();)*
            unsafe { [#result, #call] };
            #confirmation
        }));
        let signature = quote_spanned!(span=> __rt::see(#found, #signature).0);
        (signature, quote!(free_callee(#probe, #real)))
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Lowered {
        let span = call.method.span();
        let [probe, indexing, taken] = [(); 3].map(|()| self.probe(span));
        let callee = self.hook(quote_spanned!(span=> callee(#probe)));
        let access = Access::Receiver { indexing: indexing.clone(), callee };
        let (receiver, Lowered { witness, tree }) = self.probed_place(&call.receiver, &access);
        self.agreement.method(&call.method, &receiver, &taken);
        let arguments = self.values(&call.args);
        let (witnesses, trees) = split(&arguments);
        let signature = signature_name(&call.method);
        let turbofish = &call.turbofish;
        let call = quote_spanned!(span=> #witness.#signature #turbofish(#(#witnesses),*));
        Lowered {
            witness: quote_spanned!(span=> __rt::method(#probe, #indexing, #taken, #call).0),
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
