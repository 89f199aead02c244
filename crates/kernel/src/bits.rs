//! The bits of elements, for code that is generic over them.

use vicugna_ir::Scalar;
use vicugna_ir::trace::{Layout, Stop, Tracer, Value};
use vicugna_macros::device;

use crate::Element;

/// Whether each scalar of `a` has the bits of its fellow in `b`.
#[doc(hidden)]
#[device]
#[builtin(unsafe { |t, a| t.same_bits(&a[0], &a[1]) })]
pub fn same_bits<T: Element>(a: T, b: T) -> bool {
    let words = |value: T| {
        let mut all = Vec::new();
        value.to_words(&mut |word| all.push(word));
        all
    };
    words(a) == words(b)
}

/// `value as u32` if it is an integer, and otherwise 0.
#[doc(hidden)]
#[device]
#[builtin(unsafe { |tracer, arguments| {
    let zero = Value::scalar(0usize);
    cast(tracer, if T::IS_INTEGER { &arguments[0] } else { &zero }, Scalar::U32)
} })]
pub fn integer_to_u32<T: Element>(value: T) -> u32 {
    let mut low_bits = 0;
    if T::IS_INTEGER {
        value.to_words(&mut |word| low_bits = word as u32);
    }
    low_bits
}

/// `word as T` if that is an integer, and otherwise `fallback`.
#[doc(hidden)]
#[device]
#[builtin(unsafe { |tracer, arguments| match T::layout() {
    Layout::Scalar(ty) if T::IS_INTEGER => cast(tracer, &arguments[0], ty),
    _ => Ok(arguments[1].clone()),
} })]
pub fn integer_from_u32<T: Element>(word: u32, fallback: T) -> T {
    if T::IS_INTEGER { T::from_words(&mut || word.into()) } else { fallback }
}

fn cast(tracer: &mut Tracer, integer: &Value, ty: Scalar) -> Result<Value, Stop> {
    let integer = tracer.operand(integer)?;
    Ok(Value::scalar(tracer.cast(integer, ty)))
}
