//! Device traits and their implementations.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Block, Error, Ident, ImplItem, ItemImpl, ItemTrait, TraitItem, parse_quote};

use super::{shadowing, std_traits};
use crate::generics::{arguments, markers, merged, mirrored, substitute};
use crate::operators::{mirror_bounds, mirrors, twin_trait};
use crate::signature::{DeviceFn, generated, signature_name};
use crate::{Options, kept};

/// A required constant, without which an unmarked `impl` could override a method but not its twin.
fn proof() -> TokenStream {
    let generated = generated();
    quote!(#generated const THIS_IMPL_NEEDS_THE_DEVICE_ATTRIBUTE: ())
}

/// A constant that lets an `impl` mark a method `#[host]`, since no twin mirrors its body.
fn host_permit(method: &syn::Signature) -> TokenStream {
    let name =
        format_ident!("{}_may_be_host_only", method.ident.unraw(), span = method.ident.span());
    let generated = generated();
    quote!(#generated const #name: () = ();)
}

fn twin_name(method: &Ident) -> Ident {
    format_ident!("__twin_of_{}", method.unraw())
}

/// The associated function that holds a trait method's twin.
fn twin_fn(
    options: &Options,
    function: &DeviceFn,
    name: &Ident,
    block: Option<&Block>,
    check: Option<TokenStream>,
) -> TokenStream {
    let (rt, cfg, generated, name) = (&options.rt, &function.cfg, generated(), twin_name(name));
    let (params, _, bounds) = function.generics.split_for_impl();
    let (inline, body) = match function.twin(block, &quote!(Self)) {
        Some(twin) => (quote!(#[inline]), quote!({ #check #twin })),
        None => (quote!(), quote!(;)),
    };
    quote!(#cfg #generated #inline fn #name #params() -> #rt::Function #bounds #body)
}

pub fn definition(options: &Options, mut item: ItemTrait) -> syn::Result<TokenStream> {
    let (rt, generated) = (&options.rt, generated());
    item.generics = mirrored(options, &item.generics);
    mirror_bounds(options, &mut item.supertraits, &quote!(Self));

    // Signatures name this type, which passes each call on to the implementing one.
    let router = format_ident!("__{}Twins", item.ident);
    let mut outer = vec![quote!(#rt::PhantomData::<Self>)];
    outer.extend(markers(options, &item.generics));
    let (name, trait_arguments) = (&item.ident, item.generics.split_for_impl().1);
    let mut router_generics = item.generics.clone();
    router_generics.params.push(parse_quote!(__Self: ?Sized + #name #trait_arguments));

    let (mut added, mut routes) = (Vec::new(), Vec::new());
    let mut provided = Vec::new();
    for (key, member) in (0..).zip(&mut item.items) {
        if let TraitItem::Type(ty) = member {
            let (ident, arguments) = (&ty.ident, ty.generics.split_for_impl().1);
            mirror_bounds(options, &mut ty.bounds, &quote!(Self::#ident #arguments));
        }
        let TraitItem::Fn(method) = member else { continue };
        let Some(function) = DeviceFn::parse(options, &mut method.attrs, &method.sig)? else {
            added.push(host_permit(&method.sig));
            continue;
        };
        let (ident, cfg) = (&method.sig.ident, &function.cfg);
        let signature = function.signature(&signature_name(ident), &quote!(#router), key, &outer);
        added.push(quote!(#cfg #generated #[inline] #signature));
        added.push(twin_fn(options, &function, ident, method.default.as_ref(), None));
        if method.default.is_some()
            && !function.is_builtin()
            && function.generics.params.is_empty()
            && function.generics.where_clause.is_none()
        {
            provided.push((cfg.clone(), ident.clone()));
        }

        let all = merged(&router_generics, &function.generics);
        let (params, _, bounds) = all.split_for_impl();
        let (twin_trait, twin) = (function.twin_trait(key, &outer), twin_name(ident));
        let own = arguments(&function.generics);
        let route = quote! {
            #cfg #generated
            impl #params #twin_trait for #router #bounds {
                #[inline]
                fn function() -> #rt::Function {
                    <Self as #name #trait_arguments>::#twin::<#(#own),*>()
                }
            }
        };
        routes.push(substitute(route, "Self", &quote!(__Self)));
        if let Some(block) = &mut method.default {
            kept::keep(options, &mut method.attrs, block);
        }
    }
    let checks = (!options.twins_only && !options.sealed).then(|| {
        let proof = proof();
        added.push(quote!(#proof; #generated fn __check_provided_methods() {}));
        shadowing::provided_checks(options, &item, &provided)
    });
    if options.twins_only {
        item.items.retain(|member| !matches!(member, TraitItem::Fn(_)));
    }
    item.items.extend(added.into_iter().map(TraitItem::Verbatim));
    let vis = &item.vis;
    Ok(quote!(#item #generated #vis enum #router {} #(#routes)* #checks))
}

pub fn implementation(options: &Options, mut item: ItemImpl) -> syn::Result<TokenStream> {
    let path = item.trait_.as_ref().map(|(path, _)| path.clone()).expect("the impl of a trait");
    if let Some(op) = mirrors(options, &path, &quote!(Self)).first() {
        return std_traits::operator(options, item, &path, op);
    }
    if twin_trait(options, &path).is_some() {
        return std_traits::conversion(options, item, &path);
    }
    let is_users = !options.twins_only;
    if is_users
        && item
            .generics
            .type_params()
            .any(|param| param.ident == item.self_ty.to_token_stream().to_string())
    {
        let message =
            "a blanket `impl` could be hidden by any type's own methods; write a generic function";
        return Err(Error::new_spanned(&item.self_ty, message));
    }
    item.generics = mirrored(options, &item.generics);
    let mut added = Vec::new();
    for member in &mut item.items {
        let ImplItem::Fn(method) = member else { continue };
        let Some(function) = DeviceFn::parse(options, &mut method.attrs, &method.sig)? else {
            added.push(host_permit(&method.sig));
            continue;
        };
        let check = is_users.then(|| shadowing::check(options, &path, &method.sig, &function));
        added.push(twin_fn(options, &function, &method.sig.ident, Some(&method.block), check));
        kept::keep(options, &mut method.attrs, &mut method.block);
    }
    if is_users {
        let (proof, provided) = (proof(), shadowing::check_provided(&path));
        added.push(quote!(#proof = (); #provided));
    } else {
        item.items.retain(|member| !matches!(member, ImplItem::Fn(_)));
    }
    item.items.extend(added.into_iter().map(ImplItem::Verbatim));
    Ok(item.into_token_stream())
}
