//! `#[derive(Record)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Data, DeriveInput, Error, parse_quote};

use crate::Options;
use crate::generics::substitute;

pub fn derive(options: &Options, item: &DeriveInput) -> syn::Result<TokenStream> {
    let (Data::Struct(data), Some(number)) = (&item.data, item.generics.type_params().next())
    else {
        let message =
            "a record is a struct that is generic over its number type, as `Hit<T: Real>`";
        return Err(Error::new_spanned(&item.ident, message));
    };
    let (rt, name, number) = (&options.rt, &item.ident, &number.ident);
    let members: Vec<_> = data.fields.members().collect();
    let types: Vec<_> = data.fields.iter().map(|field| &field.ty).collect();

    let (params, arguments, _) = item.generics.split_for_impl();
    let bounded = |bound| {
        let mut generics = item.generics.clone();
        generics.make_where_clause().predicates.push(parse_quote!(#number: #rt::#bound));
        generics
    };
    let stored = bounded(quote!(Float));
    let columns = crate::soa::columns(options, item, &data.fields, &stored)?;
    let stored = stored.where_clause;
    let loaded = bounded(quote!(Real)).where_clause;
    let wide = quote!(<#number as #rt::Float>::Lanes<__A>);
    let wide = substitute(arguments.to_token_stream(), &number.to_string(), &wide);
    Ok(quote! {
        #columns

        #[automatically_derived]
        unsafe impl #params #rt::Record for #name #arguments #stored {
            type Lanes<__A: #rt::Acc> = #name #wide;

            #[inline(always)]
            fn load<__A: #rt::Acc>(from: &mut #rt::Reader<'_>) -> Self::Lanes<__A> {
                #name { #(#members: <#types as #rt::Record>::load::<__A>(from)),* }
            }

            #[inline(always)]
            fn store<__A: #rt::Acc>(lanes: Self::Lanes<__A>, to: &mut #rt::Writer<'_>) {
                #(<#types as #rt::Record>::store::<__A>(lanes.#members, to);)*
            }
        }

        #[automatically_derived]
        unsafe impl #params #rt::Select<<#number as #rt::Lanes>::Mask> for #name #arguments #loaded {
            #[inline(always)]
            fn blend(mask: <#number as #rt::Lanes>::Mask, a: Self, b: Self) -> Self {
                Self { #(#members: #rt::Select::blend(mask, a.#members, b.#members)),* }
            }
        }
    })
}
