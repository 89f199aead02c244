//! `closure!`: a type that implements `Apply`, and the values that it captures.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Expr, ExprClosure, Generics, Ident, Pat, ReturnType, Token, Type, parse_quote};

use crate::generics::{arguments, without_lifetimes};

syn::custom_keyword!(lanes);

const SHAPE: &str = "write `[captured: Type, …] |argument: Type, …| -> Type { … }`, or `function as fn(Type, …) -> Type`";

pub struct Closure {
    generics: Generics,
    captures: Vec<(Ident, Type)>,
    has_lanes: bool,
    patterns: Vec<Pat>,
    types: Vec<Type>,
    output: Type,
    body: Vec<syn::Stmt>,
}

fn capture(input: ParseStream) -> syn::Result<(Ident, Type)> {
    let name = input.parse()?;
    input.parse::<Token![:]>().map_err(|error| {
        Error::new(error.span(), "give its type, as in `scale: f32` or `table: View<f32>`")
    })?;
    Ok((name, input.parse()?))
}

/// A closure that calls `function as fn(…) -> …`.
fn calling(expr: Expr) -> syn::Result<ExprClosure> {
    match expr {
        Expr::Closure(closure) => Ok(closure),
        Expr::Cast(syn::ExprCast { expr: function, ty, .. }) => {
            let Type::FnPtr(signature) = *ty else { return Err(Error::new_spanned(ty, SHAPE)) };
            let names: Vec<_> =
                (0..signature.inputs.len()).map(|i| format_ident!("argument_{i}")).collect();
            let (types, output) =
                (signature.inputs.iter().map(|input| &input.ty), &signature.output);
            Ok(parse_quote!(|#(#names: #types),*| #output { #function(#(#names),*) }))
        }
        other => Err(Error::new_spanned(other, SHAPE)),
    }
}

impl Parse for Closure {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (generics, mut captures) = (input.parse()?, Vec::new());
        if input.peek(syn::token::Bracket) {
            let list;
            syn::bracketed!(list in input);
            captures.extend(Punctuated::<_, Token![,]>::parse_terminated_with(&list, capture)?);
        }
        let has_lanes =
            input.peek(lanes) && input.peek2(Token![|]) && input.parse::<lanes>().is_ok();
        let closure = calling(input.parse()?)?;
        let ReturnType::Type(_, output) = &closure.output else {
            return Err(Error::new_spanned(&closure, SHAPE));
        };
        let Expr::Block(body) = &*closure.body else {
            return Err(Error::new_spanned(&closure, SHAPE));
        };
        let typed = closure.inputs.iter().map(|input| match input {
            Pat::Type(typed) => Ok(((*typed.pat).clone(), (*typed.ty).clone())),
            other => Err(Error::new_spanned(other, "give its type, as in `x: f32`")),
        });
        let (patterns, types): (Vec<_>, Vec<_>) = typed.collect::<syn::Result<_>>()?;
        if patterns.is_empty() {
            return Err(Error::new_spanned(&closure, SHAPE));
        }
        let differs =
            |ty: &&Type| has_lanes && quote!(#ty).to_string() != quote!(#output).to_string();
        if let Some(other) = types.iter().find(differs) {
            return Err(Error::new_spanned(
                other,
                "on lanes, the arguments and the result are floats of one type",
            ));
        }
        Ok(Self {
            generics,
            captures,
            has_lanes,
            patterns,
            types,
            output: (**output).clone(),
            body: body.block.stmts.clone(),
        })
    }
}

/// `((a, b), c)`, as zipping gives it.
fn nested(parts: impl IntoIterator<Item = impl quote::ToTokens>) -> TokenStream {
    let parts = parts.into_iter().map(|part| quote!(#part));
    parts.reduce(|first, second| quote!((#first, #second))).unwrap_or_default()
}

/// A captured type with `'static` for each lifetime, even one that its name leaves out.
fn stored(ty: &Type) -> Type {
    let ty = without_lifetimes(ty);
    parse_quote!(<fn(&'static ()) -> #ty as ::vicugna::__private::Returns>::Type)
}

/// A closure on lanes has no name for their type, and an operand may be lanes or a scalar. So there
/// `Lanes::splat` and `Real::of` mean the closure's own lanes.
struct OwnLanes;

impl OwnLanes {
    fn name_the_type(operand: &mut Expr) {
        if let Expr::Call(call) = operand
            && let Expr::Path(syn::ExprPath { qself: None, path, .. }) = &*call.func
            && let [owner, function] = Vec::from_iter(&path.segments)[..]
            && (owner.ident == "Lanes" || owner.ident == "Real")
        {
            *call.func = parse_quote!(<__Lanes as #owner>::#function);
        }
    }
}

impl VisitMut for OwnLanes {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Binary(binary) => Self::name_the_type(&mut binary.right),
            Expr::MethodCall(call) => call.args.iter_mut().for_each(Self::name_the_type),
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }
}

impl Closure {
    pub fn expand(&self) -> TokenStream {
        let Self { generics, patterns, types, output, body, .. } = self;
        let (rt, path) = (quote!(::vicugna::__private), quote!(::vicugna::algorithms));
        let (mut state, mut values, mut bindings) =
            (quote!(#path::Nothing), quote!([0u8; 0]), Vec::new());
        let mut rest = quote!(__state);
        for (name, ty) in &self.captures {
            let ty = stored(ty);
            (state, values) = (quote!(#rt::Both<'static, #state, #ty>), quote!((#values, #name)));
        }
        for (name, _) in self.captures.iter().rev() {
            bindings.push(quote!(let #name = #rest.1;));
            rest = quote!(#rest.0);
        }
        let (params, own, bounds) = generics.split_for_impl();
        let (names, pattern) = (arguments(generics), nested(patterns));
        let markers = crate::generics::markers(&crate::Options::default(), generics);
        let state_param = quote!(__state: &#path::For<'_, Self::State>);
        let implementation = if self.has_lanes {
            let mut body = body.clone();
            body.iter_mut().for_each(|statement| OwnLanes.visit_stmt_mut(statement));
            let arity = nested(types.iter().map(|_| quote!(#path::One)));
            let input = nested(types.iter().map(|_| quote!(__Lanes)));
            quote! {
                impl #params #path::ApplyToLanes<#output, #arity> for __Closure #own #bounds {
                    type State = #state;
                    fn call<__Lanes: ::vicugna::Real<Scalar = #output>>(#state_param, __input: <#arity as #path::Arity>::Of<__Lanes>) -> __Lanes {
                        let #pattern: #input = __input;
                        #(#bindings)* #(#body)*
                    }
                }
            }
        } else {
            let input = nested(types);
            quote! {
                impl #params #path::Apply<#input> for __Closure #own #bounds {
                    type State = #state;
                    type Output = #output;
                    fn call(#state_param, #pattern: #input) -> #output { #(#bindings)* #(#body)* }
                }
            }
        };
        quote!({
            struct __Closure #params(#(#markers),*) #bounds;
            #[::vicugna::device]
            #implementation
            #path::Closure::<__Closure<#(#names),*>, _>::new(#values)
        })
    }
}
