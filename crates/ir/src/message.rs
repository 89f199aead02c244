//! What a kernel says when it fails or prints. The device sends only numbers; the host writes the text.

use std::fmt;
use std::sync::Arc;

/// The most values in one message.
pub const MAX_MESSAGE_VALUES: usize = 15;

/// A line of the user's source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    /// The file.
    pub file: &'static str,
    /// The line, from 1.
    pub line: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// A place where the kernel can fail or print.
#[derive(Clone, Debug)]
pub struct Site {
    /// Where it is.
    pub location: Location,
    /// What it says.
    pub message: Message,
}

/// A text with gaps for values.
#[derive(Clone)]
pub enum Message {
    /// The values are an index and a length.
    OutOfBounds,
    /// It has no values.
    Fixed(&'static str),
    /// The user's format string, applied to the bits of each value.
    Formatted(Arc<Formatter>),
}

type Formatter = dyn Fn(&[u64]) -> String + Send + Sync;

impl Message {
    /// The text, as Rust itself writes it. There may be more values than gaps.
    pub fn text(&self, values: &[u64]) -> String {
        match self {
            Self::OutOfBounds => format!(
                "index out of bounds: the len is {} but the index is {}",
                values[1], values[0]
            ),
            Self::Fixed(text) => (*text).to_owned(),
            Self::Formatted(format) => format(values),
        }
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text(&[0; MAX_MESSAGE_VALUES]).fmt(f)
    }
}
