//! Turns fields into numbers, with a decimal point or a decimal comma.
//!
//! `1,234` and `1.234` could also be integers with a thousands separator. They are read as decimals
//! at once, so that the reader can stream. That reading stands only if no value has the other mark,
//! and by the end of the file a value that cannot be grouped, such as `0,125`, has had the same one.

use std::num::IntErrorKind::{NegOverflow, PosOverflow};
use std::str::FromStr;

use crate::Problem;
use crate::error::excerpt;
use crate::fields::Delimiter;

/// The letters that start an exponent. Fortran writes `D` for double precision.
const EXPONENT: [char; 4] = ['e', 'E', 'd', 'D'];

/// A field's line and its position in the row.
pub(crate) type Cell = (u64, usize);

/// The first values that were seen with one mark, point or comma.
#[derive(Debug, Default)]
struct Evidence {
    /// One in which the mark must be decimal.
    decimal: Option<(String, Cell)>,
    /// One in which it may separate thousands.
    doubtful: Option<(String, Cell)>,
}

#[derive(Debug, Default)]
pub(crate) struct Numbers {
    /// Whether `1.234` needs no confirmation. Spreadsheets that group digits with points separate
    /// columns by semicolons or tabs.
    point_is_usual: bool,
    point: Evidence,
    comma: Evidence,
    /// The current value as Rust spells it, where the file's spelling differs.
    respelled: String,
}

impl Numbers {
    pub fn new(delimiter: Delimiter) -> Self {
        let point_is_usual = matches!(delimiter, Delimiter::Comma | Delimiter::Blanks);
        Self { point_is_usual, ..Self::default() }
    }

    /// Parses straight to `T`, since going through f64 would round an f32 twice.
    #[inline]
    pub fn float<T>(&mut self, text: &str, cell: Cell) -> Result<T, Problem>
    where
        T: FromStr + Copy + Into<f64>,
    {
        let (value, comma) = match text.parse::<T>() {
            Ok(value) => (value, false),
            Err(_) if text.is_empty() => return Err(Problem::Empty),
            Err(_) => match self.respell(text).parse() {
                Ok(value) => (value, text.contains(',')),
                Err(_) => return Err(Problem::NotANumber(excerpt(text))),
            },
        };
        if !value.into().is_finite() {
            return Err(match text.contains(|c: char| c.is_ascii_digit()) {
                true => Problem::OutOfRange(excerpt(text), std::any::type_name::<T>()),
                false => Problem::NotFinite(excerpt(text)),
            });
        }
        if !self.is_known_use(text, comma) {
            self.note_mark(text, comma, cell)?;
        }
        Ok(value)
    }

    pub fn integer(&mut self, text: &str, cell: Cell) -> Result<i64, Problem> {
        match text.parse().or_else(|_| self.respell(text).parse::<i64>()) {
            Ok(value) => return Ok(value),
            Err(error) if matches!(error.kind(), PosOverflow | NegOverflow) => {
                return Err(Problem::OutOfRange(excerpt(text), "i64"));
            }
            Err(_) => {}
        }
        // pandas and NumPy write integers as floats, which are exact only below 2^53.
        let value: f64 = self.float(text, cell)?;
        if value.abs() < (1u64 << f64::MANTISSA_DIGITS) as f64 && spells_an_integer(text) {
            Ok(value as i64)
        } else {
            Err(Problem::NotAnInteger(excerpt(text)))
        }
    }

    /// The value whose reading nothing has confirmed, if there is one.
    pub fn unsettled(&self) -> Option<(Cell, Problem)> {
        let evidence = match self.comma.doubtful {
            Some(_) => &self.comma,
            None if self.point_is_usual => return None,
            None => &self.point,
        };
        let (text, cell) = evidence.doubtful.as_ref().filter(|_| evidence.decimal.is_none())?;
        Some((*cell, Problem::AmbiguousMark(text.clone())))
    }

    fn respell(&mut self, text: &str) -> &str {
        self.respelled.clear();
        self.respelled.extend(text.chars().map(as_rust_spells));
        &self.respelled
    }

    /// Whether an earlier value has shown all that `text` can show about its mark.
    #[inline]
    fn is_known_use(&self, text: &str, comma: bool) -> bool {
        let same = if comma { &self.comma } else { &self.point };
        let first = if may_be_grouped(text) { &same.doubtful } else { &same.decimal };
        first.is_some() || !(comma || text.bytes().any(|byte| byte == b'.'))
    }

    /// Records the first value that uses its mark in this way.
    #[cold]
    fn note_mark(&mut self, text: &str, comma: bool, cell: Cell) -> Result<(), Problem> {
        let (same, other) = match comma {
            true => (&mut self.comma, &self.point),
            false => (&mut self.point, &self.comma),
        };
        let doubtful = may_be_grouped(text);
        let first = if doubtful { &mut same.doubtful } else { &mut same.decimal };
        let conflict = other.doubtful.as_ref().or(other.decimal.as_ref().filter(|_| doubtful));
        if let Some((earlier, (line, _))) = conflict {
            let (value, earlier) = (excerpt(text), earlier.clone());
            return Err(Problem::MixedMarks { value, earlier, line: *line });
        }
        *first = Some((excerpt(text), cell));
        Ok(())
    }
}

/// A character of a number, as Rust spells it.
fn as_rust_spells(character: char) -> char {
    match character {
        ',' => '.',
        '\u{2212}' => '-',
        'd' | 'D' => 'e',
        other => other,
    }
}

/// Whether a valid number could also be an integer with a thousands separator.
#[inline]
fn may_be_grouped(text: &str) -> bool {
    let [head @ .., b'.' | b',', _, _, _] = text.as_bytes() else { return false };
    let mut digits = head.iter().filter(|byte| byte.is_ascii_digit());
    matches!(digits.next(), Some(b'1'..=b'9')) && digits.count() < 3 && !text.contains(EXPONENT)
}

/// Whether a valid number has every digit down to the units, and only zeros after them. A
/// spreadsheet saves a long id as `2.38698E+11`, which is a different id.
fn spells_an_integer(text: &str) -> bool {
    let (mantissa, exponent) = text.split_once(EXPONENT).unwrap_or((text, "0"));
    let fraction = mantissa.split_once(['.', ',']).map_or("", |(_, fraction)| fraction);
    let after_units = exponent.parse().ok().and_then(|shift: usize| fraction.get(shift..));
    after_units.is_some_and(|digits| digits.bytes().all(|b| b == b'0'))
}

/// Whether a field is a number with either decimal mark.
pub(crate) fn looks_numeric(text: &str) -> bool {
    // With no mark and no sign, a word like `3d4` is more likely a label than a Fortran number.
    if !text.contains(['.', ',', '+', '-']) {
        return text.parse::<f64>().is_ok();
    }
    text.chars().map(as_rust_spells).collect::<String>().parse::<f64>().is_ok()
}
