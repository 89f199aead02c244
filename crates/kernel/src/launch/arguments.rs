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
    note = "parameters are numbers, `bool`s, structs with `#[derive(Element)]`, views such as `View<f32>`, arrays of views, and `Option`s of all those",
    note = "an enum needs `#[device]`, and `Copy` if it has no fields; its fields must be elements",
    note = "to pass views together, make them the fields of a `#[device]` struct with one lifetime that no bound mentions"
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
    /// Or they are all zeros, and the result is only dropped.
    #[doc(hidden)]
    unsafe fn from_words<'a>(next: impl FnMut() -> u64) -> Self::For<'a>;

    /// Gives each type that the host passes for it, in order.
    #[doc(hidden)]
    #[inline(always)]
    fn types(each: &mut impl FnMut(TypeId)) {
        each(TypeId::of::<Self::Static>());
    }

    /// The next argument of a thread.
    #[doc(hidden)]
    #[inline(always)]
    fn take<'a>(arguments: &mut Arguments<'a>) -> Self::For<'a>
    where
        Self: Sized,
    {
        arguments.take::<Self>()
    }

    /// Declares one IR parameter for each word.
    #[doc(hidden)]
    fn declare(tracer: &mut Tracer, name: &str) -> Value;
}

/// Names a parameter that is copied into the launch.
#[derive(Debug)]
pub struct ByValue<T>(T);

/// An element, as a parameter. rustc names this trait in place of [`Param`] in some errors, so the
/// two have the same message, which it then shows only once.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}`",
    note = "parameters are numbers, `bool`s, structs with `#[derive(Element)]`, views such as `View<f32>`, arrays of views, and `Option`s of all those",
    note = "an enum needs `#[device]`, and `Copy` if it has no fields; its fields must be elements",
    note = "to pass views together, make them the fields of a `#[device]` struct with one lifetime that no bound mentions"
)]
pub trait Copied: Element {}

#[diagnostic::do_not_recommend]
impl<T: Element> Copied for T {}

// SAFETY: an element is one word for each scalar of its layout, and refers to no memory.
#[diagnostic::do_not_recommend]
unsafe impl<T: Copied> Param for T {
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

// SAFETY: it stands for `T`, whose methods it calls.
#[diagnostic::do_not_recommend]
unsafe impl<T: Element> Param for ByValue<T> {
    type For<'a> = T;
    type Static = Self;

    #[inline(always)]
    unsafe fn from_words<'a>(mut next: impl FnMut() -> u64) -> Self::For<'a> {
        T::from_words(&mut next)
    }

    fn declare(tracer: &mut Tracer, name: &str) -> Value {
        T::declare(tracer, name)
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

/// The arguments of a launch.
#[derive(Clone, Debug, Default)]
pub struct RawArguments {
    words: Vec<u64>,
    types: Vec<TypeId>,
}

impl RawArguments {
    /// Appends an argument, whose `Param::Static` is `ty`.
    pub fn push(&mut self, ty: TypeId, words: impl IntoIterator<Item = u64>) {
        self.words.extend(words);
        self.types.push(ty);
    }

    /// Appends an argument that is passed by value.
    pub fn push_value<T: Element>(&mut self, value: T) {
        value.to_words(&mut |word| self.words.push(word));
        self.types.push(TypeId::of::<ByValue<T>>());
    }

    /// Appends the start of an `Option<P>` that has a value. That value comes next.
    pub fn push_some<P: Param>(&mut self) {
        self.push(TypeId::of::<Option<P::Static>>(), [1]);
    }

    /// Appends an `Option<P>` that has no value. All its words are zeros.
    pub fn push_none<P: Param>(&mut self) {
        Option::<P>::types(&mut |ty| self.types.push(ty));
        let zero = || {
            self.words.push(0);
            0
        };
        // SAFETY: the words are all zeros, and the result is only dropped.
        drop(unsafe { Option::<P>::from_words(zero) });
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
        P::types(&mut |ty| assert!(self.types.next() == Some(&ty), "an argument of another type"));
        // SAFETY: the types match, and `for_thread` vouches for the memory.
        unsafe { P::from_words(|| *self.words.next().expect("the words of this type")) }
    }
}
