//! Finds the header, and with it the delimiter and the place of each wanted column.

use std::path::Path;

use crate::error::excerpt;
use crate::fields::{Delimiter, End, Fields};
use crate::lines::{Line, Lines};
use crate::number::looks_numeric;
use crate::{Error, MAX_HEADER_LINE, MAX_ROW_BYTES, Problem};

/// The delimiters to look for, in two rounds. Blanks come last, since a title that mentions every
/// column would pass for a blank-separated header.
const ROUNDS: [&[Delimiter]; 2] =
    [&[Delimiter::Comma, Delimiter::Semicolon, Delimiter::Tab], &[Delimiter::Blanks]];

#[derive(Debug)]
pub(crate) struct Header {
    pub delimiter: Delimiter,
    /// Every column's name, as the file spells it.
    pub names: Vec<String>,
    /// The position of each wanted column.
    pub positions: Vec<usize>,
    /// The number of columns up to the last one with a name.
    pub named: usize,
    line: u64,
    is_comment: bool,
}

/// What a search for the header gave.
enum Search {
    /// The header, and the index of the line at which the rows start.
    Found(Header, usize),
    /// The line that names the most wanted columns, if any names one.
    Closest(Option<Header>),
}

impl Header {
    /// Finds the line that names all of `columns`, and leaves `lines` at the rows below it.
    pub fn find(lines: &mut Lines, columns: &[&str]) -> Result<Self, Error> {
        let top = read_top(lines)?;
        let path = &lines.path;
        let mut closest = None;
        for delimiters in ROUNDS {
            match search(path, &top, delimiters, columns, closest)? {
                Search::Found(header, first_row) => {
                    header.check_names(path, columns)?;
                    header.check_above(path, &top)?;
                    lines.pending.extend(top.into_iter().skip(first_row));
                    return Ok(header);
                }
                Search::Closest(header) => closest = header,
            }
        }
        if let Some(line) = top.iter().find(|line| line.text.contains('\0')) {
            return Err(Problem::NotText.on_line(path, line.number));
        }
        Err(match closest {
            Some(header) => header.missing(columns).on_line(path, header.line),
            None => Problem::NoHeader(columns.join(",")).on_line(path, 1),
        })
    }

    /// Reads `line` as a header, with the delimiter of `fields`.
    fn parse(line: &Line, fields: &mut Fields, columns: &[&str]) -> Self {
        let delimiter = fields.delimiter;
        let comment = delimiter.comment(&line.text);
        let text = match comment {
            Some(comment) if delimiter == Delimiter::Blanks => without_label(comment),
            Some(comment) => comment,
            None => &line.text,
        };
        let names: Vec<String> = match fields.split(text) {
            End::Complete => fields.untrimmed().map(|name| name.trim().into()).collect(),
            End::InQuotes | End::BadQuote => Vec::new(),
        };
        let find = |column: &&str| names.iter().position(|name| same_name(name, column));
        let positions = columns.iter().filter_map(find).collect();
        let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |at| at + 1);
        Self {
            delimiter,
            names,
            positions,
            named,
            line: line.number,
            is_comment: comment.is_some(),
        }
    }

    fn missing(&self, columns: &[&str]) -> Problem {
        let absent = |column: &&str| !self.names.iter().any(|name| same_name(name, column));
        let missing = columns.iter().copied().filter(absent).collect::<Vec<_>>().join(", ");
        Problem::MissingColumns { missing, header: excerpt(&self.names.join(",")) }
    }

    /// Refuses a wanted column that is there twice.
    fn check_names(&self, path: &Path, columns: &[&str]) -> Result<(), Error> {
        for (column, &first) in columns.iter().zip(&self.positions) {
            let repeats = |&position: &usize| same_name(&self.names[position], column);
            if let Some(second) = (first + 1..self.names.len()).find(repeats) {
                let problem = Problem::RepeatedColumn(first + 1);
                return Err(self.error(path, self.line, second, problem));
            }
        }
        Ok(())
    }

    /// Refuses rows above the header, where sorting or joining files can put them.
    fn check_above(&self, path: &Path, top: &[Line]) -> Result<(), Error> {
        let mut fields = Fields::new(self.delimiter);
        let above = top.iter().take_while(|line| line.number < self.line);
        for line in above.filter(|line| self.delimiter.comment(&line.text).is_none()) {
            fields.split(&line.text);
            if fields.len() >= self.named && 2 * self.numbers_in(&fields) > self.positions.len() {
                return Err(Problem::DataAboveHeader(self.line).on_line(path, line.number));
            }
        }
        Ok(())
    }

    /// How many of the wanted columns hold a number in `fields`.
    pub fn numbers_in(&self, fields: &Fields) -> usize {
        self.positions.iter().filter(|&&position| looks_numeric(fields.get(position))).count()
    }

    /// Whether `line` is a header as long as this one, with the wanted columns in other places.
    /// Two files that were joined can have such a line between them.
    pub fn is_reordered_in(&self, line: &Line, fields: &mut Fields) -> bool {
        let columns: Vec<&str> = self.positions.iter().map(|&at| self.names[at].as_str()).collect();
        let other = Self::parse(line, fields, &columns);
        other.named == self.named
            && other.positions.len() == columns.len()
            && other.positions != self.positions
    }

    /// Places `problem` in the column at `position`, which may lie past the header's last.
    pub fn error(&self, path: &Path, line: u64, position: usize, problem: Problem) -> Error {
        problem.in_column(path, line, position, self.names.get(position).map_or("", |name| name))
    }
}

/// The lines among which the header must be.
fn read_top(lines: &mut Lines) -> Result<Vec<Line>, Error> {
    let mut top = Vec::new();
    let mut bytes = 0;
    let mut line = Line::default();
    while bytes <= MAX_ROW_BYTES && lines.read(&mut line)? {
        bytes += line.text.len();
        let is_last = line.number >= MAX_HEADER_LINE;
        top.push(std::mem::take(&mut line));
        if is_last {
            break;
        }
    }
    Ok(top)
}

/// Looks in `top` for a header with one of `delimiters`. `closest` is from an earlier search.
fn search(
    path: &Path,
    top: &[Line],
    delimiters: &[Delimiter],
    columns: &[&str],
    mut closest: Option<Header>,
) -> Result<Search, Error> {
    let mut splitters: Vec<Fields> = delimiters.iter().copied().map(Fields::new).collect();
    // NumPy writes its header as a comment, but a comment may also describe the header below.
    let mut commented = Vec::new();
    let mut first_row = 0;
    for line in top.iter().take_while(|line| line.number <= MAX_HEADER_LINE) {
        // The best delimiter finds the most of `columns`, and then the most fields.
        let readings = splitters.iter_mut().map(|fields| Header::parse(line, fields, columns));
        let best = readings.rev().max_by_key(|header| (header.positions.len(), header.names.len()));
        let Some(header) = best else { break };
        if header.positions.len() == columns.len() {
            if !header.is_comment {
                return Ok(Search::Found(header, first_row + 1));
            }
            commented.push(header);
        } else if !header.is_comment && header.named > 0 && !commented.is_empty() {
            break;
        } else if header.positions.len() > closest.as_ref().map_or(0, |best| best.positions.len()) {
            closest = Some(header);
        }
        first_row += 1;
    }
    match commented.pop() {
        Some(header) if commented.is_empty() => {
            // Between commas, a commented line of units would be refused as a row, so comments
            // without numbers just below the header are skipped. Between blanks the reader can tell the two apart.
            let below = top.partition_point(|line| line.number <= header.line);
            let mut fields = Fields::new(header.delimiter);
            let may_be_row = |line: &Line| {
                fields.split(&line.text);
                header.delimiter == Delimiter::Blanks || header.numbers_in(&fields) > 0
            };
            let first_row = top[below..first_row]
                .iter()
                .position(may_be_row)
                .map_or(first_row, |at| below + at);
            Ok(Search::Found(header, first_row))
        }
        Some(second) => Err(Problem::RepeatedHeader.on_line(path, second.line)),
        None => Ok(Search::Closest(closest)),
    }
}

/// A comment without further `#` marks, and without a first word like `Columns:`. Between blanks,
/// either would count as the name of a column.
fn without_label(comment: &str) -> &str {
    let text = comment.trim_start_matches('#').trim_ascii_start();
    match text.split_once([' ', '\t']) {
        Some((label, names)) if label.ends_with(':') => names,
        _ => text,
    }
}

/// Whether two spellings name one column, as `Track ID` and `track_id` do.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    let fold = |c| if matches!(c, ' ' | '-') { '_' } else { c };
    let [a, b] = [a, b].map(|name| name.chars().flat_map(char::to_lowercase).map(fold));
    a.eq(b)
}
