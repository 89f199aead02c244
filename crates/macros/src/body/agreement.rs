//! Code that compiles only if rustc resolves a name as the macro has.
//!
//! A macro sees only names. Wherever it takes one to mean something, a check here has rustc confirm
//! that in the function's own scope. None of the checks runs.

use std::collections::BTreeSet;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, Path};

/// The receivers that a `Route` lists, apart from its last.
const EARLIER_RECEIVERS: usize = 5;

#[derive(Default)]
pub struct Agreement {
    /// Checks of macros, variables, variants and functions.
    checks: Vec<TokenStream>,
    /// Checks of method calls, which see a trait with each of `methods`.
    calls: Vec<TokenStream>,
    methods: Vec<Ident>,
    /// The text of each check that is needed only once.
    seen: BTreeSet<String>,
}

impl Agreement {
    pub fn add(&mut self, check: TokenStream) {
        if self.seen.insert(check.to_string()) {
            self.checks.push(check);
        }
    }

    /// Checks that no other method hides the one whose twin a call has found.
    ///
    /// Rust tries a list of receiver types in order. `receiver` is a probe of the first, and `taken`
    /// one of the type that the twin takes. For each type before that, a method of the same name is
    /// called that every type has, which is ambiguous if the type has another.
    pub fn method(&mut self, name: &Ident, receiver: &Ident, taken: &Ident) {
        // Every type takes these by value, so a call never looks past the first receiver.
        if name == "into" || name == "try_into" {
            self.checks.push(quote!(__rt::route(#receiver, #taken);));
            return;
        }
        if !self.methods.contains(name) {
            self.methods.push(name.clone());
        }
        let route = Ident::new("__route", Span::call_site().located_at(name.span()));
        // At one place, rustc reports a receiver that has no route only once.
        let mut receiver = receiver.clone();
        receiver.set_span(receiver.span().located_at(name.span()));
        let earlier = (0..EARLIER_RECEIVERS).map(syn::Index::from);
        self.calls.push(quote_spanned! {name.span()=> {
            let #route = __rt::route(#receiver, #taken);
            #(let __rt::Unhidden = #route.0.#earlier.#name();)*
            let __rt::Unhidden = #route.1.__if_sized().#name();
        }});
    }

    /// Checks that `name` means the last of `declared` with the same hygiene, which is `chosen`.
    pub fn variable(&mut self, name: &Ident, declared: &[(Ident, usize)], chosen: usize) {
        let (names, numbers): (Vec<_>, Vec<_>) = declared.iter().cloned().unzip();
        self.checks.push(quote!({
            #(let #names = __rt::Declaration::<#numbers>;)*
            let __rt::Declaration::<#chosen> = #name;
        }));
    }

    /// Checks that `path` is the variant `Some` of `Option`, or else `None`.
    pub fn variant(&mut self, path: &Path, is_some: bool) {
        let path = without_arguments(path);
        let (this, other) = match is_some {
            true => (quote!(#path(())), quote!(None)),
            false => (quote!(#path), quote!(Some(()))),
        };
        self.add(quote!(match __rt::any() { #this | ::core::option::Option::#other => {} }));
    }

    pub fn finish(self) -> TokenStream {
        let Self { checks, calls, methods, .. } = self;
        if checks.is_empty() && calls.is_empty() {
            return quote!();
        }
        quote!(let _ = || {
            __rt::never();
            #(#checks)*
            {
                // rustc shows this name beside the other method, as the advice.
                #[doc(hidden)]
                trait RenameTheOtherMethodOrPutTheDeviceAttributeOnIt: Sized {
                    #(fn #methods(self) -> __rt::Unhidden { __rt::Unhidden })*
                }
                impl<__T> RenameTheOtherMethodOrPutTheDeviceAttributeOnIt for __T {}
                #(#calls)*
            }
        };)
    }
}

pub fn without_arguments(path: &Path) -> Path {
    let mut path = path.clone();
    path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
    path
}

/// A block that compiles only if the macro, derive or trait at `path` is the one that `rt::expected` has
/// under that name. rustc calls an import ambiguous if a glob hides another item of its name.
pub fn same_item(rt: &TokenStream, path: &Path) -> TokenStream {
    let name = &path.segments.last().expect("a path has a segment").ident;
    // `core::panic!` is another macro than `std::panic!`, but means the same.
    if path.to_token_stream().to_string().trim_start_matches(":: ") == "core :: panic" {
        return quote!();
    }
    let alias = path.get_ident().is_none().then(|| quote!(use #path;));
    let hidden = quote_spanned!(path.span()=> use #name as _;);
    quote!({ #alias { use #rt::expected::#name::*; #hidden } })
}
