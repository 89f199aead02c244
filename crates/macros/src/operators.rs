//! std's traits that syntax calls, and the `Op` bounds and impls that mirror them.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{
    BinOp, GenericArgument, Ident, Path, PathArguments, Token, Type, TypeParamBound, parse_quote,
};

use crate::Options;

const BINARY: [&str; 10] =
    ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];

/// The name of the type in `op` that stands for a binary operator, and whether it assigns.
pub fn binary(op: BinOp) -> (Ident, bool) {
    const SYMBOLS: [&str; 10] = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"];
    let symbol = op.to_token_stream().to_string();
    let name = match op {
        BinOp::Eq(_) | BinOp::Ne(_) => "Eq",
        BinOp::Lt(_) => "Lt",
        BinOp::Le(_) => "Le",
        BinOp::Gt(_) => "Gt",
        BinOp::Ge(_) => "Ge",
        _ => {
            let plain = symbol.trim_end_matches('=');
            let name = BINARY[SYMBOLS.iter().position(|s| *s == plain).expect("an operator")];
            let assigns = plain != symbol;
            return (format_ident!("{name}{}", if assigns { "Assign" } else { "" }), assigns);
        }
    };
    (format_ident!("{name}"), false)
}

/// The first type among the arguments of the trait at `path`.
pub fn operand(path: &Path) -> Option<&Type> {
    let PathArguments::AngleBracketed(arguments) = &path.segments.last()?.arguments else {
        return None;
    };
    arguments.args.iter().find_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    })
}

/// The `Op` traits that mirror `path` as a trait of `subject`; none if syntax never calls it.
pub fn mirrors(options: &Options, path: &Path, subject: &TokenStream) -> Vec<TokenStream> {
    let Some(last) = path.segments.last() else { return Vec::new() };
    let name = last.ident.to_string();
    let ops = match name.as_str() {
        "PartialEq" | "Eq" => vec!["Eq"],
        "PartialOrd" | "Ord" => vec!["Eq", "Lt", "Le", "Gt", "Ge"],
        "Iterator" => vec!["Next"],
        "Neg" | "Not" | "Index" => vec![name.as_str()],
        "IndexMut" => vec!["IndexMut", "Index"],
        name if BINARY.contains(&name.trim_end_matches("Assign")) => vec![name],
        _ => return Vec::new(),
    };
    let right = operand(path).map_or_else(|| subject.clone(), ToTokens::to_token_stream);
    let rt = &options.rt;
    let ops = ops.into_iter().map(|op| format_ident!("{op}"));
    ops.map(|op| quote!(#rt::Op<#rt::op::#op, #right>)).collect()
}

/// The trait that holds the twin of one of std's conversions.
pub fn twin_trait(options: &Options, path: &Path) -> Option<TokenStream> {
    let (rt, last) = (&options.rt, path.segments.last()?);
    let (name, arguments) = (format_ident!("{}Methods", last.ident), &last.arguments);
    ["Default", "From", "Into"]
        .iter()
        .any(|known| last.ident == known)
        .then(|| quote!(#rt::methods::#name #arguments))
}

/// Adds the mirrors of `bounds`, which are those of `subject`.
pub fn mirror_bounds(
    options: &Options,
    bounds: &mut Punctuated<TypeParamBound, Token![+]>,
    subject: &TokenStream,
) {
    let mut added: Vec<TypeParamBound> = Vec::new();
    for bound in bounds.iter() {
        if let TypeParamBound::Trait(bound) = bound {
            let binder = &bound.lifetimes;
            let mirrors = mirrors(options, &bound.path, subject)
                .into_iter()
                .chain(twin_trait(options, &bound.path));
            added.extend(mirrors.map(|mirror| -> TypeParamBound { parse_quote!(#binder #mirror) }));
        }
    }
    bounds.extend(added);
}
