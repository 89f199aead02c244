//! Refuses a type's own method that hides the method of a device trait.
//!
//! If the type's own has no twin, CPUs would run it while the witness found the trait's twin.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::{Ident, ItemTrait, Path, Signature, Visibility};

use crate::Options;
use crate::generics::{arguments, without_lifetimes};
use crate::signature::{DeviceFn, generated};

/// A statement that compiles only if `Self::method` is the trait's.
pub fn check(options: &Options, path: &Path, sig: &Signature, function: &DeviceFn) -> TokenStream {
    let (rt, name, generics) = (&options.rt, &sig.ident, arguments(&sig.generics));
    let types = function.params.iter().map(|param| without_lifetimes(&param.1));
    let same = quote_spanned!(name.span()=> #rt::same_method(<Self as #path>::#name::<#(#generics),*>, Self::#name));
    // The call tells rustc the types of `impl Trait` parameters.
    let guard = matches!(sig.safety, syn::Safety::Unsafe(_)).then(|| quote!(unsafe));
    quote!(let _ = || { #rt::never(); #guard { #same(#(#rt::any::<#types>()),*); } };)
}

/// A macro that checks the trait's provided methods, which only the trait knows. It has the trait's
/// name, so that it is in scope wherever the trait is.
pub fn provided_checks(
    options: &Options,
    item: &ItemTrait,
    provided: &[(TokenStream, Ident)],
) -> TokenStream {
    let (rt, vis, name, generated) = (&options.rt, &item.vis, &item.ident, generated());
    let place = name.span().unwrap();
    let key = BuildHasherDefault::<DefaultHasher>::new().hash_one((
        place.file(),
        place.line(),
        place.column(),
    ));
    let unique = format_ident!("__check_{name}_{key:x}");
    let export = matches!(vis, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    let (cfgs, methods): (Vec<_>, Vec<_>) = provided.iter().cloned().unzip();
    quote! {
        #generated #export
        macro_rules! #unique {
            ($path:path) => {
                fn __check_provided_methods() {
                    #(#cfgs #rt::same_method(<Self as $path>::#methods, Self::#methods);)*
                }
            };
        }

        #generated
        #vis use #unique as #name;
    }
}

/// The use of that macro in an `impl`.
pub fn check_provided(path: &Path) -> TokenStream {
    let mut name = path.clone();
    name.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
    quote!(#name!(#path);)
}
