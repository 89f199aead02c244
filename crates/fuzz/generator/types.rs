//! The types of generated values, and their literals. The named ones are in `src/support`.

use std::fmt;

use crate::random::Random;

#[derive(Clone, PartialEq)]
pub enum Ty {
    Bool,
    Int(&'static str),
    Float(&'static str),
    Colour,
    Pair,
    Nest,
    Shape,
    Slip,
    Fault,
    Ordering,
    Result(Box<Ty>, Box<Ty>),
    Tuple(Box<Ty>, Box<Ty>),
    Option(Box<Ty>),
    Array(Box<Ty>, usize),
}

pub const U8: Ty = Ty::Int("u8");
pub const I16: Ty = Ty::Int("i16");
pub const USIZE: Ty = Ty::Int("usize");
pub const U32: Ty = Ty::Int("u32");
pub const U64: Ty = Ty::Int("u64");
pub const COLOURS: &str = "Colour::Red Colour::Green Colour::Blue";

impl Ty {
    pub fn integer(random: &mut Random) -> Self {
        Self::Int(random.word_of("u8 u16 u32 u64 usize i8 i16 i32 i64 isize u32 i32"))
    }

    pub fn float(random: &mut Random) -> Self {
        Self::Float(random.word_of("f32 f64"))
    }

    pub fn number(random: &mut Random) -> Self {
        if random.one_in(4) { Self::float(random) } else { Self::integer(random) }
    }

    pub fn any(random: &mut Random) -> Self {
        Self::nested(random, 2)
    }

    pub fn error(random: &mut Random) -> Self {
        random.pick(&[Self::Slip, Self::Fault])
    }

    /// A type with at most `depth` levels of types around others.
    pub fn nested(random: &mut Random, depth: usize) -> Self {
        let choice = random.below(if depth == 0 { 13 } else { 23 });
        let mut part = || Box::new(Self::nested(random, depth - 1));
        match choice {
            0..=6 => Self::number(random),
            7 => Self::Bool,
            8 => Self::Colour,
            9 => Self::Pair,
            10 | 11 => Self::Shape,
            12 => random.pick(&[Self::Ordering, Self::Fault]),
            13 => Self::Nest,
            14 => Self::Tuple(part(), part()),
            15 | 16 => Self::Option(part()),
            17 | 18 => part().result(&Self::error(random)),
            19..=21 => Self::Array(part(), 1 + random.below(4)),
            _ => Self::Array(Box::new(Self::nested(random, 0)), random.pick(&[9, 33, 65, 70])),
        }
    }

    pub fn result(&self, error: &Self) -> Self {
        Self::Result(Box::new(self.clone()), Box::new(error.clone()))
    }

    /// The tuple of the two.
    pub fn beside(&self, other: &Self) -> Self {
        Self::Tuple(Box::new(self.clone()), Box::new(other.clone()))
    }

    /// Whether it implements `Ord`, and so has no float in it.
    pub fn is_ord(&self) -> bool {
        match self {
            Self::Float(_) | Self::Nest | Self::Shape => false,
            Self::Tuple(a, b) | Self::Result(a, b) => a.is_ord() && b.is_ord(),
            Self::Option(inner) | Self::Array(inner, _) => inner.is_ord(),
            _ => true,
        }
    }

    pub fn option(&self) -> Self {
        Self::Option(Box::new(self.clone()))
    }

    pub fn fields(&self) -> Vec<(&'static str, Self)> {
        match self {
            Self::Pair => vec![("a", Self::Int("i16")), ("b", U32)],
            Self::Slip => vec![("0", U8)],
            Self::Nest => vec![
                ("pair", Self::Pair),
                ("bytes", Self::Array(Box::new(Self::Int("u8")), 3)),
                ("maybe", Self::Int("i32").option()),
                ("real", Self::Float("f32")),
            ],
            Self::Tuple(a, b) => vec![("0", (**a).clone()), ("1", (**b).clone())],
            _ => Vec::new(),
        }
    }

    pub fn is_signed(&self) -> bool {
        matches!(self, Self::Int(name) if name.starts_with('i'))
    }

    pub fn bits(&self) -> u32 {
        self.to_string()[1..].parse().unwrap_or(64)
    }

    /// A number of this type, often one at an edge.
    pub fn literal(&self, random: &mut Random) -> String {
        match (self, random.below(8)) {
            (Self::Float(_), 0) => {
                format!("{self}::{}", random.word_of("NAN INFINITY NEG_INFINITY MAX MIN"))
            }
            // No powers of two: a division by one becomes a product, which a GPU may contract.
            (Self::Float(_), _) => {
                format!(
                    "({}{self})",
                    random.word_of("0.0 -0.0 1.0 -1.0 0.1 2.5 -3.5 255.5 3e9 1e-30")
                )
            }
            (_, 0) => format!("{self}::{}", random.word_of("MIN MAX")),
            (_, 1) => format!("{}{self}", random.word() >> (65 - self.bits())),
            (_, 2 | 3) if self.is_signed() => format!("(-{}{self})", 1 + random.below(3)),
            _ => format!("{}{self}", random.below(9)),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Int(name) | Self::Float(name) => f.write_str(name),
            Self::Colour => f.write_str("Colour"),
            Self::Pair => f.write_str("Pair"),
            Self::Nest => f.write_str("Nest"),
            Self::Shape => f.write_str("Shape"),
            Self::Slip => f.write_str("Slip"),
            Self::Fault => f.write_str("Fault"),
            Self::Ordering => f.write_str("Ordering"),
            Self::Result(value, error) => write!(f, "Result<{value}, {error}>"),
            Self::Tuple(a, b) => write!(f, "({a}, {b})"),
            Self::Option(inner) => write!(f, "Option<{inner}>"),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
        }
    }
}
