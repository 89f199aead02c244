//! Finds the header, and with it the delimiter and the place of each wanted column.

use std::path::Path;

use crate::error::excerpt;
use crate::fields::{End, Fields, comment};
use crate::lines::Lines;
use crate::number::looks_numeric;
use crate::{Error, MAX_HEADER_LINE, MAX_ROW_BYTES, Problem};

#[derive(Debug)]
pub(crate) struct Header {
    pub delimiter: u8,
    /// Every column's name, as the file spells it.
    pub names: Vec<String>,
    /// The position of each wanted column.
    pub positions: Vec<usize>,
    /// The number of columns up to the last one with a name.
    pub named: usize,
    line: u64,
}

impl Header {
    /// Reads up to the first line that names all of `columns`.
    pub fn find(lines: &mut Lines, columns: &[&str]) -> Result<Self, Error> {
        let mut above = Vec::new();
        let mut closest: Option<Self> = None;
        // NumPy writes its header as a comment, but a comment may also describe the header below.
        let mut commented: Vec<Self> = Vec::new();
        let mut bytes = 0;
        while lines.number < MAX_HEADER_LINE && bytes <= MAX_ROW_BYTES {
            let mut text = String::new();
            if !lines.append_to(&mut text)? {
                break;
            }
            bytes += text.len();
            if text.contains('\0') {
                return Err(Problem::NotUtf8.on_line(&lines.path, lines.number));
            }
            let is_comment = comment(&text).is_some();
            let header = Self::parse(comment(&text).unwrap_or(&text), lines.number, columns);
            if header.positions.len() == columns.len() {
                if !is_comment {
                    return header.check(&lines.path, columns, &above);
                }
                commented.push(header);
            } else if !is_comment && header.named > 0 && !commented.is_empty() {
                lines.put_back();
                break;
            } else {
                if !is_comment {
                    above.push((lines.number, text));
                }
                if header.positions.len() > closest.as_ref().map_or(0, |c| c.positions.len()) {
                    closest = Some(header);
                }
            }
        }
        let path = &lines.path;
        match (commented.pop(), closest) {
            (Some(header), _) if commented.is_empty() => header.check(path, columns, &above),
            (Some(second), _) => Err(Problem::RepeatedHeader.on_line(path, second.line)),
            (None, Some(closest)) => Err(closest.missing(columns).on_line(path, closest.line)),
            (None, None) => Err(Problem::NoHeader(columns.join(",")).on_line(path, 1)),
        }
    }

    /// Splits at the delimiter that finds the most of `columns`, and then the most fields.
    fn parse(text: &str, line: u64, columns: &[&str]) -> Self {
        let [comma, semicolon, tab] = [b',', b';', b'\t'].map(|delimiter| {
            let mut fields = Fields::default();
            let complete = fields.split(text, delimiter) == End::Complete;
            let names: Vec<String> =
                fields.untrimmed().filter(|_| complete).map(|name| name.trim().into()).collect();
            let find = |column: &&str| names.iter().position(|name| same_name(name, column));
            let positions = columns.iter().filter_map(find).collect();
            let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |at| at + 1);
            Self { delimiter, names, positions, named, line }
        });
        let score = |header: &Self| (header.positions.len(), header.names.len());
        let better = |best, next| if score(&next) > score(&best) { next } else { best };
        better(better(comma, semicolon), tab)
    }

    fn missing(&self, columns: &[&str]) -> Problem {
        let absent = |column: &&str| !self.names.iter().any(|name| same_name(name, column));
        let missing = columns.iter().copied().filter(absent).collect::<Vec<_>>().join(", ");
        Problem::MissingColumns { missing, header: excerpt(&self.names.join(",")) }
    }

    fn check(self, path: &Path, columns: &[&str], above: &[(u64, String)]) -> Result<Self, Error> {
        for (column, &first) in columns.iter().zip(&self.positions) {
            let repeats = |&position: &usize| same_name(&self.names[position], column);
            if let Some(second) = (first + 1..self.names.len()).find(repeats) {
                return Err(self.error(
                    path,
                    self.line,
                    second,
                    Problem::RepeatedColumn(first + 1),
                ));
            }
        }
        // Sorting or joining files can move the header below some of the rows.
        let mut fields = Fields::default();
        for (line, text) in above {
            fields.split(text, self.delimiter);
            let numbers = self.positions.iter().filter(|&&at| looks_numeric(fields.get(at)));
            if fields.len() >= self.named && 2 * numbers.count() > self.positions.len() {
                return Err(Problem::DataAboveHeader(self.line).on_line(path, *line));
            }
        }
        Ok(self)
    }

    /// Places `problem` in the column at `position`, which may lie past the header's last.
    pub fn error(&self, path: &Path, line: u64, position: usize, problem: Problem) -> Error {
        problem.in_column(path, line, position, self.names.get(position).map_or("", |name| name))
    }
}

/// Whether two spellings name one column, as `Track ID` and `track_id` do.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    let fold = |c| if matches!(c, ' ' | '-') { '_' } else { c };
    let [a, b] = [a, b].map(|name| name.chars().flat_map(char::to_lowercase).map(fold));
    a.eq(b)
}
