//! Device traits, their implementations, and implementations of std's operators.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Block, Error, Ident, ImplItem, ItemImpl, ItemTrait, Path, TraitItem, TypePath, parse_quote,
};

use crate::generics::{arguments, markers, merged, mirrored, substitute};
use crate::operators::{mirror_bounds, mirrors};
use crate::signature::{DeviceFn, generated, signature_name};
use crate::{Options, kept};

/// A required constant, without which an unmarked `impl` could override a method but not its twin.
fn proof() -> TokenStream {
    let generated = generated();
    quote!(#generated const THIS_IMPL_NEEDS_THE_DEVICE_ATTRIBUTE: ())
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
) -> TokenStream {
    let (rt, cfg, generated, name) = (&options.rt, &function.cfg, generated(), twin_name(name));
    let (params, _, bounds) = function.generics.split_for_impl();
    let twin = function.twin(block, &quote!(Self));
    let body = twin.map_or_else(|| (None, quote!(;)), |twin| (Some(quote!(#[inline])), twin));
    let (inline, body) = body;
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

    let (mut added, mut routes, mut needs_proof) = (Vec::new(), Vec::new(), false);
    for (key, member) in (0..).zip(&mut item.items) {
        if let TraitItem::Type(ty) = member {
            let (ident, arguments) = (&ty.ident, ty.generics.split_for_impl().1);
            mirror_bounds(options, &mut ty.bounds, &quote!(Self::#ident #arguments));
        }
        let TraitItem::Fn(method) = member else { continue };
        let Some(function) = DeviceFn::parse(options, &mut method.attrs, &method.sig)? else {
            continue;
        };
        let (ident, cfg) = (&method.sig.ident, &function.cfg);
        needs_proof |= !function.is_builtin() && !options.twins_only;
        let signature = function.signature(&signature_name(ident), &quote!(#router), key, &outer);
        added.push(quote!(#cfg #generated #[inline] #signature));
        added.push(twin_fn(options, &function, ident, method.default.as_ref()));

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
    if needs_proof {
        let proof = proof();
        added.push(quote!(#proof;));
    }
    if options.twins_only {
        item.items.retain(|member| !matches!(member, TraitItem::Fn(_)));
    }
    item.items.extend(added.into_iter().map(TraitItem::Verbatim));
    let vis = &item.vis;
    Ok(quote!(#item #generated #vis enum #router {} #(#routes)*))
}

pub fn implementation(options: &Options, mut item: ItemImpl) -> syn::Result<TokenStream> {
    let path = item.trait_.as_ref().map(|(path, _)| path.clone()).expect("the impl of a trait");
    if let Some(op) = mirrors(options, &path, &quote!(Self)).first() {
        return operator(options, item, &path, op);
    }
    item.generics = mirrored(options, &item.generics);
    let mut added = Vec::new();
    for member in &mut item.items {
        if let ImplItem::Fn(method) = member
            && let Some(function) = DeviceFn::parse(options, &mut method.attrs, &method.sig)?
        {
            added.push(twin_fn(options, &function, &method.sig.ident, Some(&method.block)));
            kept::keep(options, &mut method.attrs, &mut method.block);
        }
    }
    if options.twins_only {
        item.items.retain(|member| !matches!(member, ImplItem::Fn(_)));
    } else {
        let proof = proof();
        added.push(quote!(#proof = ();));
    }
    item.items.extend(added.into_iter().map(ImplItem::Verbatim));
    Ok(item.into_token_stream())
}

/// An `impl` of one of std's traits, beside which goes one of `op`.
fn operator(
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
    Ok(quote! {
        #item

        #generated
        impl #params #op for #ty #bounds {
            #[inline]
            fn hook() -> #rt::Hook {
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
