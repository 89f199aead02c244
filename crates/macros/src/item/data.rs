//! Structs and enums.

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Fields, ItemEnum, ItemStruct, Path, Token, parse_quote};

use crate::Options;
use crate::body::field_name;
use crate::signature::generated;

pub fn structure(options: &Options, item: &ItemStruct) -> TokenStream {
    let (rt, name, generated) = (&options.rt, &item.ident, generated());
    let (params, arguments, bounds) = item.generics.split_for_impl();
    let members: Vec<_> = item.fields.members().collect();
    let names = members.iter().map(field_name);
    // The binder stops rustc from refusing a bound that is false for every instantiation.
    let mut lift = item.generics.clone();
    for ty in item.fields.iter().map(|field| &field.ty) {
        lift.make_where_clause().predicates.push(parse_quote!(for<'__any> #ty: #rt::Lift));
    }
    let lift_bounds = &lift.where_clause;
    quote! {
        #item

        #generated
        impl #params #rt::Struct for #name #arguments #bounds {}

        #generated
        impl #params #rt::Lift for #name #arguments #lift_bounds {
            #[inline]
            fn lift(&self) -> #rt::Value {
                #rt::Value::structure([#((#names, #rt::Lift::lift(&self.#members))),*])
            }
        }
    }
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
    let equality = derives(&item.attrs, "PartialEq").then(|| {
        quote! {
            #generated
            impl #rt::Op<#rt::op::Eq, Self> for #name {
                fn hook() -> #rt::Hook {
                    <i64 as #rt::Op<#rt::op::Eq, i64>>::hook()
                }
            }
        }
    });
    Ok(quote! {
        #item

        #generated
        impl #rt::Discrete for #name {
            fn number(&self) -> i128 {
                match *self { #(Self::#variants => Self::#variants as i128,)* }
            }
        }

        #generated
        impl #rt::Lift for #name {
            fn lift(&self) -> #rt::Value {
                #rt::variant(#rt::Discrete::number(self), &[#(Self::#variants as i128),*])
            }
        }

        #equality
    })
}

fn derives(attrs: &[Attribute], name: &str) -> bool {
    let lists = attrs.iter().filter(|attr| attr.path().is_ident("derive"));
    let lists = lists
        .flat_map(|attr| attr.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated));
    lists.flatten().any(|path| path.segments.last().is_some_and(|last| last.ident == name))
}
