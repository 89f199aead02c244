//! Structs and enums.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Fields, Generics, Ident, ItemEnum, ItemStruct, Member, Type, parse_quote};

use super::derived;
use crate::Options;
use crate::body::field_name;
use crate::signature::generated;

/// A struct or an enum.
pub struct Data<'a> {
    pub attrs: &'a [Attribute],
    pub name: &'a Ident,
    pub generics: &'a Generics,
    /// An enum's variants, or the struct itself.
    pub cases: Vec<Case<'a>>,
    pub is_enum: bool,
    /// Whether it is an enum without fields, which device code holds as its discriminant.
    pub is_a_number: bool,
}

/// A variant or a struct.
pub struct Case<'a> {
    name: &'a Ident,
    pub path: TokenStream,
    fields: &'a Fields,
    pub members: Vec<Member>,
    /// An `i64` constant.
    pub discriminant: TokenStream,
}

impl<'a> Case<'a> {
    fn new(
        name: &'a Ident,
        path: TokenStream,
        fields: &'a Fields,
        discriminant: TokenStream,
    ) -> Self {
        Self { name, path, fields, members: fields.members().collect(), discriminant }
    }

    /// A pattern that binds each field, and the names of its variables.
    pub fn pattern(&self, prefix: &str) -> (TokenStream, Vec<Ident>) {
        let Self { path, members, .. } = self;
        let names: Vec<_> = (0..members.len()).map(|i| format_ident!("__{prefix}{i}")).collect();
        (quote!(#path { #(#members: #names),* }), names)
    }
}

impl Data<'_> {
    pub fn ty(&self) -> Type {
        let name = self.name;
        let arguments = self.generics.split_for_impl().1;
        parse_quote!(#name #arguments)
    }

    fn field_types(&self) -> impl Iterator<Item = &Type> {
        self.cases.iter().flat_map(|case| case.fields).map(|field| &field.ty)
    }

    fn may_be_unsized(&self) -> bool {
        let Generics { params, where_clause, .. } = self.generics;
        quote!(#params #where_clause).to_string().contains('?')
            || self.field_types().any(|ty| matches!(ty, Type::Slice(_)))
    }

    /// Its generics, with a bound on each field.
    pub fn with_fields(&self, bound: &TokenStream) -> Generics {
        self.bounded(|_| bound.clone())
    }

    fn bounded(&self, bound: impl Fn(&Type) -> TokenStream) -> Generics {
        let mut generics = self.generics.clone();
        for ty in self.field_types() {
            let bound = bound(ty);
            // The binder stops rustc from refusing a bound that is false for every instantiation.
            generics.make_where_clause().predicates.push(parse_quote!(for<'__any> #ty: #bound));
        }
        generics
    }

    /// What a struct and any enum both get.
    fn common(&self, options: &Options) -> syn::Result<TokenStream> {
        let derived = derived::twins(options, self)?;
        let printable = self.printable(options);
        let refusals = ["Drop", "Deref"].map(|name| refuse_impl(self.name, self.generics, name));
        Ok(quote!(#derived #printable #(#refusals)*))
    }

    /// How the tracer holds a struct, or an enum with fields.
    fn shape(&self, options: &Options) -> TokenStream {
        let rt = &options.rt;
        let generated = generated();
        let ty = self.ty();
        let (params, _, bounds) = self.generics.split_for_impl();
        let lift_bounds = self.with_fields(&quote!(#rt::Lift)).where_clause;
        let mut variants = Vec::new();
        let mut constructors = Vec::new();
        let mut units = Vec::new();
        let mut lifts = Vec::new();
        for (index, case) in self.cases.iter().enumerate() {
            let Case { name, path, members, .. } = case;
            let name = name.unraw().to_string();
            let has_fields = !members.is_empty();
            variants.extend(
                self.is_enum.then(|| quote!(#rt::Variant { name: #name, has_fields: #has_fields })),
            );
            if matches!(case.fields, Fields::Unnamed(_)) && !self.may_be_unsized() {
                constructors.push(quote!((#rt::type_of(&#path), #index)));
            }
            if !has_fields {
                units.push(quote!(#path {} => ::core::option::Option::Some(#index),));
            }
            let (pattern, fields) = case.pattern("field");
            let names = members.iter().map(field_name);
            let fields = quote!(#rt::Value::structure([#((#names, #rt::Lift::lift(#fields))),*]));
            lifts.push(quote!(#pattern => #rt::case::<Self>(#index, #fields),));
        }
        quote! {
            #generated
            unsafe impl #params #rt::Data for #ty #bounds {
                const VARIANTS: &'static [#rt::Variant] = &[#(#variants),*];

                fn constructors() -> #rt::Vec<(::core::any::TypeId, usize)> {
                    [#(#constructors),*].into()
                }

                fn case_without_fields(&self) -> ::core::option::Option<usize> {
                    match self { #(#units)* _ => ::core::option::Option::None }
                }
            }

            #generated
            unsafe impl #params #rt::Lift for #ty #lift_bounds {
                #[inline]
                fn lift(&self) -> #rt::Value {
                    match self { #(#lifts)* _ => #rt::never() }
                }
            }
        }
    }

    /// How the host makes a value of what a thread has sent in a message.
    fn printable(&self, options: &Options) -> TokenStream {
        if self.may_be_unsized() {
            return quote!();
        }
        let rt = &options.rt;
        let generated = generated();
        let ty = self.ty();
        let generics = self.bounded(|field| quote!(#rt::Printable<Plain = #field>));
        let (params, _, bounds) = generics.split_for_impl();
        let arms = self.cases.iter().enumerate().map(|(index, case)| {
            let Case { path, members, .. } = case;
            if self.is_a_number {
                return quote!(_ if #rt::is_discriminant(__shown, &#path) => #path,);
            }
            let names = members.iter().map(field_name);
            let types = case.fields.iter().map(|field| &field.ty);
            let fields =
                quote!(#(#members: <#types as #rt::Printable>::decode(__fields.field(#names))?),*);
            quote!((#index, __fields) => #path { #fields },)
        });
        let subject = if self.is_enum { quote!(__shown.variant()) } else { quote!((0, __shown)) };
        quote! {
            #generated
            impl #params #rt::Printable for #ty #bounds {
                type Plain = Self;

                #[inline]
                unsafe fn decode(__shown: #rt::Shown<'_>) -> ::core::option::Option<Self> {
                    ::core::option::Option::Some(match #subject { #(#arms)* _ => return ::core::option::Option::None })
                }
            }
        }
    }
}

pub fn structure(options: &Options, item: &ItemStruct) -> syn::Result<TokenStream> {
    let ItemStruct { attrs, ident: name, generics, fields, .. } = item;
    let cases = vec![Case::new(name, quote!(Self), fields, quote!(0i64))];
    let data = Data { attrs, name, generics, cases, is_enum: false, is_a_number: false };
    let common = data.common(options)?;
    let shape = data.shape(options);
    Ok(quote!(#item #common #shape))
}

pub fn enumeration(options: &Options, item: &ItemEnum) -> syn::Result<TokenStream> {
    let ItemEnum { attrs, ident: name, generics, variants, .. } = item;
    let mut cases = Vec::new();
    let mut first = quote!(0i64);
    let mut offset = 0i64;
    for syn::Variant { ident, fields, discriminant, .. } in variants {
        if let Some((_, explicit)) = discriminant {
            first = quote!((#explicit) as i64);
            offset = 0;
        }
        cases.push(Case::new(ident, quote!(Self::#ident), fields, quote!(#first + #offset)));
        offset += 1;
    }
    let is_a_number = variants.iter().all(|variant| matches!(variant.fields, Fields::Unit));
    let data = Data { attrs, name, generics, cases, is_enum: true, is_a_number };
    let common = data.common(options)?;
    let shape = if is_a_number { as_discriminant(options, &data) } else { data.shape(options) };
    let derives_element = derived::derive(attrs, "Element").is_some();
    let element = is_a_number.then(|| crate::element::enumeration(options, item, derives_element));
    Ok(quote!(#item #common #shape #element))
}

/// How the tracer holds an enum without fields.
fn as_discriminant(options: &Options, data: &Data) -> TokenStream {
    let rt = &options.rt;
    let generated = generated();
    let ty = data.ty();
    let (params, _, bounds) = data.generics.split_for_impl();
    let variants: Vec<_> = data.cases.iter().map(|case| &case.path).collect();
    quote! {
        #generated
        unsafe impl #params #rt::Discrete for #ty #bounds {
            fn number(&self) -> i128 {
                match *self { #(#variants => #variants as i128,)* }
            }
        }

        #generated
        unsafe impl #params #rt::Lift for #ty #bounds {
            fn lift(&self) -> #rt::Value {
                #rt::variant(#rt::Discrete::number(self), &[#(#variants as i128),*])
            }
        }
    }
}

/// An item that conflicts with the type's `impl` of a trait of `core::ops` that the tracer would
/// not see run.
pub fn refuse_impl(name: &Ident, generics: &Generics, refused: &str) -> TokenStream {
    let generated = generated();
    let (params, arguments, bounds) = generics.split_for_impl();
    let advice = format_ident!("ATypeOfDeviceCodeCannotImplement{refused}");
    let refused = format_ident!("{refused}");
    quote!(#generated const _: () = {
        trait #advice {}
        impl<T: ::core::ops::#refused> #advice for T {}
        impl #params #advice for #name #arguments #bounds {}
    };)
}
