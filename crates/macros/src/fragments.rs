//! Keeps the precedence of the expressions that a `macro_rules!` has pasted into an item.
//!
//! Such a fragment comes in invisible brackets. rustc ignores those once a procedural macro has
//! passed them on, so `$a * 2` would change its meaning if `$a` is `1 + 1`.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use syn::Expr;

/// `tokens`, with parentheses in place of the invisible brackets that need them.
pub fn parenthesised(tokens: TokenStream) -> TokenStream {
    let mut tokens = tokens.into_iter().peekable();
    let mut all = TokenStream::new();
    while let Some(token) = tokens.next() {
        let TokenTree::Group(group) = token else {
            all.extend([token]);
            continue;
        };
        let is_visible = group.delimiter() == Delimiter::None && needs_them(&group, tokens.peek());
        let delimiter = if is_visible { Delimiter::Parenthesis } else { group.delimiter() };
        let mut rebuilt = Group::new(delimiter, parenthesised(group.stream()));
        rebuilt.set_span(group.span());
        all.extend([TokenTree::Group(rebuilt)]);
    }
    all
}

fn needs_them(fragment: &Group, next: Option<&TokenTree>) -> bool {
    let binds_tighter_than_a_prefix = match next {
        Some(TokenTree::Punct(punct)) => {
            matches!(punct.as_char(), '.' | '?') && punct.spacing() == Spacing::Alone
        }
        Some(TokenTree::Group(group)) => {
            matches!(group.delimiter(), Delimiter::Bracket | Delimiter::Parenthesis)
        }
        _ => false,
    };
    match syn::parse2(fragment.stream()) {
        Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_)) => true,
        Ok(Expr::Unary(_) | Expr::Reference(_) | Expr::Lit(_) | Expr::Closure(_)) => {
            binds_tighter_than_a_prefix
        }
        _ => false,
    }
}
