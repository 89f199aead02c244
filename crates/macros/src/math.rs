//! On a CPU, device code calls Vicugna's math in place of std's.
//!
//! A macro cannot tell a float's `sin` from another type's. So every call of a method with such a
//! name goes to an alias, `sin_on_cpus`, and each device method with such a name gets one that calls it.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Ident, Token, parse_quote};

use crate::Options;
use crate::body::macros::bare_message;
use crate::body::path::is_associated;

const FUNCTIONS: &str = "acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp exp2 exp_m1 hypot \
                         ln ln_1p log log10 log2 powf sin sin_cos sinh tan tanh";
/// The macros whose arguments are expressions.
const MACROS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne \
                      eprint eprintln panic print println todo unimplemented unreachable";

/// The alias of a method, if it has the name of a math function.
pub fn alias(method: &Ident) -> Option<Ident> {
    let is_math = FUNCTIONS.split_whitespace().any(|function| method == function);
    is_math.then(|| format_ident!("{method}_on_cpus", span = method.span()))
}

/// Makes `block` call the aliases.
pub fn call_aliases(options: &Options, block: &mut Block) {
    let mut renaming = Renaming { has_any: false };
    renaming.visit_block_mut(block);
    if renaming.has_any {
        let rt = &options.rt;
        block.stmts.insert(
            0,
            parse_quote!(#[allow(unused_imports)] use #rt::{ComplexCpuMath as _, CpuMath as _};),
        );
    }
}

struct Renaming {
    has_any: bool,
}

impl Renaming {
    fn rename(&mut self, method: &mut Ident) {
        if let Some(alias) = alias(method) {
            *method = alias;
            self.has_any = true;
        }
    }

    /// If the macro `shows_condition` when it has no message, the condition's own text becomes the message.
    fn rename_arguments(&mut self, call: &mut syn::Macro, shows_condition: bool) {
        let Ok(mut arguments) =
            call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
        else {
            return;
        };
        let is_bare = shows_condition && arguments.len() == 1;
        let message = is_bare.then(|| bare_message(call, &arguments[0]));
        let mut inner = Self { has_any: false };
        arguments.iter_mut().for_each(|argument| inner.visit_expr_mut(argument));
        if !inner.has_any {
            return;
        }
        if let Some(message) = message {
            arguments.push(parse_quote!("{}"));
            arguments.push(parse_quote!(#message));
        }
        call.tokens = arguments.into_token_stream();
        self.has_any = true;
    }

    /// Renames each method in `.name(…)`, among tokens that are not parsed.
    fn rename_in(&mut self, tokens: TokenStream) -> TokenStream {
        let mut tokens: Vec<_> = tokens.into_iter().collect();
        for index in 0..tokens.len() {
            match &mut tokens[index..] {
                [TokenTree::Punct(dot), TokenTree::Ident(method), TokenTree::Group(_), ..]
                    if dot.as_char() == '.' =>
                {
                    self.rename(method);
                }
                [TokenTree::Group(group), ..] => {
                    let span = group.span();
                    *group = Group::new(group.delimiter(), self.rename_in(group.stream()));
                    group.set_span(span);
                }
                _ => {}
            }
        }
        tokens.into_iter().collect()
    }
}

impl VisitMut for Renaming {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            // The twin has a constant's value from rustc.
            Expr::Const(_) => return,
            Expr::MethodCall(call) => self.rename(&mut call.method),
            Expr::Path(path) if is_associated(path) => {
                path.path
                    .segments
                    .last_mut()
                    .into_iter()
                    .for_each(|last| self.rename(&mut last.ident));
            }
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let Some(name) = call.path.segments.last().map(|last| last.ident.to_string()) else {
            return;
        };
        if name == "matches" {
            call.tokens = self.rename_in(std::mem::take(&mut call.tokens));
        } else if MACROS.split_whitespace().any(|known| known == name) {
            self.rename_arguments(call, matches!(&*name, "assert" | "debug_assert"));
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
