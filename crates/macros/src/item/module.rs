//! Items that are device code because they stand in a device module or function.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Error, Item, ItemMod, parse_quote_spanned};

use crate::Options;

fn is_named(attr: &Attribute, names: &[&str]) -> bool {
    attr.path().segments.last().is_some_and(|last| names.iter().any(|name| last.ident == name))
}

fn is_for_tests(attr: &Attribute) -> bool {
    let cfg = attr.meta.require_list().ok().filter(|list| list.path.is_ident("cfg"));
    is_named(attr, &["test"]) || cfg.is_some_and(|list| list.tokens.to_string() == "test")
}

/// Puts `#[device]` on `item`, unless it has an attribute that says what it is.
fn mark(options: &Options, item: &mut Item) {
    let span = item.span();
    let attrs = match item {
        Item::Fn(item) => &mut item.attrs,
        Item::Impl(item) => &mut item.attrs,
        Item::Trait(item) => &mut item.attrs,
        Item::Struct(item) => &mut item.attrs,
        Item::Enum(item) => &mut item.attrs,
        Item::Mod(item) if item.content.is_some() => &mut item.attrs,
        Item::Macro(definition) if definition.ident.is_some() => {
            let rules = std::mem::take(&mut definition.mac.tokens);
            definition.mac.tokens = with_marked_impls(&attribute(options, span), rules, false);
            return;
        }
        _ => return,
    };
    let is_host = attrs.extract_if(.., |attr| attr.path().is_ident("host")).count() > 0;
    if is_host
        || attrs.iter().any(|attr| is_named(attr, &["device", "kernel"]) || is_for_tests(attr))
    {
        return;
    }
    attrs.insert(0, attribute(options, span));
}

fn attribute(options: &Options, span: Span) -> Attribute {
    let Options { rt, root, .. } = options;
    let root = root.iter();
    parse_quote_spanned!(span=> #[#rt::device(#(crate = #root)*)])
}

/// The rules of a `macro_rules!`, with `attribute` before each `impl` that starts an item of theirs.
fn with_marked_impls(attribute: &Attribute, tokens: TokenStream, is_output: bool) -> TokenStream {
    let mut marked = TokenStream::new();
    let mut before = String::new();
    for token in tokens {
        match &token {
            TokenTree::Group(group) if before == if is_output { "$" } else { ">" } => {
                let inner = with_marked_impls(attribute, group.stream(), true);
                let mut inner = Group::new(group.delimiter(), inner);
                inner.set_span(group.span());
                inner.to_tokens(&mut marked);
            }
            TokenTree::Ident(word)
                if word == "impl" && (before.is_empty() || before.ends_with(['}', ';'])) =>
            {
                marked.extend(quote!(#attribute #word));
            }
            token => token.to_tokens(&mut marked),
        }
        before = token.to_string();
    }
    marked
}

pub fn module(options: &Options, mut item: ItemMod) -> syn::Result<TokenStream> {
    let Some((_, items)) = &mut item.content else {
        return Err(Error::new_spanned(item, "write the module's items here, between braces"));
    };
    items.iter_mut().for_each(|item| mark(options, item));
    Ok(quote!(#item))
}

/// Marks the items inside a function's body.
pub fn mark_inner_items(options: &Options, block: &mut Block) {
    struct Marking<'a>(&'a Options);
    impl VisitMut for Marking<'_> {
        fn visit_stmt_mut(&mut self, stmt: &mut syn::Stmt) {
            match stmt {
                syn::Stmt::Item(item) => mark(self.0, item),
                stmt => visit_mut::visit_stmt_mut(self, stmt),
            }
        }

        fn visit_expr_const_mut(&mut self, _: &mut syn::ExprConst) {}
    }
    Marking(options).visit_block_mut(block);
}
