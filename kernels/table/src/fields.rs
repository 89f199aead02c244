//! Splits a row into fields.
//!
//! The `csv` crate's reader never rejects a quote: it reads `"1"2` as 12, and lets a stray quote
//! swallow the rows below it. Both would be silent misreads here.

use std::ops::Range;

/// How a line ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum End {
    Complete,
    /// Inside a quoted field, which the next line may continue.
    InQuotes,
    /// Early, at text after a closing quote.
    BadQuote,
}

/// The unquoted fields of one row. Its buffers are reused from row to row.
#[derive(Debug, Default)]
pub(crate) struct Fields {
    text: String,
    spans: Vec<Range<usize>>,
    /// Where the quoted field that is still open starts in `text`.
    open: Option<usize>,
}

impl Fields {
    /// Starts a row with `line`.
    pub fn split(&mut self, line: &str, delimiter: u8) -> End {
        self.text.clear();
        self.spans.clear();
        self.open = None;
        if line.contains('"') {
            return self.split_quoted(line, delimiter.into());
        }
        self.text.push_str(line);
        let mut start = 0;
        for (at, byte) in line.bytes().enumerate() {
            if byte == delimiter {
                self.spans.push(start..at);
                start = at + 1;
            }
        }
        self.spans.push(start..line.len());
        End::Complete
    }

    /// Continues a row that ended [`End::InQuotes`].
    pub fn resume(&mut self, line: &str, delimiter: u8) -> End {
        self.text.push('\n');
        self.split_quoted(line, delimiter.into())
    }

    fn split_quoted(&mut self, mut rest: &str, delimiter: char) -> End {
        let padding = |c: char| c.is_whitespace() && c != delimiter;
        loop {
            if self.open.is_none()
                && let Some(inside) = rest.trim_start_matches(padding).strip_prefix('"')
            {
                self.open = Some(self.text.len());
                rest = inside;
            }
            let quoted = self.open.is_some();
            if quoted {
                let Some(after) = self.unquote(rest) else { return End::InQuotes };
                rest = after.trim_start_matches(padding);
            }
            let start = self.open.take().unwrap_or(self.text.len());
            let (bare, next) = rest.split_at(rest.find(delimiter).unwrap_or(rest.len()));
            if quoted && !bare.is_empty() {
                return End::BadQuote;
            }
            self.text.push_str(bare);
            self.spans.push(start..self.text.len());
            match next.strip_prefix(delimiter) {
                Some(next) => rest = next,
                None => return End::Complete,
            }
        }
    }

    /// Copies up to the closing quote, and returns what follows it.
    fn unquote<'a>(&mut self, mut rest: &'a str) -> Option<&'a str> {
        while let Some((inside, after)) = rest.split_once('"') {
            self.text.push_str(inside);
            let Some(after_pair) = after.strip_prefix('"') else { return Some(after) };
            self.text.push('"');
            rest = after_pair;
        }
        self.text.push_str(rest);
        None
    }

    /// The number of complete fields.
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// A field without its padding; empty past the end of the row.
    pub fn get(&self, position: usize) -> &str {
        self.spans.get(position).map_or("", |span| self.text[span.clone()].trim())
    }

    /// The fields with their padding, which may hold line breaks.
    pub fn untrimmed(&self) -> impl Iterator<Item = &str> {
        self.spans.iter().map(|span| &self.text[span.clone()])
    }

    pub fn is_empty_from(&self, position: usize) -> bool {
        (position..self.len()).all(|position| self.get(position).is_empty())
    }
}

/// What follows the `#` of a comment line.
pub(crate) fn comment(line: &str) -> Option<&str> {
    line.trim_start_matches(' ').strip_prefix('#')
}
