//! `#[derive(Soa)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DataStruct, DeriveInput, Error, Fields, Type, parse_quote};

use crate::Options;

/// The type in `#[soa(scalars = …)]`, or an empty one.
fn scalars(item: &DeriveInput) -> syn::Result<Type> {
    let mut scalars = parse_quote!([u8; 0]);
    for attribute in item.attrs.iter().filter(|attribute| attribute.path().is_ident("soa")) {
        attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident("scalars") {
                return Err(meta.error("the only option is `scalars = Type`"));
            }
            meta.value()?.parse().map(|ty| scalars = ty)
        })?;
    }
    Ok(scalars)
}

pub fn derive(options: &Options, item: &DeriveInput) -> syn::Result<TokenStream> {
    let Data::Struct(DataStruct { fields: Fields::Named(fields), .. }) = &item.data else {
        return Err(Error::new_spanned(&item.ident, "a row is a struct with named fields"));
    };
    let (rt, name, scalars) = (&options.rt, &item.ident, scalars(item)?);
    let (params, arguments, bounds) = item.generics.split_for_impl();
    let (mut before, mut columns, mut reads, mut writes) = (quote!(0), vec![], vec![], vec![]);
    for (field, ident) in
        fields.named.iter().filter_map(|field| Some((field, field.ident.as_ref()?)))
    {
        let (ty, visibility) = (&field.ty, &field.vis);
        let constant =
            format_ident!("{}", ident.unraw().to_string().to_uppercase(), span = ident.span());
        let doc = format!("The column of `{ident}`.");
        let as_field = quote_spanned!(ty.span()=> <#ty as #rt::SoaField>);
        columns.push(quote! {
            #[doc = #doc]
            #visibility const #constant: #rt::Column<Self, #ty> = unsafe { #rt::Column::after(#before) };
        });
        reads.push(quote!(#ident: #as_field::read_at(__at.skip(const { #before }))));
        writes
            .push(quote!(#as_field::write_at::<__OWN>(self.#ident, __at.skip(const { #before }));));
        before.extend(quote!(+ #as_field::BYTES));
    }
    let no_deref = crate::item::refuse_impl(name, &item.generics, "Deref");
    Ok(quote! {
        #no_deref

        #[::vicugna::device]
        #[automatically_derived]
        unsafe impl #params #rt::SoaField for #name #arguments #bounds {
            const BYTES: usize = #before;

            unsafe fn read_at(__at: #rt::Cursor) -> Self {
                unsafe { Self { #(#reads),* } }
            }

            #[track_caller]
            unsafe fn write_at<const __OWN: bool>(self, __at: #rt::Cursor) {
                unsafe { #(#writes)* }
            }
        }

        #[automatically_derived]
        impl #params #rt::Soa for #name #arguments #bounds {
            type Scalars = #scalars;
        }

        #[automatically_derived]
        impl #params #name #arguments #bounds {
            #(#columns)*
        }
    })
}
