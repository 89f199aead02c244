//! Slices of local arrays, views and tables. Each is called `s`, and what is learnt of it goes into `seen`.

use crate::program::Generator;
use crate::types::{Ty, U64};

impl Generator {
    /// Statements that read and change an array through slices, and bind what they learn.
    pub fn slices(&mut self, depth: usize) -> String {
        let element = Ty::nested(&mut self.random, 1);
        let fresh = Ty::Array(Box::new(element), self.random.pick(&[1, 3, 6, 9, 9, 33, 70]));
        let is_array = |ty: &Ty| matches!(ty, Ty::Array(..));
        let lacks_array = self.place(true, 0, is_array).is_none() || self.random.one_in(2);
        let binding = if lacks_array { self.binding(&fresh, depth.min(1)) } else { String::new() };
        let Some((array, Ty::Array(element, _), root)) = self.place(true, 0, is_array) else {
            unreachable!("there is an array")
        };
        let steps = self.frozen(|g| {
            g.scope.variables.remove(root);
            let mut steps = format!("let mut s: &mut [{element}] = &mut {array};\n");
            for _ in 0..=g.random.below(3) {
                steps += &if g.random.one_in(2) {
                    g.slice_change(&element)
                } else {
                    g.slice_reads(&element)
                };
            }
            steps
        });
        format!("{binding}let {} = {{ let mut seen = 0u64;\n{steps}seen }};\n", self.bind(&U64))
    }

    /// Statements that read views and constant tables through slices, and bind what they learn.
    pub fn stored_slices(&mut self) -> String {
        let (element, view, table) = self.random.pick(&[
            (Ty::Int("i8"), "views.bytes", "SHORT"),
            (Ty::Pair, "views.pairs", "PAIRS"),
            (Ty::Array(Box::new(Ty::Float("f32")), 3), "views.rows", "GRID"),
            (U64, "views.words", "LONG"),
        ]);
        let steps = self.frozen(|g| {
            let local = g.expr(&Ty::Array(Box::new(element.clone()), 3), 1);
            let mut steps = format!("let local = {local};\nlet mut s: &[{element}] = &local;\n");
            for _ in 0..=g.random.below(2) {
                let source = g.random.pick(&[view, view, table]);
                steps += &g.slice_of(&element, source);
                for _ in 0..=g.random.below(2) {
                    steps += &g.slice_read(&element);
                }
            }
            steps
        });
        let name = self.bind(&U64);
        format!("let {name} = {{ let mut seen = 0u64;\n{steps}note_all(&mut seen, s); seen }};\n")
    }

    /// A statement that gives `s` a part of `source`, or chooses at run time between that and `s`.
    fn slice_of(&mut self, element: &Ty, source: &str) -> String {
        let range = self.range();
        let part = match self.random.below(4) {
            0 => format!("{source}.get(range).unwrap_or(&[])"),
            1 => "s".into(),
            _ => format!("&{source}[range]"),
        };
        let part = format!("{{ let s: &[{element}] = &{source};\n{range}{part} }}");
        match self.random.below(4) {
            0 => format!("if x[{}] % 2 == 0 {{ s = {part}; }}\n", self.random.below(4)),
            1 => format!("s = longer({part}, s);\n"),
            _ => format!("s = {part};\n"),
        }
    }

    /// A position from 0 to the length of `s`, which now and then lies beyond that.
    fn position(&mut self) -> String {
        let word = self.random.below(4);
        match self.random.below(24) {
            0 => format!("(x[{word}] as usize % (s.len() + 2))"),
            1..=4 => format!("s.len().min({})", self.random.below(4)),
            5..=7 => "(s.len() / 2)".into(),
            _ => format!("((x[{word}] >> {}) as usize % (s.len() + 1))", self.random.below(3)),
        }
    }

    /// Statements that bind `range` to a range of any form.
    fn range(&mut self) -> String {
        let a = self.position();
        let b = self.position();
        let range = match self.random.below(13) {
            0 => "..".into(),
            1 | 2 => format!("{a}.."),
            3 | 4 => format!("..{b}"),
            5 => format!("..={b}.saturating_sub(1)"),
            6 => format!("{a}..{b}"),
            7 | 8 => format!("{a}.min({b})..={b}.saturating_sub(1)"),
            _ => format!("{a}.min({b})..{b}.max({a})"),
        };
        format!("let range = {range};\n")
    }

    /// A width of chunks or windows.
    fn width(&mut self) -> String {
        match self.random.below(2) {
            0 => (1 + self.random.below(4)).to_string(),
            _ => format!("1 + x[{}] as usize % 4", self.random.below(4)),
        }
    }

    fn slice_change(&mut self, element: &Ty) -> String {
        let value = self.expr(element, 0);
        let at = self.position();
        let step = match self.random.below(16) {
            0..=2 => format!("{}s = &mut s[range];", self.range()),
            3 => "s.reverse();".into(),
            4 => format!("let at = {at}; s.rotate_{}(at);", self.random.word_of("left right")),
            5 => format!("{}s[range].fill({value});", self.range()),
            6 => format!(
                "let at = {at}; let (front, back) = s.split_at_mut(at);\n\
                 let len = front.len().min(back.len()); front[..len].{};",
                self.random
                    .pick(&["copy_from_slice(&back[..len])", "swap_with_slice(&mut back[..len])"])
            ),
            7 => format!("let at = {at}; if let Some(item) = s.get_mut(at) {{ *item = {value}; }}"),
            8 => "if let [first, .., last] = s { std::mem::swap(first, last); }".into(),
            9 => format!(
                "for chunk in s.{}({}) {{ chunk.reverse(); chunk[0] = chunk[chunk.len() / 2]; }}",
                self.random.word_of("chunks_mut chunks_exact_mut rchunks_mut"),
                self.width()
            ),
            10 => {
                format!("let at = {at}; let len = s.len(); s.copy_within(..len - at.min(len), at);")
            }
            11 => format!(
                "let mut rest = &mut *s;\nwhile let [first, second, tail @ ..] = rest {{\n\
                 *first = *second; *second = {value}; rest = tail; }}"
            ),
            12 => format!("for item in s.iter_mut().rev().step_by(2) {{ *item = {value}; }}"),
            _ if element.is_ord() => self.sort_and_search(element, &value),
            _ => format!("if let Some(last) = s.last_mut() {{ *last = {value}; }}"),
        };
        format!("{{ {step} }}\n")
    }

    /// Equal elements are the same, so it does not show that the sort is unstable. Which of them a
    /// search finds is unspecified, and is not noted.
    fn sort_and_search(&mut self, element: &Ty, value: &str) -> String {
        let sort = match self.random.below(4) {
            0 => format!("s.sort_unstable_by(<{element}>::cmp);"),
            1 => "s.sort_unstable_by(|a, b| b.cmp(a)); note_all(&mut seen, s); s.reverse();".into(),
            2 => "s.sort_unstable_by_key(|item| (1u8, *item));".into(),
            _ => "s.sort_unstable();".into(),
        };
        let search = match self.random.below(3) {
            0 => "s.binary_search(&wanted).map(|at| s[at])",
            1 => "s.binary_search_by(|item| item.cmp(&wanted)).map(|at| s[at])",
            _ => "s.partition_point(|item| *item < wanted)",
        };
        format!(
            "let wanted = s.get(x[1] as usize % 8).copied().unwrap_or({value});\n\
             {sort} note(&mut seen, {search});"
        )
    }

    /// A block in which `s` is a shared slice.
    fn slice_reads(&mut self, element: &Ty) -> String {
        let steps: String = (0..=self.random.below(3)).map(|_| self.slice_read(element)).collect();
        format!("{{ let mut s: &[{element}] = s;\n{steps}note_all(&mut seen, s); }}\n")
    }

    fn slice_read(&mut self, element: &Ty) -> String {
        let at = self.position();
        let step = match self.random.below(14) {
            0 | 1 => format!("{}s = &s[range];", self.range()),
            2 => format!("{}s = s.get(range).unwrap_or(&[]);", self.range()),
            3 => format!("let (front, back) = s.split_at({at}); s = longer(back, front);"),
            4 => format!(
                "note(&mut seen, (s.get({at}).copied(), (s.first().copied(), s.last().copied())));"
            ),
            5 => {
                let test = self.closure_of_references(&[element], &Ty::Bool, 1);
                format!(
                    "let mut test = {test};\nwhile let [first, rest @ ..] = s {{\n\
                     if test(first) {{ break; }} note(&mut seen, *first); s = rest; }}"
                )
            }
            6 => "while s.len() > 2 { note(&mut seen, s[1]); s = &s[2..]; }".into(),
            7 => self.slice_match(element),
            8 | 9 => format!(
                "for part in s.{}({}){} {{ note_all(&mut seen, part); }}",
                self.random.word_of("windows chunks chunks_exact rchunks"),
                self.width(),
                self.random.pick(&["", ".rev()", ".skip(1)", ".take(3)"])
            ),
            10 => format!(
                "if let Some((end, rest)) = s.split_{}() {{ note(&mut seen, *end); s = rest; }}",
                self.random.word_of("first last")
            ),
            11 => format!(
                "let (front, back) = s.split_at({at});\n\
                 note(&mut seen, ((front == back, front < back), (s.starts_with(back), s.ends_with(front))));"
            ),
            12 => format!("note(&mut seen, s.contains(&{}));", self.expr(element, 0)),
            _ => self.consumed_slice(element),
        };
        format!("{{ {step} }}\n")
    }

    fn slice_match(&mut self, element: &Ty) -> String {
        let mut arms = String::new();
        for _ in 0..=self.random.below(3) {
            arms += &self.scoped(|g| {
                let first = g.scope.variables.len();
                let mut parts: Vec<_> =
                    (0..g.random.below(4)).map(|_| g.subpattern(element)).collect();
                let rest = g.random.pick(&["", "..", "ref rest @ .."]);
                if !rest.is_empty() {
                    parts.insert(g.random.below(parts.len() + 1), rest.into());
                }
                let bound = g.scope.variables[first..].iter();
                let notes: String =
                    bound.map(|v| format!("note(&mut seen, {});", v.place)).collect();
                let step = if rest.len() > 2 { "s = rest;" } else { "seen ^= 5;" };
                format!("[{}] => {{ {notes} {step} }}\n", parts.join(", "))
            });
        }
        format!("match *s {{\n{arms}_ => {{}} }}")
    }
}
