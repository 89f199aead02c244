//! Comparing elements that have no `==`.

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
