//! Free functions and inherent methods.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Block, Error, Generics, Ident, ImplItem, ItemFn, ItemImpl, Visibility};

use crate::generics::{merged, mirrored};
use crate::signature::{DeviceFn, generated, signature_name};
use crate::{Options, kept};

/// A type of the function's own name holds its twin, so that `use` and renames carry it along.
pub fn free(options: &Options, mut item: ItemFn) -> syn::Result<TokenStream> {
    let Some(function) = DeviceFn::parse(options, &mut item.attrs, &item.sig)? else {
        return Err(Error::new_spanned(
            &item.sig,
            "a function is `#[device]` or `#[host]`, not both",
        ));
    };
    let (vis, name, cfg, generated) = (&item.vis, &item.sig.ident, &function.cfg, generated());
    let owner = Owner { options, ty: name.to_token_stream(), generics: Generics::default() };
    let twin = owner.method(&function, vis, &format_ident!("signature"), &item.block);
    let holder = quote!(#cfg #generated #vis enum #name {});
    kept::keep(options, &mut item.attrs, &mut item.block);
    Ok(quote!(#item #holder #twin))
}

pub fn inherent(options: &Options, mut item: ItemImpl) -> syn::Result<TokenStream> {
    let generics = mirrored(options, &item.generics);
    let owner = Owner { options, ty: item.self_ty.to_token_stream(), generics };
    let mut twins = TokenStream::new();
    for method in &mut item.items {
        if let ImplItem::Fn(method) = method
            && let Some(function) = DeviceFn::parse(options, &mut method.attrs, &method.sig)?
        {
            let name = signature_name(&method.sig.ident);
            twins.extend(owner.method(&function, &method.vis, &name, &method.block));
            kept::keep(options, &mut method.attrs, &mut method.block);
        }
    }
    Ok(quote!(#item #twins))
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
        name: &Ident,
        block: &Block,
    ) -> TokenStream {
        let (rt, ty, cfg, generated) = (&self.options.rt, &self.ty, &function.cfg, generated());
        // A type's methods may be spread over several blocks, so only their names tell them apart.
        let mut key = DefaultHasher::new();
        name.to_string().hash(&mut key);
        let signature = function.signature(name, &quote!(Self), key.finish(), &[]);
        let twin_trait = function.twin_trait(key.finish(), &[]);
        let twin = function.twin(Some(block), &quote!(Self));
        let (params, _, bounds) = self.generics.split_for_impl();
        let all = merged(&self.generics, &function.generics);
        let (all_params, _, all_bounds) = all.split_for_impl();
        quote! {
            #cfg #generated
            impl #params #ty #bounds {
                #[doc(hidden)] #[inline] #vis #signature
            }

            #cfg #generated
            impl #all_params #twin_trait for #ty #all_bounds {
                #[inline] fn function() -> #rt::Function #twin
            }
        }
    }
}
