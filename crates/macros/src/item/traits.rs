//! Device traits and their implementations.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Block, Error, Ident, ImplItem, ItemImpl, ItemTrait, TraitItem, parse_quote};

use super::{shadowing, std_traits};
use crate::Options;
use crate::copy::{Kept, Parent};
use crate::generics::{arguments, markers, merged, mirrored, substitute};
use crate::operators::mirrors;
use crate::signature::{DeviceFn, Place, generated, signature_name};
use crate::std_traits::{is_for_the_host, is_reserved, mirror_bounds, twin_trait};

/// A required constant, without which an unmarked `impl` could override a method but not its twin.
/// Only `unsafe` code can make its value.
fn proof(options: &Options) -> TokenStream {
    let rt = &options.rt;
    let generated = generated();
    quote!(#generated const THIS_IMPL_NEEDS_THE_DEVICE_ATTRIBUTE: #rt::Marked<Self>)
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

/// The associated function that holds a trait method's twin, or only declares it.
fn twin_fn(
    options: &Options,
    function: &DeviceFn,
    name: &Ident,
    twin: Option<TokenStream>,
) -> TokenStream {
    let (rt, cfg, generated, name) = (&options.rt, &function.cfg, generated(), twin_name(name));
    let (params, _, bounds) = function.generics.split_for_impl();
    let (inline, body) = match twin {
        Some(twin) => (quote!(#[inline]), twin),
        None => (quote!(), quote!(;)),
    };
    quote!(#cfg #generated #inline fn #name #params() -> #rt::Function #bounds #body)
}

pub fn definition(options: &Options, mut item: ItemTrait) -> syn::Result<TokenStream> {
    let (rt, generated) = (&options.rt, generated());
    if is_reserved(&item.ident.clone().into()) {
        let message = "device code would take this for std's trait of the same name; rename it";
        return Err(Error::new_spanned(&item.ident, message));
    }
    item.generics = mirrored(options, &item.generics);
    mirror_bounds(options, &mut item.supertraits, &quote!(Self));

    // Signatures name this type, which passes each call on to the implementing one.
    let router = format_ident!("__{}Twins", item.ident);
    let mut outer = vec![quote!(#rt::PhantomData::<Self>)];
    outer.extend(markers(options, &item.generics));
    let (name, trait_arguments) = (&item.ident, item.generics.split_for_impl().1);
    let mut router_generics = item.generics.clone();
    router_generics.params.push(parse_quote!(__Self: ?Sized + #name #trait_arguments));

    let parent = ItemTrait { items: Vec::new(), ..item.clone() };
    let (mut added, mut routes) = (Vec::new(), Vec::new());
    let mut methods = Vec::new();
    let is_users = !options.twins_only && !options.sealed;
    // Evaluating the constant refuses one that only panics.
    let proven = is_users.then(
        || quote!(let _ = <Self as #name #trait_arguments>::THIS_IMPL_NEEDS_THE_DEVICE_ATTRIBUTE;),
    );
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
        let written = method.default.clone();
        function.keep(&mut method.attrs, &mut method.sig, method.default.as_mut());
        let (ident, cfg) = (&method.sig.ident, &function.cfg);
        let signature = signature_name(ident);
        let this_trait = quote!(<Self as #name #trait_arguments>);
        let types = function.types(&quote!(#this_trait::#signature));
        let path = quote!(#this_trait::#ident);
        let place = Place { owner: quote!(#router), key, outer: &outer, function: path, signature };
        let signatures = function.signatures(&place).into_iter();
        added.extend(signatures.map(|signature| quote!(#cfg #generated #[inline] #signature)));
        added.extend(function.math_alias(&place, &syn::Visibility::Inherited));
        let empty: Block = parse_quote!({});
        let twin = (written.is_some() || function.has_written_twin()).then(|| {
            let block = method.default.as_ref().unwrap_or(&empty);
            let parent = Parent::Trait(&parent);
            let kept = Kept { attrs: &method.attrs, sig: &method.sig, block, parent };
            function.twin(written.as_ref().unwrap_or(&empty), &kept, &quote!(Self))
        });
        added.push(twin_fn(options, &function, ident, twin));
        methods.push(ident.clone());

        let mut all = merged(&router_generics, &function.generics);
        if function.needs_sized_self() {
            all.make_where_clause().predicates.push(parse_quote!(Self: Sized));
        }
        let (params, _, bounds) = all.split_for_impl();
        let (twin_trait, twin) = (function.twin_trait(key, &outer), twin_name(ident));
        let own = arguments(&function.generics);
        let route = quote! {
            #cfg #generated
            unsafe impl #params #twin_trait for #router #bounds {
                #[inline]
                fn function() -> #rt::Function {
                    #proven
                    <Self as #name #trait_arguments>::#twin::<#(#own),*>()
                }

                #types
            }
        };
        routes.push(substitute(route, "Self", &quote!(__Self)));
    }
    let checks = is_users.then(|| {
        let proof = proof(options);
        added.push(quote!(#proof;));
        shadowing::checking_macro(options, &item, &methods)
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
    if is_for_the_host(&path) {
        return Ok(item.into_token_stream());
    }
    if let Some(call) = item.items.iter().find(|member| matches!(member, ImplItem::Macro(_))) {
        let message = "methods that a macro writes here would get no twins; \
                       let the macro write the whole `impl`, with `#[device]`";
        return Err(Error::new_spanned(call, message));
    }
    if let Some(op) = mirrors(options, &path, &quote!(Self)).first() {
        return std_traits::operator(options, item, &path, op);
    }
    if twin_trait(options, &path).is_some() {
        return std_traits::with_twin_trait(options, item, &path);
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
    let parent = super::header(options, &item);
    if !is_users {
        return twins_of_methods(options, item, &parent);
    }
    let rt = &options.rt;
    let proof = proof(options);
    let twins = twins(options, &mut item, &parent)?;
    item.items.push(ImplItem::Verbatim(quote!(#twins #proof = unsafe { #rt::Marked::new() };)));
    let check = shadowing::check(options, &mut item, &path);
    Ok(quote!(#item #check))
}

/// Twins for the own methods of a type of std, in the trait that `#[named(…)]` names.
pub fn extension(options: &Options, mut item: ItemImpl) -> syn::Result<TokenStream> {
    let Some(attr) = item.attrs.extract_if(.., |attr| attr.path().is_ident("named")).last() else {
        return Err(Error::new_spanned(&item.self_ty, "name a trait for these with `#[named(…)]`"));
    };
    let name: Ident = attr.parse_args()?;
    let declarations = item.items.iter().filter_map(|member| {
        let ImplItem::Fn(method) = member else { return None };
        let mut sig = method.sig.clone();
        for input in &mut sig.inputs {
            if let syn::FnArg::Typed(typed) = input {
                *typed.pat = parse_quote!(_);
            }
        }
        Some(quote!(#sig;))
    });
    let (params, arguments, bounds) = item.generics.split_for_impl();
    let ty = &item.self_ty;
    let is_unsized = matches!(**ty, syn::Type::Slice(_)) || quote!(#ty).to_string() == "str";
    let sized = (!is_unsized).then(|| quote!(: Sized));
    let declared = parse_quote!(pub trait #name #params #sized #bounds { #(#declarations)* });
    let declared = definition(options, declared)?;
    item.trait_ = Some((parse_quote!(#name #arguments), Default::default()));
    let parent = super::header(options, &item);
    let twins = twins_of_methods(options, item, &parent)?;
    Ok(quote!(#declared #twins))
}

/// `item` with the twins of its methods in their place. `parent` is the `impl` in which CPUs have them.
pub fn twins_of_methods(
    options: &Options,
    mut item: ItemImpl,
    parent: &ItemImpl,
) -> syn::Result<TokenStream> {
    let twins = twins(options, &mut item, parent)?;
    item.items.retain(|member| !matches!(member, ImplItem::Fn(_)));
    item.items.push(ImplItem::Verbatim(twins));
    let generated = generated();
    Ok(quote!(#generated #item))
}

/// Prepares the methods of `item` for CPUs, and returns their twins.
fn twins(options: &Options, item: &mut ItemImpl, parent: &ItemImpl) -> syn::Result<TokenStream> {
    item.generics = mirrored(options, &item.generics);
    let mut twins = TokenStream::new();
    for member in &mut item.items {
        let ImplItem::Fn(method) = member else { continue };
        let Some(function) = DeviceFn::parse(options, &mut method.attrs, &method.sig)? else {
            twins.extend(host_permit(&method.sig));
            continue;
        };
        let written = method.block.clone();
        function.keep(&mut method.attrs, &mut method.sig, Some(&mut method.block));
        let twin = function.twin(&written, &Kept::of(method, parent), &quote!(Self));
        twins.extend(twin_fn(options, &function, &method.sig.ident, Some(twin)));
    }
    Ok(twins)
}
