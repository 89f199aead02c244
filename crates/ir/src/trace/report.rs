//! Failures and printing.

use super::place::Place;
use super::value::{Kind, Repr};
use super::{Hook, Stop, Traced, Tracer, Value};
use crate::{BinaryOp, MAX_MESSAGE_VALUES, Message, Operand, Scalar, Site, Stmt, Template};

impl Tracer {
    /// Fails unless `index < len`.
    pub fn check_index(&mut self, index: Operand, len: Operand) -> Traced<()> {
        let outside = match len.known() {
            Some(0) => true.into(),
            _ => self.unchecked(BinaryOp::Ge, index, len),
        };
        self.fail_if(outside, &Message::OutOfBounds, &[index, len])
    }

    /// Fails if `condition` holds.
    pub fn panic_if(&mut self, condition: Operand, message: &'static str) -> Traced<()> {
        self.fail_if(condition, &Message::Fixed(message), &[])
    }

    /// Whether an operator that overflows fails, as in a debug build.
    pub fn checks_overflow(&self) -> bool {
        self.checks_overflow
    }

    /// The message at `hook`, and the numbers in `values` that the device must send for it.
    pub(super) fn message(
        &mut self,
        hook: &Hook,
        values: &[Value],
    ) -> Traced<(Message, Vec<Operand>)> {
        let formatter = match hook {
            Hook::Text(text) => return Ok((Message::Fixed(text), Vec::new())),
            Hook::Format(formatter) => formatter.clone(),
            _ => unreachable!("the hook of a message"),
        };
        let mut sent = Vec::new();
        let templates = values.iter().map(|value| self.template(value, &mut sent));
        let templates = templates.collect::<Traced<_>>()?;
        if sent.len() > MAX_MESSAGE_VALUES {
            let count = sent.len();
            return self.error(format!(
                "this message has {count} numbers, and can have {MAX_MESSAGE_VALUES}; split it"
            ));
        }
        Ok((Message::Formatted(formatter, templates), sent))
    }

    /// Describes `value`, and adds to `sent` its numbers that are not constants.
    fn template(&mut self, value: &Value, sent: &mut Vec<Operand>) -> Traced<Template> {
        let place = self.peel(Place::Frozen(value.clone()))?;
        let value = match place {
            _ if matches!(place, Place::Slice(_)) || self.deref_target(&place).is_some() => {
                let mut slice = self.slice(place)?;
                let Some(len) = slice.len.known() else {
                    return self
                        .error("a message cannot show a slice; print its elements in a loop");
                };
                slice.array_len = Some(len as usize);
                self.load_slice(&slice)?
            }
            place => self.load(&place)?,
        };
        let value = self.expanded(&value)?;
        let (names, children) = match &value.0 {
            Repr::Absent => return Ok(Template::Constant(0)),
            Repr::Scalar(Operand::Constant(number)) => {
                return Ok(Template::Constant(number.bits()));
            }
            Repr::Scalar(number) => {
                sent.push(*number);
                return Ok(Template::Sent(sent.len() - 1));
            }
            // The host finds a text by its number.
            Repr::Node(Kind::Struct(names), children) if names[..] == Value::TEXT_FIELDS => {
                return self.template(&children[1], sent);
            }
            Repr::Node(Kind::Struct(names), children) => (names.to_vec(), children),
            Repr::Node(_, children) => (Vec::new(), children),
        };
        let mut parts = Vec::new();
        for (index, child) in children.iter().enumerate() {
            let part = match &value.0 {
                // In another variant the fields hold anything, so no reference can be followed.
                Repr::Node(Kind::Enum(_), _) if index > 0 => {
                    let holds = self.is_variant(&Place::Frozen(value.clone()), index - 1)?;
                    self.branch(holds, |tracer, holds| match holds {
                        true => tracer.without_references(child),
                        false => Ok(Value::ABSENT),
                    })?
                }
                _ => child.clone(),
            };
            parts.push(self.template(&part, sent)?);
        }
        Ok(Template::Parts(names, parts))
    }

    /// The struct `fields`, with a copy of what each reference among them refers to.
    fn without_references(&mut self, fields: &Value) -> Traced<Value> {
        let Repr::Node(kind, children) = &fields.0 else { return Ok(fields.clone()) };
        let children = children.iter().map(|child| self.referent(child));
        Ok(Value::node(kind.clone(), children.collect::<Traced<Vec<_>>>()?))
    }

    pub(super) fn fail_if(
        &mut self,
        condition: Operand,
        message: &Message,
        values: &[Operand],
    ) -> Traced<()> {
        let side = |tracer: &mut Self, taken| {
            if taken { tracer.fail(message.clone(), values) } else { Ok(Value::unit()) }
        };
        self.branch(condition, side).map(drop)
    }

    pub(super) fn fail<T>(&mut self, message: Message, values: &[Operand]) -> Traced<T> {
        let (site, mut words) = self.site(message, values);
        self.add_progress(site, &mut words);
        self.emit(Stmt::Fail(site, words));
        Err(Stop::Diverged)
    }

    pub(super) fn print(&mut self, message: Message, values: &[Operand]) -> Value {
        let (site, words) = self.site(message, values);
        self.emit(Stmt::Print(site, words));
        Value::unit()
    }

    /// A new site, and the bits of each value as a `u64`.
    fn site(&mut self, message: Message, values: &[Operand]) -> (usize, Vec<Operand>) {
        let word = |value: &Operand| {
            let bits = self.bits(*value);
            self.cast(bits, Scalar::U64)
        };
        let words = values.iter().map(word).collect();
        self.module.sites.push(Site {
            location: self.location,
            message,
            called_from: None,
            element: None,
        });
        (self.module.sites.len() - 1, words)
    }
}
