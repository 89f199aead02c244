//! Whole programs, and what the generator must know to keep one well typed and borrowed.

use std::mem;

use crate::random::Random;
use crate::types::{Ty, U64};

#[derive(Clone)]
pub struct Variable {
    /// Its name, or `(*name)` if it is a reference.
    pub place: String,
    pub ty: Ty,
    pub mutable: bool,
}

/// What a `break` can leave.
#[derive(Clone)]
pub struct Target {
    pub label: String,
    pub value: Option<Ty>,
    pub is_loop: bool,
}

#[derive(Clone, Default)]
pub struct Scope {
    /// The first is the hash, into which a function notes what it computes.
    pub variables: Vec<Variable>,
    pub targets: Vec<Target>,
    /// What `return` takes, or `None` in the program's own function.
    pub returns: Option<Ty>,
}

#[derive(Clone)]
pub struct Helper {
    pub name: String,
    pub borrowed: Ty,
    pub returns: Ty,
}

pub struct Generator {
    pub random: Random,
    pub scope: Scope,
    /// How many more expressions may have parts.
    pub fuel: i32,
    pub helpers: Vec<Helper>,
    items: String,
    names: usize,
    seed: u64,
}

/// The items of a program, whose entry is `program_<seed>`.
pub fn generate(seed: u64, size: i32) -> String {
    let mut generator = Generator {
        random: Random(seed),
        scope: Scope::default(),
        fuel: size,
        helpers: Vec::new(),
        items: String::new(),
        names: 0,
        seed,
    };
    generator.declare("h".into(), &U64, true);
    let ty = Ty::any(&mut generator.random);
    let mut body = generator.binding(&ty, 1);
    while generator.fuel > 0 {
        body += &generator.stmt(3);
    }
    let (notes, items) = (generator.notes(1), generator.items);
    format!(
        "{items}#[device]\nfn program_{seed}(x: Input, views: Views) -> Output {{\nlet mut h = x[3];\n{body}\
         let before = h;\n{notes}[before, h]\n}}\n"
    )
}

impl Generator {
    pub fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    pub fn declare(&mut self, place: String, ty: &Ty, mutable: bool) {
        self.scope.variables.push(Variable { place, ty: ty.clone(), mutable });
    }

    /// Declares an immutable variable, and gives its name.
    pub fn bind(&mut self, ty: &Ty) -> String {
        let name = self.name();
        self.declare(name.clone(), ty, false);
        name
    }

    pub fn scoped<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let result = body(self);
        self.scope = outer;
        result
    }

    /// For code that runs while something is borrowed, and so may write only its own variables.
    pub fn frozen<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|g| {
            g.scope.variables.iter_mut().for_each(|variable| variable.mutable = false);
            body(g)
        })
    }

    /// The hash, if it can be written here.
    pub fn hash(&self) -> Option<String> {
        let hash = self.scope.variables.first().filter(|hash| hash.mutable)?;
        ["h", "(*h)"].contains(&&*hash.place).then(|| hash.place.clone())
    }

    /// Statements that make the variables from `first` on count towards the result.
    pub fn notes(&self, first: usize) -> String {
        let Some(hash) = self.hash() else { return String::new() };
        let variables = self.scope.variables[first..].iter();
        variables.map(|variable| format!("note(&mut {hash}, {});\n", variable.place)).collect()
    }

    /// A closure with these parameters.
    pub fn closure(&mut self, params: &[&Ty], returns: &Ty, depth: usize) -> String {
        self.closure_taking("", params, returns, depth)
    }

    /// A closure that takes a reference to each of these.
    pub fn closure_of_references(&mut self, params: &[&Ty], returns: &Ty, depth: usize) -> String {
        self.closure_taking("&", params, returns, depth)
    }

    fn closure_taking(
        &mut self,
        borrow: &str,
        params: &[&Ty],
        returns: &Ty,
        depth: usize,
    ) -> String {
        self.scoped(|g| {
            g.scope.targets.clear();
            g.scope.returns = Some(returns.clone());
            let params = params.iter().map(|ty| format!("{borrow}{}: {borrow}{ty}", g.bind(ty)));
            let params: Vec<_> = params.collect();
            format!("|{}| -> {returns} {}", params.join(", "), g.block(Some(returns), depth))
        })
    }

    /// A new function. It can call only those that were finished before it, so none recurses.
    pub fn helper(&mut self, borrowed: &Ty, depth: usize) -> Helper {
        let returns = Ty::any(&mut self.random);
        let returns = match self.random.below(3) {
            0 => returns.option(),
            1 => returns.result(&Ty::error(&mut self.random)),
            _ => returns,
        };
        let inner = Scope { returns: Some(returns.clone()), ..Scope::default() };
        let outer = mem::replace(&mut self.scope, inner);
        self.declare("(*h)".into(), &U64, true);
        self.declare("(*r)".into(), borrowed, true);
        let body = self.block(Some(&returns), depth);
        self.scope = outer;
        let name = format!("helper_{}_{}", self.seed, self.helpers.len());
        self.items += &format!(
            "#[device]\nfn {name}(x: Input, views: Views, r: &mut {borrowed}, h: &mut u64) -> {returns} {body}\n"
        );
        let helper = Helper { name, borrowed: borrowed.clone(), returns };
        self.helpers.push(helper.clone());
        helper
    }

    /// A variable or a part of one, with its type and the index of the variable.
    pub fn place(
        &mut self,
        mutable: bool,
        depth: usize,
        accepts: impl Fn(&Ty) -> bool,
    ) -> Option<(String, Ty, usize)> {
        let variables = self.scope.variables.iter().enumerate();
        // To overwrite the hash would hide what went before.
        let usable = variables.filter(|(i, variable)| !mutable || (variable.mutable && *i > 0));
        let mut open: Vec<_> =
            usable.map(|(i, v)| (v.place.clone(), v.ty.clone(), i, Vec::new())).collect();
        let mut found = Vec::new();
        while let Some((path, ty, root, lens)) = open.pop() {
            for (name, field) in ty.fields() {
                open.push((format!("{path}.{name}"), field, root, lens.clone()));
            }
            if let Ty::Array(element, len) = &ty {
                let lens = [&lens[..], &[*len]].concat();
                open.push((format!("{path}[#]"), (**element).clone(), root, lens));
            }
            if accepts(&ty) {
                found.push((path, ty, root, lens));
            }
        }
        let (path, ty, root, lens) = (!found.is_empty()).then(|| self.random.pick(&found))?;
        let path =
            lens.iter().fold(path, |path, &len| path.replacen('#', &self.index(len, depth), 1));
        Some((path, ty, root))
    }

    /// An index, which is now and then out of bounds.
    pub fn index(&mut self, len: usize, depth: usize) -> String {
        if self.random.one_in(4) {
            return format!("{}usize", self.random.below(len));
        }
        let end = len + usize::from(self.random.one_in(30));
        if depth == 0 {
            return format!("(x[{}] as usize % {end})", self.random.below(4));
        }
        let ty = Ty::integer(&mut self.random);
        format!("({} as usize % {end})", self.expr(&ty, depth - 1))
    }
}
