//! The little that device code can do with text: string literals, `char`, and bytes as ASCII.

use std::cmp::Ordering;

use vicugna_ir::trace::Value;
use vicugna_macros::device;

use super::support::{fields, from_fields, mirrors, retyped};

#[device(unsafe twins_only)]
#[named(TextMethods)]
impl str {
    #[builtin(unsafe { |tracer, arguments| tracer.field(&arguments[0], Value::TEXT_FIELDS[0]) })]
    fn as_bytes(&self) -> &[u8] {}

    #[builtin(unsafe { |tracer, arguments| tracer.field(&arguments[0], Value::TEXT_FIELDS[1]) })]
    fn __number(&self) -> u64 {}

    fn len(&self) -> usize {
        self.as_bytes().len()
    }

    fn is_empty(&self) -> bool {
        self.as_bytes().is_empty()
    }

    fn bytes(&self) -> std::str::Bytes<'_> {
        from_fields(Bytes { items: self.as_bytes().iter() })
    }
}

#[device]
pub struct Bytes<I> {
    items: I,
}

mirrors!(['a] std::str::Bytes<'a> => Bytes<std::slice::Iter<'a, u8>>;);

#[device(unsafe twins_only)]
impl Iterator for std::str::Bytes<'_> {
    fn next(&mut self) -> Option<u8> {
        fields(self).items.next().copied()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        fields(self).items.size_hint()
    }
}

#[device(unsafe twins_only)]
impl PartialEq for str {
    fn eq(&self, other: &Self) -> bool {
        self.__number() == other.__number()
    }
}

#[device(unsafe twins_only)]
impl PartialOrd for str {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(str::cmp(self, other))
    }
}

#[device(unsafe twins_only)]
impl Ord for str {
    fn cmp(&self, other: &Self) -> Ordering {
        <[u8]>::cmp(self.as_bytes(), other.as_bytes())
    }
}

/// The methods of `char` that mean what those of `u8` do.
macro_rules! char_methods {
    ($($test:ident)*; $($change:ident)*) => {
        #[device(unsafe twins_only)]
        #[named(CharMethods)]
        impl char {
            $(fn $test(&self) -> bool {
                (*self as u32) < 128 && (*self as u8).$test()
            })*

            $(fn $change(&self) -> char {
                if self.is_ascii() { (*self as u8).$change() as char } else { *self }
            })*

            fn from_u32(code: u32) -> Option<char> {
                matches!(code, 0..0xd800 | 0xe000..0x11_0000).then_some(retyped(code))
            }

            fn from_digit(digit: u32, radix: u32) -> Option<char> {
                assert!(radix <= 36, "from_digit: radix is too high (maximum 36)");
                let zero = if digit < 10 { b'0' } else { b'a' - 10 };
                (digit < radix).then(|| (zero + digit as u8) as char)
            }

            fn to_digit(self, radix: u32) -> Option<u32> {
                assert!(
                    (2..=36).contains(&radix),
                    "to_digit: invalid radix -- radix must be in the range 2 to 36 inclusive"
                );
                let digit = match self.to_ascii_lowercase() {
                    digit @ '0'..='9' => digit as u32 - '0' as u32,
                    letter @ 'a'..='z' => letter as u32 - 'a' as u32 + 10,
                    _ => radix,
                };
                (digit < radix).then_some(digit)
            }

            fn is_digit(self, radix: u32) -> bool {
                self.to_digit(radix).is_some()
            }
        }
    };
}

char_methods! {
    is_ascii is_ascii_alphabetic is_ascii_alphanumeric is_ascii_control is_ascii_digit
    is_ascii_graphic is_ascii_hexdigit is_ascii_lowercase is_ascii_punctuation is_ascii_uppercase
    is_ascii_whitespace;
    to_ascii_lowercase to_ascii_uppercase
}

#[device(unsafe twins_only)]
#[named(AsciiSliceMethods)]
impl [u8] {
    fn is_ascii(&self) -> bool {
        self.iter().all(u8::is_ascii)
    }

    fn eq_ignore_ascii_case(&self, other: &[u8]) -> bool {
        self.iter().map(u8::to_ascii_lowercase).eq(other.iter().map(u8::to_ascii_lowercase))
    }

    fn make_ascii_lowercase(&mut self) {
        self.iter_mut().for_each(u8::make_ascii_lowercase);
    }

    fn make_ascii_uppercase(&mut self) {
        self.iter_mut().for_each(u8::make_ascii_uppercase);
    }

    fn trim_ascii_start(&self) -> &[u8] {
        &self[self.iter().take_while(|byte| byte.is_ascii_whitespace()).count()..]
    }

    fn trim_ascii_end(&self) -> &[u8] {
        let blanks = self.iter().rev().take_while(|byte| byte.is_ascii_whitespace()).count();
        &self[..self.len() - blanks]
    }

    fn trim_ascii(&self) -> &[u8] {
        self.trim_ascii_start().trim_ascii_end()
    }
}
