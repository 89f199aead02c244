//! Structs and enums.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Error, Fields, Generics, Ident, ItemEnum, ItemStruct, Path, Token, parse_quote,
};

use super::shadowing;
use crate::Options;
use crate::body::agreement::same_macro;
use crate::body::field_name;
use crate::signature::generated;

pub fn structure(options: &Options, item: &ItemStruct) -> syn::Result<TokenStream> {
    let (rt, name, generated) = (&options.rt, &item.ident, generated());
    let (params, arguments, bounds) = item.generics.split_for_impl();
    let members: Vec<_> = item.fields.members().collect();
    let names = members.iter().map(field_name);
    let lift_bounds = with_fields(item, &quote!(#rt::Lift)).where_clause;
    let derived = derived_twins(options, item)?;
    let refusals =
        [refuse_impl(name, &item.generics, "Drop"), refuse_impl(name, &item.generics, "Deref")];
    Ok(quote! {
        #item
        #derived

        #generated
        unsafe impl #params #rt::Struct for #name #arguments #bounds {}

        #(#refusals)*

        #generated
        unsafe impl #params #rt::Lift for #name #arguments #lift_bounds {
            #[inline]
            fn lift(&self) -> #rt::Value {
                #rt::Value::structure([#((#names, #rt::Lift::lift(&self.#members))),*])
            }
        }
    })
}

/// An item that conflicts with the type's `impl` of a trait of `core::ops` that the tracer would
/// not see run.
pub fn refuse_impl(name: &Ident, generics: &Generics, refused: &str) -> TokenStream {
    let generated = generated();
    let (params, arguments, bounds) = generics.split_for_impl();
    let advice = format_ident!("ATypeOfDeviceCodeCannotImplement{refused}");
    let refused = format_ident!("{refused}");
    quote!(#generated const _: () = {
        trait #advice {}
        impl<T: ::core::ops::#refused> #advice for T {}
        impl #params #advice for #name #arguments #bounds {}
    };)
}

/// The twin of a derived `Default`, with a check that the type has no `default` of its own.
fn derived_default(options: &Options, name: &Ident, mut generics: Generics) -> TokenStream {
    let rt = &options.rt;
    let generated = generated();
    generics.make_where_clause().predicates.push(parse_quote!(Self: ::core::default::Default));
    let (params, arguments, bounds) = generics.split_for_impl();
    let ty = parse_quote!(#name #arguments);
    let std = quote!(::core::default::Default);
    let check = shadowing::check_std(options, &generics, &ty, &ty, &std, "default");
    quote!(#generated unsafe impl #params #rt::methods::DefaultMethods for #ty #bounds {} #check)
}

/// Checks that the derived comparisons are std's, whose meaning their twins assume.
fn std_derives(options: &Options, attrs: &[Attribute]) -> TokenStream {
    let generated = generated();
    let paths = ["PartialEq", "PartialOrd"].into_iter().filter_map(|name| derive(attrs, name));
    let checks = paths.map(|path| same_macro(&options.rt, &path));
    quote!(#generated const _: () = { #(#checks)* };)
}

/// The struct's generics, with a bound on each field.
fn with_fields(item: &ItemStruct, bound: &TokenStream) -> Generics {
    let mut generics = item.generics.clone();
    for ty in item.fields.iter().map(|field| &field.ty) {
        // The binder stops rustc from refusing a bound that is false for every instantiation.
        generics.make_where_clause().predicates.push(parse_quote!(for<'__any> #ty: #bound));
    }
    generics
}

/// The twins of a derived `PartialEq` and `Default`.
fn derived_twins(options: &Options, item: &ItemStruct) -> syn::Result<TokenStream> {
    let rt = &options.rt;
    let name = &item.ident;
    let mut twins = std_derives(options, &item.attrs);
    if derives(&item.attrs, "PartialEq") {
        let (generics, members) =
            (with_fields(item, &quote!(::core::cmp::PartialEq)), item.fields.members());
        let (params, arguments, bounds) = generics.split_for_impl();
        let equality = parse_quote! {
            impl #params PartialEq for #name #arguments #bounds {
                fn eq(&self, other: &Self) -> bool {
                    true #(&& self.#members == other.#members)*
                }
            }
        };
        twins.extend(super::traits::implementation(
            &Options { twins_only: true, ..options.clone() },
            equality,
        )?);
    }
    if derives(&item.attrs, "Default") {
        let generics = with_fields(item, &quote!(#rt::methods::DefaultMethods));
        twins.extend(derived_default(options, name, generics));
    }
    Ok(twins)
}

/// In device code a variant is its discriminant.
pub fn enumeration(options: &Options, item: &ItemEnum) -> syn::Result<TokenStream> {
    if let Some(variant) =
        item.variants.iter().find(|variant| !matches!(variant.fields, Fields::Unit))
    {
        let message =
            "an enum in device code cannot have fields; use `Option`, or a struct with a tag";
        return Err(Error::new_spanned(&variant.fields, message));
    }
    let (rt, name, generated) = (&options.rt, &item.ident, generated());
    let variants: Vec<_> = item.variants.iter().map(|variant| &variant.ident).collect();
    // Only a derived comparison is known to be that of the discriminants.
    let ops = [("PartialEq", &["Eq"][..]), ("PartialOrd", &["Lt", "Le", "Gt", "Ge"])];
    let ops = ops
        .iter()
        .filter(|ops| derives(&item.attrs, ops.0))
        .flat_map(|ops| ops.1)
        .map(|op| format_ident!("{op}"));
    let default = derives(&item.attrs, "Default")
        .then(|| derived_default(options, name, Generics::default()));
    let checks = [std_derives(options, &item.attrs), refuse_impl(name, &item.generics, "Deref")];
    let element = crate::element::enumeration(options, item, derives(&item.attrs, "Element"));
    Ok(quote! {
        #item
        #element

        #generated
        unsafe impl #rt::Discrete for #name {
            fn number(&self) -> i128 {
                match *self { #(Self::#variants => Self::#variants as i128,)* }
            }
        }

        #generated
        unsafe impl #rt::Lift for #name {
            fn lift(&self) -> #rt::Value {
                #rt::variant(#rt::Discrete::number(self), &[#(Self::#variants as i128),*])
            }
        }

        #generated
        impl #rt::Printable for #name {
            type Plain = Self;

            fn decode(bits: u64) -> Self {
                let mut all = [#(Self::#variants),*].into_iter();
                let first = all.next().expect("a value of this type exists");
                all.find(|variant| #rt::Discrete::number(variant) as u64 == bits).unwrap_or(first)
            }
        }

        #(
            #generated
            unsafe impl #rt::Op<#rt::op::#ops, Self> for #name {
                fn hook() -> #rt::Hook {
                    <i64 as #rt::Op<#rt::op::#ops, i64>>::hook()
                }
            }
        )*

        #default
        #(#checks)*
    })
}

fn derives(attrs: &[Attribute], name: &str) -> bool {
    derive(attrs, name).is_some()
}

/// The path of the derive with this name.
fn derive(attrs: &[Attribute], name: &str) -> Option<Path> {
    let lists = attrs.iter().filter(|attr| attr.path().is_ident("derive"));
    let lists = lists
        .flat_map(|attr| attr.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated));
    lists.flatten().find(|path| path.segments.last().is_some_and(|last| last.ident == name))
}
