//! The methods of `u8` that take it for a character.

use vicugna_macros::device;

use super::{Integer, Internal};

/// The bit that is set in a small letter and clear in its capital.
const CASE_BIT: u8 = 0x20;

#[device(unsafe twins_only)]
pub trait AsciiMethods: Integer {
    fn is_ascii(&self) -> bool {
        self.cast::<u8>() < 0x80
    }

    fn is_ascii_uppercase(&self) -> bool {
        matches!(self.cast::<u8>(), b'A'..=b'Z')
    }

    fn is_ascii_lowercase(&self) -> bool {
        matches!(self.cast::<u8>(), b'a'..=b'z')
    }

    fn is_ascii_alphabetic(&self) -> bool {
        matches!(self.cast::<u8>(), b'A'..=b'Z' | b'a'..=b'z')
    }

    fn is_ascii_digit(&self) -> bool {
        matches!(self.cast::<u8>(), b'0'..=b'9')
    }

    fn is_ascii_alphanumeric(&self) -> bool {
        matches!(self.cast::<u8>(), b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z')
    }

    fn is_ascii_hexdigit(&self) -> bool {
        matches!(self.cast::<u8>(), b'0'..=b'9' | b'A'..=b'F' | b'a'..=b'f')
    }

    fn is_ascii_punctuation(&self) -> bool {
        matches!(self.cast::<u8>(), b'!'..=b'/' | b':'..=b'@' | b'['..=b'`' | b'{'..=b'~')
    }

    fn is_ascii_graphic(&self) -> bool {
        matches!(self.cast::<u8>(), b'!'..=b'~')
    }

    fn is_ascii_whitespace(&self) -> bool {
        matches!(self.cast::<u8>(), b'\t' | b'\n' | 0x0c | b'\r' | b' ')
    }

    fn is_ascii_control(&self) -> bool {
        matches!(self.cast::<u8>(), 0..=0x1f | 0x7f)
    }

    fn to_ascii_uppercase(&self) -> u8 {
        self.cast::<u8>() ^ (self.is_ascii_lowercase() as u8 * CASE_BIT)
    }

    fn to_ascii_lowercase(&self) -> u8 {
        self.cast::<u8>() | (self.is_ascii_uppercase() as u8 * CASE_BIT)
    }

    fn make_ascii_uppercase(&mut self) {
        *self = self.to_ascii_uppercase().cast();
    }

    fn make_ascii_lowercase(&mut self) {
        *self = self.to_ascii_lowercase().cast();
    }

    fn eq_ignore_ascii_case(&self, other: &u8) -> bool {
        self.to_ascii_lowercase() == other.to_ascii_lowercase()
    }
}

impl AsciiMethods for u8 {}
