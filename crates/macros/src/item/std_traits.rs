//! Implementations of std's traits, which cannot hold twins themselves.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Error, ImplItem, ItemImpl, Path, TypePath, parse_quote};

use super::shadowing;
use crate::generics::{mirrored, substitute};
use crate::operators::{operand, twin_trait};
use crate::signature::{DeviceFn, generated};
use crate::{Options, kept};

/// An `impl` of `From` or `Default`, beside which goes one of the trait that holds its twin.
pub fn conversion(options: &Options, mut item: ItemImpl, path: &Path) -> syn::Result<TokenStream> {
    let mut twin = item.clone();
    twin.trait_ = twin_trait(options, path).map(|path| (parse_quote!(#path), Default::default()));
    twin.unsafety = Some(Default::default());
    let twin = super::traits::twins_of_methods(options, twin)?;
    let checks = conversion_checks(options, &item, path);
    for member in &mut item.items {
        if let ImplItem::Fn(method) = member {
            kept::keep(options, &mut method.attrs, &mut method.block);
        }
    }
    Ok(quote!(#item #twin #checks))
}

/// Checks that the trait is std's, and that no method of a type hides the trait's.
fn conversion_checks(options: &Options, item: &ItemImpl, path: &Path) -> TokenStream {
    let ty = &*item.self_ty;
    let check = |subject, path, method| {
        shadowing::check_std(options, &item.generics, ty, subject, &path, method)
    };
    let last = path.segments.last().expect("a path has a segment");
    match (last.ident.to_string().as_str(), operand(path)) {
        ("From", Some(source)) => {
            let from = check(ty, quote!(::core::convert::From<#source>), "from");
            let into = check(source, quote!(::core::convert::Into<#ty>), "into");
            quote!(#from #into)
        }
        ("Into", Some(target)) => check(ty, quote!(::core::convert::Into<#target>), "into"),
        _ => check(ty, quote!(::core::default::Default), "default"),
    }
}

/// The path of std's trait with the name and the arguments of the one at `path`.
fn in_std(path: &Path) -> TokenStream {
    let last = path.segments.last().expect("a path has a segment");
    match last.ident.to_string().as_str() {
        "Iterator" => quote!(::core::iter::#last),
        "PartialEq" => quote!(::core::cmp::#last),
        _ => quote!(::core::ops::#last),
    }
}

/// An `impl` of an operator, beside which goes one of `op`.
pub fn operator(
    options: &Options,
    mut item: ItemImpl,
    path: &Path,
    op: &TokenStream,
) -> syn::Result<TokenStream> {
    let last = &path.segments.last().expect("a path has a segment").ident;
    if last == "PartialOrd" || last == "Ord" || last == "Eq" {
        let message = format!("`{last}` cannot be implemented for device code; write a method");
        return Err(Error::new_spanned(path, message));
    }
    let methods = item.items.iter_mut().filter_map(|member| match member {
        ImplItem::Fn(method) => Some(method),
        _ => None,
    });
    let Ok([method]) = <[_; 1]>::try_from(methods.collect::<Vec<_>>()) else {
        return Err(Error::new_spanned(path, "in device code, implement only the required method"));
    };
    let mut qualified = method.clone();
    Qualify(path).visit_impl_item_fn_mut(&mut qualified);
    let Some(function) = DeviceFn::parse(options, &mut qualified.attrs, &qualified.sig)? else {
        return Err(Error::new_spanned(
            path,
            "remove `#[device]` from an `impl` that is for the host",
        ));
    };
    kept::keep(options, &mut method.attrs, &mut method.block);

    let (rt, ty, generated) = (&options.rt, &item.self_ty, generated());
    let twin = function.twin(Some(&qualified.block), &quote!(Self));
    let generics = mirrored(options, &item.generics);
    let (params, _, bounds) = generics.split_for_impl();
    let name = &qualified.sig.ident;
    let std = in_std(path);
    let is_std = (!options.twins_only)
        .then(|| quote_spanned!(path.span()=> #rt::same_function(<Self as #std>::#name, <Self as #path>::#name);));
    let kept = (!options.twins_only).then(|| {
        let mut item = item.clone();
        let check = (last == "Iterator").then(|| {
            let arguments = shadowing::switch(options, &mut item, path);
            quote!(#rt::no_own_methods! { [count fold for_each product sum] #arguments })
        });
        quote!(#item #check)
    });
    Ok(quote! {
        #kept

        #generated
        unsafe impl #params #op for #ty #bounds {
            #[inline]
            fn hook() -> #rt::Hook {
                #is_std
                #rt::Hook::Call(|| #twin)
            }
        }
    })
}

/// Spells out `Self::Output` and `Self::Item`, which mean nothing outside the operator's `impl`.
struct Qualify<'a>(&'a Path);

impl VisitMut for Qualify<'_> {
    fn visit_type_path_mut(&mut self, ty: &mut TypePath) {
        let segments: Vec<_> = ty.path.segments.iter().map(|segment| &segment.ident).collect();
        if let (None, [first, name]) = (&ty.qself, &segments[..])
            && *first == "Self"
            && (*name == "Output" || *name == "Item")
        {
            let owner = substitute(self.0.to_token_stream(), "IndexMut", &quote!(Index));
            *ty = parse_quote!(<Self as #owner>::#name);
        } else {
            visit_mut::visit_type_path_mut(self, ty);
        }
    }
}
