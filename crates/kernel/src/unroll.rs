//! Loops that are unrolled on CPUs too.

use std::mem::MaybeUninit;

use vicugna_macros::device;

/// Calls `body` with each of `0..N`, as straight-line code if `N` is at most 32.
///
/// A GPU unrolls every such `for` loop. rustc unrolls only those with small bodies, and an array
/// that a remaining loop indexes goes from the vector registers to memory.
///
/// ```
/// let mut squares = [0; 4];
/// vicugna_kernel::unrolled::<4>(|i| squares[i] = i * i);
/// assert_eq!(squares, [0, 1, 4, 9]);
/// ```
#[device]
#[traced_as(unsafe { for i in 0..N { body(i); } })]
pub fn unrolled<const N: usize>(mut body: impl FnMut(usize)) {
    macro_rules! rounds {
        ($($i:literal)*) => {$(
            if const { N > $i && N <= 32 } {
                body($i);
            }
        )*};
    }
    rounds!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
    if const { N > 32 } {
        for i in 0..N {
            body(i);
        }
    }
}

/// As `std::array::from_fn`, but unrolled and certain to be inlined.
#[inline(always)]
pub(crate) fn from_fn<T: Copy, const N: usize>(mut element: impl FnMut(usize) -> T) -> [T; N] {
    let mut all = [MaybeUninit::uninit(); N];
    unrolled::<N>(
        #[inline(always)]
        |i| all[i] = MaybeUninit::new(element(i)),
    );
    // SAFETY: every element was written, and `MaybeUninit<T>` has the layout of `T`.
    unsafe { all.as_ptr().cast::<[T; N]>().read() }
}
