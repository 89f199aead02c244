//! Chains of iterator adaptors and consumers, in any order. What they give goes into `seen`.

use crate::program::Generator;
use crate::types::{I16, Ty, U8, U32, U64, USIZE};

/// A finite iterator, and the traits that it has.
struct Items {
    text: String,
    item: Ty,
    is_double_ended: bool,
    is_exact: bool,
    is_clone: bool,
}

impl Items {
    /// An iterator that has every trait.
    fn new(text: String, item: Ty) -> Self {
        Self { text, item, is_double_ended: true, is_exact: true, is_clone: true }
    }

    fn then(self, call: &str) -> Self {
        Self { text: format!("{}\n.{call}", self.text), ..self }
    }

    fn of(self, item: Ty) -> Self {
        Self { item, ..self }
    }

    fn inexact(self) -> Self {
        Self { is_exact: false, ..self }
    }

    fn forwards(self) -> Self {
        Self { is_double_ended: false, ..self }
    }

    /// After an adaptor that needs the length to go backwards.
    fn counted(self) -> Self {
        Self { is_double_ended: self.is_double_ended && self.is_exact, ..self }
    }

    /// With only the traits that `other` has too.
    fn beside(self, other: &Self) -> Self {
        Self {
            is_double_ended: self.is_double_ended && other.is_double_ended,
            is_exact: self.is_exact && other.is_exact,
            is_clone: self.is_clone && other.is_clone,
            ..self
        }
    }
}

impl Generator {
    /// A statement that binds what it learns from an iterator.
    pub fn iteration(&mut self) -> String {
        // The iterator borrows whatever its closures read.
        let steps = self.frozen(|g| {
            let items = g.items();
            g.consumed(items)
        });
        format!("let {} = {{ let mut seen = 0u64;\n{steps}\nseen }};\n", self.bind(&U64))
    }

    /// Statements that learn from an iterator over the slice `s`.
    pub fn consumed_slice(&mut self, element: &Ty) -> String {
        self.consumed(Items::new("s.iter().copied()".into(), element.clone()))
    }

    fn items(&mut self) -> Items {
        let word = format!("x[{}]", self.random.below(4));
        let count = self.small(&USIZE);
        let ty = Ty::nested(&mut self.random, 1);
        match self.random.below(14) {
            0..=2
                if let Some((array, Ty::Array(element, _), _)) =
                    self.place(false, 0, |ty| matches!(ty, Ty::Array(..))) =>
            {
                let method =
                    self.random.pick(&["iter().copied()", "iter().cloned()", "into_iter()"]);
                Items::new(format!("{array}.{method}"), *element)
            }
            0..=3 => {
                let len = 1 + self.random.below(4);
                let array = self.expr(&Ty::Array(Box::new(ty.clone()), len), 1);
                Items::new(format!("{array}.into_iter()"), ty)
            }
            4 => Items::new(format!("Hail::of({word})"), U32).inexact().forwards(),
            5 => Items::new(format!("set_bits({word} as u8)"), U32).inexact(),
            6 => {
                let first = self.expr(&ty.option(), 1);
                let next = self.closure_of_references(&[&ty], &ty.option(), 1);
                let text = format!("std::iter::successors({first}, {next}).take({count})");
                Items::new(text, ty).inexact().forwards()
            }
            7 => {
                let text = format!(
                    "({{ let mut rest = {word} % 500; \
                     std::iter::from_fn(move || {{ rest /= 3; (rest > 0).then_some(rest) }}) }})"
                );
                Items::new(text, U64).inexact().forwards()
            }
            8 => {
                let value = self.expr(&ty, 1);
                let text = match self.random.below(4) {
                    0 => format!("std::iter::once({value})"),
                    1 => format!("std::iter::repeat_n({value}, {count})"),
                    2 => format!("std::iter::repeat({value}).take({count})"),
                    _ => format!("{}.into_iter()", self.expr(&ty.option(), 1)),
                };
                Items::new(text, ty)
            }
            9 => Items::new(format!("({word} as u8 as u32..).take({count})"), U32)
                .inexact()
                .forwards(),
            _ => {
                let (range, ty) = self.small_range();
                // Only ranges whose lengths fit a `usize` on every target are exact.
                let is_exact = ty.bits() <= 16;
                Items { is_exact, ..Items::new(range, ty) }
            }
        }
    }

    fn adapted(&mut self, items: Items) -> Items {
        let item = items.item.clone();
        let other = Ty::nested(&mut self.random, 1);
        let count = self.small(&USIZE);
        match self.random.below(26) {
            0..=2 if items.is_double_ended => items.then("rev()"),
            0..=3 => items.then(&format!("map({})", self.closure(&[&item], &other, 1))).of(other),
            4 | 5 => {
                let (path, result) = self.function_path(&item);
                items.then(&format!("map({path})")).of(result)
            }
            6 | 7 => items.then(&format!("filter({})", self.predicate(&item))).inexact(),
            8 => {
                let closure = self.closure(&[&item], &other.option(), 1);
                items.then(&format!("filter_map({closure})")).of(other).inexact()
            }
            9 => items.then("enumerate()").of(USIZE.beside(&item)).counted(),
            10 | 11 => {
                let second = self.items();
                let second = if self.random.one_in(3) { self.adapted(second) } else { second };
                let pair = item.beside(&second.item);
                items.beside(&second).then(&format!("zip({})", second.text)).of(pair).counted()
            }
            12 => {
                let second = self.items();
                let convert = self.closure(&[&second.item], &item, 1);
                items
                    .beside(&second)
                    .then(&format!("chain({}.map({convert}))", second.text))
                    .inexact()
            }
            13 => items.then(&format!("skip({count})")).counted(),
            14 => items.then(&format!("take({count} + 1)")).counted(),
            15 => items.then(&format!("step_by({count} + 1)")).counted(),
            16 => {
                let method = self.random.word_of("take_while skip_while");
                items.then(&format!("{method}({})", self.predicate(&item))).inexact().forwards()
            }
            17 => {
                let closure = self.closure(&[&item], &other.option(), 1);
                items.then(&format!("map_while({closure})")).of(other).inexact().forwards()
            }
            18 => {
                let call = "scan(1u64, |state, item| { note(state, item); (*state % 8 != 0).then_some(*state) })";
                items.then(call).of(U64).inexact().forwards()
            }
            19 => items.then("flat_map(|item| 0..item.digest() as u8 % 4)").of(U8).inexact(),
            20 => match item {
                Ty::Option(inner) | Ty::Result(inner, _) | Ty::Array(inner, ..=4) => {
                    items.then("flatten()").of(*inner).inexact()
                }
                _ => items.then("flat_map(|item| [item, item])").inexact(),
            },
            21 => items.then(self.random.word_of("peekable() fuse()")),
            22 if items.is_clone => {
                items.then(&format!("cycle().take({count} * 2)")).inexact().forwards()
            }
            23 => {
                let text = format!("numbered({})", items.text);
                Items { text, is_clone: false, ..items }.of(U8.beside(&item)).inexact().forwards()
            }
            _ => items.then("map(|item| item)"),
        }
    }

    /// A test that about half of all items pass, or any test.
    fn predicate(&mut self, item: &Ty) -> String {
        if self.random.one_in(2) {
            self.closure_of_references(&[item], &Ty::Bool, 1)
        } else {
            format!("|item| (item.digest() ^ x[{}]) % 3 != 0", self.random.below(4))
        }
    }

    /// The path of a function that takes a `ty`, and the type of its result.
    pub fn function_path(&mut self, ty: &Ty) -> (String, Ty) {
        let mut paths = vec![
            ("Some".to_owned(), ty.option()),
            ("Digest::digest".to_owned(), U64),
            ("Ok::<_, Slip>".to_owned(), ty.result(&Ty::Slip)),
        ];
        let own = match ty {
            _ if *ty == U64 => {
                vec![("Pair::of", Ty::Pair), ("Shape::of", Ty::Shape), ("to_f32", Ty::Float("f32"))]
            }
            _ if *ty == I16 => vec![("Shape::Line", Ty::Shape), ("i64::from", Ty::Int("i64"))],
            _ if *ty == U8 => vec![("Slip", Ty::Slip), ("u32::from", U32)],
            Ty::Colour => vec![("Colour::next", Ty::Colour)],
            Ty::Slip => vec![("Fault::from", Ty::Fault), ("Fault::Slipped", Ty::Fault)],
            Ty::Ordering => {
                vec![("Ordering::reverse", Ty::Ordering), ("Ordering::is_le", Ty::Bool)]
            }
            Ty::Result(value, _) => vec![("Result::ok", value.option())],
            _ => Vec::new(),
        };
        paths.extend(own.into_iter().map(|(path, result)| (path.to_owned(), result)));
        match ty {
            Ty::Int(_) => paths.push((format!("{ty}::leading_zeros"), U32)),
            Ty::Float(_) => paths.push((format!("{ty}::floor"), ty.clone())),
            _ => {}
        }
        self.random.pick(&paths)
    }

    /// Statements that adapt an iterator, take some of its items, and perhaps adapt what is left.
    fn consumed(&mut self, mut items: Items) -> String {
        let mut steps = String::new();
        let mut is_watched = false;
        for _ in 0..=self.random.below(2) {
            // The hash of the items that pass here shows whether the chain is as lazy as std's.
            if !is_watched && self.random.one_in(3) {
                is_watched = true;
                items = Items { is_clone: false, ..items }
                    .then("inspect(|item| note(&mut passed, *item))");
            }
            for _ in 0..self.random.below(4) {
                items = self.adapted(items);
            }
            if self.random.one_in(2) {
                steps += &format!("let mut items = {};\n", items.text);
                items.text = "items".into();
                for _ in 0..=self.random.below(2) {
                    steps += &format!("note(&mut seen, {});\n", self.partial_consumer(&items));
                }
                // Some iterators start again after `None`, and what adaptors make of that is unspecified.
                items = items.then("fuse()");
            }
        }
        let last = self.final_consumer(items);
        format!("let mut passed = 0u64;\n{{ {steps}{last} }}\nseen ^= passed;")
    }

    /// An expression that leaves the rest of `items`.
    fn partial_consumer(&mut self, items: &Items) -> String {
        let item = &items.item;
        let count = self.small(&USIZE);
        let call = match self.random.below(15) {
            0 | 1 if items.is_double_ended => "next_back()".into(),
            2 if items.is_double_ended => format!("nth_back({count})"),
            3 if items.is_double_ended => format!("rfind({})", self.predicate(item)),
            4 if items.is_exact => "len()".into(),
            5 if items.is_clone => "clone().count()".into(),
            6 => format!("nth({count})"),
            7 => format!("find({})", self.predicate(item)),
            8 => {
                let method = self.random.word_of("any all position");
                format!("{method}({})", self.closure(&[item], &Ty::Bool, 1))
            }
            9 => format!("find_map({})", self.closure(&[item], &U8.option(), 1)),
            10 => format!("by_ref().take({count}).last()"),
            11 => {
                let result = self.random.pick(&[U32.option(), U32.result(&Ty::Fault)]);
                format!("try_fold(1u32, {})", self.closure(&[&U32, item], &result, 1))
            }
            _ => "next()".into(),
        };
        format!("items.{call}")
    }

    fn final_consumer(&mut self, items: Items) -> String {
        let item = items.item.clone();
        let text = &items.text;
        let call = match self.random.below(17) {
            0..=2 => return format!("for item in {text} {{ note(&mut seen, item); }}"),
            3 => return format!("{text}.for_each(|item| note(&mut seen, item));"),
            4 => {
                return format!(
                    "let mut items = {text}.peekable();\nwhile let Some(item) = items.next() {{\n\
                     note(&mut seen, (item, items.peek().copied()));\n\
                     if items.next_if({}).is_some() {{ seen ^= 9; }} }}",
                    self.predicate(&item)
                );
            }
            5 => "count()".into(),
            6 => "last()".into(),
            7 | 8 if item.is_ord() => format!("{}()", self.random.word_of("min max is_sorted")),
            9 => format!("{}_by_key(|item| item.digest() % 3)", self.random.word_of("min max")),
            10 => format!(
                "{}_by(|a, b| (a.digest() % 3).cmp(&(b.digest() % 3)))",
                self.random.word_of("min max")
            ),
            11 => format!("reduce({})", self.closure(&[&item, &item], &item, 1)),
            12 => "map(|item| item.digest() % 100).sum::<u64>()".into(),
            13 => "map(Digest::digest).fold(0, u64::wrapping_add)".into(),
            14 => {
                let method = self.random.word_of("eq lt ge cmp");
                let second = self.items().text;
                format!(
                    "map(|item| item.digest() % 2).{method}({second}.map(|item| item.digest() % 2))"
                )
            }
            _ => {
                let method =
                    if items.is_double_ended { self.random.word_of("fold rfold") } else { "fold" };
                format!("{method}(0u64, |mut hash, item| {{ note(&mut hash, item); hash }})")
            }
        };
        format!("note(&mut seen, {text}.{call});")
    }
}
