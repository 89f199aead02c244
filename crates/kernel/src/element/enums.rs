//! `bool`s and enums without fields as elements. In memory each is one integer, its tag.

use std::rc::Rc;

use vicugna_ir::trace::{InvalidValue, Layout, Tag};
use vicugna_ir::{Constant, Scalar};

use super::Element;

/// A `bool`, or an enum without fields. `#[device]` implements it.
///
/// # Safety
/// `VARIANTS` has every value of the type, and `DISCRIMINANTS` what each gives in a cast to `i128`.
/// The functions convert between the two.
pub unsafe trait Fieldless: Sized + 'static {
    /// The type's name, for messages.
    const NAME: &'static str;
    /// Every value. There is at least one.
    const VARIANTS: &'static [Self];
    /// The discriminant of each of `VARIANTS`.
    const DISCRIMINANTS: &'static [i128];
    /// The type in which the tracer holds a value.
    const TRACED: Scalar = discriminant_type(Self::DISCRIMINANTS);

    /// The discriminant of this value.
    fn discriminant(&self) -> i128;

    /// The value that has this discriminant.
    fn with_discriminant(discriminant: i128) -> Option<Self>;
}

// SAFETY: a `bool` has these two values, which cast to 0 and 1.
unsafe impl Fieldless for bool {
    const NAME: &'static str = "bool";
    const VARIANTS: &'static [Self] = &[false, true];
    const DISCRIMINANTS: &'static [i128] = &[0, 1];
    const TRACED: Scalar = Scalar::Bool;

    #[inline(always)]
    fn discriminant(&self) -> i128 {
        (*self).into()
    }

    #[inline(always)]
    fn with_discriminant(discriminant: i128) -> Option<Self> {
        (0..=1).contains(&discriminant).then_some(discriminant == 1)
    }
}

/// The type in which the tracer holds the variants of an enum that has these discriminants.
pub const fn discriminant_type(discriminants: &[i128]) -> Scalar {
    let (least, greatest) = extremes(discriminants);
    if least >= i32::MIN as i128 && greatest <= i32::MAX as i128 {
        Scalar::I32
    } else if least >= i64::MIN as i128 && greatest <= i64::MAX as i128 {
        Scalar::I64
    } else {
        Scalar::U64
    }
}

/// The least and the greatest of zero and `numbers`.
const fn extremes(mut numbers: &[i128]) -> (i128, i128) {
    let (mut least, mut greatest) = (0, 0);
    while let [first, rest @ ..] = numbers {
        least = if *first < least { *first } else { least };
        greatest = if *first > greatest { *first } else { greatest };
        numbers = rest;
    }
    (least, greatest)
}

/// The integer that holds a `T` in memory, unless it takes none. Rust promises little about the
/// layout of an enum, so this checks that each variant is stored as its discriminant.
const fn stored_type<T: Fieldless>() -> Option<Scalar> {
    let is_signed = extremes(T::DISCRIMINANTS).0 < 0;
    let (unsigned, signed) = match size_of::<T>() {
        0 => return None,
        1 => (Scalar::U8, Scalar::I8),
        2 => (Scalar::U16, Scalar::I16),
        4 => (Scalar::U32, Scalar::I32),
        8 => (Scalar::U64, Scalar::I64),
        _ => panic!("an enum in a buffer has at most 8 bytes; use `#[repr(u64)]` or less"),
    };
    let mut i = 0;
    while i < T::VARIANTS.len() {
        let mut bytes = [0; 8];
        let variant = (&raw const T::VARIANTS[i]).cast::<u8>();
        // SAFETY: both have that many bytes. The compiler runs this, and refuses to read padding.
        unsafe { variant.copy_to_nonoverlapping(bytes.as_mut_ptr(), size_of::<T>()) };
        let is_plain = u64::from_le_bytes(bytes) == bits_of::<T>(T::DISCRIMINANTS[i]);
        assert!(is_plain, "this enum is not stored as its discriminant; give it a `#[repr(u32)]`");
        i += 1;
    }
    Some(if is_signed { signed } else { unsigned })
}

/// The bits that hold a discriminant in memory. The type takes some memory.
#[inline(always)]
const fn bits_of<T>(discriminant: i128) -> u64 {
    discriminant as u64 & (u64::MAX >> (64 - 8 * size_of::<T>()))
}

/// The value that is stored as these bits.
#[inline(always)]
fn from_bits<T: Fieldless>(bits: u64) -> Option<T> {
    T::with_discriminant(match const { stored_type::<T>() } {
        None => T::DISCRIMINANTS[0],
        Some(Scalar::I8) => (bits as i8).into(),
        Some(Scalar::I16) => (bits as i16).into(),
        Some(Scalar::I32) => (bits as i32).into(),
        Some(Scalar::I64) => (bits as i64).into(),
        Some(_) => bits.into(),
    })
}

/// The bits of the `T` at `at`, whether they are valid or not.
///
/// # Safety
/// `at` is aligned and can be read. Nothing writes it meanwhile, or if `ATOMIC` only atomically.
#[inline(always)]
unsafe fn read_bits<T, const ATOMIC: bool>(at: *const T) -> u64 {
    #[inline(always)]
    unsafe fn read<N: Element + Into<u64>, const ATOMIC: bool>(at: *const N) -> u64 {
        // SAFETY: `N` has the size and alignment of the `T` that can be read at `at`.
        unsafe { if ATOMIC { N::load_relaxed(at.cast_mut()) } else { at.read() } }.into()
    }
    // SAFETY: each arm reads an integer of the size of `T`.
    unsafe {
        match size_of::<T>() {
            0 => 0,
            1 => read::<u8, ATOMIC>(at.cast()),
            2 => read::<u16, ATOMIC>(at.cast()),
            4 => read::<u32, ATOMIC>(at.cast()),
            _ => read::<u64, ATOMIC>(at.cast()),
        }
    }
}

// SAFETY: `stored_type` checks the layout, and `check` accepts only the bits of a variant.
#[diagnostic::do_not_recommend]
unsafe impl<T: Fieldless + Copy + Send + Sync> Element for T {
    const ALIGNED: () = assert!(
        stored_type::<T>().is_none() || align_of::<T>() == size_of::<T>(),
        "an enum in a buffer has the alignment of its size"
    );

    const ANY_BITS_ARE_VALID: bool = size_of::<T>() == 0;

    const ZERO_IS_VALID: bool = {
        let mut rest = T::DISCRIMINANTS;
        while let [1.. | ..=-1, later @ ..] = rest {
            rest = later;
        }
        size_of::<T>() == 0 || !rest.is_empty()
    };

    fn layout() -> Layout {
        let values = T::DISCRIMINANTS.iter().map(|value| Constant::integer(T::TRACED, *value));
        let stored = const { stored_type::<T>() };
        Layout::Tag(Rc::new(Tag { name: T::NAME, stored, values: values.collect() }))
    }

    #[inline]
    fn to_words(self, push: &mut impl FnMut(u64)) {
        if size_of::<T>() > 0 {
            push(bits_of::<T>(self.discriminant()));
        }
    }

    #[inline(always)]
    fn from_words(next: &mut impl FnMut() -> u64) -> Self {
        from_bits(if size_of::<T>() > 0 { next() } else { 0 }).unwrap_or(T::VARIANTS[0])
    }

    #[inline(always)]
    unsafe fn check<const ATOMIC: bool>(at: *const Self) -> Result<(), InvalidValue> {
        // SAFETY: `read_bits` has the conditions of this function.
        let bits = unsafe { read_bits::<T, ATOMIC>(at) };
        from_bits::<T>(bits).map(drop).ok_or(InvalidValue { name: T::NAME, bits })
    }

    #[inline(always)]
    unsafe fn load_relaxed(at: *mut Self) -> Self {
        // SAFETY: `at` is valid and aligned, and every concurrent access to it is atomic.
        let bits = unsafe { read_bits::<T, true>(at) };
        from_bits(bits).unwrap_or(T::VARIANTS[0])
    }

    #[inline(always)]
    unsafe fn store_relaxed(self, at: *mut Self) {
        let bits = self.discriminant();
        // SAFETY: each arm writes an integer of the size of `T`, to which `at` points.
        unsafe {
            match const { stored_type::<T>() }.map(Scalar::bytes) {
                None => {}
                Some(1) => (bits as u8).store_relaxed(at.cast()),
                Some(2) => (bits as u16).store_relaxed(at.cast()),
                Some(4) => (bits as u32).store_relaxed(at.cast()),
                Some(_) => (bits as u64).store_relaxed(at.cast()),
            }
        }
    }
}
