//! What a kernel says when it fails or prints. The device sends only numbers; the host writes the text.

use std::fmt;
use std::sync::Arc;

/// The most values in one message.
pub const MAX_MESSAGE_VALUES: usize = 30;
/// The most words that a failure sends: the values of its message, and the thread's element.
pub const MAX_SENT_WORDS: usize = MAX_MESSAGE_VALUES + 1;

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
    /// The kernel's statement that leads to a failure outside the kernel's own lines.
    pub called_from: Option<Location>,
    /// Which of the words that a failure sends is the index of the thread's element.
    pub element: Option<ElementWord>,
}

/// Where a failure sends the index of the thread's element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElementWord {
    /// It is this one of the message's values.
    Value(usize),
    /// It is a word of its own, after all others.
    Last,
}

impl Site {
    /// The words that are sent from here, as the message's values and an element that follows them.
    pub fn split<'a, W>(&self, words: &'a [W]) -> (&'a [W], Option<&'a W>) {
        match (self.element, words.split_last()) {
            (Some(ElementWord::Last), Some((element, values))) => (values, Some(element)),
            _ => (words, None),
        }
    }
}

/// A text with gaps for values.
#[derive(Clone)]
pub enum Message {
    /// The values are an index and a length.
    OutOfBounds,
    /// It has no values.
    Fixed(&'static str),
    /// The user's format string, and how each of its arguments is made of the values.
    Formatted(Arc<dyn Formatter>, Vec<Template>),
}

/// Applies a format string to its arguments.
pub trait Formatter: Fn(&[Shown<'_>]) -> String + Send + Sync {}

impl<F: Fn(&[Shown<'_>]) -> String + Send + Sync> Formatter for F {}

impl fmt::Debug for dyn Formatter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Formatter")
    }
}

/// Where the numbers of an argument of a message come from.
#[derive(Clone, Debug)]
pub enum Template {
    /// The bits of a number that is known while tracing.
    Constant(u64),
    /// The number at this index among those that the device sends.
    Sent(usize),
    /// The fields of a struct with their names, the elements of an array, or an enum's tag and the
    /// fields of each variant.
    Parts(Vec<&'static str>, Vec<Template>),
}

/// An argument of a message, or a part of one, as a thread had it.
#[derive(Clone, Copy, Debug)]
pub struct Shown<'a> {
    template: &'a Template,
    sent: &'a [u64],
}

impl<'a> Shown<'a> {
    /// A value for which a device has sent nothing.
    pub fn constant(template: &'a Template) -> Self {
        Self { template, sent: &[] }
    }

    /// The bits of a number.
    pub fn bits(self) -> u64 {
        match *self.template {
            Template::Constant(bits) => bits,
            Template::Sent(index) => self.sent[index],
            Template::Parts(..) => 0,
        }
    }

    /// The number of elements of an array.
    pub fn count(self) -> usize {
        if let Template::Parts(_, parts) = self.template { parts.len() } else { 0 }
    }

    /// An element of an array. What does not exist reads as zeros.
    #[must_use]
    pub fn part(self, index: usize) -> Self {
        let Template::Parts(_, parts) = self.template else { return self };
        Self { template: parts.get(index).unwrap_or(&Template::Constant(0)), ..self }
    }

    /// A field of a struct or a tuple.
    #[must_use]
    pub fn field(self, name: &str) -> Self {
        let Template::Parts(names, _) = self.template else { return self };
        self.part(names.iter().position(|field| *field == name).unwrap_or(usize::MAX))
    }

    /// The index of an enum's variant, and its fields.
    pub fn variant(self) -> (usize, Self) {
        let index = self.part(0).bits() as usize;
        (index, self.part(index.saturating_add(1)))
    }
}

impl Message {
    /// The text, as Rust itself writes it. There may be more values than gaps.
    pub fn text(&self, values: &[u64]) -> String {
        match self {
            Self::OutOfBounds => format!(
                "index out of bounds: the len is {} but the index is {}",
                values[1], values[0]
            ),
            Self::Fixed(text) => (*text).to_owned(),
            Self::Formatted(format, templates) => {
                let shown = templates.iter().map(|template| Shown { template, sent: values });
                format(&shown.collect::<Vec<_>>())
            }
        }
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text(&[0; MAX_MESSAGE_VALUES]).fmt(f)
    }
}
