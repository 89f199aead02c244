//! Implementations of std's traits, which cannot hold twins themselves.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Error, ImplItem, ItemImpl, Path, TypePath, parse_quote};

use super::shadowing;
use crate::Options;
use crate::body::agreement::{same_item, without_arguments};
use crate::copy::Kept;
use crate::generics::substitute;
use crate::signature::{DeviceFn, generated};
use crate::std_traits::twin_trait;

/// An `impl` of one of std's traits, beside which goes one of its twin trait.
pub fn with_twin_trait(
    options: &Options,
    mut item: ItemImpl,
    path: &Path,
) -> syn::Result<TokenStream> {
    let checks = (!options.twins_only).then(|| {
        let is_std = same_item(&options.rt, &without_arguments(path));
        let generated = generated();
        let unhidden = shadowing::check_std_impl(options, &mut item, path);
        quote!(#generated const _: () = #is_std; #unhidden)
    });
    let parent = super::header(options, &item);
    let mut twin = item.clone();
    twin.trait_ = twin_trait(options, path).map(|path| (parse_quote!(#path), Default::default()));
    twin.unsafety = Some(Default::default());
    twin.items.retain(|member| matches!(member, ImplItem::Fn(_)));
    let twin = super::traits::twins_of_methods(options, twin, &parent)?;
    if options.twins_only {
        return Ok(twin);
    }
    for member in &mut item.items {
        if let ImplItem::Fn(method) = member
            && let Some(function) = DeviceFn::parse(options, &mut method.attrs, &method.sig)?
        {
            function.keep(&mut method.attrs, &mut method.sig, Some(&mut method.block));
        }
    }
    Ok(quote!(#item #twin #checks))
}

/// An `impl` of an operator, beside which goes one of `op`.
pub fn operator(
    options: &Options,
    mut item: ItemImpl,
    path: &Path,
    op: &TokenStream,
) -> syn::Result<TokenStream> {
    let parent = super::header(options, &item);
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
    // The twin has a copy of the attributes, from which the macro's own have been removed.
    method.attrs = qualified.attrs.clone();
    function.keep(&mut method.attrs, &mut method.sig, Some(&mut method.block));

    let twin = function.twin(&qualified.block, &Kept::of(method, &parent), &quote!(Self));
    let (rt, ty, generated) = (&options.rt, &item.self_ty, generated());
    let (params, _, bounds) = parent.generics.split_for_impl();
    let is_std = (!options.twins_only).then(|| same_item(rt, &without_arguments(path)));
    let kept = (!options.twins_only).then_some(&item);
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

/// Spells out `Self::Output`, which means nothing outside the operator's `impl`.
struct Qualify<'a>(&'a Path);

impl VisitMut for Qualify<'_> {
    fn visit_type_path_mut(&mut self, ty: &mut TypePath) {
        let segments: Vec<_> = ty.path.segments.iter().map(|segment| &segment.ident).collect();
        if let (None, [first, name]) = (&ty.qself, &segments[..])
            && *first == "Self"
            && *name == "Output"
        {
            let owner = substitute(self.0.to_token_stream(), "IndexMut", &quote!(Index));
            *ty = parse_quote!(<Self as #owner>::#name);
        } else {
            visit_mut::visit_type_path_mut(self, ty);
        }
    }
}
