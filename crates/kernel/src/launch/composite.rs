//! Parameters that are made of other parameters. `#[device]` writes the like for structs and enums.

use std::any::TypeId;
use std::marker::PhantomData;

use vicugna_ir::trace::{Tracer, Value};
use vicugna_ir::{BinaryOp, Constant, Scalar};

use super::Param;
use crate::View;
use crate::access::Access;
use crate::layout::Layout;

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
    fn types(each: &mut impl FnMut(TypeId)) {
        P::types(each);
        Q::types(each);
    }

    fn declare(tracer: &mut Tracer, name: &str) -> Value {
        Value::structure([("0", P::declare(tracer, name)), ("1", Q::declare(tracer, name))])
    }
}

// SAFETY: each method takes a word that tells whether there is a value, and then the words of `P`.
// Those of a `None` are zeros, and what is made of them is dropped.
unsafe impl<P: Param> Param for Option<P> {
    type For<'a> = Option<P::For<'a>>;
    type Static = Option<P::Static>;

    #[inline(always)]
    unsafe fn from_words<'a>(mut next: impl FnMut() -> u64) -> Self::For<'a> {
        let is_some = next() != 0;
        // SAFETY: the words that follow are the host's for `P`, or zeros whose value is not used.
        is_some.then_some(unsafe { P::from_words(next) })
    }

    #[inline(always)]
    fn types(each: &mut impl FnMut(TypeId)) {
        each(TypeId::of::<Self::Static>());
        P::types(each);
    }

    fn declare(tracer: &mut Tracer, name: &str) -> Value {
        let index = declare_index(tracer, name);
        let value = P::declare(tracer, name);
        one_of(tracer, &index, [Value::option(None), Value::option(Some(value))])
    }
}

/// Names `[P; N]` for any parameter `P`. The macros write it for an array that may hold structs of
/// views, or enums with fields.
#[derive(Debug)]
pub struct Each<P, const N: usize>(PhantomData<P>);

/// An array of elements is an element, so only arrays of what is no element can be listed here.
macro_rules! arrays {
    ($([$($params:tt)*] $array:ty, $item:ty;)*) => {$(
        // SAFETY: each method takes the words of one item after another.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($params)*, const N: usize> Param for $array where $item: Param {
            type For<'a> = [<$item as Param>::For<'a>; N];
            type Static = Each<<$item as Param>::Static, N>;

            #[inline(always)]
            unsafe fn from_words<'a>(mut next: impl FnMut() -> u64) -> Self::For<'a> {
                // SAFETY: the caller gives the words of every item, in order.
                std::array::from_fn(|_| unsafe { <$item as Param>::from_words(&mut next) })
            }

            #[inline(always)]
            fn types(each: &mut impl FnMut(TypeId)) {
                (0..N).for_each(|_| <$item as Param>::types(each));
            }

            fn declare(tracer: &mut Tracer, name: &str) -> Value {
                Value::array((0..N).map(|i| <$item as Param>::declare(tracer, &format!("{name}_{i}"))))
            }
        }
    )*};
}

arrays! {
    ['v, T, L: Layout<T>, A: Access] [View<'v, T, L, A>; N], View<'v, T, L, A>;
    [P] [Option<P>; N], Option<P>;
    [P] Each<P, N>, P;
}

/// Declares the parameters of a field, and gives its name and value.
pub fn declare_field<P: Param>(
    tracer: &mut Tracer,
    name: &str,
    field: &'static str,
) -> (&'static str, Value) {
    (field, P::declare(tracer, &format!("{name}_{field}")))
}

/// Declares the parameter that tells which variant of an enum the host has passed.
pub fn declare_index(tracer: &mut Tracer, name: &str) -> Value {
    u32::declare(tracer, &format!("{name}_variant"))
}

/// The one of an enum's `variants` that has this index. There is at least one.
pub fn one_of<const N: usize>(tracer: &mut Tracer, index: &Value, variants: [Value; N]) -> Value {
    let mut choose = || {
        let index = tracer.operand(index)?;
        (1..N).try_fold(variants[0].clone(), |earlier, i| {
            let wanted = Constant::integer(Scalar::U32, i as i128);
            let is_chosen = tracer.unchecked(BinaryOp::Eq, index, wanted.into());
            tracer.select(is_chosen, &variants[i], &earlier)
        })
    };
    choose().expect("the index is a number, and no two variants have a field in common")
}
