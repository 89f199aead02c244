//! A plain copy of a function, from which its twin learns whether the function compiles.
//!
//! A mistake that is one in any Rust would be reported again, in other words, for the witness and
//! the hooks. The copy has the function's own tokens, so its errors are equal to the function's and
//! rustc prints them once. Its result is the twin's gate, which `twin::gate` in `vicugna-kernel`
//! explains. The copy is unreachable, so rustc infers its types and does little else with it. It
//! stands in an `unsafe` block, since rustc words a missing one by the lints that are allowed.
//!
//! A copy only improves messages. Where one could fail although the function compiles, there is none.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Block, Expr, Generics, Ident, ImplItem, ImplItemFn, ItemImpl, ItemTrait, Meta, Path,
    Signature, Stmt, Type, TypePath, parse_quote, parse_quote_spanned,
};

use crate::Options;
use crate::body::agreement::without_arguments;
use crate::generics::{arguments, markers, mentions, merged, substitute, without_lifetimes};
use crate::signature::DeviceFn;

/// A function as CPUs run it.
pub struct Kept<'a> {
    pub attrs: &'a [Attribute],
    pub sig: &'a Signature,
    pub block: &'a Block,
    pub parent: Parent<'a>,
}

impl<'a> Kept<'a> {
    pub fn of(method: &'a ImplItemFn, parent: &'a ItemImpl) -> Self {
        let ImplItemFn { attrs, sig, block, .. } = method;
        Self { attrs, sig, block, parent: Parent::Impl(parent) }
    }
}

/// The item that a function stands in, with its bounds mirrored.
#[derive(Clone, Copy)]
pub enum Parent<'a> {
    None,
    Impl(&'a ItemImpl),
    Trait(&'a ItemTrait),
}

pub struct PlainCopy {
    /// The items that define the copy, for a block in the twin.
    pub items: TokenStream,
    /// A call of the copy, from the twin.
    pub call: TokenStream,
}

impl PlainCopy {
    pub fn new(options: &Options, function: &DeviceFn, kept: &Kept<'_>) -> Option<Self> {
        let copier = Copier { options, function, kept };
        match kept.parent {
            Parent::None => copier.free(),
            Parent::Impl(parent) => match &parent.trait_ {
                None => copier.inherent(parent),
                Some((path, _)) => copier.implemented(parent, path),
            },
            Parent::Trait(parent) => copier.provided(parent),
        }
    }
}

/// Whether `block` has no expression at its end, so that its result is `()` unless it leaves early.
pub fn lacks_result(block: &Block) -> bool {
    matches!(block.stmts.last(), None | Some(Stmt::Local(_) | Stmt::Expr(_, Some(_))))
}

struct Copier<'a> {
    options: &'a Options,
    function: &'a DeviceFn<'a>,
    kept: &'a Kept<'a>,
}

impl Copier<'_> {
    fn free(&self) -> Option<PlainCopy> {
        let name = format_ident!("__copy");
        let items = self.definition(&name, &self.kept.sig.ident.to_token_stream())?;
        Some(PlainCopy { items, call: self.call(quote!(#name)) })
    }

    fn inherent(&self, parent: &ItemImpl) -> Option<PlainCopy> {
        let name = format_ident!("__copy_of_{}", self.kept.sig.ident.unraw());
        let definition = self.definition(&name, &quote!(Self))?;
        let (params, _, bounds) = parent.generics.split_for_impl();
        let ty = &parent.self_ty;
        let items = quote!(impl #params #ty #bounds { #definition });
        Some(PlainCopy { items, call: self.call(quote!(Self::#name)) })
    }

    /// The copy of a trait's provided method is one of a subtrait.
    fn provided(&self, parent: &ItemTrait) -> Option<PlainCopy> {
        let definition = self.definition(&format_ident!("__copy"), &quote!(Self))?;
        let name = &parent.ident;
        let declared = &parent.generics;
        let (_, own, bounds) = declared.split_for_impl();
        let mut all = declared.clone();
        all.params.push(parse_quote!(__Self: ?::core::marker::Sized + #name #own));
        let (params, _, _) = all.split_for_impl();
        let blanket = quote!(impl #params __Copy #own for __Self #bounds {});
        let blanket = substitute(blanket, "Self", &quote!(__Self));
        let items = quote!(trait __Copy #declared: #name #own #bounds { #definition } #blanket);
        Some(PlainCopy { items, call: self.call(quote!(<Self as __Copy #own>::__copy)) })
    }

    /// The copy of a method in the `impl` of a trait is one of another trait. That declares only the
    /// receiver, since the types of the other parameters may be valid for this `Self` alone.
    fn implemented(&self, parent: &ItemImpl, path: &Path) -> Option<PlainCopy> {
        let rt = &self.options.rt;
        let ty = &parent.self_ty;
        let generics = merged(&parent.generics, &self.function.generics);
        if self.function.has_opaque_result() || !can_be_moved(&generics, ty) {
            return None;
        }
        let receiver = self.kept.sig.receiver();
        let inputs = self.function.params.iter().skip(receiver.iter().len());
        let inputs = inputs.map(|(pat, ty)| quote!(#pat: #ty));
        let mut closure: Expr = syn::parse2(self.closure(quote!(#(#inputs),*))).ok()?;
        let mut qualify = Qualify { parent, path, has_failed: false };
        qualify.visit_expr_mut(&mut closure);
        if qualify.has_failed {
            return None;
        }

        let markers = markers(self.options, &generics);
        let helper = quote!(__Copy<(#(#markers,)*)>);
        let (params, _, bounds) = generics.split_for_impl();
        let (declared, sized) = match receiver.map(|receiver| &receiver.kind) {
            Some(syn::ReceiverKind::Value) => {
                (quote!(self), quote!(where Self: ::core::marker::Sized))
            }
            _ => (quote!(#receiver), quote!()),
        };
        let lints = self.lints();
        let result = result(Span::call_site());
        let in_scope = without_arguments(path);
        let items = quote! {
            trait __Copy<__Generics> {
                fn __copy<'__copy>(#declared) -> #result #sized;
            }
            impl #params #helper for #ty #bounds {
                #lints
                fn __copy<'__copy>(#receiver) -> #result {
                    use #in_scope as _;
                    #rt::never();
                    let _ = unsafe { #closure };
                    #rt::COMPILED
                }
            }
        };
        let value = receiver.map(|_| quote!(#rt::any()));
        Some(PlainCopy { items, call: quote!(<Self as #helper>::__copy(#value)) })
    }

    /// The copy, with the function's own parameters. `holder` has the function's signature.
    fn definition(&self, name: &Ident, holder: &TokenStream) -> Option<TokenStream> {
        let rt = &self.options.rt;
        let Signature { generics, inputs, .. } = self.kept.sig;
        let body = match self.function.opaque_probe() {
            None => self.closure(quote!()),
            // The probe takes each type parameter by name, which an `impl Trait` lacks.
            Some(_) if generics.params.len() < self.function.generics.params.len() => return None,
            Some(probe) => {
                let probe = substitute(probe, "Self", holder);
                let block = self.kept.block;
                quote!(#rt::returning(#probe, || { #rt::never(); #block }))
            }
        };
        let mut generics = generics.clone();
        generics.params.insert(0, parse_quote!('__copy));
        let bounds = &generics.where_clause;
        // rustc suggests a `where` clause after the last token of the result.
        let mut signature = self.kept.sig.clone();
        signature.generics.where_clause = None;
        let result = result(signature.into_token_stream().into_iter().last()?.span());
        let lints = self.lints();
        Some(quote! {
            #lints
            fn #name #generics(#inputs) -> #result #bounds {
                #rt::never();
                let _ = unsafe { #body };
                #rt::COMPILED
            }
        })
    }

    /// The function's body, in a closure that has its result.
    fn closure(&self, inputs: TokenStream) -> TokenStream {
        let rt = &self.options.rt;
        let block = self.kept.block;
        let output = self.function.output();
        // rustc reports a missing result in other words for a closure, so that is left to the function.
        let end = lacks_result(block).then(|| quote!(; #rt::never()));
        quote!(|#inputs| -> #output { #rt::never(); #block #end })
    }

    /// A call of the function that [`Self::definition`] gives, which is at `path`.
    fn call(&self, path: TokenStream) -> TokenStream {
        let rt = &self.options.rt;
        let named = arguments(&self.kept.sig.generics);
        let types = self.function.params.iter().map(|param| without_lifetimes(&param.1));
        quote!(#path::<#(#named),*>(#(#rt::any::<#types>()),*))
    }

    /// Allows the lints that the function and its parent allow or expect.
    fn lints(&self) -> TokenStream {
        let outer = match self.kept.parent {
            Parent::None => &[][..],
            Parent::Impl(parent) => &parent.attrs,
            Parent::Trait(parent) => &parent.attrs,
        };
        let allowed = outer.iter().chain(self.kept.attrs).filter_map(|attr| match &attr.meta {
            Meta::List(list) if list.path.is_ident("allow") || list.path.is_ident("expect") => {
                Some(&list.tokens)
            }
            _ => None,
        });
        quote!(#(#[allow(#allowed)])*)
    }
}

/// The type that a copy returns, which ends at `end`. Without a lifetime in it, rustc would answer
/// whether it is `Send` from a cache, and the twin would not meet the error.
fn result(end: Span) -> TokenStream {
    let sized = Ident::new("Sized", end);
    quote!(impl '__copy + ::core::marker::#sized)
}

/// Whether `generics` can be those of another trait's `impl` for `ty`, with a marker for each.
fn can_be_moved(generics: &Generics, ty: &Type) -> bool {
    const MARKED: &str = "bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize";
    let is_marked = |param: &syn::ConstParam| {
        let name = param.ty.to_token_stream().to_string();
        MARKED.split_whitespace().any(|marked| marked == name)
    };
    // Any other lifetime could lose the bounds that the trait's arguments or the parameters imply.
    let is_in_type = |param: &syn::LifetimeParam| {
        mentions(ty.to_token_stream(), &param.lifetime.ident.to_string())
    };
    let bounds = &generics.where_clause;
    generics.const_params().all(is_marked)
        && generics.lifetimes().all(is_in_type)
        && !mentions(quote!(#generics #bounds), "Self")
}

/// Spells out the trait of each `Self::Type`, which means nothing outside that trait's `impl`.
struct Qualify<'a> {
    parent: &'a ItemImpl,
    path: &'a Path,
    /// Whether the code may have such a type that is still not spelled out.
    has_failed: bool,
}

/// Whether `path` is `Self` and at least `count` more names.
fn follows_self(path: &Path, count: usize) -> bool {
    path.segments.len() > count && path.segments[0].ident == "Self"
}

impl VisitMut for Qualify<'_> {
    fn visit_type_path_mut(&mut self, ty: &mut TypePath) {
        visit_mut::visit_type_path_mut(self, ty);
        if !follows_self(&ty.path, 1) {
            return;
        }
        let first = &ty.path.segments[0].ident;
        let name = &ty.path.segments[1];
        let is_it =
            |item: &ImplItem| matches!(item, ImplItem::Type(own) if own.ident == name.ident);
        self.has_failed |= !self.parent.items.iter().any(is_it);
        let path = self.path;
        *ty = parse_quote_spanned!(first.span()=> <#first as #path>::#name);
    }

    fn visit_path_mut(&mut self, path: &mut Path) {
        self.has_failed |= follows_self(path, 2);
        visit_mut::visit_path_mut(self, path);
    }

    fn visit_expr_struct_mut(&mut self, expr: &mut syn::ExprStruct) {
        self.has_failed |= follows_self(&expr.path, 1);
        visit_mut::visit_expr_struct_mut(self, expr);
    }

    fn visit_pat_struct_mut(&mut self, pat: &mut syn::PatStruct) {
        self.has_failed |= follows_self(&pat.path, 1);
        visit_mut::visit_pat_struct_mut(self, pat);
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        self.has_failed |= mentions(call.tokens.clone(), "Self");
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
