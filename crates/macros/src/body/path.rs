//! Paths: constants, variants, and functions with their signatures.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{ExprPath, Ident, Path};

use super::agreement::{same_item, without_arguments};
use super::expr::is_option;
use super::{Lowered, Lowering, gate};
use crate::signature::signature_name;
use crate::{Options, std_traits};

/// std's functions that have twins: module, name, and any arguments that instantiate it.
const STD_FUNCTIONS: [(&str, &str, &str); 29] = [
    ("array", "from_fn", "u8, 0, fn(usize) -> u8"),
    ("array", "repeat", "u8, 0"),
    ("cmp", "max", "u8"),
    ("cmp", "max_by", "u8, fn(&u8, &u8) -> ::core::cmp::Ordering"),
    ("cmp", "max_by_key", "u8, fn(&u8) -> u8, u8"),
    ("cmp", "min", "u8"),
    ("cmp", "min_by", "u8, fn(&u8, &u8) -> ::core::cmp::Ordering"),
    ("cmp", "min_by_key", "u8, fn(&u8) -> u8, u8"),
    ("convert", "identity", "u8"),
    ("hint", "black_box", "u8"),
    ("hint", "cold_path", ""),
    ("iter", "chain", "[u8; 0], [u8; 0]"),
    ("iter", "empty", "u8"),
    ("iter", "from_fn", "u8, fn() -> ::core::option::Option<u8>"),
    ("iter", "once", "u8"),
    ("iter", "once_with", "u8, fn() -> u8"),
    ("iter", "repeat", "u8"),
    ("iter", "repeat_n", "u8"),
    ("iter", "repeat_with", "u8, fn() -> u8"),
    ("iter", "successors", "u8, fn(&u8) -> ::core::option::Option<u8>"),
    ("iter", "zip", "[u8; 0], [u8; 0]"),
    ("mem", "align_of", "u8"),
    ("mem", "drop", "u8"),
    ("mem", "replace", "u8"),
    ("mem", "size_of", "u8"),
    ("mem", "swap", "u8"),
    ("mem", "take", "u8"),
    ("slice", "from_mut", "u8"),
    ("slice", "from_ref", "u8"),
];

/// By Rust's naming conventions, whether this is a type or a constant.
pub fn is_capitalised(name: &Ident) -> bool {
    name.unraw().to_string().trim_start_matches('_').starts_with(char::is_uppercase)
}

pub fn last_name(path: &Path) -> String {
    path.segments.last().map(|last| last.ident.unraw().to_string()).unwrap_or_default()
}

/// Whether `path`, which is capitalised, is not named as only constants are.
pub fn may_be_a_variant(path: &Path) -> bool {
    !last_name(path).contains('_')
}

fn is_type(name: &Ident) -> bool {
    const PRIMITIVES: [&str; 17] = [
        "bool", "char", "str", "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64",
        "isize", "f16", "bf16", "f32", "f64",
    ];
    is_capitalised(name) || PRIMITIVES.iter().any(|primitive| name == primitive)
}

/// Whether `path` names an item of a type or a trait.
pub fn is_associated(path: &ExprPath) -> bool {
    let names: Vec<_> = path.path.segments.iter().map(|segment| &segment.ident).collect();
    match names[..] {
        _ if path.qself.is_some() => true,
        // `std::f32` is a module.
        [root, _, _] if root == "std" || root == "core" => false,
        [.., owner, _] => is_type(owner),
        _ => false,
    }
}

/// A free function that a body names.
pub struct Callee {
    pub path: Path,
    /// The type that holds its signature if it has no twin of its own.
    pub fallback: TokenStream,
    is_imported_at_mentions: bool,
}

impl Callee {
    /// The import that hides the fallback if the function has a twin, unless each mention has its own.
    pub fn import(&self, index: usize) -> Option<TokenStream> {
        if self.is_imported_at_mentions {
            return None;
        }
        let path = &self.path;
        let mut alias = callee_name(index);
        alias.set_span(path.segments.last()?.ident.span());
        // In the edition 2015 an import starts at the crate's root, where the path could mean another
        // function. There the first of these fails.
        Some(quote_spanned!(path.span()=> use __rt as _; use #path as #alias;))
    }
}

/// One mention of a free function.
///
/// A single name may be a misspelt variable or function, which the twin must not report again. An
/// import fails only if its name is neither a type nor a value. So the one that looks for the type
/// stands beside a value of that name, and the one that looks for the value beside a type.
#[derive(Clone)]
pub struct FreeFunction {
    path: ExprPath,
    /// The local name of the type that holds its signature.
    holder: Ident,
    /// The name to import here, if the path is only that.
    name: Option<Ident>,
}

impl FreeFunction {
    /// An item of the type that holds its signature.
    pub fn member(&self, member: TokenStream) -> TokenStream {
        let span = self.path.span();
        let holder = &self.holder;
        match &self.name {
            Some(name) => quote_spanned! {span=>
                ({ use __rt::unknown_name as #name; use #name as #holder; #holder::#member })
            },
            None => quote_spanned!(span=> #holder::#member),
        }
    }

    /// The function itself, after `borrow`, which is `&` or nothing.
    pub fn value(&self, borrow: TokenStream) -> TokenStream {
        let path = &self.path;
        let turbofish = path.path.segments.last().map(|last| &last.arguments);
        // The import of a longer path has brought the function too, and has reported any error.
        let mut imported = self.holder.clone();
        imported.set_span(path.span());
        match &self.name {
            Some(name) => quote_spanned! {path.span()=>
                ({ use __rt::Off as #name; use #name as __function; #borrow __function #turbofish })
            },
            None => quote!(#borrow #imported #turbofish),
        }
    }
}

/// The local name of the type that holds the signature of a free function.
pub fn callee_name(index: usize) -> Ident {
    format_ident!("__Callee{index}")
}

/// A trait with each of these signatures, whose bound no type meets. Where a type lacks one of
/// them, rustc then gives the bound's message, and not only "not found". For a reference it
/// shows only the trait's name.
pub fn advice(signatures: &BTreeSet<String>) -> TokenStream {
    if signatures.is_empty() {
        return quote!();
    }
    let names = signatures.iter().map(|name| format_ident!("{name}"));
    quote! {
        trait OnlyAMethodOfADeviceImplCanBeCalled { #(fn #names(&self) {})* }
        impl<__T> OnlyAMethodOfADeviceImplCanBeCalled for __T
        where
            __T: __rt::DeviceMethod + ?::core::marker::Sized,
        {}
    }
}

/// How a function's twin is found.
pub struct Route {
    /// The function that takes a probe for each argument.
    pub signature: TokenStream,
    pub free: Option<FreeFunction>,
    /// A probe for the function itself, if that is free and CPUs call it.
    pub real: Option<Ident>,
}

/// The most fields of a constructor that the twin can take as a function.
const MAX_CONSTRUCTOR_FIELDS: usize = 10;

impl Lowering {
    /// Whether `path` could be a variant under another name, as it does not follow a type.
    pub(super) fn may_be_renamed(&self, path: &Path) -> bool {
        let follows_type =
            path.segments.iter().rev().nth(1).is_some_and(|owner| is_type(&owner.ident));
        !self.is_twin_only && !follows_type && !path.is_ident("Self")
    }

    /// The hook that finds the variant at `path`, unless its name tells. `probe` has its type, and
    /// `arity` is the number of its fields if they are positional.
    pub(super) fn imported_variant(
        &mut self,
        path: &Path,
        arity: Option<usize>,
        probe: &Ident,
    ) -> Option<usize> {
        let span = path.span();
        let search = match arity {
            _ if !self.may_be_renamed(path) => return None,
            Some(..=MAX_CONSTRUCTOR_FIELDS) => {
                quote_spanned!(span=> (&&#probe).__constructed_by(&#path))
            }
            _ => {
                quote!(unsafe { (&&#probe).__matched_by(|__value| match __value { #path { .. } => true, _ => false }) })
            }
        };
        Some(self.hook(quote_spanned!(span=> push(#search))))
    }

    /// A path as a value.
    pub(super) fn path(&mut self, path: &ExprPath) -> Lowered {
        let span = path.span();
        if is_option(&path.path, "None") {
            self.agreement.variant(&path.path, false);
            let witness = quote_spanned!(span=> __rt::option(#path));
            return Lowered { witness, tree: quote!(__E::Option(None)) };
        }
        if let Some(local) = self.local(path) {
            return local;
        }
        let last = &path.path.segments.last().expect("a path has a segment").ident;
        if !is_capitalised(last) && !self.generics.contains(last) {
            return self.function_value(path);
        }
        if !may_be_a_variant(&path.path) {
            return self.constant(path);
        }
        let probe = self.probe(span);
        let gate = gate(span);
        let typed = quote_spanned!(span=> #gate.see(#probe, #path).0);
        let hook = self.hook(quote_spanned!(span=> push((&&#probe).__value(&(#path)))));
        Lowered { witness: typed, tree: quote!(__E::Constant(#hook)) }
    }

    /// A function as a value, or a constant of a module whose name has no capital.
    fn function_value(&mut self, path: &ExprPath) -> Lowered {
        let span = path.span();
        let Route { signature, free, real } = self.route(path, 0, false);
        let kind = match &free {
            Some(free) => free.member(quote_spanned!(span=> __KIND)),
            None => quote!(__rt::IsFunction),
        };
        let [value, borrowed] = [quote!(), quote_spanned!(span=> &)].map(|borrow| match &free {
            Some(free) => free.value(borrow),
            None => quote!(#borrow #path),
        });
        let gate = gate(span);
        let probe = self.probe(span);
        let real = real.unwrap_or_else(|| self.probe(span));
        let hook = self.hook(quote_spanned!(span=> named(#probe, #real, #borrowed)));
        let function = quote_spanned!(span=> #gate.see(#real, #value).0);
        Lowered {
            witness: quote_spanned!(span=> __rt::named(#probe, #kind, #function, #signature).0),
            tree: super::at(span, quote!(__E::Constant(#hook))),
        }
    }

    /// The way to the twin of `function`. The last argument tells `iter::from_fn` from that of
    /// `array`, if only their common name is written.
    pub(super) fn route(
        &mut self,
        function: &ExprPath,
        arity: usize,
        takes_no_index: bool,
    ) -> Route {
        if is_associated(function) {
            let signature = self.std_trait_signature(function).unwrap_or_else(|| {
                let mut path = function.clone();
                let last = path.path.segments.last_mut().expect("a path has a segment");
                last.ident = signature_name(&last.ident);
                self.methods.insert(last.ident.to_string());
                path.into_token_stream()
            });
            return Route { signature, free: None, real: None };
        }
        let span = function.span();
        let path = without_arguments(&function.path);
        let std = std_function(&path, takes_no_index);
        let fallback = match &std {
            Some((holder, _)) => holder.clone(),
            None => quote!(__rt::NoTwin<(), #arity>),
        };
        let name = path.get_ident().filter(|_| !self.is_twin_only).cloned();
        let text = quote!(#path #fallback).to_string();
        let is_it =
            |Callee { path, fallback, .. }: &Callee| quote!(#path #fallback).to_string() == text;
        let index = self.callees.iter().position(is_it).unwrap_or_else(|| {
            let is_imported_at_mentions = name.is_some();
            self.callees.push(Callee { path: path.clone(), fallback, is_imported_at_mentions });
            self.callees.len() - 1
        });
        let mut holder = callee_name(index);
        holder.set_span(holder.span().located_at(span));
        let free = FreeFunction { path: function.clone(), holder, name };
        let real = (!self.is_twin_only).then(|| self.probe(span));
        if let Some(((_, std), real)) = std.zip(real.as_ref()) {
            let confirm = free.member(quote_spanned!(span=> __confirm));
            let bare = ExprPath { path, ..function.clone() };
            let value = FreeFunction { path: bare, ..free.clone() }.value(quote!());
            self.confirmations.push(quote_spanned!(span=> #confirm(#std, #real, #value);));
        }
        let turbofish = function.path.segments.last().map(|last| &last.arguments);
        let signature = free.member(quote_spanned!(span=> signature #turbofish));
        Route { signature, free: Some(free), real }
    }

    /// The signature of a function such as `Default::default`, whose trait holds no twin itself.
    fn std_trait_signature(&mut self, function: &ExprPath) -> Option<TokenStream> {
        let mut owner = function.path.clone();
        let mut method = owner.segments.pop()?;
        owner.segments.pop_punct();
        let options = Options { rt: quote!(__rt), ..Options::default() };
        let twin = std_traits::twin_of_any(&options, &owner)?;
        self.agreement.add(same_item(&options.rt, &without_arguments(&owner)));
        method.ident = signature_name(&method.ident);
        Some(match &function.qself {
            Some(syn::QSelf { ty, .. }) => quote!(<#ty as #twin>::#method),
            None => quote!(#twin::#method),
        })
    }
}

/// If `path` may be one of std's functions that have twins: what holds the twin, and the function.
fn std_function(path: &Path, takes_no_index: bool) -> Option<(TokenStream, TokenStream)> {
    let name = last_name(path);
    let written = path.segments.iter().rev().nth(1).map(|module| module.ident.to_string());
    let is_meant = |module: &str| match &written {
        Some(written) => written == module,
        None => module != "array" || name == "from_fn" && !takes_no_index,
    };
    let (module, name, generics) =
        STD_FUNCTIONS.into_iter().find(|known| known.1 == name && is_meant(known.0))?;
    let [module, name] = [module, name].map(|text| format_ident!("{text}"));
    let generics: TokenStream = generics.parse().expect("the table holds Rust");
    Some((quote!(__rt::functions::#module::#name), quote!(::core::#module::#name::<#generics>)))
}
