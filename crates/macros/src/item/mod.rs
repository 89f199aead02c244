//! What the attributes make of each kind of item.

mod data;
mod derived;
mod function;
mod kernel;
mod module;
mod parameter;
mod shadowing;
mod std_traits;
mod traits;

use proc_macro2::TokenStream;
use syn::{Error, ImplItem, Item, ItemImpl};

use crate::Options;
use crate::generics::mirrored;
pub use data::refuse_impl;
pub use module::mark_inner_items;

pub fn device(options: &Options, item: Item) -> syn::Result<TokenStream> {
    if options.fast_math {
        return Err(Error::new(
            proc_macro2::Span::call_site(),
            "`fast_math` is a choice for a whole kernel; put it on `#[kernel]`",
        ));
    }
    match item {
        Item::Fn(item) => function::free(options, item),
        Item::Impl(item) if item.trait_.is_none() => function::inherent(options, item),
        Item::Impl(item) => traits::implementation(options, item),
        Item::Trait(item) => traits::definition(options, item),
        Item::Struct(item) => {
            let data = data::structure(options, &item)?;
            let parameter = parameter::structure(options, &item);
            Ok(quote::quote!(#data #parameter))
        }
        Item::Mod(item) => module::module(options, item),
        Item::Enum(item) => {
            let data = data::enumeration(options, &item)?;
            let parameter = parameter::enumeration(options, &item);
            Ok(quote::quote!(#data #parameter))
        }
        item => Err(Error::new_spanned(
            item,
            "`#[device]` goes on a function, an `impl` block, a trait, a type or a module",
        )),
    }
}

/// `item` without its functions, and with its bounds mirrored.
fn header(options: &Options, item: &ItemImpl) -> ItemImpl {
    let mut header = item.clone();
    header.items.retain(|member| !matches!(member, ImplItem::Fn(_)));
    header.generics = mirrored(options, &item.generics);
    header
}

pub fn kernel(options: &Options, item: Item) -> syn::Result<TokenStream> {
    match item {
        Item::Fn(item) => kernel::kernel(options, item),
        item => Err(Error::new_spanned(item, "`#[kernel]` goes on a free function")),
    }
}
