//! Lets a token stand where Rust takes only a number: in a cast or a range, on the right of `<`, and
//! wherever a `usize` is expected.
//!
//! The macro guesses which variables may be tokens, and puts a conversion around those uses of them.
//! rustc chooses that by the variable's type, and for anything but a token it does nothing. So a
//! wrong guess changes no result.

mod guess;
mod uses;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, Pat, Type};

use crate::Options;

/// How a variable that may be a token is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// As a value that cannot stay a token.
    Number,
    /// The same, as a place that is only read.
    Place,
    /// As a value that stays a token, unless its context expects a `usize`.
    InContext,
}

impl Use {
    /// The attribute that marks this use in a twin. rustc would refuse it in the user's own code.
    fn attribute(self) -> &'static str {
        match self {
            Self::Number => "__token_as_number",
            Self::Place => "__token_as_place",
            Self::InContext => "__token_in_context",
        }
    }

    /// The use and its operand, if [`for_twin`] has written `expr`.
    pub fn marked(expr: &Expr) -> Option<(Self, &Expr)> {
        let Expr::Block(syn::ExprBlock { attrs, block, .. }) = expr else { return None };
        let ([attr], [syn::Stmt::Expr(operand, None)]) = (&attrs[..], &block.stmts[..]) else {
            return None;
        };
        let all = [Self::Number, Self::Place, Self::InContext];
        Some((all.into_iter().find(|it| attr.path().is_ident(it.attribute()))?, operand))
    }

    /// The conversion of `operand`. `seen` may put a probe around its way.
    pub fn conversion(
        self,
        rt: &TokenStream,
        operand: &TokenStream,
        seen: impl FnOnce(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let span = Span::mixed_site().located_at(operand.span());
        let way = seen(match self {
            Self::InContext => {
                quote_spanned!(span=> #rt::conversion::for_context(__expected, &#operand).__way())
            }
            _ => quote_spanned!(span=> #rt::conversion::for_number(&#operand).__way()),
        });
        match self {
            Self::Number => quote_spanned!(span=> (#rt::conversion::value(#way, #operand))),
            Self::Place => quote_spanned!(span=> (*#rt::conversion::place(#way, &#operand))),
            Self::InContext => quote_spanned!(span=> ({
                let __expected = #rt::Probe::new();
                #rt::conversion::in_context(__expected, #rt::conversion::value(#way, #operand))
            })),
        }
    }
}

/// Puts the conversions into the function that CPUs run.
pub fn for_cpus(options: &Options, params: &[(Pat, Type)], block: &mut Block) {
    uses::rewrite(params, block, &|usage, operand| {
        Expr::Verbatim(usage.conversion(&options.rt, &quote!(#operand), |way| way))
    });
}

/// Marks the same uses in the body of a twin.
pub fn for_twin(params: &[(Pat, Type)], block: &mut Block) {
    uses::rewrite(params, block, &|usage, operand| {
        let span = operand.span();
        let attribute = format_ident!("{}", usage.attribute(), span = span);
        syn::parse_quote_spanned!(span=> (#[#attribute] { #operand }))
    });
}
