//! Transformations of generic parameters and types.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{GenericParam, Generics, Lifetime, Type, WherePredicate, parse_quote};

use crate::Options;
use crate::std_traits::mirror_bounds;

/// `generics`, with a bound for the twins beside each that names a trait of std.
pub fn mirrored(options: &Options, generics: &Generics) -> Generics {
    let mut generics = generics.clone();
    for param in generics.type_params_mut() {
        mirror_bounds(options, &mut param.bounds, &param.ident.to_token_stream());
    }
    for predicate in generics.where_clause.iter_mut().flat_map(|clause| &mut clause.predicates) {
        if let WherePredicate::Type(predicate) = predicate {
            mirror_bounds(options, &mut predicate.bounds, &predicate.bounded_ty.to_token_stream());
        }
    }
    generics
}

/// The parameters and bounds of both.
pub fn merged(outer: &Generics, inner: &Generics) -> Generics {
    let mut all = outer.clone();
    all.params.extend(inner.params.iter().cloned());
    let predicates = inner.where_clause.iter().flat_map(|clause| clause.predicates.iter().cloned());
    all.make_where_clause().predicates.extend(predicates);
    all
}

/// The names of the type and const parameters, as a turbofish lists them.
pub fn arguments(generics: &Generics) -> Vec<&Ident> {
    let names = generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(param) => Some(&param.ident),
        GenericParam::Const(param) => Some(&param.ident),
        GenericParam::Lifetime(_) => None,
    });
    names.collect()
}

/// For each type and const parameter, a unit struct that carries it.
pub fn markers(options: &Options, generics: &Generics) -> Vec<TokenStream> {
    let rt = &options.rt;
    let markers = generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(syn::TypeParam { ident, .. }) => {
            Some(quote!(#rt::PhantomData::<#ident>))
        }
        GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
            Some(quote!(#rt::constant::#ty::<#ident>))
        }
        GenericParam::Lifetime(_) => None,
    });
    markers.collect()
}

/// `tokens`, with every `name` replaced.
pub fn substitute(tokens: TokenStream, name: &str, replacement: &TokenStream) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(ident) if ident == name => replacement.clone(),
        TokenTree::Group(group) => {
            let inner = substitute(group.stream(), name, replacement);
            Group::new(group.delimiter(), inner).into_token_stream()
        }
        token => token.into_token_stream(),
    };
    tokens.into_iter().map(replace).collect()
}

/// Whether `name` occurs in `tokens`.
pub fn mentions(tokens: TokenStream, name: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}

/// `ty`, with its lifetimes left to inference.
pub fn without_lifetimes(ty: &Type) -> Type {
    struct Erase;
    impl VisitMut for Erase {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            *lifetime = parse_quote!('_);
        }

        // Inside `Fn(…) -> …`, `'_` would be a lifetime of its own.
        fn visit_parenthesized_generic_arguments_mut(
            &mut self,
            _: &mut syn::ParenthesizedGenericArguments,
        ) {
        }
    }
    let mut ty = ty.clone();
    Erase.visit_type_mut(&mut ty);
    ty
}
