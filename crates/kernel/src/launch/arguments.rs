//! A launch's arguments, as a list of 64-bit words.

use std::any::TypeId;
use std::slice;

use vicugna_ir::ParamKind;
use vicugna_ir::trace::{Layout, Tracer, Value};

use crate::Element;

/// A type that a kernel can take as a parameter.
///
/// # Safety
/// Its methods agree on the words that the host passes for `Self::Static`, and give the kernel no
/// more access to memory than the host has granted.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}`",
    note = "parameters are numbers, `bool`s, `#[device]` enums that are `Copy`, structs with `#[derive(Element)]`, and views such as `View<f32>`"
)]
pub unsafe trait Param {
    /// `Self` with the lifetime of a thread.
    #[doc(hidden)]
    type For<'a>;

    /// A view without its lifetime, or [`ByValue`].
    #[doc(hidden)]
    type Static: 'static;

    /// # Safety
    /// The words are those that the host passed for this type, and their memory outlives `'a`.
    #[doc(hidden)]
    unsafe fn from_words<'a>(next: impl FnMut() -> u64) -> Self::For<'a>;

    /// Whether the host passed the types that `next` gives.
    #[doc(hidden)]
    #[inline(always)]
    fn has_types(next: &mut impl FnMut() -> Option<TypeId>) -> bool {
        next() == Some(TypeId::of::<Self::Static>())
    }

    /// Declares one IR parameter for each word.
    #[doc(hidden)]
    fn declare(tracer: &mut Tracer, name: &str) -> Value;
}

/// Names a parameter that is copied into the launch.
#[derive(Debug)]
pub struct ByValue<T>(T);

// SAFETY: an element is one word for each scalar of its layout, and refers to no memory.
#[diagnostic::do_not_recommend]
unsafe impl<T: Element> Param for T {
    type For<'a> = T;
    type Static = ByValue<T>;

    #[inline(always)]
    unsafe fn from_words<'a>(mut next: impl FnMut() -> u64) -> Self::For<'a> {
        T::from_words(&mut next)
    }

    fn declare(tracer: &mut Tracer, name: &str) -> Value {
        declare_scalars(tracer, name, &T::layout())
    }
}

fn declare_scalars(tracer: &mut Tracer, name: &str, layout: &Layout) -> Value {
    match layout {
        Layout::Scalar(ty) => tracer.param(name, ParamKind::Scalar(*ty)),
        Layout::Tag(tag) => tracer.tag_param(name, tag),
        Layout::Array { len, element, .. } => {
            Value::array((0..*len).map(|_| declare_scalars(tracer, name, element)))
        }
        Layout::Struct(fields) => Value::structure(fields.iter().map(|(field, _, part)| {
            (*field, declare_scalars(tracer, &format!("{name}_{field}"), part))
        })),
    }
}

/// Two parameters as one, so that generic code can take any number of them. The host passes a pair.
#[vicugna_macros::device]
pub struct Both<'a, P: Param, Q: Param>(pub P::For<'a>, pub Q::For<'a>);

// SAFETY: each method takes the words of `P`, and then those of `Q`.
unsafe impl<P: Param + 'static, Q: Param + 'static> Param for Both<'_, P, Q> {
    type For<'a> = Both<'a, P, Q>;
    type Static = Both<'static, P, Q>;

    #[inline(always)]
    unsafe fn from_words<'a>(mut next: impl FnMut() -> u64) -> Self::For<'a> {
        // SAFETY: the caller's.
        unsafe { Both(P::from_words(&mut next), Q::from_words(&mut next)) }
    }

    #[inline(always)]
    fn has_types(next: &mut impl FnMut() -> Option<TypeId>) -> bool {
        P::has_types(next) && Q::has_types(next)
    }

    fn declare(tracer: &mut Tracer, name: &str) -> Value {
        Value::structure([("0", P::declare(tracer, name)), ("1", Q::declare(tracer, name))])
    }
}

/// The arguments of a launch.
#[derive(Clone, Debug, Default)]
pub struct RawArguments {
    words: Vec<u64>,
    types: Vec<TypeId>,
}

impl RawArguments {
    /// Appends an argument, whose `Param::Static` is `ty`.
    pub fn push(&mut self, ty: TypeId, words: &[u64]) {
        self.words.extend_from_slice(words);
        self.types.push(ty);
    }

    /// Appends an argument that is passed by value.
    pub fn push_value<T: Element>(&mut self, value: T) {
        value.to_words(&mut |word| self.words.push(word));
        self.types.push(TypeId::of::<ByValue<T>>());
    }

    /// The words of all arguments. A number fills the low end of its word.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// # Safety
    /// The words describe valid views, of which each thread of the grid takes one set.
    #[inline(always)]
    pub(super) unsafe fn for_thread(&self) -> Arguments<'_> {
        Arguments { words: self.words.iter(), types: self.types.iter() }
    }
}

/// One thread's copy of the arguments, each of which can be taken once.
#[derive(Debug)]
pub struct Arguments<'a> {
    words: slice::Iter<'a, u64>,
    types: slice::Iter<'a, TypeId>,
}

impl<'a> Arguments<'a> {
    /// The next argument.
    ///
    /// # Panics
    /// If the host passed another type, which the code that `#[kernel]` writes never does.
    #[inline(always)]
    pub fn take<P: Param>(&mut self) -> P::For<'a> {
        assert!(P::has_types(&mut || self.types.next().copied()), "an argument of another type");
        // SAFETY: the types match, and `for_thread` vouches for the memory.
        unsafe { P::from_words(|| *self.words.next().expect("the words of this type")) }
    }
}
