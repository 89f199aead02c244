//! One device function: its signature, and the twin that the signature leads to.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    Attribute, Block, Error, FnArg, Generics, Ident, Pat, ReceiverKind, ReturnType, Signature,
    Type, parse_quote,
};

use crate::generics::{markers, mentions, mirrored};
use crate::{Options, body};

/// The name of a method's signature. rustc prints it when a method has none, so it names the fix.
pub fn signature_name(method: &Ident) -> Ident {
    format_ident!("{}_with_device_attribute", method.unraw(), span = method.span())
}

/// Keeps lints and docs away from generated items.
pub fn generated() -> TokenStream {
    quote! {
        #[doc(hidden)]
        #[allow(warnings, unused, nonstandard_style, clippy::all, clippy::pedantic)]
    }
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
    builtin: Option<TokenStream>,
    /// From `#[traced_as(…)]`: the body that the twin has, in place of the one that CPUs run.
    traced_as: Option<Block>,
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
        let builtin = take("builtin").map(|attr| attr.parse_args()).transpose()?;
        let traced_as = take("traced_as").map(|attr| attr.parse_args()).transpose()?;
        let cfg = attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
        if let Some(token) = &sig.asyncness {
            return Err(Error::new(token.span(), "device code cannot be `async`"));
        }
        if mentions(sig.output.to_token_stream(), "impl") {
            let message = "a device function cannot return `impl Trait`; name the type";
            return Err(Error::new_spanned(&sig.output, message));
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
        };
        for input in &sig.inputs {
            function.add_param(input)?;
        }
        function.generics = mirrored(options, &function.generics);
        Ok(Some(function))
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
            Type::Reference(reference) => (&mut *reference.elem, quote!(&*#name)),
            ty => (ty, quote!(&#name)),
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

    pub fn is_builtin(&self) -> bool {
        self.builtin.is_some()
    }

    fn receiver(&self) -> Ident {
        let name = match self.sig.receiver().map(|receiver| &receiver.kind) {
            Some(ReceiverKind::Reference(_, _, Some(_))) => "Exclusive",
            Some(ReceiverKind::Reference(..)) => "Shared",
            _ => "Value",
        };
        format_ident!("{name}")
    }

    fn output(&self) -> Type {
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

    /// The signature, whose result says that `owner` implements [`Self::twin_trait`].
    pub fn signature(
        &self,
        name: &Ident,
        owner: &TokenStream,
        key: u64,
        outer: &[TokenStream],
    ) -> TokenStream {
        let rt = &self.options.rt;
        let inputs = self.sig.inputs.iter().enumerate().map(|(i, input)| match input {
            FnArg::Receiver(receiver) => receiver.to_token_stream(),
            FnArg::Typed(syn::PatType { ty, .. }) => {
                let name = format_ident!("__{i}");
                quote!(#name: #ty)
            }
        });
        let mut generics = mirrored(self.options, &self.sig.generics);
        // A trait may only declare what it has no body for, but a signature always has one.
        let is_self = |ty: &Type| ty.to_token_stream().to_string() == "Self";
        if self.params.iter().any(|param| is_self(&param.1)) || is_self(&self.output()) {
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
        let output = match self.output() {
            Type::Never(_) => parse_quote!(()),
            output => output,
        };
        quote! {
            fn #name #params(#(#inputs),*) -> #rt::Called<#output, #callee, #rt::op::#access> #bounds {
                #rt::called::<#owner, #key, _, _, _>((#(#outer,)* #(#own,)* #(#anonymous,)*))
            }
        }
    }

    /// A block that builds the `Function`, or `None` if there is no definition.
    pub fn twin(&self, block: Option<&Block>, self_type: &TokenStream) -> Option<TokenStream> {
        let (rt, receiver) = (&self.options.rt, self.receiver());
        let body = match &self.builtin {
            Some(builtin) => quote!(#rt::Body::Builtin(#builtin)),
            None => body::lower(
                self.options,
                &self.params,
                &self.output(),
                self.traced_as.as_ref().or(block)?,
                self.track_caller,
            ),
        };
        Some(quote!({ #rt::function::<#self_type>(#rt::Receiver::#receiver, #body) }))
    }
}
