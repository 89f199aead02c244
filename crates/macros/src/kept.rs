//! The function that CPUs run: the user's own, with Vicugna's math, and with everything in it marked for inlining.

use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, FnArg, ItemFn, Pat, PatIdent, parse_quote};

use crate::Options;

/// Code that is not inlined loses the instruction set. A debug build would gain only huge frames.
pub fn inline() -> Attribute {
    parse_quote!(#[cfg_attr(not(debug_assertions), inline(always))])
}

/// Prepares a function whose twin is made from its body.
pub fn keep(options: &Options, attrs: &mut Vec<Attribute>, block: &mut Block) {
    crate::item::mark_inner_items(options, block);
    crate::math::call_aliases(options, block);
    keep_without_twin(options, attrs, block);
}

pub fn keep_without_twin(options: &Options, attrs: &mut Vec<Attribute>, block: &mut Block) {
    if !attrs.iter().any(|attr| attr.path().is_ident("inline")) {
        attrs.push(inline());
    }
    InlineClosures(options).visit_block_mut(block);
}

/// Moves each `mut` parameter into a variable. Two views of one type then have one lifetime too, so
/// that a `&mut` can refer to either.
pub fn rebind_mutable_parameters(item: &mut ItemFn) {
    for input in &mut item.sig.inputs {
        if let FnArg::Typed(typed) = input
            && let Pat::Ident(pat @ PatIdent { by_ref: None, .. }) = &mut *typed.pat
            && let Some(mutability) = pat.mutability.take()
        {
            let name = &pat.ident;
            let attrs = &typed.attrs;
            item.block.stmts.insert(0, parse_quote!(#(#attrs)* let #mutability #name = #name;));
        }
    }
}

/// Whether an array's length is a number so small that its size needs no check.
fn is_short(len: &Expr) -> bool {
    matches!(len, Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(len), .. })
        if len.base10_parse().is_ok_and(|len: usize| len <= 64))
}

struct InlineClosures<'a>(&'a Options);

impl VisitMut for InlineClosures<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let rt = &self.0.rt;
        match expr {
            // A constant stays as it is, so that a reference to it can be `'static`.
            Expr::Const(_) => return,
            Expr::Reference(reference) if matches!(*reference.expr, Expr::Repeat(_)) => {
                return visit_mut::visit_expr_mut(self, &mut reference.expr);
            }
            Expr::Repeat(repeat) if !is_short(&repeat.len) => {
                self.visit_expr_mut(&mut repeat.expr);
                *expr = parse_quote!(#rt::local_array(#repeat));
                return;
            }
            Expr::Closure(closure) if closure.attrs.is_empty() => {
                self.visit_expr_mut(&mut closure.body);
                // Stable Rust allows an attribute on a closure only as an argument or a block's end.
                let inline = inline();
                *expr = parse_quote!(({ #inline #closure }));
                return;
            }
            Expr::Call(syn::ExprCall { args, .. })
            | Expr::MethodCall(syn::ExprMethodCall { args, .. }) => {
                for argument in args {
                    if let Expr::Closure(closure) = argument {
                        closure.attrs.push(inline());
                    }
                }
            }
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
