//! How far the kernel itself has got, which a failure reports beside its own line.

use super::call::Frame;
use super::syntax::Note;
use super::value::{Kind, Repr};
use super::{Traced, Tracer, Value};
use crate::{ElementWord, Location, Operand, Scalar};

/// What the notes of the blocks that are open say.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    /// The kernel's first and last line.
    lines: (u32, u32),
    /// The kernel's statement that is being traced.
    statement: Option<Location>,
    /// The index of the innermost loop over the thread's elements.
    element: Option<Operand>,
}

impl Tracer {
    pub(super) fn note(&mut self, frame: &mut Frame, note: &Note) -> Traced<Value> {
        match *note {
            Note::Kernel(first, last) => self.progress.lines = (first, last),
            Note::Line(line) => {
                self.progress.statement = Some(Location { file: frame.source.file, line });
            }
            Note::Element(variable) => {
                let item = self.eval(frame, variable)?;
                self.progress.element = self.index_of_token(&item).or(self.progress.element);
            }
        }
        Ok(Value::unit())
    }

    /// The index in an item of a loop, if that is a token: a struct with the field `issuer`.
    fn index_of_token(&self, item: &Value) -> Option<Operand> {
        let Repr::Node(Kind::Struct(names), fields) = &item.0 else { return None };
        names.iter().find(|name| **name == "issuer")?;
        let index = names.iter().position(|name| matches!(*name, "index" | "base"))?;
        match fields[index].0 {
            Repr::Scalar(index) if self.type_of(index) == Scalar::U64 => Some(index),
            _ => None,
        }
    }

    /// Completes the site of a failure, and the words that it sends.
    pub(super) fn add_progress(&mut self, site: usize, words: &mut Vec<Operand>) {
        let Progress { lines: (first, last), statement, element } = self.progress;
        let site = &mut self.module.sites[site];
        let is_in_kernel = |statement: &Location| {
            statement.file == site.location.file && (first..=last).contains(&site.location.line)
        };
        site.called_from = statement.filter(|statement| !is_in_kernel(statement));
        // A bad index is often the element itself, which then costs no word of its own.
        site.element = element.map(|element| {
            let value = words.iter().position(|word| *word == element);
            value.map(ElementWord::Value).unwrap_or_else(|| {
                words.push(element);
                ElementWord::Last
            })
        });
    }
}
