//! Arrays of structs of views, as parameters of kernels.
//!
//! No `impl` can make these parameters: rustc takes one for all arrays to overlap with that for
//! elements, and lets no user's crate have its own. So the macros name such an array as `Each`.

use syn::{GenericArgument, Generics, PathArguments, Type, parse_quote};

use crate::Options;
use crate::body::path::is_capitalised;

/// The type whose `Param` stands for `ty`, in an item with these generics.
pub fn as_parameter(options: &Options, ty: &Type, generics: &Generics) -> Type {
    let rt = &options.rt;
    let mut ty = ty.clone();
    match &mut ty {
        Type::Array(array) if may_be_composite(&array.elem, generics) => {
            let item = as_parameter(options, &array.elem, generics);
            let len = &array.len;
            return parse_quote!(#rt::Each<#item, { #len }>);
        }
        Type::Paren(syn::TypeParen { elem, .. }) | Type::Group(syn::TypeGroup { elem, .. }) => {
            **elem = as_parameter(options, elem, generics);
        }
        Type::Path(path) => {
            if let Some(last) = path.path.segments.last_mut().filter(|last| last.ident == "Option")
                && let PathArguments::AngleBracketed(list) = &mut last.arguments
                && let Some(GenericArgument::Type(payload)) = list.args.first_mut()
            {
                *payload = as_parameter(options, payload, generics);
            }
        }
        _ => {}
    }
    ty
}

/// Whether `ty` may be a parameter that is no element. `Each` does for an element too.
fn may_be_composite(ty: &Type, generics: &Generics) -> bool {
    match ty {
        Type::Array(syn::TypeArray { elem, .. })
        | Type::Paren(syn::TypeParen { elem, .. })
        | Type::Group(syn::TypeGroup { elem, .. }) => may_be_composite(elem, generics),
        Type::Path(syn::TypePath { qself: None, path, .. }) => {
            let is_generic = |name| generics.type_params().any(|param| param.ident == name);
            path.segments.last().is_some_and(|last| is_capitalised(&last.ident))
                && !path.segments.first().is_some_and(|first| is_generic(first.ident.to_string()))
        }
        _ => false,
    }
}
