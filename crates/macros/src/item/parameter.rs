//! Structs of views, and enums with fields, as parameters of kernels.
//!
//! A macro cannot tell whether a type is meant as a parameter. So each `impl` here has a bound for
//! each field, which has a binder so that rustc accepts it even if it is false.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Fields, Generics, ItemEnum, ItemStruct, Lifetime, WherePredicate, parse_quote};

use crate::Options;
use crate::arrays::as_parameter;
use crate::body::field_name;
use crate::generics::{arguments, mentions};
use crate::signature::generated;

/// Makes a struct that has one lifetime a parameter, on condition that its fields are.
pub fn structure(options: &Options, item: &ItemStruct) -> Option<TokenStream> {
    let lifetime = &views_lifetime(item)?;
    let rt = &options.rt;
    let generated = generated();
    let name = &item.ident;
    let own = arguments(&item.generics);
    let members: Vec<_> = item.fields.members().collect();
    let labels: Vec<_> = members.iter().map(field_name).collect();
    let types_with = |new: TokenStream| -> Vec<_> {
        let types =
            item.fields.iter().map(|field| as_parameter(options, &field.ty, &item.generics));
        types.map(|ty| replace_lifetime(ty.to_token_stream(), lifetime, &new)).collect()
    };
    let any = types_with(quote!('__any));
    let of_thread = types_with(quote!('__thread));
    let types = types_with(quote!('static));

    let mut generics = static_generics(&item.generics);
    generics.make_where_clause().predicates.extend(any.iter().zip(&item.fields).map(|(ty, field)| -> WherePredicate {
        let own = replace_lifetime(field.ty.to_token_stream(), lifetime, &quote!('__any));
        parse_quote!(for<'__any> #ty: ::core::marker::Sized + #rt::Param<For<'__any> = #own, Static: #rt::Argument>)
    }));
    let (params, bounds) = (&generics.params, &generics.where_clause);

    let kinds: Vec<_> =
        types.iter().map(|ty| quote!(<<#ty as #rt::Param>::Static as #rt::Argument>)).collect();
    let host = format_ident!("__{}Arguments", name.unraw());
    let host_fields = item.fields.iter().zip(&kinds).map(|(field, kind)| {
        let syn::Field { vis, ident, colon_token, .. } = field;
        quote!(#vis #ident #colon_token #kind::Host<'__task, __B>)
    });
    let host_body = match item.fields {
        Fields::Named(_) => quote!(#bounds { #(#host_fields),* }),
        _ => quote!((#(#host_fields),*) #bounds;),
    };
    Some(quote!(#rt::with_host! { #generated const _: () = {
        // The fields' types are here and not in `Host`, where a private one would be an error.
        pub struct #host<'__task, __B: #rt::Backend, #params> #host_body

        unsafe impl<#params> #rt::Param for #name<'_, #(#own),*> #bounds {
            type For<'__thread> = #name<'__thread, #(#own),*>;
            type Static = #name<'static, #(#own),*>;

            #[inline(always)]
            unsafe fn from_words<'__thread>(mut __next: impl FnMut() -> u64) -> Self::For<'__thread> {
                unsafe { #name { #(#members: <#of_thread as #rt::Param>::from_words::<'__thread>(&mut __next)),* } }
            }

            #[inline(always)]
            fn types(__each: &mut impl FnMut(#rt::TypeId)) {
                #(<#types as #rt::Param>::types(__each);)*
            }

            fn declare(__tracer: &mut #rt::Tracer, __name: &str) -> #rt::Value {
                #rt::Value::structure([#(#rt::declare_field::<#types>(__tracer, __name, #labels)),*])
            }
        }

        impl<#params> #rt::Argument for #name<'_, #(#own),*> #bounds {
            type Host<'__task, __B: #rt::Backend> = #host<'__task, __B, #(#own),*>;

            #[inline]
            fn pass<'__borrow: '__task, '__task, __B: #rt::Backend>(__value: Self::Host<'__borrow, __B>, __task: &mut #rt::Task<'__task, __B>) {
                #(#kinds::pass(__value.#members, __task);)*
            }
        }
    }; }))
}

/// Makes an enum with fields a parameter, on condition that those are elements. The host passes the
/// index of the variant, and then the fields of every variant, with any value for those that it lacks.
pub fn enumeration(options: &Options, item: &ItemEnum) -> Option<TokenStream> {
    let variants = &item.variants;
    let has_fields = variants.iter().any(|variant| !matches!(variant.fields, Fields::Unit));
    let is_fixed = variants
        .iter()
        .all(|variant| !has_cfg(&variant.attrs) && is_unconditional(&variant.fields));
    if !has_fields || !is_fixed || item.generics.lifetimes().next().is_some() {
        return None;
    }
    let rt = &options.rt;
    let generated = generated();
    let name = &item.ident;
    let own = arguments(&item.generics);
    let types: Vec<_> =
        variants.iter().flat_map(|variant| &variant.fields).map(|field| &field.ty).collect();
    let mut generics = static_generics(&item.generics);
    let conditions =
        types.iter().map(|ty| -> WherePredicate { parse_quote!(for<'__any> #ty: #rt::Element) });
    generics.make_where_clause().predicates.extend(conditions);
    let (params, bounds) = (&generics.params, &generics.where_clause);

    let names: Vec<_> = variants.iter().map(|variant| &variant.ident).collect();
    let indices: Vec<_> = (0..names.len() as u32).collect();
    let locals: Vec<_> = indices.iter().map(|index| format_ident!("__variant{index}")).collect();
    let mut values = Vec::new();
    let mut declarations = Vec::new();
    let mut pushes = Vec::new();
    for (index, syn::Variant { ident, fields, .. }) in variants.iter().enumerate() {
        let members: Vec<_> = fields.members().collect();
        let labels = members.iter().map(field_name);
        let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
        values.push(quote!(Self::#ident { #(#members: #rt::Element::from_words(&mut __next)),* }));
        declarations.push(quote!(#rt::case::<Self>(#index, #rt::Value::structure([
            #(#rt::declare_field::<#rt::ByValue<#types>>(__tracer, __name, #labels)),*
        ]))));
        pushes.push(quote!(#(__task.push_value::<#types>(match __value {
            Self::#ident { #members: __field, .. } => __field,
            _ => #rt::Element::from_words(&mut || 0),
        });)*));
    }
    let first = &locals[0];
    // A field goes as `ByValue`, since a type that is only assumed to be an element may be a
    // parameter in another way too.
    Some(quote!(#rt::with_host! {
        #generated
        unsafe impl<#params> #rt::Param for #name<#(#own),*> #bounds {
            type For<'__thread> = Self;
            type Static = Self;

            #[inline(always)]
            unsafe fn from_words<'__thread>(mut __next: impl FnMut() -> u64) -> Self::For<'__thread> {
                let __index = __next() as u32;
                #(let #locals = #values;)*
                match __index { #(#indices => #locals,)* _ => #first }
            }

            #[inline(always)]
            fn types(__each: &mut impl FnMut(#rt::TypeId)) {
                <u32 as #rt::Param>::types(__each);
                #(<#rt::ByValue<#types> as #rt::Param>::types(__each);)*
            }

            fn declare(__tracer: &mut #rt::Tracer, __name: &str) -> #rt::Value {
                let __index = #rt::declare_index(__tracer, __name);
                let __variants = [#(#declarations),*];
                #rt::one_of(__tracer, &__index, __variants)
            }
        }

        #generated
        impl<#params> #rt::Argument for #name<#(#own),*> #bounds {
            type Host<'__task, __B: #rt::Backend> = Self;

            #[inline]
            fn pass<'__borrow: '__task, '__task, __B: #rt::Backend>(__value: Self, __task: &mut #rt::Task<'__task, __B>) {
                __task.push_value::<u32>(match __value { #(Self::#names { .. } => #indices,)* });
                #(#pushes)*
            }
        }
    }))
}

/// The struct's lifetime, if it has just one and that could be the lifetime of views.
fn views_lifetime(item: &ItemStruct) -> Option<Lifetime> {
    let [param] = item.generics.lifetimes().collect::<Vec<_>>()[..] else { return None };
    let type_bounds = item.generics.type_params().map(|param| &param.bounds);
    let where_clause = &item.generics.where_clause;
    let bounds = quote!(#(#type_bounds)* #where_clause);
    let types = item.fields.iter().map(|field| &field.ty);
    let types = quote!(#(#types)*);
    let is_bound = !param.bounds.is_empty() || has_lifetime(bounds.clone(), &param.lifetime);
    let has_reference = item.fields.iter().any(|field| matches!(field.ty, syn::Type::Reference(_)));
    let is_plain = !is_bound && !has_reference && is_unconditional(&item.fields);
    (is_plain && !mentions(quote!(#bounds #types), "Self")).then(|| param.lifetime.clone())
}

/// Whether no field depends on a `#[cfg]`.
fn is_unconditional(fields: &Fields) -> bool {
    !fields.iter().any(|field| has_cfg(&field.attrs))
}

fn has_cfg(attrs: &[syn::Attribute]) -> bool {
    attrs.iter().any(|attr| attr.path().is_ident("cfg"))
}

/// The type and const parameters without their defaults, and with `'static` for each type.
fn static_generics(generics: &Generics) -> Generics {
    let params = generics.split_for_impl().0;
    let all: Generics = parse_quote!(#params);
    let others = all.params.into_iter().filter(|p| !matches!(p, syn::GenericParam::Lifetime(_)));
    let mut generics = Generics { params: others.collect(), ..generics.clone() };
    generics.type_params_mut().for_each(|param| param.bounds.push(parse_quote!('static)));
    generics
}

fn has_lifetime(tokens: TokenStream, lifetime: &Lifetime) -> bool {
    mentions(replace_lifetime(tokens, lifetime, &quote!(__lifetime)), "__lifetime")
}

/// `tokens`, with `new` in place of `lifetime`.
fn replace_lifetime(tokens: TokenStream, lifetime: &Lifetime, new: &TokenStream) -> TokenStream {
    let mut replaced = Vec::new();
    for token in tokens {
        let follows_quote =
            matches!(replaced.last(), Some(TokenTree::Punct(p)) if p.as_char() == '\'');
        match token {
            TokenTree::Ident(ident) if follows_quote && ident == lifetime.ident => {
                replaced.pop();
                replaced.extend(new.clone());
            }
            TokenTree::Group(group) => {
                let inner = replace_lifetime(group.stream(), lifetime, new);
                replaced.push(Group::new(group.delimiter(), inner).into());
            }
            token => replaced.push(token),
        }
    }
    replaced.into_iter().collect()
}
