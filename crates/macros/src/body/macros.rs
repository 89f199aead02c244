//! The macros that device code may use.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprLit, Lit, LitStr, Macro, Token, Type, parse_quote, parse_quote_spanned};

use super::agreement::same_item;
use super::path::last_name;
use super::{Lowered, Lowering, at, unit};

impl Lowering {
    pub(super) fn macro_call(&mut self, call: &Macro) -> Lowered {
        match self.known_macro(call) {
            // rustc evaluates a constant's macro itself, whichever it is.
            Ok(lowered) if is_constant(call) => lowered,
            Ok(lowered) => {
                self.agreement.add(same_item(&quote!(__rt), &call.path));
                lowered
            }
            Err(error) => {
                self.errors.push(error);
                Lowered::default()
            }
        }
    }

    fn known_macro(&mut self, call: &Macro) -> syn::Result<Lowered> {
        let name = last_name(&call.path);
        let (span, tokens) = (call.span(), &call.tokens);
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let mut arguments = arguments.map(Vec::from_iter);
        arguments.iter_mut().flatten().for_each(|argument| self.visit_expr_mut(argument));
        let arguments = || arguments.clone();
        let mut panic =
            |bare: &str, prefix: &str| Ok(self.panic(span, quote!(#bare), prefix, &arguments()?));
        match name.as_str() {
            "panic" => panic("explicit panic", ""),
            "unreachable" => panic(
                "internal error: entered unreachable code",
                "internal error: entered unreachable code: ",
            ),
            "todo" => panic("not yet implemented", "not yet implemented: "),
            "unimplemented" => panic("not implemented", "not implemented: "),
            "assert" => self.assert(call, &arguments()?),
            "assert_eq" => self.comparison(span, quote!(==), &arguments()?),
            "assert_ne" => self.comparison(span, quote!(!=), &arguments()?),
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => {
                let name = syn::Ident::new(&name["debug_".len()..], span);
                Ok(self.value(
                    &parse_quote_spanned!(span=> if ::core::cfg!(debug_assertions) { ::core::#name!(#tokens); }),
                ))
            }
            "print" | "println" => {
                let end = if name == "println" { "\n" } else { "" };
                let Lowered { witness, tree } =
                    self.message(quote!(#end), ["", end], &arguments()?);
                Ok(Lowered {
                    witness: quote!({ #witness }),
                    tree: at(span, quote!(__E::Print(#tree))),
                })
            }
            "matches" => {
                let parts = |input: ParseStream| {
                    Ok((
                        input.parse::<Expr>()?,
                        input.parse::<Token![,]>()?,
                        input.parse::<TokenStream>()?,
                    ))
                };
                let (value, _, pattern) = call.parse_body_with(parts)?;
                let mut pattern: Vec<_> = pattern.into_iter().collect();
                pattern.pop_if(|last| last.to_string() == ",");
                let mut test = syn::parse2(
                    quote_spanned!(span=> match #value { #(#pattern)* => true, _ => false }),
                )?;
                self.visit_expr_mut(&mut test);
                Ok(self.value(&test))
            }
            _ if is_constant(call) => Ok(self.value(&parse_quote!(const { #call }))),
            "shared" => self.shared(call),
            "vec" | "format" => Err(syn::Error::new(span, "device code has no heap; use an array")),
            "eprint" | "eprintln" | "dbg" | "write" | "writeln" => {
                Err(syn::Error::new(span, "device code has no I/O except `print!` and `println!`"))
            }
            _ => Err(syn::Error::new(
                span,
                format!(
                    "device code cannot use `{name}!`; write what it expands to, or a function"
                ),
            )),
        }
    }

    fn shared(&mut self, call: &Macro) -> syn::Result<Lowered> {
        let parts = |input: ParseStream| {
            Ok((input.parse::<Expr>()?, input.parse::<Token![,]>()?, input.parse::<Type>()?))
        };
        let (acc, _, ty) = call.parse_body_with(parts)?;
        let Lowered { witness, tree } = self.value(&acc);
        let span = ty.span();
        let memory = self.hook(quote_spanned!(span=> push(__rt::shared_memory::<#ty>(|| ()))));
        let view = self.hook(quote_spanned!(span=> push(__rt::shared_view::<#ty>())));
        Ok(Lowered {
            witness: quote_spanned!(span=> __rt::declare_shared::<#ty>(#witness, || ())),
            tree: quote!(__E::Call(#view, &[#tree, __E::Shared(#memory)])),
        })
    }

    fn assert(&mut self, call: &Macro, arguments: &[Expr]) -> syn::Result<Lowered> {
        let span = call.span();
        let (condition, message) =
            arguments.split_first().ok_or_else(|| syn::Error::new(span, "expected a condition"))?;
        let Lowered { witness, tree } = self.value(condition);
        let bare = bare_message(call, condition);
        let (Lowered { witness: panic, tree: panic_tree }, unit) =
            (self.panic(span, bare, "", message), unit());
        Ok(Lowered {
            witness: quote!((if #witness {} else { #panic })),
            tree: quote!(__E::If(&#tree, &#unit, &#panic_tree)),
        })
    }

    fn comparison(
        &mut self,
        span: Span,
        op: TokenStream,
        arguments: &[Expr],
    ) -> syn::Result<Lowered> {
        let [left, right, message @ ..] = arguments else {
            return Err(syn::Error::new(span, "expected two values"));
        };
        let (text, values) = match message {
            [Expr::Lit(ExprLit { lit: Lit::Str(text), .. }), values @ ..] => {
                (format!(": {}", text.value()), values)
            }
            [] => (String::new(), message),
            [other, ..] => return Err(syn::Error::new_spanned(other, "expected a format string")),
        };
        let text = format!(
            "assertion `left {op} right` failed{text}\n  left: {{__left:?}}\n right: {{__right:?}}"
        );
        let text = LitStr::new(&text, message.first().map_or(span, Spanned::span));
        Ok(self.value(&parse_quote_spanned! {span=>
            match (&(#left), &(#right)) {
                (__left, __right) => ::core::assert!(*__left #op *__right, #text, #(#values,)* __left = __left, __right = __right),
            }
        }))
    }

    fn panic(&mut self, span: Span, bare: TokenStream, prefix: &str, message: &[Expr]) -> Lowered {
        let Lowered { witness, tree } = self.message(bare, [prefix, ""], message);
        Lowered {
            witness: quote!(({ #witness __rt::never() })),
            tree: at(span, quote!(__E::Panic(#tree))),
        }
    }
}

fn is_constant(call: &Macro) -> bool {
    ["cfg", "concat", "file", "line", "stringify"].contains(&last_name(&call.path).as_str())
}

/// The message of an `assert!` that has none of its own.
pub fn bare_message(call: &Macro, condition: &Expr) -> TokenStream {
    let text = as_written(call).map_or(quote!(::core::stringify!(#condition)), |t| quote!(#t));
    quote!(::core::concat!("assertion failed: ", #text))
}

/// The arguments of a call on one line. Tokens lose their spacing in a macro, so that `stringify!`
/// would write `x [0]`. The text must give the same tokens, which in a `macro_rules!` it may not.
fn as_written(call: &Macro) -> Option<String> {
    let source = call.delimiter.span().join().source_text()?;
    let text = source.get(1..source.len().checked_sub(1)?)?.trim();
    let dense = |text: &str| text.split_whitespace().collect::<String>();
    (!text.contains('\n') && dense(text) == dense(&call.tokens.to_string()))
        .then(|| text.trim_end_matches(',').to_owned())
}
