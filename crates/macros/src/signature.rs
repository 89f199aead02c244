//! One device function: its signature, and the twin that the signature leads to.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{
    Attribute, Block, Error, ExprUnsafe, FnArg, Generics, Ident, Meta, Pat, ReceiverKind,
    ReturnType, Signature, Token, Type, Visibility, parse_quote,
};

use crate::copy::{Kept, PlainCopy};
use crate::generics::{arguments, markers, mentions, mirrored, without_lifetimes};
use crate::opaque::Opaque;
use crate::std_traits::Nested;
use crate::{Options, body, kept, math, runs, tokens};

/// The name of a method's signature. rustc prints it when a method has none.
pub fn signature_name(method: &Ident) -> Ident {
    format_ident!("{}_in_device_code", method.unraw(), span = method.span())
}

/// Keeps lints and docs away from generated items.
pub fn generated() -> TokenStream {
    quote! {
        #[doc(hidden)]
        #[allow(warnings, unused, nonstandard_style, clippy::all, clippy::pedantic)]
        #[allow(clippy::undocumented_unsafe_blocks)]
    }
}

/// An item with the user's own `unsafe`, which `forbid(unsafe_code)` refuses.
pub fn vouched_for(unsafety: Token![unsafe]) -> TokenStream {
    let generated = generated();
    let block = quote_spanned!(unsafety.span=> #unsafety {});
    quote!(#generated const _: () = #block;)
}

/// The block in `#[builtin(unsafe { … })]` or `#[traced_as(unsafe { … })]`.
fn unsafe_block(attr: Attribute) -> syn::Result<ExprUnsafe> {
    attr.parse_args().map_err(|_| {
        let message =
            "backends trust this code as they trust `unsafe` code; write it as `unsafe { … }`";
        Error::new_spanned(attr, message)
    })
}

/// Refuses an attribute macro, which would change the function but not its twin.
fn refuse_macro(meta: &Meta) -> syn::Result<()> {
    const INERT: &str = "allow cfg clippy cold deny deprecated diagnostic doc expect forbid inline \
                         must_use no_mangle rustfmt track_caller unsafe warn";
    if meta.path().is_ident("cfg_attr") {
        let list = meta.require_list()?;
        let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)?;
        return parts.iter().skip(1).try_for_each(refuse_macro);
    }
    let first = meta.path().segments.first();
    if first.is_some_and(|first| INERT.split_whitespace().any(|inert| first.ident == inert)) {
        return Ok(());
    }
    let message = "this attribute could change the function for CPUs alone; \
                   put it above `#[device]` or `#[kernel]`, or remove it";
    Err(Error::new_spanned(meta, message))
}

/// Where a function and its twin stand.
pub struct Place<'a> {
    /// The type that implements `Twin`.
    pub owner: TokenStream,
    /// What tells the function from the others of that type.
    pub key: u64,
    /// Carries the generics around it.
    pub outer: &'a [TokenStream],
    /// The path of the function itself.
    pub function: TokenStream,
    /// The name of its signature.
    pub signature: Ident,
}

pub struct DeviceFn<'a> {
    options: &'a Options,
    sig: Signature,
    /// With the `impl Trait` parameters named, and operator bounds mirrored.
    pub generics: Generics,
    /// The parameters, the receiver among them as `__self`.
    pub params: Vec<(Pat, Type)>,
    /// For each `impl Trait` parameter, an expression in the signature that carries its type.
    anonymous: Vec<TokenStream>,
    /// `cfg` attributes, which everything generated for the function shares.
    pub cfg: TokenStream,
    track_caller: bool,
    /// From `#[builtin(…)]`: what emits the IR, in place of the body.
    builtin: Option<ExprUnsafe>,
    /// From `#[traced_as(…)]`: the body that the twin has, in place of the one that CPUs run.
    traced_as: Option<ExprUnsafe>,
    opaque: Option<Opaque>,
}

impl<'a> DeviceFn<'a> {
    /// Removes this macro's own attributes from `attrs`. Gives `None` for a `#[host]` function.
    pub fn parse(
        options: &'a Options,
        attrs: &mut Vec<Attribute>,
        sig: &Signature,
    ) -> syn::Result<Option<Self>> {
        let mut take = |name| attrs.extract_if(.., |attr| attr.path().is_ident(name)).last();
        if take("host").is_some() {
            return Ok(None);
        }
        let builtin = take("builtin").map(unsafe_block).transpose()?;
        let traced_as = take("traced_as").map(unsafe_block).transpose()?;
        attrs.iter().try_for_each(|attr| refuse_macro(&attr.meta))?;
        let cfg = attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
        if let Some(token) = &sig.asyncness {
            return Err(Error::new(token.span(), "device code cannot be `async`"));
        }
        let mut function = Self {
            options,
            sig: sig.clone(),
            generics: sig.generics.clone(),
            params: Vec::new(),
            anonymous: Vec::new(),
            cfg: quote!(#(#cfg)*),
            track_caller: attrs.iter().any(|attr| attr.path().is_ident("track_caller")),
            builtin,
            traced_as,
            opaque: None,
        };
        for input in &sig.inputs {
            function.add_param(input)?;
        }
        function.generics = mirrored(options, &function.generics);
        function.opaque = Opaque::new(&sig.ident, &function.output());
        function.sig.generics = mirrored(options, &sig.generics);
        function.sig.inputs.iter_mut().for_each(|input| Nested(options).visit_fn_arg_mut(input));
        Nested(options).visit_return_type_mut(&mut function.sig.output);
        Ok(Some(function))
    }

    /// Prepares the function itself for CPUs.
    pub fn keep(&self, attrs: &mut Vec<Attribute>, sig: &mut Signature, block: Option<&mut Block>) {
        // A caller finds the twins of the hidden type through its bounds.
        if self.opaque.is_some() {
            *sig = self.sig.clone();
            attrs.push(parse_quote!(#[allow(clippy::implied_bounds_in_impls)]));
        }
        match (block, self.has_written_twin()) {
            (Some(block), true) => kept::keep_without_twin(self.options, attrs, block),
            (Some(block), false) => {
                if sig.constness.is_none() {
                    tokens::for_cpus(self.options, &self.params, block);
                }
                kept::keep(self.options, attrs, block);
                runs::nest(self.options, block);
            }
            (None, _) => {}
        }
    }

    /// Whether it takes or gives `Self` by value.
    pub fn needs_sized_self(&self) -> bool {
        let is_self = |ty: &Type| ty.to_token_stream().to_string() == "Self";
        self.params.iter().any(|param| is_self(&param.1)) || is_self(&self.output())
    }

    /// Whether `#[builtin(…)]` or `#[traced_as(…)]` gives it a twin.
    pub fn has_written_twin(&self) -> bool {
        self.builtin.is_some() || self.traced_as.is_some()
    }

    pub fn has_opaque_result(&self) -> bool {
        self.opaque.is_some()
    }

    /// If the result has an `impl Trait`, an expression that gives a probe for it.
    pub fn opaque_probe(&self) -> Option<TokenStream> {
        self.opaque.as_ref().map(|opaque| opaque.probe(&self.generics))
    }

    fn add_param(&mut self, input: &FnArg) -> syn::Result<()> {
        let typed = match input {
            FnArg::Typed(typed) => typed,
            FnArg::Receiver(receiver) => {
                let ty = match &receiver.kind {
                    ReceiverKind::Value => parse_quote!(Self),
                    ReceiverKind::Reference(_, _, mutability) => parse_quote!(&#mutability Self),
                    _ => {
                        return Err(Error::new_spanned(
                            input,
                            "write `self`, `&self` or `&mut self`",
                        ));
                    }
                };
                let mutability = receiver.mutability;
                self.params.push((parse_quote!(#mutability __self), ty));
                return Ok(());
            }
        };
        let (rt, name) = (&self.options.rt, format_ident!("__{}", self.params.len()));
        let mut ty = (*typed.ty).clone();
        let (inner, reference) = match &mut ty {
            Type::Reference(reference) => (&mut *reference.elem, quote!(&*#rt::any_of(#name))),
            ty => (ty, quote!(&#rt::any_of(#name))),
        };
        if let Type::ImplTrait(syn::TypeImplTrait { bounds, .. }) = inner {
            let param = format_ident!("__Impl{}", self.anonymous.len());
            self.generics.params.push(parse_quote!(#param: #bounds));
            self.anonymous.push(quote!(#rt::phantom(#reference)));
            *inner = parse_quote!(#param);
        }
        if mentions(ty.to_token_stream(), "impl") {
            return Err(Error::new_spanned(
                &typed.ty,
                "give this `impl Trait` a name as a type parameter",
            ));
        }
        self.params.push(((*typed.pat).clone(), ty));
        Ok(())
    }

    fn receiver(&self) -> Ident {
        let name = match self.sig.receiver().map(|receiver| &receiver.kind) {
            Some(ReceiverKind::Reference(_, _, Some(_))) => "Exclusive",
            Some(ReceiverKind::Reference(..)) => "Shared",
            _ => "Value",
        };
        format_ident!("{name}")
    }

    pub fn output(&self) -> Type {
        match &self.sig.output {
            ReturnType::Type(_, ty) => (**ty).clone(),
            ReturnType::Default => parse_quote!(()),
        }
    }

    /// The `Twin` trait that holds this function; `outer` carries the generics around it.
    pub fn twin_trait(&self, key: u64, outer: &[TokenStream]) -> TokenStream {
        let (rt, own) = (&self.options.rt, markers(self.options, &self.generics));
        quote!(#rt::Twin<#key, (#(#outer,)* #(#own,)*)>)
    }

    /// The signature, and any function that the twin needs beside it.
    pub fn signatures(&self, place: &Place<'_>) -> Vec<TokenStream> {
        let opaque = self.opaque.iter().map(|it| it.definition(self.options, &self.generics));
        [self.signature(place)].into_iter().chain(opaque).collect()
    }

    /// If this method has the name of a math function, the alias by which device code calls it on a CPU.
    pub fn math_alias(&self, place: &Place<'_>, vis: &Visibility) -> Option<TokenStream> {
        let mut sig = self.sig.clone();
        sig.ident = math::alias(&sig.ident).filter(|_| !self.options.twins_only)?;
        let mut values = Vec::new();
        for (index, input) in sig.inputs.iter_mut().enumerate() {
            match input {
                FnArg::Receiver(receiver) => values.push(receiver.self_token.to_token_stream()),
                FnArg::Typed(typed) => {
                    let name = format_ident!("__{index}");
                    *typed.pat = parse_quote!(#name);
                    values.push(quote!(#name));
                }
            }
        }
        if self.needs_sized_self() {
            sig.generics.make_where_clause().predicates.push(parse_quote!(Self: Sized));
        }
        let function = &place.function;
        let named = arguments(&self.sig.generics);
        let track_caller = self.track_caller.then(|| quote!(#[track_caller]));
        let (cfg, generated) = (&self.cfg, generated());
        Some(quote! {
            #cfg #generated #[inline(always)] #track_caller
            #vis #sig { unsafe { #function::<#(#named),*>(#(#values),*) } }
        })
    }

    /// The signature, whose result leads to [`Self::twin_trait`]. It takes the receiver or else
    /// `()`, and then a probe for each parameter, the receiver included.
    fn signature(&self, place: &Place<'_>) -> TokenStream {
        let Place { owner, key, outer, function, signature: name } = place;
        let rt = &self.options.rt;
        let mut generics = self.sig.generics.clone();
        let output = self.result();
        let mut inputs = vec![self.sig.receiver().map_or(quote!(_: ()), ToTokens::to_token_stream)];
        let mut values = Vec::new();
        for (index, input) in self.sig.inputs.iter().enumerate() {
            let name = format_ident!("__{index}");
            let (ty, value) = match input {
                FnArg::Receiver(receiver) => {
                    (&self.params[0].1, receiver.self_token.to_token_stream())
                }
                FnArg::Typed(typed) => (&*typed.ty, quote!(#rt::any_of(#name))),
            };
            inputs.push(quote!(#name: #rt::Probe<#ty>));
            values.push(value);
        }
        // A trait may only declare what it has no body for, but a signature always has one.
        if self.needs_sized_self() {
            generics.make_where_clause().predicates.push(parse_quote!(Self: Sized));
        }
        let (params, _, bounds) = generics.split_for_impl();
        let (own, anonymous) = (markers(self.options, &self.sig.generics), &self.anonymous);
        let callee = if anonymous.is_empty() {
            quote!(#rt::Callee<#owner, #key, (#(#outer,)* #(#own,)*)>)
        } else {
            quote!(impl #rt::Resolve)
        };
        let access = if self.receiver() == "Exclusive" { quote!(IndexMut) } else { quote!(Index) };
        let named = arguments(&self.sig.generics);
        let result = match self.opaque {
            Some(_) => quote!(unsafe { #function::<#(#named),*>(#(#values),*) }),
            None => quote!(#rt::any()),
        };
        quote! {
            fn #name #params(#(#inputs),*) -> #rt::Called<#output, #callee, #rt::op::#access> #bounds {
                #rt::called::<#owner, #key, _, _, _>((#(#outer,)* #(#own,)* #(#anonymous,)*), #result)
            }
        }
    }

    /// The type that the function gives, in a form that can be a generic argument.
    fn result(&self) -> Type {
        let rt = &self.options.rt;
        match self.output() {
            Type::Never(_) => parse_quote!(#rt::Never),
            output => output,
        }
    }

    /// The method of `Twin` that gives the function's types. `signature` is a path to that.
    pub fn types(&self, signature: &TokenStream) -> TokenStream {
        let rt = &self.options.rt;
        let types: Vec<_> = self.params.iter().map(|param| without_lifetimes(&param.1)).collect();
        let probes = quote!((#(#rt::Probe::<#types>::new(),)*));
        let result = if self.opaque.is_none() {
            let result = without_lifetimes(&self.result());
            quote!(#rt::any::<#result>)
        } else {
            let named = arguments(&self.sig.generics);
            let probes: Vec<_> = types.iter().map(|ty| quote!(#rt::Probe::<#ty>::new())).collect();
            quote!(|| #signature::<#(#named),*>(#rt::any(), #(#probes),*).0)
        };
        quote!(#[inline] fn types() -> ::core::any::TypeId { #rt::types(#probes, #result) })
    }

    /// An expression for the type of the free function itself, as a `TypeId`.
    pub fn identity(&self) -> TokenStream {
        let rt = &self.options.rt;
        let name = &self.sig.ident;
        let generics = arguments(&self.sig.generics);
        let types = self.params.iter().map(|param| without_lifetimes(&param.1));
        // The call tells rustc the types of `impl Trait` parameters.
        quote!({
            let __function = #name::<#(#generics),*>;
            let _ = || { #rt::never(); unsafe { __function(#(#rt::any::<#types>()),*); } };
            #rt::type_of(&__function)
        })
    }

    /// A block that builds the `Function` from `block`, the body as it was written.
    pub fn twin(&self, block: &Block, kept: &Kept<'_>, self_type: &TokenStream) -> TokenStream {
        let rt = &self.options.rt;
        let receiver = self.receiver();
        let is_twin_only = self.options.twins_only || self.traced_as.is_some();
        let copy = match self.options.twins_only || self.has_written_twin() {
            true => None,
            false => PlainCopy::new(self.options, self, kept),
        };
        let body = match &self.builtin {
            Some(builtin) => {
                let block = &builtin.block;
                quote!(#rt::Body::Builtin(#block))
            }
            None => body::lower(
                self.options,
                self,
                self.traced_as.as_ref().map_or(block, |traced| &traced.block),
                copy,
                // A failure in std is reported at the user's call.
                self.track_caller || self.options.twins_only,
                is_twin_only,
            ),
        };
        let unsafety =
            self.builtin.iter().chain(&self.traced_as).map(|block| vouched_for(block.unsafe_token));
        quote!({ #(#unsafety)* #rt::function::<#self_type>(#rt::Receiver::#receiver, #body) })
    }
}
