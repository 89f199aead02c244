//! `#[derive(Element)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, parse_quote};

use crate::Options;
use crate::body::field_name;

pub fn derive(options: &Options, item: &DeriveInput) -> syn::Result<TokenStream> {
    let Data::Struct(data) = &item.data else {
        let message = "only a struct can be an element; store an enum as an integer";
        return Err(Error::new_spanned(&item.ident, message));
    };
    let (rt, name) = (&options.rt, &item.ident);
    let members: Vec<_> = data.fields.members().collect();
    let names = members.iter().map(field_name);
    let mut generics = item.generics.clone();
    for ty in data.fields.iter().map(|field| &field.ty) {
        let bound = quote_spanned!(ty.span()=> #ty: #rt::Element);
        generics.make_where_clause().predicates.push(parse_quote!(#bound));
    }
    generics.make_where_clause().predicates.push(parse_quote!(Self: Copy + Send + Sync + 'static));
    let types = data.fields.iter().map(|field| &field.ty);
    let (params, arguments, bounds) = generics.split_for_impl();
    // Every field is an element, and `offset_of!` says where it lies. The assertion refuses
    // `repr(packed)`, whose fields could be misaligned, and a larger alignment than buffers have.
    let field_types = types.clone();
    let no_deref = crate::item::refuse_impl(name, &item.generics, "Deref");
    Ok(quote! {
        #no_deref

        #[automatically_derived]
        unsafe impl #params #rt::Element for #name #arguments #bounds {
            fn layout() -> #rt::Layout {
                #rt::Layout::Struct([#((#names, ::core::mem::offset_of!(Self, #members), <#types as #rt::Element>::layout())),*].into())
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
                #(let () = <#field_types as #rt::Element>::ALIGNED; ::core::assert!(::core::mem::align_of::<#field_types>() <= ::core::mem::align_of::<Self>(), "an element cannot be packed");)*
                ::core::assert!(::core::mem::align_of::<Self>() <= 64, "an element's alignment is at most 64");
            };
        }
    })
}
