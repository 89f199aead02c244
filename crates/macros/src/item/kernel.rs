//! Kernels: the entry points for CPUs and for the tracer, and the host's `task`.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    Error, FnArg, GenericParam, Generics, Ident, ItemFn, Lifetime, Pat, ReturnType, Type,
    parse_quote,
};

use crate::arrays::as_parameter;
use crate::copy::{Kept, Parent};
use crate::generics::{arguments, markers, mentions, without_lifetimes};
use crate::signature::{DeviceFn, generated};
use crate::{Options, kept, progress, runs, tokens};

const SHAPE: &str = "a kernel starts as `fn name<A: Acc>(acc: &A, …)`";

pub fn kernel(options: &Options, mut item: ItemFn) -> syn::Result<TokenStream> {
    let function = DeviceFn::parse(options, &mut item.attrs, &item.sig)?;
    let function =
        function.ok_or_else(|| Error::new_spanned(&item.sig, "a kernel is not `#[host]`"))?;
    if let ReturnType::Type(_, ty) = &item.sig.output {
        return Err(Error::new_spanned(ty, "a kernel returns nothing; write results to a view"));
    }
    let instance = instance_generics(&item, &function)?;
    if let Some((_, ty)) =
        function.params[1..].iter().find(|(_, ty)| matches!(ty, Type::Reference(_)))
    {
        let advice = "take a buffer as `View<T>` or `ViewMut<T>`, and anything else by value";
        return Err(Error::new_spanned(ty, format!("a kernel cannot take a reference; {advice}")));
    }
    let noted =
        if options.hides_progress { (*item.block).clone() } else { progress::for_twin(&item) };
    keep(options, &mut item);
    let (rt, vis, name, cfg) = (&options.rt, &item.vis, &item.sig.ident, &function.cfg);
    let (generated, inline) = (generated(), kept::inline());

    let names = function.params.iter().enumerate().skip(1).map(|(i, (pat, _))| match pat {
        Pat::Ident(pat) => pat.ident.clone(),
        _ => format_ident!("argument_{i}"),
    });
    let names: Vec<Ident> = names.collect();
    let labels = names.iter().map(|name| name.unraw().to_string());
    let types: Vec<Type> =
        function.params[1..].iter().map(|param| without_lifetimes(&param.1)).collect();
    let mut takes = Vec::new();
    let mut declarations = Vec::new();
    let mut passes = Vec::new();
    let mut host_types = Vec::new();
    // With one lifetime for all, an argument that is kept for a later launch would keep the others borrowed.
    let mut borrows = Vec::new();
    for ((ty, name), label) in types.iter().zip(&names).zip(labels) {
        let param = as_parameter(options, ty, &instance);
        let kind = quote!(<<#param as #rt::Param>::Static as #rt::Argument>);
        let call = |function: TokenStream, arguments: TokenStream| {
            let function = at(ty, function);
            quote_spanned!(ty.span()=> #function(#arguments))
        };
        takes.push(call(quote!(<#param as #rt::Param>::take), quote!(&mut arguments)));
        declarations.push(call(quote!(<#param as #rt::Param>::declare), quote!(tracer, #label)));
        let mut value = name.clone();
        value.set_span(name.span().located_at(ty.span()));
        passes.push(call(quote!(#kind::pass), quote!(#value, &mut __task)));
        let host = if is_generic_value(ty, &instance) {
            quote!(#ty)
        } else {
            let borrow = Lifetime::new(&format!("'__borrow{}", borrows.len()), Span::call_site());
            borrows.push(quote!(#borrow: '__task));
            quote!(#kind::Host<#borrow, __B>)
        };
        host_types.push(at(ty, host));
    }

    let (twin_params, _, twin_bounds) = function.generics.split_for_impl();
    let kept =
        Kept { attrs: &item.attrs, sig: &item.sig, block: &item.block, parent: Parent::None };
    let twin = function.twin(&noted, &kept, &quote!(()));
    let (params, own, bounds) = instance.split_for_impl();
    let (generic_params, generic_arguments) = (&instance.params, arguments(&instance));
    let markers = markers(options, &instance);
    let fast_math = options.fast_math.then(|| quote!(tracer.allow_fast_math();));
    let label = name.unraw().to_string();
    let doc = format!("The host's side of the kernel [`{name}()`].");
    let host = quote! {
        #cfg
        #[doc = #doc]
        #[allow(warnings, non_camel_case_types)]
        #vis struct #name<B = ()> { backend: #rt::PhantomData<B> }

        #cfg #generated
        const _: () = {
            fn __twin #twin_params() -> #rt::Function #twin_bounds #twin

            struct __Instance #params(#(#markers),*) #bounds;

            unsafe impl #params #rt::Kernel for __Instance #own #bounds {
                const NAME: &'static str = #label;

                #inline
                fn run<__A: #rt::Acc>(acc: &__A, mut arguments: #rt::Arguments<'_>) {
                    #name::<__A, #(#generic_arguments),*>(acc, #(#takes),*)
                }

                fn entry(tracer: &mut #rt::Tracer) -> (#rt::Function, #rt::Vec<#rt::Value>) {
                    #fast_math
                    let arguments = [
                        #rt::TracedThread::declare(tracer),
                        #(#declarations),*
                    ];
                    (__twin::<#rt::TracedThread, #(#generic_arguments),*>(), arguments.into())
                }
            }

            impl<__B: #rt::Backend> #name<__B> {
                /// The kernel with its arguments, ready for a queue.
                #[inline]
                #vis fn task<'__task, #(#borrows,)* #generic_params>(#(#names: #host_types),*) -> #rt::Task<'__task, __B> #bounds {
                    let mut __task = unsafe { #rt::Task::new::<__Instance #own>() };
                    #(#passes;)*
                    __task
                }
            }

            impl #name {
                /// The kernel's IR, which `vicugna::emit` turns into source code.
                #[inline]
                #vis fn trace #params() -> #rt::Result<#rt::ValidModule, #rt::Error> #bounds {
                    #rt::trace::<__Instance #own>()
                }
            }
        };
    };
    // Each buffer is a parameter.
    Ok(quote!(#[allow(clippy::too_many_arguments)] #item #host))
}

/// Prepares the kernel itself for CPUs.
fn keep(options: &Options, item: &mut ItemFn) {
    tokens::for_cpus(options, &[], &mut item.block);
    kept::keep(options, &mut item.attrs, &mut item.block);
    if !options.hides_progress {
        progress::for_cpus(options, item);
    }
    runs::nest(options, &mut item.block);
    kept::rebind_mutable_parameters(item);
}

/// `tokens`, all placed at a parameter's type. rustc shows only one of the errors that are equal and
/// have one place, so a type that is no parameter is not reported again at each use.
fn at(ty: &Type, tokens: TokenStream) -> TokenStream {
    let place = |mut token: TokenTree| {
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), at(ty, group.stream())).into();
        }
        // `$crate` means the crate that its own span names.
        if !matches!(&token, TokenTree::Ident(ident) if ident == "$crate") {
            token.set_span(ty.span());
        }
        token
    };
    tokens.into_iter().map(place).collect()
}

/// Whether `ty` is made only of the kernel's type parameters, and of arrays, tuples and `Option`s
/// of them. Those are passed by value, so `task` takes the type itself, from which rustc can infer the parameters.
fn is_generic_value(ty: &Type, generics: &Generics) -> bool {
    match ty {
        Type::Array(array) => is_generic_value(&array.elem, generics),
        Type::Tuple(tuple) => tuple.elems.iter().all(|part| is_generic_value(part, generics)),
        Type::Paren(inner) => is_generic_value(&inner.elem, generics),
        Type::Group(inner) => is_generic_value(&inner.elem, generics),
        Type::Path(ty) if ty.qself.is_none() => match option_payload(&ty.path) {
            Some(payload) => is_generic_value(payload, generics),
            None => generics.type_params().any(|param| ty.path.is_ident(&param.ident)),
        },
        _ => false,
    }
}

/// The `T` of `Option<T>`.
fn option_payload(path: &syn::Path) -> Option<&Type> {
    let last = path.segments.last().filter(|last| last.ident == "Option")?;
    let syn::PathArguments::AngleBracketed(list) = &last.arguments else { return None };
    let syn::GenericArgument::Type(payload) = list.args.first()? else { return None };
    Some(payload)
}

/// The generics that the host chooses: all but the accelerator, which nothing else may mention.
fn instance_generics(item: &ItemFn, function: &DeviceFn) -> syn::Result<Generics> {
    let anonymous = |input: &&FnArg| mentions(input.to_token_stream(), "impl");
    if let Some(input) = item.sig.inputs.iter().find(anonymous) {
        let message = format!("give this `impl Trait` a name as a type parameter; {SHAPE}");
        return Err(Error::new_spanned(input, message));
    }
    let mut generics = function.generics.clone();
    let mut params = std::mem::take(&mut generics.params).into_iter();
    let (Some(GenericParam::Type(acc)), Some((_, Type::Reference(first)))) =
        (params.next(), function.params.first())
    else {
        return Err(Error::new_spanned(&item.sig, SHAPE));
    };
    let acc = acc.ident.to_string();
    if first.mutability.is_some() || first.elem.to_token_stream().to_string() != acc {
        return Err(Error::new_spanned(first, SHAPE));
    }
    generics.params.extend(params);
    if let Some(clause) = &mut generics.where_clause {
        let predicates = std::mem::take(&mut clause.predicates).into_iter();
        clause.predicates.extend(predicates.filter(|p| !mentions(p.to_token_stream(), &acc)));
    }
    for param in generics.type_params_mut() {
        param.bounds.push(parse_quote!('static));
    }
    if let Some((_, ty)) =
        function.params[1..].iter().find(|p| mentions(p.1.to_token_stream(), &acc))
    {
        let message =
            "the host passes this, so it cannot depend on the accelerator; use `f32` or `f64`";
        return Err(Error::new_spanned(ty, message));
    }
    Ok(generics)
}
