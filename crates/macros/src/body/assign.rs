//! Assignments.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprAssign, ExprRange};

use super::expr::Access;
use super::{Lowered, Lowering, at};

/// The left side of a destructuring assignment as a pattern. For each place in it, `assignments`
/// gets a statement that assigns a new variable of the pattern.
fn as_pattern(left: &Expr, assignments: &mut Vec<TokenStream>) -> TokenStream {
    let mut list = |elements: &mut dyn Iterator<Item = &Expr>| {
        let patterns: Vec<_> = elements.map(|element| as_pattern(element, assignments)).collect();
        patterns
    };
    match left {
        Expr::Infer(_) | Expr::Range(ExprRange { start: None, end: None, .. }) => quote!(#left),
        Expr::Tuple(tuple) => {
            let patterns = list(&mut tuple.elems.iter());
            quote!((#(#patterns,)*))
        }
        Expr::Array(array) => {
            let patterns = list(&mut array.elems.iter());
            quote!([#(#patterns),*])
        }
        Expr::Call(syn::ExprCall { func, args, .. }) => {
            let patterns = list(&mut args.iter());
            quote!(#func(#(#patterns),*))
        }
        Expr::Struct(syn::ExprStruct { path, fields, dot2_token, .. }) => {
            let patterns = list(&mut fields.iter().map(|field| &field.expr));
            let members = fields.iter().map(|field| &field.member);
            quote!(#path { #(#members: #patterns,)* #dot2_token })
        }
        place => {
            let name = format_ident!("__part{}", assignments.len());
            assignments.push(quote!(#place = #name;));
            quote!(#name)
        }
    }
}

impl Lowering {
    pub(super) fn assign(&mut self, expr: &ExprAssign) -> Lowered {
        let ExprAssign { left, right, .. } = expr;
        if let Expr::Tuple(_) | Expr::Array(_) | Expr::Struct(_) | Expr::Call(_) | Expr::Infer(_) =
            **left
        {
            let mut assignments = Vec::new();
            let pattern = as_pattern(left, &mut assignments);
            return self.value(&syn::parse_quote!({ let #pattern = #right; #(#assignments)* }));
        }
        let Lowered { witness: place, tree: place_tree } = self.expr(left, &Access::Write);
        let Lowered { witness: value, tree: value_tree } = self.value(right);
        let tree = at(expr.span(), quote!(__E::Assign(&#place_tree, &#value_tree)));
        Lowered { witness: quote!(#place = #value), tree }
    }
}
