//! Refuses a type's own method that hides the method of a trait with twins.
//!
//! If the type's own has no twin, CPUs would run it while the witness found the trait's twin.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Generics, Ident, ItemImpl, ItemTrait, Path, Type, Visibility, parse_quote};

use crate::Options;
use crate::body::agreement::without_arguments;
use crate::generics::{arguments, mentions, substitute};
use crate::signature::generated;

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

/// `ty` with `_` for its generic arguments, so that a path through it finds the methods of every
/// instantiation. Users cannot add methods to arrays, tuples, references or `Option`.
fn any_instance(ty: &Type, generics: &Generics) -> Type {
    struct Blank(Vec<String>);
    impl VisitMut for Blank {
        fn visit_generic_argument_mut(&mut self, argument: &mut syn::GenericArgument) {
            if self.0.iter().any(|param| mentions(argument.to_token_stream(), param)) {
                *argument = parse_quote!(_);
            }
        }
    }
    let mut ty = ty.clone();
    if let Type::Path(path) = &mut ty
        && path.path.segments.last().is_some_and(|last| last.ident != "Option")
    {
        let params = arguments(generics).into_iter().map(Ident::to_string);
        visit_mut::visit_type_path_mut(&mut Blank(params.collect()), path);
    }
    ty
}

/// An item that compiles only if `ty::method` is that of the trait at `path`, which is std's and
/// has no generic method. `owner` is what `Self` stands for in `generics`.
pub fn check_std(
    options: &Options,
    generics: &Generics,
    owner: &Type,
    ty: &Type,
    path: &TokenStream,
    method: &str,
) -> TokenStream {
    let rt = &options.rt;
    let generated = generated();
    let method = format_ident!("{method}");
    let (params, _, bounds) = generics.split_for_impl();
    let any = any_instance(ty, generics);
    let check =
        quote_spanned!(ty.span()=> #rt::same_method(<#ty as #path>::#method, <#any>::#method););
    let item = quote!(#generated const _: () = { fn check #params() #bounds { #check } };);
    substitute(item, "Self", &owner.to_token_stream())
}

/// Makes `item` conditional on a switch that is always on. Returns the arguments with which the
/// macro `no_own_methods!` checks its type, in a function for which the switch is off.
///
/// There the trait's methods are out of the way, so a path such as `Type::method` finds either the
/// type's own method or a constant of that name that all types have. No generic method needs to be
/// instantiated for that.
pub fn switch(options: &Options, item: &mut ItemImpl, path: &Path) -> TokenStream {
    let rt = &options.rt;
    let last_name = |path: &Path| path.segments.last().map(|last| last.ident.to_string());
    let ty = &*item.self_ty;
    // All impls of one trait for one type share a switch.
    let key =
        hash((last_name(path), if let Type::Path(ty) = ty { last_name(&ty.path) } else { None }));
    let any = any_instance(ty, &item.generics);
    let params = &item.generics.params;
    let bounds = item.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let arguments = quote!(#key, #ty, #any, [#params] [#(#bounds,)*]);
    let arguments = substitute(arguments, "Self", &ty.to_token_stream());
    let is_on = parse_quote!(<#rt::Switch<#key> as #rt::State>::Is: #rt::IsOn);
    item.generics.make_where_clause().predicates.push(is_on);
    arguments
}

/// A macro that checks a type for the trait's `methods`, which only the trait knows. It has the
/// trait's name, so that it is in scope wherever the trait is.
pub fn checking_macro(options: &Options, item: &ItemTrait, methods: &[Ident]) -> TokenStream {
    let rt = &options.rt;
    let ItemTrait { vis, ident: name, .. } = item;
    let generated = generated();
    let place = name.span().unwrap();
    let unique =
        format_ident!("__check_{name}_{:x}", hash((place.file(), place.line(), place.column())));
    let export = matches!(vis, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    quote! {
        #generated #export
        macro_rules! #unique {
            ($($arguments:tt)*) => { #rt::no_own_methods! { [#(#methods)*] $($arguments)* } };
        }

        #generated
        #vis use #unique as #name;
    }
}

/// The use of that macro beside an `impl`.
pub fn check(options: &Options, item: &mut ItemImpl, path: &Path) -> TokenStream {
    let name = without_arguments(path);
    let arguments = switch(options, item, path);
    quote!(#name! { #arguments })
}
