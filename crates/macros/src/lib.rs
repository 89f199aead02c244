//! `#[kernel]`, `#[device]` and the derives. Use them through the `vicugna` crate.
//!
//! # The twin
//!
//! The attributes keep a function as it was written, for CPUs, and add a twin for the tracer. A
//! macro sees no types, so the twin has three parts:
//!
//! - The **tree** is the function's syntax as static data.
//! - The **witness** is a copy of the body in unreachable code, in which every expression whose
//!   type matters passes through a *probe*. rustc infers the probes' types exactly as it does for
//!   the original, and neither borrow-checks nor compiles the copy.
//! - The **hooks** turn the probes' types into what the tree refers to: constants and callees.
//!
//! Beside each function `f` stands a *signature*, which takes a probe for each argument. A witness calls
//! that in place of `f`, and the type that it returns leads to the right instantiation of `f`'s twin.
//!
//! # One error for each mistake
//!
//! A twin starts with a plain *copy* of the function, which gives it a *gate*. While the function has
//! an error of its own, the gate keeps rustc from reporting any in the twin. `copy` shows how.
//!
//! # One meaning
//!
//! The twin must mean what the kept function does. `body::agreement` and `item::shadowing` write
//! code that compiles only if rustc resolves each name as the macro has.
#![forbid(unsafe_code)]

mod arrays;
mod body;
mod closure;
mod copy;
mod element;
mod fragments;
mod generics;
mod item;
mod kept;
mod math;
mod opaque;
mod operators;
mod options;
mod progress;
mod record;
mod runs;
mod signature;
mod soa;
mod std_traits;
mod tokens;

use proc_macro::TokenStream;
use quote::ToTokens;

use options::Options;

/// Makes a function a kernel, which `name::task(arguments)` prepares for a queue.
///
/// Its first type parameter is `A: Acc`, and its first parameter is `&A`. The others are elements,
/// views, and arrays, `Option`s and structs of those.
/// `name::trace()` gives its IR. `#[kernel(fast_math)]` lets a GPU trade accuracy for speed.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(options, item, item::kernel)
}

/// `#[kernel]` for Vicugna's own algorithms. A failure names neither its line nor its element, as
/// those mean nothing to the user.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn library_kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(options, item, |options, item| {
        item::kernel(&Options { hides_progress: true, ..options.clone() }, item)
    })
}

/// Makes a function, `impl` block, trait, struct, enum or inline module usable in kernels.
///
/// On a type it stands above `#[derive]`. Inside a module, an `impl` block or a trait, `#[host]`
/// leaves one item out. `#[device(crate = path)]` says where Vicugna is, if not at `::vicugna`.
#[proc_macro_attribute]
pub fn device(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(options, item, item::device)
}

/// Does all that `#[derive(Soa)]` does, and lets whole rows be loaded in lanes.
///
/// Its first type parameter `T` is its number type, and each field is `T`, `T::U32`, an array or
/// another record. Rows are stored with `T` a float, and loaded with `T` its lane type.
#[proc_macro_derive(Record, attributes(soa))]
pub fn record(item: TokenStream) -> TokenStream {
    let item = syn::parse_macro_input!(item as syn::DeriveInput);
    record::derive(&Options::default(), &item).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Lets buffers hold a struct, and kernels take it by value. Each field must be an element too.
///
/// An enum without fields needs only `#[device]` and `Copy`, and may have this derive as well.
#[proc_macro_derive(Element)]
pub fn element(item: TokenStream) -> TokenStream {
    let item = syn::parse_macro_input!(item as syn::DeriveInput);
    element::derive(&Options::default(), &item)
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Makes a struct the row of an SoA, an AoSoA or a jagged collection, with a named column for each
/// field: `hits.x[i]` in a kernel, and the constant `Hit::X`.
///
/// `#[soa(scalars = Type)]` adds an element that each structure of arrays holds once.
#[proc_macro_derive(Soa, attributes(soa))]
pub fn soa(item: TokenStream) -> TokenStream {
    let item = syn::parse_macro_input!(item as syn::DeriveInput);
    soa::derive(&Options::default(), &item).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// A device closure, for the steps of a chain.
///
/// - `closure!(|x: f32| -> bool { x > 0.0 })` names the types of its arguments and its result.
///   Several arguments take the items of zipped collections.
/// - `closure!([scale: f32, table: View<f32>] |…| …)` captures variables, with the types that a
///   kernel would give them. For a view the variable is a reference to its collection.
/// - `closure!(norm as fn(f32, f32) -> f32)` is a device function.
/// - `closure!(<F: Float> …)` uses type parameters of the function around it.
/// - `closure!(lanes |x: f32| -> f32 { x.sin() })` is for `map_lanes`. Its body sees some `Real`.
#[proc_macro]
pub fn closure(input: TokenStream) -> TokenStream {
    let input: TokenStream = fragments::parenthesised(input.into()).into();
    syn::parse_macro_input!(input as closure::Closure).expand().into()
}

fn expand(
    options: TokenStream,
    item: TokenStream,
    expand: fn(&Options, syn::Item) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let options = syn::parse_macro_input!(options as Options);
    let item: TokenStream = fragments::parenthesised(item.into()).into();
    let item = syn::parse_macro_input!(item as syn::Item);
    let mut fallback = item.to_token_stream();
    // The item stays beside an error, so that its users raise no more.
    let mut expanded = expand(&options, item).unwrap_or_else(|error| {
        fallback.extend(error.into_compile_error());
        fallback
    });
    expanded.extend(options.unsafety.map(signature::vouched_for));
    expanded.into()
}
