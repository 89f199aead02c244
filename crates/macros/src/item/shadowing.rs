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
use crate::generics::{arguments, mentions, mirrored, substitute};
use crate::operators::operand;
use crate::signature::{generated, signature_name};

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

/// The methods of std's trait `name` that a witness has in scope. Those of the second list are
/// generic, or exist only for some types.
fn std_methods(name: &str) -> (&'static str, &'static str) {
    match name {
        "AsMut" => ("as_mut", ""),
        "AsRef" => ("as_ref", ""),
        "Clone" => ("clone", ""),
        "Default" => ("default", ""),
        "ExactSizeIterator" => ("len", ""),
        "From" => ("from", ""),
        "Into" => ("into", ""),
        "IntoIterator" => ("into_iter", ""),
        "Ord" => ("cmp max min clamp", ""),
        "PartialOrd" => ("partial_cmp lt le gt ge", ""),
        "TryFrom" => ("try_from", ""),
        "TryInto" => ("try_into", ""),
        "DoubleEndedIterator" => ("", "next_back nth_back try_rfold rfold rfind"),
        "Extend" => ("", "extend"),
        "Iterator" => (
            "",
            "next size_hint count last nth step_by chain zip map for_each filter filter_map \
             enumerate peekable skip_while take_while map_while skip take scan flat_map flatten \
             fuse inspect by_ref collect partition try_fold try_for_each fold reduce all any find \
             find_map position rposition max min max_by_key max_by min_by_key min_by rev unzip \
             copied cloned cycle sum product is_sorted is_sorted_by is_sorted_by_key cmp \
             partial_cmp lt le gt ge",
        ),
        _ => ("", ""),
    }
}

/// An item that compiles only if each method of std's trait at `path` that `ty` hides with one of
/// its own has a twin.
pub fn check_std_trait(
    options: &Options,
    generics: &Generics,
    ty: &Type,
    path: &Path,
) -> TokenStream {
    let rt = &options.rt;
    let generated = generated();
    let last = path.segments.last().expect("a path has a segment");
    let (name, arguments) = (&last.ident, &last.arguments);
    let std = format_ident!("Std{name}");
    let twin = format_ident!("{name}Methods");
    let any = any_instance(ty, generics);
    let checks = std_methods(&name.to_string()).0.split_whitespace().map(|method| {
        let method = format_ident!("{method}");
        let signature = signature_name(&method);
        quote_spanned! {ty.span()=> #rt::unhidden((
            #rt::Pair(<#ty as #rt::traits::#std #arguments>::#method, <#any>::#method).__verdict(),
            #rt::Pair(<#ty as #rt::traits::#twin #arguments>::#signature, <#any>::#signature).__verdict(),
        ));}
    });
    let checks: TokenStream = checks.collect();
    if checks.is_empty() {
        return checks;
    }
    let generics = mirrored(options, generics);
    let (params, _, bounds) = generics.split_for_impl();
    let check = quote!(fn check #params(_: &#ty) #bounds { use #rt::{Verdict as _, traits::#twin as _}; #checks });
    substitute(quote!(#generated const _: () = { #check };), "Self", &ty.to_token_stream())
}

/// The same for all the methods that come with `item`, an `impl` of that trait.
pub fn check_std_impl(options: &Options, item: &mut ItemImpl, path: &Path) -> TokenStream {
    let rt = &options.rt;
    let ty = (*item.self_ty).clone();
    let mut checks = check_std_trait(options, &item.generics, &ty, path);
    let name = path.segments.last().expect("a path has a segment").ident.to_string();
    if let (Some(prefix), Some(source)) = (name.strip_suffix("From"), operand(path)) {
        let into = format_ident!("{prefix}Into");
        let source = substitute(source.to_token_stream(), "Self", &ty.to_token_stream());
        let generics = substitute_in(&item.generics, &ty);
        checks.extend(check_std_trait(
            options,
            &generics,
            &parse_quote!(#source),
            &parse_quote!(#into<#ty>),
        ));
    }
    let methods: Vec<_> =
        std_methods(&name).1.split_whitespace().map(|method| format_ident!("{method}")).collect();
    if !methods.is_empty() {
        let signatures = methods.iter().map(signature_name);
        let arguments = switch(options, item, path);
        checks.extend(quote!(#rt::no_own_methods! { [#(#methods or #signatures),*] #arguments }));
        let is_sized = !mentions(arguments.clone(), "Sized");
        if name == "Iterator" && matches!(ty, Type::Path(_)) && is_sized {
            checks.extend(quote!(#rt::no_own_methods! { @equality #arguments }));
        }
    }
    checks
}

/// `generics`, with `ty` for `Self`.
fn substitute_in(generics: &Generics, ty: &Type) -> Generics {
    let with_type = |tokens| substitute(tokens, "Self", &ty.to_token_stream());
    let params = with_type(generics.to_token_stream());
    let bounds = with_type(generics.where_clause.to_token_stream());
    Generics { where_clause: parse_quote!(#bounds), ..parse_quote!(#params) }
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
            ($($arguments:tt)*) => { #rt::no_own_methods! { [#(#methods),*] $($arguments)* } };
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
