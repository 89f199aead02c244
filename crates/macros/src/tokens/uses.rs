//! Finds the uses of variables at which a token would have to be a number.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, Macro, Pat, Stmt, Token, Type, UnOp, parse_quote};

use super::Use;
use super::guess::{Guess, Variables};
use crate::body::macros::bare_message;
use crate::body::path::last_name;
use crate::operators;

/// The macros whose arguments are expressions.
const MACROS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne \
                      panic print println todo unimplemented unreachable";

/// Replaces the operand of each such use in a function's body with what `conversion` makes of it.
pub fn rewrite(params: &[(Pat, Type)], block: &mut Block, conversion: &dyn Fn(Use, &Expr) -> Expr) {
    let mut variables = Variables::default();
    for (pat, ty) in params {
        variables.bind(pat, Guess::of_type(ty));
    }
    Uses { variables, conversion, count: 0 }.visit_block_mut(block);
}

struct Uses<'a> {
    variables: Variables,
    conversion: &'a dyn Fn(Use, &Expr) -> Expr,
    /// The number of conversions so far.
    count: usize,
}

/// Whether `expr` is a variable, a field of one or what one refers to. A conversion names it twice.
fn is_plain_place(expr: &Expr) -> bool {
    match expr {
        Expr::Path(_) => true,
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Field(syn::ExprField { base: expr, .. })
        | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => is_plain_place(expr),
        _ => false,
    }
}

fn is_compound(op: BinOp) -> bool {
    !matches!(op, BinOp::And(_) | BinOp::Or(_)) && operators::binary(op).1
}

fn matches_numbers(pat: &Pat) -> bool {
    match pat {
        Pat::Lit(_) | Pat::Range(_) => true,
        Pat::Or(or) => or.cases.iter().any(matches_numbers),
        Pat::Guard(guarded) => matches_numbers(&guarded.pat),
        Pat::Ident(syn::PatIdent { subpat: Some((_, pat)), .. }) => matches_numbers(pat),
        _ => false,
    }
}

/// The expression that gives a block its value.
fn tail(block: &mut Block) -> Option<&mut Expr> {
    let Stmt::Expr(expr, None) = block.stmts.last_mut()? else { return None };
    Some(expr)
}

/// Collects the expressions among which an `if` or a `match` chooses.
fn alternatives<'a>(expr: &'a mut Expr, all: &mut Vec<&'a mut Expr>) {
    match expr {
        Expr::If(branch) => {
            let otherwise = branch.else_branch.as_mut().map(|(_, expr)| &mut **expr);
            for expr in tail(&mut branch.then_branch).into_iter().chain(otherwise) {
                alternatives(expr, all);
            }
        }
        Expr::Match(choice) => {
            choice.arms.iter_mut().for_each(|arm| alternatives(&mut arm.body, all));
        }
        Expr::Block(block) => {
            tail(&mut block.block).into_iter().for_each(|expr| alternatives(expr, all));
        }
        expr => all.push(expr),
    }
}

impl Uses<'_> {
    fn is_token(&self, expr: &Expr) -> bool {
        self.variables.guess(expr) == Guess::Token
    }

    fn convert(&mut self, usage: Use, expr: &mut Expr) {
        *expr = (self.conversion)(usage, expr);
        self.count += 1;
    }

    /// Visits `expr`, or converts it if it may be a token.
    fn operand(&mut self, usage: Use, expr: &mut Expr) {
        let may_be_token = match self.variables.guess(expr) {
            Guess::Token => true,
            // The conversion would move a `&mut` that its context only borrows again.
            Guess::Derived => usage != Use::InContext,
            _ => false,
        };
        if may_be_token && is_plain_place(expr) {
            self.convert(usage, expr);
        } else {
            self.visit_expr_mut(expr);
        }
    }

    fn in_context<'a>(&mut self, exprs: impl IntoIterator<Item = &'a mut Expr>) {
        exprs.into_iter().for_each(|expr| self.operand(Use::InContext, expr));
    }

    /// Runs `visit`, and then forgets the variables that it declared.
    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.variables.0.len();
        visit(self);
        self.variables.0.truncate(outer);
    }

    /// A closure whose parameters look like `guess`.
    fn closure(&mut self, closure: &mut syn::ExprClosure, guess: Guess) {
        let guess = if closure.inputs.len() == 1 { guess } else { guess.part() };
        self.scoped(|uses| {
            closure.inputs.iter().for_each(|pat| uses.variables.bind(pat, guess));
            uses.operand(Use::InContext, &mut closure.body);
        });
    }

    fn method_call(&mut self, call: &mut syn::ExprMethodCall) {
        let item = self.variables.guess(&call.receiver).item();
        let is_range =
            matches!(&*call.receiver, Expr::Paren(it) if matches!(*it.expr, Expr::Range(_)));
        self.visit_expr_mut(&mut call.receiver);
        for argument in &mut call.args {
            match argument {
                Expr::Closure(closure) => self.closure(closure, item),
                Expr::Reference(syn::ExprReference { mutability: None, expr, .. })
                    if is_range && call.method == "contains" =>
                {
                    self.operand(Use::Place, expr);
                }
                argument => self.operand(Use::InContext, argument),
            }
        }
    }

    /// Converts those of `exprs` that look like tokens, and visits none.
    fn as_numbers<'a>(&mut self, exprs: impl IntoIterator<Item = &'a mut Expr>) {
        for expr in exprs {
            if self.is_token(expr) && is_plain_place(expr) {
                self.convert(Use::Number, expr);
            }
        }
    }

    /// Converts tokens among expressions that need a common type, if another is a number.
    fn beside_numbers(&mut self, all: Vec<&mut Expr>) {
        if all.iter().any(|expr| self.variables.is_number(expr)) {
            self.as_numbers(all);
        }
    }

    /// Converts the parts of `expr` that must be numbers, although rustc expects no type of them.
    fn unexpected_numbers(&mut self, expr: &mut Expr) {
        match expr {
            Expr::If(_) | Expr::Match(_) => {
                let mut all = Vec::new();
                alternatives(expr, &mut all);
                self.beside_numbers(all);
            }
            Expr::Array(array) => self.beside_numbers(array.elems.iter_mut().collect()),
            Expr::Index(index) => {
                if let Expr::Array(position) = &mut *index.index {
                    self.as_numbers(&mut position.elems);
                }
            }
            Expr::Call(call)
                if let Expr::Path(function) = &*call.func
                    && ["min", "max"].contains(&last_name(&function.path).as_str()) =>
            {
                self.as_numbers(&mut call.args);
            }
            Expr::Binary(binary) => match (&mut *binary.left, binary.op, &mut *binary.right) {
                (Expr::Tuple(left), _, Expr::Tuple(right)) => {
                    self.as_numbers(left.elems.iter_mut().chain(&mut right.elems));
                }
                (
                    _,
                    BinOp::Shl(_) | BinOp::Shr(_) | BinOp::ShlAssign(_) | BinOp::ShrAssign(_),
                    bits,
                ) => {
                    self.as_numbers([bits]);
                }
                _ => {}
            },
            _ => {}
        }
    }

    /// Notes the variable to which `expr` assigns a number, if it does.
    fn note_assignment(&mut self, expr: &Expr) {
        let place = match expr {
            Expr::Assign(assign) if self.variables.is_number(&assign.right) => &assign.left,
            Expr::Binary(binary) if is_compound(binary.op) => &binary.left,
            _ => return,
        };
        if let Some(index) = self.variables.find(place) {
            self.variables.0[index].takes_numbers = true;
        }
    }

    /// Whether `stmt` is such as `let mut j = i;`, which copies a token.
    fn copies_token(&self, stmt: &Stmt) -> bool {
        matches!(stmt, Stmt::Local(syn::Local { pat: Pat::Ident(_), init: Some(init), .. })
            if self.is_token(&init.expr) && is_plain_place(&init.expr))
    }

    /// The value that `patterns` are matched with.
    fn subject<'a>(&mut self, expr: &mut Expr, mut patterns: impl Iterator<Item = &'a Pat>) {
        if self.is_token(expr) && patterns.any(matches_numbers) {
            self.operand(Use::Number, expr);
        } else {
            self.visit_expr_mut(expr);
        }
    }

    fn arm(&mut self, arm: &mut syn::Arm, subject: Guess) {
        self.variables.bind(&arm.pat, subject);
        if let Pat::Guard(guarded) = &mut arm.pat {
            self.visit_expr_mut(&mut guarded.guard);
        }
        self.operand(Use::InContext, &mut arm.body);
    }

    /// The arguments of `matches!`, rewritten.
    fn matches(&mut self, input: ParseStream) -> syn::Result<TokenStream> {
        let mut value: Expr = input.parse()?;
        input.parse::<Token![,]>()?;
        let pat = Pat::parse_multi_with_leading_vert(input)?;
        let keyword: Option<Token![if]> = input.parse()?;
        let mut guard: Option<Expr> = keyword.map(|_| input.parse()).transpose()?;
        input.parse::<Option<Token![,]>>()?;
        let subject = self.variables.guess(&value);
        self.subject(&mut value, [&pat].into_iter());
        self.scoped(|uses| {
            uses.variables.bind(&pat, subject);
            guard.iter_mut().for_each(|guard| uses.visit_expr_mut(guard));
        });
        Ok(quote!(#value, #pat #keyword #guard))
    }

    /// The arguments of another macro, rewritten. An assertion keeps the text of its condition.
    fn arguments(&mut self, call: &Macro, name: &str) -> syn::Result<TokenStream> {
        let mut arguments =
            call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?;
        let is_bare = name.ends_with("assert") && arguments.len() == 1;
        let message = is_bare.then(|| bare_message(call, &arguments[0]));
        arguments.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        if let Some(message) = message {
            arguments.push(parse_quote!("{}"));
            arguments.push(parse_quote!(#message));
        }
        Ok(arguments.into_token_stream())
    }
}

impl VisitMut for Uses<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.note_assignment(expr);
        self.unexpected_numbers(expr);
        match expr {
            Expr::Const(_) => {}
            // It has been converted.
            _ if Use::marked(expr).is_some() => {}
            Expr::Cast(cast) => self.operand(Use::Number, &mut cast.expr),
            Expr::Range(syn::ExprRange { start, end, .. }) => {
                start.iter_mut().chain(end).for_each(|bound| self.operand(Use::Number, bound));
            }
            Expr::Binary(syn::ExprBinary {
                left,
                op: BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_),
                right,
                ..
            }) => {
                self.visit_expr_mut(left);
                self.operand(Use::Place, right);
            }
            Expr::Call(call) => {
                self.visit_expr_mut(&mut call.func);
                self.in_context(&mut call.args);
            }
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Closure(closure) => self.closure(closure, Guess::Other),
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. }) => {
                self.in_context(elems);
            }
            Expr::Repeat(repeat) => self.operand(Use::InContext, &mut repeat.expr),
            Expr::Return(syn::ExprReturn { expr, .. })
            | Expr::Break(syn::ExprBreak { expr, .. }) => {
                self.in_context(expr.as_deref_mut());
            }
            Expr::Assign(assign) => {
                // The elements of any other left side are assigned, and are no values.
                if let Expr::Index(_) | Expr::Field(_) | Expr::Unary(_) = *assign.left {
                    self.visit_expr_mut(&mut assign.left);
                }
                self.operand(Use::InContext, &mut assign.right);
            }
            Expr::Let(test) => {
                let subject = self.variables.guess(&test.expr);
                self.subject(&mut test.expr, [&*test.pat].into_iter());
                self.variables.bind(&test.pat, subject);
            }
            Expr::If(branch) => {
                self.scoped(|uses| {
                    uses.visit_expr_mut(&mut branch.cond);
                    uses.visit_block_mut(&mut branch.then_branch);
                });
                branch.else_branch.iter_mut().for_each(|(_, expr)| self.visit_expr_mut(expr));
            }
            Expr::While(looped) => {
                self.scoped(|uses| visit_mut::visit_expr_while_mut(uses, looped))
            }
            Expr::ForLoop(looped) => self.scoped(|uses| {
                let item = uses.variables.guess(&looped.expr).item();
                uses.visit_expr_mut(&mut looped.expr);
                uses.variables.bind(&looped.pat, item);
                uses.visit_block_mut(&mut looped.body);
            }),
            Expr::Match(choice) => {
                let subject = self.variables.guess(&choice.expr);
                self.subject(&mut choice.expr, choice.arms.iter().map(|arm| &arm.pat));
                choice.arms.iter_mut().for_each(|arm| self.scoped(|uses| uses.arm(arm, subject)));
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        let before = self.count;
        self.operand(Use::InContext, &mut field.expr);
        if self.count > before {
            field.colon_token.get_or_insert_default();
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(|uses| {
            // Each statement that copies a token, and the index of its variable.
            let mut copies = Vec::new();
            for stmt in &mut block.stmts {
                let variable = uses.copies_token(stmt).then_some(uses.variables.0.len());
                match stmt {
                    Stmt::Expr(expr, None) => uses.operand(Use::InContext, expr),
                    _ => uses.visit_stmt_mut(stmt),
                }
                copies.extend(variable.map(|variable| (stmt, variable)));
            }
            for (stmt, variable) in copies {
                if let Stmt::Local(syn::Local { init: Some(init), .. }) = stmt
                    && uses.variables.0[variable].takes_numbers
                {
                    uses.convert(Use::Number, &mut init.expr);
                }
            }
        });
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        let mut guess = Guess::Other;
        if let Some(init) = &mut local.init {
            guess = self.variables.guess(&init.expr);
            match &local.pat {
                Pat::Type(_) => self.operand(Use::InContext, &mut init.expr),
                pat => self.subject(&mut init.expr, [pat].into_iter()),
            }
            init.diverge.iter_mut().for_each(|(_, expr)| self.visit_expr_mut(expr));
        }
        self.variables.bind(&local.pat, guess);
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let name = last_name(&call.path);
        let before = self.count;
        let tokens = if name == "matches" {
            (|input: ParseStream| self.matches(input)).parse2(call.tokens.clone())
        } else if MACROS.split_whitespace().any(|known| known == name) {
            self.arguments(call, &name)
        } else {
            return;
        };
        if let Ok(tokens) = tokens
            && self.count > before
        {
            call.tokens = tokens;
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
