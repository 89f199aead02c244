//! Splits a row into fields. The `csv` crate's parser reads every line that has a quote.
//!
//! The parser gets one field at a time, for two reasons. It takes a quote after padding, as in
//! `1, "a"`, for text. And it never rejects a quote, but reads `"1"2` as 12.

use std::ops::Range;

use csv_core::ReadRecordResult;

/// What separates the columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Delimiter {
    Comma,
    Semicolon,
    Tab,
    /// Any run of spaces and tabs.
    Blanks,
}

impl Delimiter {
    pub fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Blanks => b' ',
        }
    }

    /// What follows the `#`, if `line` is a comment.
    pub fn comment(self, line: &str) -> Option<&str> {
        match self {
            Self::Blanks => line.trim_ascii_start().strip_prefix('#'),
            _ => line.trim_start_matches(' ').strip_prefix('#'),
        }
    }

    /// Whether `character` may come before a field without being part of it.
    fn is_padding(self, character: char) -> bool {
        let ends_a_field = character == '\n' || (character == '\t' && self == Self::Tab);
        character.is_whitespace() && !ends_a_field
    }
}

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
#[derive(Debug)]
pub(crate) struct Fields {
    pub delimiter: Delimiter,
    text: String,
    /// Where each complete field is in `text`.
    spans: Vec<Range<usize>>,
    parser: csv_core::Reader,
    /// The line that the parser reads, with the ending that it needs.
    input: String,
    /// Room for the fields that the parser writes.
    output: Vec<u8>,
}

impl Fields {
    pub fn new(delimiter: Delimiter) -> Self {
        Self {
            delimiter,
            text: String::new(),
            spans: Vec::new(),
            parser: csv_core::ReaderBuilder::new().delimiter(delimiter.byte()).build(),
            input: String::new(),
            output: Vec::new(),
        }
    }

    /// Starts a row with `line`.
    pub fn split(&mut self, line: &str) -> End {
        self.text.clear();
        self.spans.clear();
        if memchr::memchr(b'"', line.as_bytes()).is_some() {
            self.parser.reset();
            // A fresh parser would drop a byte-order mark, unless it reads something else first.
            self.parser.read_record(b"\n", &mut [0], &mut [0]);
            return self.parse(line, false);
        }
        self.text.push_str(line);
        let mut start = 0;
        if self.delimiter == Delimiter::Blanks {
            for field in line.as_bytes().split(u8::is_ascii_whitespace) {
                if !field.is_empty() {
                    self.spans.push(start..start + field.len());
                }
                start += field.len() + 1;
            }
        } else {
            for end in memchr::memchr_iter(self.delimiter.byte(), line.as_bytes()) {
                self.spans.push(start..end);
                start = end + 1;
            }
            self.spans.push(start..line.len());
        }
        End::Complete
    }

    /// Continues a row that ended [`End::InQuotes`], with so many empty lines and then `line`.
    pub fn resume(&mut self, empty_lines: usize, line: &str) -> End {
        self.text.extend(std::iter::repeat_n('\n', empty_lines));
        self.parse(line, true)
    }

    /// Adds the fields of `line`. If `in_quotes`, it starts inside a quoted field.
    fn parse(&mut self, line: &str, mut in_quotes: bool) -> End {
        match self.delimiter {
            Delimiter::Blanks => self.input = line.trim_end().replace('\t', " "),
            _ => line.clone_into(&mut self.input),
        }
        self.input.push('\n');
        self.output.resize(self.input.len() + 1, 0);

        let mut rest = self.input.as_str();
        let mut length = 0;
        let end = loop {
            if !in_quotes && !rest.as_bytes().first().is_some_and(u8::is_ascii_graphic) {
                rest = rest.trim_start_matches(|character| self.delimiter.is_padding(character));
            }
            // With room for one end only, the parser stops after one field.
            let output = &mut self.output[length..];
            let (result, read, written, ends) =
                self.parser.read_record(rest.as_bytes(), output, &mut [0]);
            length += written;
            if ends == 0 {
                break End::InQuotes;
            }
            let spelled = &rest[..read - 1];
            let quoted = if in_quotes { Some(spelled) } else { spelled.strip_prefix('"') };
            if quoted.is_some_and(|quoted| !is_closed_at_end(quoted, &output[..written])) {
                break End::BadQuote;
            }
            let start = self.spans.last().map_or(0, |span| span.end);
            self.spans.push(start..self.text.len() + length);
            if result == ReadRecordResult::Record {
                break End::Complete;
            }
            rest = &rest[read..];
            in_quotes = false;
        };
        // The parser removes only whole characters, so its output is valid text.
        self.text.push_str(str::from_utf8(&self.output[..length]).unwrap_or_default());
        end
    }

    /// The number of complete fields.
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// A field without its padding; empty past the end of the row.
    #[inline]
    pub fn get(&self, position: usize) -> &str {
        let Some(span) = self.spans.get(position) else { return "" };
        let field = &self.text[span.clone()];
        match field.as_bytes() {
            // Most fields have no padding, and this test is faster than `trim`.
            [b'!'..=b'~', .., b'!'..=b'~'] => field,
            _ => field.trim(),
        }
    }

    /// The fields with the line breaks that they may start or end with.
    pub fn untrimmed(&self) -> impl Iterator<Item = &str> {
        self.spans.iter().map(|span| &self.text[span.clone()])
    }

    pub fn is_empty_from(&self, position: usize) -> bool {
        (position..self.len()).all(|position| self.get(position).is_empty())
    }
}

/// Whether only padding follows the closing quote of a field. `spelled` is the file's text after
/// the opening quote, and `parsed` is what the parser made of it.
fn is_closed_at_end(spelled: &str, parsed: &[u8]) -> bool {
    // Text after the closing quote is copied as it is, so it would end both with the same byte.
    if spelled.ends_with('"') && !parsed.ends_with(b"\"") {
        return true;
    }
    let Some(inside) = spelled.trim_end().strip_suffix('"') else { return false };
    let quotes = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'"').count();
    // Inside a field, the file spells each quote twice.
    quotes(inside.as_bytes()) == 2 * quotes(parsed)
}
