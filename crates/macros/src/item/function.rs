//! Free functions and inherent methods.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Error, Expr, Generics, ImplItem, ItemFn, ItemImpl, Signature, Visibility};

use crate::Options;
use crate::copy::{Kept, Parent};
use crate::generics::{merged, mirrored};
use crate::signature::{DeviceFn, Place, generated, signature_name};

/// A type of the function's own name holds its twin, so that `use` and renames carry it along.
pub fn free(options: &Options, mut item: ItemFn) -> syn::Result<TokenStream> {
    let Some(function) = DeviceFn::parse(options, &mut item.attrs, &item.sig)? else {
        return Err(Error::new_spanned(
            &item.sig,
            "a function is `#[device]` or `#[host]`, not both",
        ));
    };
    let recursion = refuse_recursion(&item.sig, &item.block, false);
    let written = item.block.clone();
    function.keep(&mut item.attrs, &mut item.sig, Some(&mut item.block));
    let kept =
        Kept { attrs: &item.attrs, sig: &item.sig, block: &item.block, parent: Parent::None };
    let (vis, name, cfg, generated) = (&item.vis, &item.sig.ident, &function.cfg, generated());
    let owner = Owner { options, ty: name.to_token_stream(), generics: Generics::default() };
    let twin = owner.method(&function, vis, &written, &kept);
    let holder = quote!(#cfg #generated #vis enum #name {});
    if options.twins_only {
        return Ok(quote!(#holder #twin));
    }
    Ok(quote!(#item #holder #twin #recursion))
}

pub fn inherent(options: &Options, mut item: ItemImpl) -> syn::Result<TokenStream> {
    if options.twins_only {
        return super::traits::extension(options, item);
    }
    let generics = mirrored(options, &item.generics);
    let parent = super::header(options, &item);
    let owner = Owner { options, ty: item.self_ty.to_token_stream(), generics };
    let mut twins = TokenStream::new();
    for method in &mut item.items {
        if let ImplItem::Fn(method) = method
            && let Some(function) = DeviceFn::parse(options, &mut method.attrs, &method.sig)?
        {
            twins.extend(refuse_recursion(&method.sig, &method.block, true));
            let written = method.block.clone();
            function.keep(&mut method.attrs, &mut method.sig, Some(&mut method.block));
            twins.extend(owner.method(
                &function,
                &method.vis,
                &written,
                &Kept::of(method, &parent),
            ));
        }
    }
    Ok(quote!(#item #twins))
}

/// Finds a function that calls itself. The tracer finds longer cycles.
fn refuse_recursion(sig: &Signature, block: &Block, is_method: bool) -> Option<TokenStream> {
    struct Search<'a>(&'a Signature, bool, Option<Error>);
    impl VisitMut for Search<'_> {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            let (name, text) = (&self.0.ident, |expr: &Expr| expr.to_token_stream().to_string());
            let recurses = match expr {
                Expr::Call(call) if self.1 => text(&call.func) == quote!(Self::#name).to_string(),
                Expr::Call(call) => *name == text(&call.func),
                Expr::MethodCall(call) => {
                    self.1 && call.method == *name && text(&call.receiver) == "self"
                }
                _ => false,
            };
            if recurses {
                self.2 =
                    Some(Error::new_spanned(&*expr, "device code cannot recurse; write a loop"));
            }
            visit_mut::visit_expr_mut(self, expr);
        }
    }
    let mut search = Search(sig, is_method, None);
    search.visit_block_mut(&mut block.clone());
    search.2.map(Error::into_compile_error)
}

struct Owner<'a> {
    options: &'a Options,
    ty: TokenStream,
    generics: Generics,
}

impl Owner<'_> {
    fn method(
        &self,
        function: &DeviceFn,
        vis: &Visibility,
        block: &Block,
        kept: &Kept<'_>,
    ) -> TokenStream {
        let name = &kept.sig.ident;
        let is_free = matches!(kept.parent, Parent::None);
        let (rt, ty, cfg, generated) = (&self.options.rt, &self.ty, &function.cfg, generated());
        // A type's methods may be spread over several blocks, so only their names tell them apart.
        let key = if is_free {
            0
        } else {
            BuildHasherDefault::<DefaultHasher>::new().hash_one(name.to_string())
        };
        let (path, signature) = match is_free {
            true => (quote!(#name), format_ident!("signature")),
            false => (quote!(Self::#name), signature_name(name)),
        };
        let types = function.types(&quote!(Self::#signature));
        let place = Place { owner: quote!(Self), key, outer: &[], function: path, signature };
        let mut signatures = function.signatures(&place);
        let alias = function.math_alias(&place, vis).filter(|_| !is_free);
        // The signature's opaque type is another than the function's.
        if is_free && function.has_opaque_result() {
            signatures.push(quote!(
                fn __agree<A, B>(_: A, _: B) {}
            ));
        }
        let twin_trait = function.twin_trait(key, &[]);
        let twin = function.twin(block, kept, &quote!(Self));
        // The twin of a function of std stands beside another function.
        let identity =
            (is_free && !self.options.twins_only).then(|| function.identity()).map(|identity| {
                quote!(#[inline] fn identity() -> ::core::option::Option<::core::any::TypeId> {
                    ::core::option::Option::Some(#identity)
                })
            });
        let (params, _, bounds) = self.generics.split_for_impl();
        let all = merged(&self.generics, &function.generics);
        let (all_params, _, all_bounds) = all.split_for_impl();
        quote! {
            #cfg #generated
            impl #params #ty #bounds {
                #(#[doc(hidden)] #[inline] #vis #signatures)*
                #alias
            }

            #cfg #generated
            unsafe impl #all_params #twin_trait for #ty #all_bounds {
                #[inline] fn function() -> #rt::Function #twin
                #types
                #identity
            }
        }
    }
}
