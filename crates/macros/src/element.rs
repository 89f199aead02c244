//! `#[derive(Element)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{
    Data, DataStruct, DeriveInput, Error, Fields, Generics, Ident, ItemEnum, Path, Token, Variant,
    parse_quote,
};

use crate::Options;
use crate::body::field_name;
use crate::signature::generated;

pub fn derive(options: &Options, item: &DeriveInput) -> syn::Result<TokenStream> {
    match &item.data {
        Data::Struct(data) => Ok(structure(options, item, data)),
        Data::Enum(data) if is_fieldless(&item.generics, &data.variants) => {
            // A `#[device]` below the derive writes the same `impl`.
            let has_device = item.attrs.iter().any(|attr| is_named(attr.path(), "device"));
            Ok(if has_device { quote!() } else { fieldless(options, &item.ident, &data.variants) })
        }
        _ => {
            let message = "only a struct, or an enum without fields, can be an element; \
                           store the variant and its fields as the fields of a struct";
            Err(Error::new_spanned(&item.ident, message))
        }
    }
}

/// Makes a `#[device]` enum an element, if it can be one and `#[derive(Element)]` will not do so.
pub fn enumeration(options: &Options, item: &ItemEnum, is_derived: bool) -> Option<TokenStream> {
    let is_wanted = !is_derived && is_fieldless(&item.generics, &item.variants);
    is_wanted.then(|| fieldless(options, &item.ident, &item.variants))
}

type Variants = Punctuated<Variant, Token![,]>;

fn is_named(path: &Path, name: &str) -> bool {
    path.segments.last().is_some_and(|last| last.ident == name)
}

fn is_fieldless(generics: &Generics, variants: &Variants) -> bool {
    let all_are_units = variants.iter().all(|variant| matches!(variant.fields, Fields::Unit));
    all_are_units && !variants.is_empty() && generics.params.is_empty()
}

/// The `impl` that makes an enum an element if it is `Copy`.
fn fieldless(options: &Options, name: &Ident, variants: &Variants) -> TokenStream {
    let rt = &options.rt;
    let generated = generated();
    let label = name.unraw().to_string();
    let variants: Vec<_> = variants.iter().map(|variant| &variant.ident).collect();
    quote! {
        #generated
        unsafe impl #rt::Fieldless for #name {
            const NAME: &'static str = #label;
            const VARIANTS: &'static [Self] = &[#(Self::#variants),*];
            const DISCRIMINANTS: &'static [::core::primitive::i128] = &[#(Self::#variants as _),*];

            #[inline(always)]
            fn discriminant(&self) -> ::core::primitive::i128 {
                match *self { #(Self::#variants => Self::#variants as _,)* }
            }

            #[inline(always)]
            fn with_discriminant(__number: ::core::primitive::i128) -> ::core::option::Option<Self> {
                #(if __number == Self::#variants as ::core::primitive::i128 {
                    return ::core::option::Option::Some(Self::#variants);
                })*
                ::core::option::Option::None
            }
        }
    }
}

fn structure(options: &Options, item: &DeriveInput, data: &DataStruct) -> TokenStream {
    let (rt, name) = (&options.rt, &item.ident);
    let members: Vec<_> = data.fields.members().collect();
    let names = members.iter().map(field_name);
    let mut generics = item.generics.clone();
    for ty in data.fields.iter().map(|field| &field.ty) {
        let bound = quote_spanned!(ty.span()=> #ty: #rt::Element);
        generics.make_where_clause().predicates.push(parse_quote!(#bound));
    }
    generics.make_where_clause().predicates.push(parse_quote!(Self: Copy + Send + Sync + 'static));
    let types: Vec<_> = data.fields.iter().map(|field| &field.ty).collect();
    let (params, arguments, bounds) = generics.split_for_impl();
    // Every field is an element, and `offset_of!` says where it lies. The assertion refuses
    // `repr(packed)`, whose fields could be misaligned, and a larger alignment than buffers have.
    let no_deref = crate::item::refuse_impl(name, &item.generics, "Deref");
    quote! {
        #no_deref

        #[automatically_derived]
        unsafe impl #params #rt::Element for #name #arguments #bounds {
            fn layout() -> #rt::Layout {
                #rt::Layout::Struct([#((#names, ::core::mem::offset_of!(Self, #members), <#types as #rt::Element>::layout())),*].into())
            }

            const ANY_BITS_ARE_VALID: bool = true #(&& <#types as #rt::Element>::ANY_BITS_ARE_VALID)*;
            const ZERO_IS_VALID: bool = true #(&& <#types as #rt::Element>::ZERO_IS_VALID)*;

            #[inline(always)]
            unsafe fn check<const __ATOMIC: bool>(at: *const Self) -> #rt::Result<(), #rt::InvalidValue> {
                unsafe { #(<#types as #rt::Element>::check::<__ATOMIC>(&raw const (*at).#members)?;)* }
                #rt::Result::Ok(())
            }

            #[inline]
            fn to_words(self, push: &mut impl FnMut(u64)) {
                #(#rt::Element::to_words(self.#members, push);)*
            }

            #[inline(always)]
            fn from_words(next: &mut impl FnMut() -> u64) -> Self {
                Self { #(#members: #rt::Element::from_words(next)),* }
            }

            #[inline(always)]
            unsafe fn load_relaxed(at: *mut Self) -> Self {
                unsafe { Self { #(#members: #rt::Element::load_relaxed(&raw mut (*at).#members)),* } }
            }

            #[inline(always)]
            unsafe fn store_relaxed(self, at: *mut Self) {
                unsafe { #(#rt::Element::store_relaxed(self.#members, &raw mut (*at).#members);)* }
            }

            const ALIGNED: () = {
                #(let () = <#types as #rt::Element>::ALIGNED; ::core::assert!(::core::mem::align_of::<#types>() <= ::core::mem::align_of::<Self>(), "an element cannot be packed");)*
                ::core::assert!(::core::mem::align_of::<Self>() <= 64, "an element's alignment is at most 64");
            };
        }
    }
}
