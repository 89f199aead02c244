//! The twins of std's derives.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Path, Token, parse_quote};

use super::data::{Case, Data};
use super::{shadowing, traits};
use crate::Options;
use crate::body::agreement::same_item;
use crate::signature::generated;

/// The path of the derive with this name.
pub fn derive(attrs: &[Attribute], name: &str) -> Option<Path> {
    let lists = attrs.iter().filter(|attr| attr.path().is_ident("derive"));
    let lists = lists
        .flat_map(|attr| attr.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated));
    lists.flatten().find(|path| path.segments.last().is_some_and(|last| last.ident == name))
}

pub fn twins(options: &Options, data: &Data) -> syn::Result<TokenStream> {
    let generated = generated();
    let mut twins = TokenStream::new();
    for name in ["Clone", "Default", "PartialEq", "PartialOrd", "Ord"] {
        let Some(path) = derive(data.attrs, name) else { continue };
        twins.extend(twin(options, data, name)?);
        // The host computes a default, whichever derive has written it.
        if name != "Default" {
            let is_std = same_item(&options.rt, &path);
            twins.extend(quote!(#generated const _: () = #is_std;));
        }
    }
    Ok(twins)
}

/// The `impl` of the twin trait of std's trait `name`.
fn twin(options: &Options, data: &Data, name: &str) -> syn::Result<TokenStream> {
    let rt = &options.rt;
    let twin_trait = format_ident!("{name}Methods");
    let twin_trait = quote!(#rt::traits::#twin_trait);
    let is_copied = name == "Clone" && derive(data.attrs, "Copy").is_some();
    let (own_bounds, methods) = match name {
        _ if is_copied => (
            quote!(::core::marker::Copy),
            quote!(
                fn clone(&self) -> Self {
                    *self
                }
            ),
        ),
        "Clone" => (quote!(), clone(options, data)),
        "Default" => (quote!(#rt::Lift), quote!()),
        "PartialEq" => (quote!(), equality(options, data)),
        "PartialOrd" => (quote!(#rt::traits::PartialEqMethods), order(options, data, false)),
        _ => (quote!(#rt::traits::PartialOrdMethods), order(options, data, true)),
    };
    let mut generics =
        if is_copied { data.generics.clone() } else { data.with_fields(&twin_trait) };
    let std = format_ident!("Std{name}");
    let bound = parse_quote!(for<'__any> Self: #rt::traits::#std + #own_bounds);
    generics.make_where_clause().predicates.push(bound);
    let ty = data.ty();
    let (params, _, bounds) = generics.split_for_impl();
    let item = parse_quote!(unsafe impl #params #twin_trait for #ty #bounds { #methods });
    let twins_only = Options { twins_only: true, ..options.clone() };
    let parent = super::header(options, &item);
    let twin = traits::twins_of_methods(&twins_only, item, &parent)?;
    let name = format_ident!("{name}");
    let check = shadowing::check_std_trait(options, &generics, &ty, &parse_quote!(#name));
    Ok(quote!(#twin #check))
}

fn clone(options: &Options, data: &Data) -> TokenStream {
    let rt = &options.rt;
    let arms = data.cases.iter().map(|case| {
        let Case { path, members, .. } = case;
        let (pattern, fields) = case.pattern("own");
        quote!(#pattern => #path { #(#members: #rt::traits::CloneMethods::clone(#fields)),* })
    });
    quote!(fn clone(&self) -> Self { match self { #(#arms,)* } })
}

/// An arm for each case, for two values that are both of it. `compare` gets their fields.
fn pairs(
    data: &Data,
    compare: impl Fn(&[syn::Ident], &[syn::Ident]) -> TokenStream,
) -> TokenStream {
    let arms = data.cases.iter().filter(|case| !case.members.is_empty()).map(|case| {
        let (own, own_fields) = case.pattern("own");
        let (other, other_fields) = case.pattern("other");
        let body = compare(&own_fields, &other_fields);
        quote!((#own, #other) => #body,)
    });
    quote!(#(#arms)*)
}

/// The number by which `value`'s variant is ordered.
fn rank(options: &Options, data: &Data, value: TokenStream) -> TokenStream {
    let rt = &options.rt;
    if data.is_a_number {
        return quote!(#rt::as_number(#value));
    }
    let arms = data
        .cases
        .iter()
        .map(|Case { path, discriminant, .. }| quote!(#path { .. } => const { #discriminant }));
    quote!((match #value { #(#arms,)* }))
}

fn equality(options: &Options, data: &Data) -> TokenStream {
    let arms = pairs(data, |own, other| quote!(#(*#own == *#other)&&*));
    let [own, other] = [quote!(self), quote!(other)].map(|value| rank(options, data, value));
    quote!(fn eq(&self, other: &Self) -> bool { match (self, other) { #arms _ => #own == #other } })
}

fn order(options: &Options, data: &Data, is_total: bool) -> TokenStream {
    let rt = &options.rt;
    let ordering = quote!(::core::cmp::Ordering);
    let (name, compare, output, equal) = match is_total {
        true => (quote!(cmp), quote!(OrdMethods), ordering.clone(), quote!(#ordering::Equal)),
        false => (
            quote!(partial_cmp),
            quote!(PartialOrdMethods),
            quote!(::core::option::Option<#ordering>),
            quote!(::core::option::Option::Some(#ordering::Equal)),
        ),
    };
    let compare = quote!(#rt::traits::#compare::#name);
    let arms = pairs(data, |own, other| {
        let mut orders = own.iter().zip(other).rev().map(|(a, b)| quote!(#compare(#a, #b)));
        let last = orders.next().expect("the case has fields");
        orders
            .fold(last, |rest, order| quote!(match #order { #equal => #rest, __order => __order }))
    });
    let [own, other] = [quote!(self), quote!(other)].map(|value| rank(options, data, value));
    let operators = (data.is_a_number && !is_total).then(|| {
        quote! {
            fn lt(&self, other: &Self) -> bool { #own < #other }
            fn le(&self, other: &Self) -> bool { #own <= #other }
            fn gt(&self, other: &Self) -> bool { #own > #other }
            fn ge(&self, other: &Self) -> bool { #own >= #other }
        }
    });
    quote! {
        fn #name(&self, other: &Self) -> #output {
            match (self, other) { #arms _ => #compare(&#own, &#other) }
        }
        #operators
    }
}
