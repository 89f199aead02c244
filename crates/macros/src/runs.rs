//! On a CPU, a `for` over `acc.elements(…)` or `acc.elements_in(…)` becomes a loop over the
//! thread's runs around a loop over one run.
//! As a single loop, rustc vectorises it only if it has few bounds checks.

use proc_macro2::Span;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Ident, parse_quote};

use crate::Options;

pub fn nest(options: &Options, block: &mut Block) {
    Nest(options).visit_block_mut(block);
}

struct Nest<'a>(&'a Options);

impl VisitMut for Nest<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        let Expr::ForLoop(looped) = expr else { return };
        let Expr::MethodCall(items) = &*looped.expr else { return };
        if items.method != "elements" && items.method != "elements_in" || items.args.len() != 1 {
            return;
        }
        let rt = &self.0.rt;
        let run = Ident::new("__run", Span::mixed_site());
        let runs = Ident::new("__runs", Span::mixed_site());
        let items = std::mem::replace(&mut *looped.expr, parse_quote!(&mut #run));
        // As the scrutinee of a `match`, the temporaries of `items` live as long as in a `for`.
        *expr = parse_quote!(match #rt::LoopItems(#items) {
            #runs => {
                for mut #run in { #[allow(unused_imports)] use #rt::OneRun as _; #runs.runs() } {
                    #looped
                    if !#run.has_ended {
                        break;
                    }
                }
            }
        });
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
