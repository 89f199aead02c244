//! The macros of std that device code may use.

use proc_macro2::Span;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit, Macro, Token};

use super::{Lowered, Lowering, at, unit};

impl Lowering {
    pub(super) fn macro_call(&mut self, call: &Macro) -> Lowered {
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let arguments: Vec<Expr> = arguments.into_iter().flatten().collect();
        match (name.as_str(), &arguments[..]) {
            ("panic", message) => self.panic(call.span(), "explicit panic", message),
            ("assert", [condition, message @ ..]) => {
                let default = format!("assertion failed: {}", condition.to_token_stream());
                let Lowered { witness, tree } = self.value(condition);
                let (failure, unit) = (self.panic(call.span(), &default, message).tree, unit());
                Lowered {
                    witness: quote!((if #witness {})),
                    tree: quote!(__E::If(&#tree, &#unit, &#failure)),
                }
            }
            _ => self.refuse(
                call,
                format!("device code cannot use `{name}!`; write a `#[device]` function"),
            ),
        }
    }

    fn panic(&mut self, span: Span, default: &str, message: &[Expr]) -> Lowered {
        let message = match message {
            [] => default.to_owned(),
            [Expr::Lit(ExprLit { lit: Lit::Str(text), .. })]
                if !text.value().contains(['{', '}']) =>
            {
                text.value()
            }
            _ => {
                return self
                    .refuse(quote!(#(#message),*), "a message in device code is plain text");
            }
        };
        Lowered { witness: quote!(__rt::never()), tree: at(span, quote!(__E::Panic(#message))) }
    }
}
