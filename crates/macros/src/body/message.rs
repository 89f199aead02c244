//! Format strings. The device sends the values, and the host gives them to `format!`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Ident, Lit, LitStr, Token, parse_quote};

use super::expr::Access;
use super::{Lowered, Lowering};

/// The names that a format string refers to, as values, widths or precisions.
fn names(format: &str) -> Vec<String> {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    let (format, mut all) = (format.replace("{{", ""), Vec::new());
    for gap in format.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)) {
        let (value, spec) = gap.split_once(':').unwrap_or((gap, ""));
        let counts = spec
            .split_inclusive('$')
            .filter_map(|part| part.strip_suffix('$')?.rsplit(|c| !is_part(c)).next());
        for name in [value.trim()].into_iter().chain(counts) {
            let name = name.trim_start_matches(|c: char| c.is_ascii_digit()).to_owned();
            if !name.is_empty() && !all.contains(&name) {
                all.push(name);
            }
        }
    }
    all
}

/// The name, if it has one, and the value of each argument, the captured variables included.
fn arguments(format: &LitStr, given: &[Expr]) -> Vec<(Option<Ident>, Expr)> {
    let split = |argument: &Expr| match argument {
        Expr::Assign(named) if let Expr::Path(name) = &*named.left => {
            (name.path.get_ident().cloned(), (*named.right).clone())
        }
        value => (None, value.clone()),
    };
    let mut all: Vec<_> = given.iter().map(split).collect();
    for name in names(&format.value()) {
        if !all.iter().any(|(given, _)| given.as_ref().is_some_and(|given| *given == name))
            && let Ok(mut name) = syn::parse_str::<Ident>(&name)
        {
            name.set_span(format.span());
            all.push((Some(name.clone()), parse_quote!(#name)));
        }
    }
    all
}

impl Lowering {
    /// Gives statements for the witness, and the hook and the values for the tree. `bare` is the
    /// text if there is no format string; if there is, it goes between the two ends.
    pub(super) fn message(
        &mut self,
        bare: TokenStream,
        [start, end]: [&str; 2],
        message: &[Expr],
    ) -> Lowered {
        let (format, given) = match message {
            [Expr::Lit(ExprLit { lit: Lit::Str(format), .. }), given @ ..] => (format, given),
            [other, ..] => {
                return self.refuse(other, "a message in device code starts with a string literal");
            }
            [] => {
                let hook = self.hook(quote!(push(__rt::Hook::Text(#bare))));
                return Lowered { witness: quote!(), tree: quote!(#hook, &[]) };
            }
        };
        let (mut witness, mut trees, mut decoders, mut passed) =
            (quote!(), Vec::new(), quote!(), quote!());
        for (name, value) in arguments(format, given) {
            let name = name.map(|name| quote!(#name =));
            if let Expr::Lit(ExprLit { lit: Lit::Str(_) | Lit::Char(_), .. }) = value {
                passed.extend(quote!(, #name #value));
                continue;
            }
            let (probe, Lowered { witness: seen, tree }) = self.probed_place(&value, &Access::Read);
            let index = trees.len();
            let decode = format_ident!("__decode{index}", span = value.span());
            witness.extend(quote!(&#seen;));
            trees.push(quote!(__E::Borrow(&#tree)));
            let decoder = quote_spanned!(value.span()=> __rt::decoder(#probe));
            decoders.extend(quote!(let #decode = unsafe { #decoder };));
            // With the value's place, an error in the format equals the function's, and is shown once.
            let last = value.to_token_stream().into_iter().last();
            let attempt = Token![?](last.map_or(value.span(), |last| last.span()));
            // Behind a reference, the type of a literal does not fall back to `!` at the `?`.
            passed.extend(quote!(, #name #decode(__shown[#index]).as_ref() #attempt));
        }
        let text =
            quote!(::std::format!("{}{}{}", #start, ::core::format_args!(#format #passed), #end));
        let hook = self.hook(
            quote!(push({ #decoders __rt::message(move |__shown| ::core::option::Option::Some(#text)) })),
        );
        Lowered { witness, tree: quote!(#hook, &[#(#trees),*]) }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_found_in_values_widths_and_precisions() {
        assert_eq!(
            super::names("{} {0} {{no}} {x:>0w$.p$} {x:?} {{{y}}} {:1$}"),
            ["x", "w", "p", "y"]
        );
    }
}
