//! std's operator traits, and the `Op` bounds and impls that mirror them.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{BinOp, GenericArgument, Ident, Path, PathArguments, Type};

use crate::Options;

const BINARY: [&str; 10] =
    ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];

/// The name of the type in `op` that stands for a binary operator, and whether it assigns.
pub fn binary(op: BinOp) -> (Ident, bool) {
    const SYMBOLS: [&str; 10] = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"];
    let symbol = op.to_token_stream().to_string();
    let name = match op {
        BinOp::Eq(_) => "Eq",
        BinOp::Ne(_) => "Ne",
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

/// Whether std has an operator trait of this name.
pub fn is_operator(name: &str) -> bool {
    ["Neg", "Not", "Index", "IndexMut"].contains(&name)
        || BINARY.contains(&name.trim_end_matches("Assign"))
}

/// The `Op` traits that mirror `path` as a trait of `subject`; none if syntax never calls it.
pub fn mirrors(options: &Options, path: &Path, subject: &TokenStream) -> Vec<TokenStream> {
    let Some(last) = path.segments.last() else { return Vec::new() };
    let name = last.ident.to_string();
    let ops = match name.as_str() {
        "IndexMut" => vec!["IndexMut", "Index"],
        name if is_operator(name) => vec![name],
        _ => return Vec::new(),
    };
    let right = operand(path).map_or_else(|| subject.clone(), ToTokens::to_token_stream);
    let rt = &options.rt;
    let ops = ops.into_iter().map(|op| format_ident!("{op}"));
    ops.map(|op| quote!(#rt::Op<#rt::op::#op, #right>)).collect()
}
