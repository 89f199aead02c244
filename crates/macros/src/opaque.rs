//! Results that are `impl Trait`.
//!
//! A witness cannot name such a type. So it gets one from a generic function whose parameter has
//! the same bounds, and rustc infers that from the body as it does the hidden type.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{GenericParam, Generics, Ident, Lifetime, Type, TypeParamBound, parse_quote};

use crate::Options;
use crate::generics::arguments;

/// The result of a function, with a type parameter for each `impl Trait` in it.
pub struct Opaque {
    output: Type,
    params: Vec<GenericParam>,
    /// The name of the function that gives the result's probe.
    name: Ident,
}

struct Naming(Vec<GenericParam>);

impl VisitMut for Naming {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        match ty {
            Type::Reference(reference) => {
                reference.lifetime.get_or_insert_with(|| parse_quote!('__result));
            }
            Type::ImplTrait(syn::TypeImplTrait { bounds, .. }) => {
                let name = format_ident!("__Result{}", self.0.len());
                let bounds =
                    bounds.iter().filter(|bound| matches!(bound, TypeParamBound::Trait(_)));
                self.0.push(parse_quote!(#name: #(#bounds)+*));
                *ty = parse_quote!(#name);
            }
            _ => {}
        }
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = parse_quote!('__result);
        }
    }

    // The lifetimes that `Fn(&T)` leaves out are its own.
    fn visit_parenthesized_generic_arguments_mut(
        &mut self,
        _: &mut syn::ParenthesizedGenericArguments,
    ) {
    }
}

impl Opaque {
    pub fn new(function: &Ident, output: &Type) -> Option<Self> {
        let mut output = output.clone();
        let mut naming = Naming(Vec::new());
        naming.visit_type_mut(&mut output);
        let name = format_ident!("__result_of_{}", function.unraw());
        (!naming.0.is_empty()).then_some(Self { output, params: naming.0, name })
    }

    /// The function that gives the result's probe. `generics` are those of the device function.
    pub fn definition(&self, options: &Options, generics: &Generics) -> TokenStream {
        let Self { output, params, name } = self;
        let rt = &options.rt;
        let mut generics = generics.clone();
        let types: Vec<_> = generics.type_params().map(|param| param.ident.clone()).collect();
        let outlive = types.iter().map(|ty| quote!(#ty)).chain([quote!(Self)]);
        let outlive = outlive.map(|ty| -> syn::WherePredicate { parse_quote!(#ty: '__result) });
        generics.make_where_clause().predicates.extend(outlive);
        generics.params.insert(0, parse_quote!('__result));
        generics.params.extend(params.iter().cloned());
        let (params, _, bounds) = generics.split_for_impl();
        quote!(fn #name #params() -> #rt::Probe<#output> #bounds { #rt::Probe::new() })
    }

    /// A call of that function, from the twin.
    pub fn probe(&self, generics: &Generics) -> TokenStream {
        let name = &self.name;
        let known = arguments(generics);
        let inferred = self.params.iter().map(|_| quote!(_));
        quote!(Self::#name::<#(#known,)* #(#inferred),*>())
    }
}
