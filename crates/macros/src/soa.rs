//! `#[derive(Soa)]`, and the part of `#[derive(Record)]` that stores a row in columns.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Fields, Generics, Member, Type, Visibility, parse_quote};

use crate::Options;
use crate::body::field_name;
use crate::generics::substitute;
use crate::signature::generated;

pub fn derive(options: &Options, item: &DeriveInput) -> syn::Result<TokenStream> {
    let Data::Struct(data) = &item.data else {
        return Err(Error::new_spanned(&item.ident, "a row is a struct"));
    };
    columns(options, item, &data.fields, &item.generics)
}

/// Everything that stores `item` in columns, for the instantiations that `generics` allows.
pub fn columns(
    options: &Options,
    item: &DeriveInput,
    fields: &Fields,
    generics: &Generics,
) -> syn::Result<TokenStream> {
    let row = Row { rt: &options.rt, item, generics, fields: parse_fields(options, fields)? };
    let Row { rt, fields, .. } = &row;
    let name = &item.ident;
    let scalars = scalars(item)?;
    let (params, arguments, bounds) = generics.split_for_impl();
    let members: Vec<_> = fields.iter().map(|field| &field.member).collect();
    let as_fields: Vec<_> = fields.iter().map(|field| &field.as_field).collect();
    let befores: Vec<_> = fields.iter().map(|field| &field.before).collect();
    let layouts = fields.iter().map(|Field { member, ty, .. }| {
        let name = field_name(member);
        quote_spanned!(ty.span()=> #rt::column::<#ty>(#name))
    });
    let (any_struct, any_items) = row.named_columns("Columns", "Family", "columns");
    let (copy_struct, copy_items) = row.named_columns("CopyColumns", "CopyFamily", "copy_columns");
    let copy = row.copy_impls();
    let constants = fields.iter().filter_map(|field| field.constant(rt));
    let no_deref = crate::item::refuse_impl(name, &item.generics, "Deref");
    let generated = generated();
    Ok(quote! {
        #no_deref

        #generated
        const _: () = {
            #any_struct
            #copy_struct
            #copy

            #[automatically_derived]
            unsafe impl #params #rt::SoaField for #name #arguments #bounds {
                const ROW_BYTES: usize = 0 #(+ #as_fields::ROW_BYTES)*;

                #any_items
                #copy_items

                fn row_layout() -> #rt::Layout {
                    #rt::packed([#(#layouts),*])
                }

                #[inline(always)]
                unsafe fn read_at<__A: #rt::Access>(__at: #rt::Cursor) -> Self {
                    unsafe { Self { #(#members: #as_fields::read_at::<__A>(__at.skip(#befores))),* } }
                }

                #[inline(always)]
                unsafe fn write_at<__A: #rt::Access>(self, __at: #rt::Cursor) {
                    unsafe { #(#as_fields::write_at::<__A>(self.#members, __at.skip(#befores));)* }
                }
            }
        };

        #[automatically_derived]
        impl #params #rt::Soa for #name #arguments #bounds {
            type Scalars = #scalars;
        }

        #[allow(dead_code)]
        impl #params #name #arguments #bounds {
            #(#constants)*
        }
    })
}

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

struct Field<'a> {
    member: Member,
    visibility: &'a Visibility,
    ty: &'a Type,
    /// `<Type as SoaField>`, which rustc blames on the field's type.
    as_field: TokenStream,
    /// The bytes of the fields before it.
    before: TokenStream,
}

fn parse_fields<'a>(options: &Options, fields: &'a Fields) -> syn::Result<Vec<Field<'a>>> {
    let rt = &options.rt;
    let mut before = quote!(0);
    let mut parsed = Vec::new();
    for (field, member) in fields.iter().zip(fields.members()) {
        if field.ident.as_ref().is_some_and(|name| name.unraw().to_string().starts_with("__")) {
            let message =
                "a column's name cannot start with `__`; views keep such names for themselves";
            return Err(Error::new_spanned(&field.ident, message));
        }
        let ty = &field.ty;
        let as_field = quote_spanned!(ty.span()=> <#ty as #rt::SoaField>);
        let after = quote!(#before + #as_field::ROW_BYTES);
        parsed.push(Field { member, visibility: &field.vis, ty, as_field, before });
        before = after;
    }
    Ok(parsed)
}

impl Field<'_> {
    /// The constant that names its column, unless the field has no name.
    fn constant(&self, rt: &TokenStream) -> Option<TokenStream> {
        let Self { member: Member::Named(name), visibility, ty, before, .. } = self else {
            return None;
        };
        let upper = name.unraw().to_string().to_uppercase();
        let constant = format_ident!("{upper}", span = name.span());
        let doc = format!("The column of `{name}`.");
        Some(quote! {
            #[doc = #doc]
            #visibility const #constant: #rt::Column<Self, #ty> = unsafe { #rt::Column::after(#before) };
        })
    }
}

struct Row<'a> {
    rt: &'a TokenStream,
    item: &'a DeriveInput,
    generics: &'a Generics,
    fields: Vec<Field<'a>>,
}

impl Row<'_> {
    /// The name and the generics of the struct that is the row's associated type `kind`.
    fn columns_struct(&self, kind: &str, family: &str) -> (Ident, Generics) {
        let rt = self.rt;
        let family = format_ident!("{family}");
        let mut generics = self.generics.clone();
        generics.params.insert(0, parse_quote!(__F: #rt::#family));
        (format_ident!("__{}{kind}", self.item.ident.unraw()), generics)
    }

    /// `tokens`, fit to stand outside the row's own `impl`.
    fn without_self(&self, tokens: TokenStream) -> TokenStream {
        let name = &self.item.ident;
        let arguments = self.generics.split_for_impl().1;
        let turbofish = arguments.as_turbofish();
        substitute(tokens, "Self", &quote!(#name #turbofish))
    }

    /// A struct with a field for each column, and the items of `SoaField` that name and make it.
    fn named_columns(&self, kind: &str, family: &str, method: &str) -> (TokenStream, TokenStream) {
        let Self { rt, fields, .. } = self;
        let (name, generics) = self.columns_struct(kind, family);
        let [kind, family, method] = [kind, family, method].map(|text| format_ident!("{text}"));
        let (_, arguments, bounds) = generics.split_for_impl();
        let declared =
            fields.iter().map(|Field { member, visibility, as_field, .. }| match member {
                Member::Named(name) => quote!(#visibility #name: #as_field::#kind<__F>),
                Member::Unnamed(_) => quote!(#visibility #as_field::#kind<__F>),
            });
        // The marker uses the family, which a row without fields would not.
        let (body, marker) = match fields.first().map(|field| &field.member) {
            Some(Member::Unnamed(_)) => (quote!((#(#declared),*) #bounds;), quote!()),
            Some(Member::Named(_)) => (quote!(#bounds { #(#declared),* }), quote!()),
            None => (
                quote!(#bounds { __family: #rt::PhantomData<__F> }),
                quote!(__family: #rt::PhantomData),
            ),
        };
        let visibility = &self.item.vis;
        let params = generics.to_token_stream();
        let made = fields.iter().map(|Field { member, as_field, before, .. }| {
            quote!(#member: #as_field::#method(__family, __before + #before))
        });
        let items = quote! {
            type #kind<__F: #rt::#family> = #name #arguments;

            #[inline(always)]
            unsafe fn #method<__F: #rt::#family>(__family: &__F, __before: usize) -> Self::#kind<__F> {
                unsafe { #name { #(#made,)* #marker } }
            }
        };
        (self.without_self(quote!(#visibility struct #name #params #body)), items)
    }

    /// `Clone` and `Copy` for the columns that can be copied. A derive would ask it of the family.
    fn copy_impls(&self) -> TokenStream {
        let (name, generics) = self.columns_struct("CopyColumns", "CopyFamily");
        let (params, arguments, bounds) = generics.split_for_impl();
        let header = |implemented| {
            self.without_self(quote!(impl #params #implemented for #name #arguments #bounds))
        };
        let clone = header(quote!(::core::clone::Clone));
        let copy = header(quote!(::core::marker::Copy));
        quote! {
            #clone {
                fn clone(&self) -> Self {
                    *self
                }
            }

            #copy {}
        }
    }
}
