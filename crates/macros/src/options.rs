//! The arguments of the attributes.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Ident, Path, Token};

#[derive(Clone)]
pub struct Options {
    /// The module that holds what generated code needs.
    pub rt: TokenStream,
    /// Where Vicugna is, if the user has said so.
    pub root: Option<Path>,
    /// The item only gives twins to methods that exist elsewhere, such as std's.
    pub twins_only: bool,
    /// The trait is one of Vicugna's own, which users cannot implement.
    pub sealed: bool,
    pub fast_math: bool,
    /// A failure names neither the line of the kernel nor the element.
    pub hides_progress: bool,
    /// The user's `unsafe`, without which neither `twins_only` nor `sealed` is accepted.
    pub unsafety: Option<Token![unsafe]>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            rt: quote!(::vicugna::__private),
            root: None,
            twins_only: false,
            sealed: false,
            fast_math: false,
            hides_progress: false,
            unsafety: None,
        }
    }
}

impl Parse for Options {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut options = Self::default();
        while !input.is_empty() {
            let unsafety: Option<Token![unsafe]> = input.parse()?;
            options.unsafety = options.unsafety.or(unsafety);
            let name = Ident::parse_any(input)?;
            if name == "crate" {
                input.parse::<Token![=]>()?;
                let path = Path::parse_mod_style(input)?;
                options.rt = quote!(#path::__private);
                options.root = Some(path);
            } else if name == "twins_only" && unsafety.is_some() {
                options.twins_only = true;
            } else if name == "sealed" && unsafety.is_some() {
                options.sealed = true;
            } else if name == "fast_math" {
                options.fast_math = true;
            } else {
                return Err(syn::Error::new(
                    name.span(),
                    "unknown option; expected `crate = path`, or `fast_math` on a kernel",
                ));
            }
            input.parse::<Option<Token![,]>>()?;
        }
        Ok(options)
    }
}
