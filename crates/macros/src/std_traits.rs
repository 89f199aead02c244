//! std's traits that have twins, and the bounds that mirror them.
//!
//! They cannot hold twins themselves. An operator's twin is in `Op`, and each other trait has a
//! *twin trait* with the same methods, as `IteratorMethods` for `Iterator`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{GenericArgument, Path, PathArguments, Token, TypeParamBound, parse_quote};

use crate::Options;
use crate::operators::{is_operator, mirrors};

const WITH_TWIN_TRAITS: [&str; 20] = [
    "AsMut",
    "AsRef",
    "Clone",
    "Default",
    "DoubleEndedIterator",
    "ExactSizeIterator",
    "Extend",
    "From",
    "FromIterator",
    "Into",
    "IntoIterator",
    "Iterator",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "Product",
    "Sum",
    "TryFrom",
    "TryInto",
    "Eq",
];

/// Those that have no methods, or none that device code can call.
const FOR_THE_HOST: [&str; 16] = [
    "Binary",
    "Copy",
    "Debug",
    "Deref",
    "DerefMut",
    "Display",
    "Drop",
    "Eq",
    "Error",
    "FromStr",
    "FusedIterator",
    "Hash",
    "LowerExp",
    "LowerHex",
    "Send",
    "Sync",
];

fn name(path: &Path) -> String {
    path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

/// Whether an `impl` of the trait at `path` stays as it is.
pub fn is_for_the_host(path: &Path) -> bool {
    FOR_THE_HOST.contains(&name(path).as_str())
}

/// Whether device code would take a trait of this name for std's.
pub fn is_reserved(path: &Path) -> bool {
    WITH_TWIN_TRAITS.contains(&name(path).as_str()) || is_operator(&name(path))
}

/// The trait `{name}Methods`, with the types among the arguments of `path`.
fn methods_trait(options: &Options, name: &str, path: &Path) -> Option<TokenStream> {
    let rt = &options.rt;
    let name = format_ident!("{name}Methods");
    let PathArguments::AngleBracketed(list) = &path.segments.last()?.arguments else {
        return Some(quote!(#rt::traits::#name));
    };
    let types = list.args.iter().filter(|argument| matches!(argument, GenericArgument::Type(_)));
    Some(quote!(#rt::traits::#name::<#(#types),*>))
}

/// The twin trait of the trait at `path`, if it has one.
pub fn twin_trait(options: &Options, path: &Path) -> Option<TokenStream> {
    match name(path).as_str() {
        "Eq" => methods_trait(options, "PartialEq", path),
        name if WITH_TWIN_TRAITS.contains(&name) => methods_trait(options, name, path),
        _ => None,
    }
}

/// The same, or for an operator the trait through which `Add::add` finds its `Op`.
pub fn twin_of_any(options: &Options, path: &Path) -> Option<TokenStream> {
    let name = name(path);
    match is_operator(&name) && !name.contains("Assign") && !name.contains("Index") {
        true => methods_trait(options, &name, path),
        false => twin_trait(options, path),
    }
}

/// Adds the mirrors of `bounds`, which are those of `subject`.
pub fn mirror_bounds(
    options: &Options,
    bounds: &mut Punctuated<TypeParamBound, Token![+]>,
    subject: &TokenStream,
) {
    let traits = bounds.iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(bound) => Some(bound.clone()),
        _ => None,
    });
    let traits: Vec<_> = traits.collect();
    // These types need not have a twin of `clone`.
    let is_copied = traits.iter().any(|bound| {
        ["Copy", "Element", "Fn", "FnMut", "FnOnce"].contains(&name(&bound.path).as_str())
    });
    bounds.iter_mut().for_each(|bound| Nested(options).visit_type_param_bound_mut(bound));
    for syn::TraitBound { lifetimes, path, .. } in traits {
        let twin = twin_trait(options, &path).filter(|_| !is_copied || name(&path) != "Clone");
        for mirror in mirrors(options, &path, subject).into_iter().chain(twin) {
            // `impl Add` has no name for its own type, which is the operator's right side.
            if !crate::generics::mentions(mirror.to_token_stream(), UNNAMED) {
                bounds.push(parse_quote!(#lifetimes #mirror));
            }
        }
    }
}

/// Stands for a type that has no name.
const UNNAMED: &str = "__Unnamed";

/// Mirrors the bounds of each `impl Trait` and each `Item: Trait` in what it visits.
pub struct Nested<'a>(pub &'a Options);

impl VisitMut for Nested<'_> {
    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        match ty {
            syn::Type::ImplTrait(ty) => mirror_bounds(self.0, &mut ty.bounds, &quote!(__Unnamed)),
            ty => visit_mut::visit_type_mut(self, ty),
        }
    }

    fn visit_constraint_mut(&mut self, constraint: &mut syn::Constraint) {
        mirror_bounds(self.0, &mut constraint.bounds, &quote!(__Unnamed));
    }
}
