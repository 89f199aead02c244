//! Notes of how far a kernel has got, so that a failure names its line and the thread's element.
//!
//! A note stands before each statement of the kernel, and of the branches and loops that are
//! statements themselves. It holds until the next note or the end of its block. Both the function
//! that CPUs run and the twin get their notes from [`Notes`], so all backends report the same.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprForLoop, Ident, ItemFn, Lifetime, LitInt, Pat, Stmt, parse_quote};

use crate::Options;

/// The methods whose iterators yield tokens.
const TOKEN_SOURCES: [&str; 3] = ["elements", "elements_in", "lanes"];

syn::custom_keyword!(progress);

/// A note in the body of a twin.
pub enum Note {
    /// The kernel has the lines from the first to the second.
    Kernel(u32, u32),
    /// A statement starts on this line.
    Line(u32),
    /// This variable of a loop may be a token.
    Element(Ident),
}

impl Note {
    /// As a statement that no source code can parse to.
    fn to_stmt(&self) -> Stmt {
        let tokens = match self {
            Self::Kernel(first, last) => quote!(progress #first #last),
            Self::Line(line) => quote!(progress #line),
            Self::Element(variable) => quote!(progress #variable),
        };
        Stmt::Expr(Expr::Verbatim(tokens), Some(Default::default()))
    }

    /// The note that `tokens` are, if they are one.
    pub fn parse(tokens: &TokenStream) -> Option<Self> {
        let note = |input: ParseStream| {
            input.parse::<progress>()?;
            if !input.peek(LitInt) {
                return input.parse().map(Self::Element);
            }
            let line = input.parse::<LitInt>()?.base10_parse()?;
            Ok(match input.parse::<Option<LitInt>>()? {
                Some(last) => Self::Kernel(line, last.base10_parse()?),
                None => Self::Line(line),
            })
        };
        note.parse2(tokens.clone()).ok()
    }
}

fn line_of(span: Span) -> u32 {
    span.unwrap().line() as u32
}

/// The first and the last line of a kernel.
fn lines(kernel: &ItemFn) -> [u32; 2] {
    [kernel.sig.fn_token.span, kernel.block.brace_token.span.join().unwrap().end().into()]
        .map(line_of)
}

/// The body of a kernel, with notes for its twin.
pub fn for_twin(kernel: &ItemFn) -> Block {
    let mut block = (*kernel.block).clone();
    Notes { is_for_twin: true, loops: Vec::new(), rt: TokenStream::new() }.block(&mut block);
    let [first, last] = lines(kernel);
    block.stmts.insert(0, Note::Kernel(first, last).to_stmt());
    block
}

/// Adds the notes to the function that CPUs run. They are stores to one local variable, which is
/// read only while a panic unwinds, so an optimised build keeps none of them in a loop.
pub fn for_cpus(options: &Options, kernel: &mut ItemFn) {
    let rt = &options.rt;
    let [first, last] = lines(kernel);
    let more = last.saturating_sub(first);
    // In a kernel that a macro writes, these give the place of the macro's call, as a panic does.
    let start =
        quote_spanned!(kernel.sig.fn_token.span=> file: ::core::file!(), first: ::core::line!());
    let guard = guard();
    let elements = elements(0);
    let mut body = (*kernel.block).clone();
    Notes { is_for_twin: false, loops: Vec::new(), rt: rt.clone() }.block(&mut body);
    kernel.block.stmts = parse_quote! {
        let mut #guard = #rt::ProgressGuard::new(&#rt::KernelLines { #start, more: #more });
        let #elements = #rt::HeldElements::NONE;
        #body
        #[allow(unreachable_code)]
        #guard.finish();
    };
}

fn guard() -> Ident {
    Ident::new("__progress", Span::mixed_site())
}

/// The variable that holds the thread's elements inside so many loops.
fn elements(depth: usize) -> Ident {
    Ident::new(&format!("__elements{depth}"), Span::mixed_site())
}

/// A loop around the place that is being visited.
struct Loop {
    label: Option<Lifetime>,
    /// The note that held at its start, which holds again when it starts another round.
    note: Stmt,
}

struct Notes {
    is_for_twin: bool,
    loops: Vec<Loop>,
    rt: TokenStream,
}

impl Notes {
    fn note(&self, statement: Span) -> Stmt {
        let line = line_of(statement);
        if self.is_for_twin {
            return Note::Line(line).to_stmt();
        }
        let guard = guard();
        let elements = elements(self.loops.len());
        parse_quote!(#[allow(unreachable_code)] #guard.note(#line, #elements);)
    }

    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(&mut block.stmts) {
            let note = self.note(start(&stmt));
            match &mut stmt {
                Stmt::Expr(expr, _) => self.statement(expr, &note),
                Stmt::Local(syn::Local { init: Some(init), .. }) => {
                    self.statement(&mut init.expr, &note);
                    if let Some((_, otherwise)) = &mut init.diverge {
                        self.statement(otherwise, &note);
                    }
                }
                Stmt::Macro(_) => {}
                Stmt::Local(_) | Stmt::Item(_) => {
                    block.stmts.push(stmt);
                    continue;
                }
            }
            block.stmts.extend([note, stmt]);
        }
    }

    /// Visits an expression after which its statement, whose note is `note`, cannot fail any more.
    fn statement(&mut self, expr: &mut Expr, note: &Stmt) {
        match expr {
            Expr::Block(syn::ExprBlock { block, .. }) => self.block(block),
            Expr::If(branch) => {
                self.visit_expr_mut(&mut branch.cond);
                self.block(&mut branch.then_branch);
                if let Some((_, otherwise)) = &mut branch.else_branch {
                    self.statement(otherwise, note);
                }
            }
            Expr::Match(choice) => {
                self.visit_expr_mut(&mut choice.expr);
                for arm in &mut choice.arms {
                    self.visit_pat_mut(&mut arm.pat);
                    if !matches!(*arm.body, Expr::Block(_)) {
                        *arm.body = block_of(vec![Stmt::Expr((*arm.body).clone(), None)]);
                    }
                    self.statement(&mut arm.body, note);
                }
            }
            Expr::Loop(looped) => self.round(&looped.label, &mut looped.body, None, note),
            Expr::While(looped) => {
                self.visit_expr_mut(&mut looped.cond);
                self.round(&looped.label, &mut looped.body, None, note);
            }
            Expr::ForLoop(looped) => {
                self.visit_expr_mut(&mut looped.expr);
                let token = token_variable(looped);
                self.round(&looped.label, &mut looped.body, token, note);
            }
            _ => self.visit_expr_mut(expr),
        }
    }

    fn round(
        &mut self,
        label: &Option<syn::Label>,
        body: &mut Block,
        token: Option<Ident>,
        note: &Stmt,
    ) {
        let label = label.as_ref().map(|label| label.name.clone());
        self.loops.push(Loop { label, note: note.clone() });
        self.block(body);
        let inner = elements(self.loops.len());
        self.loops.pop();
        if self.is_for_twin {
            body.stmts.splice(..0, token.map(|token| Note::Element(token).to_stmt()));
            return;
        }
        let (rt, outer) = (&self.rt, elements(self.loops.len()));
        let held = match token {
            Some(token) => quote!(#rt::LoopItem(&#token).elements(#outer)),
            None => quote!(#outer),
        };
        body.stmts = parse_quote!(let #inner = #held; #body #note);
    }
}

/// Visits expressions that get no notes. On a CPU, those that leave a block must end its note.
impl VisitMut for Notes {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let before = match expr {
            _ if self.is_for_twin => return,
            Expr::Closure(_) | Expr::Const(_) => return,
            Expr::Loop(syn::ExprLoop { label, .. })
            | Expr::While(syn::ExprWhile { label, .. })
            | Expr::ForLoop(syn::ExprForLoop { label, .. }) => {
                let label = label.as_ref().map(|label| label.name.clone());
                self.loops.push(Loop { label, note: parse_quote!({}) });
                visit_mut::visit_expr_mut(self, expr);
                self.loops.pop();
                return;
            }
            Expr::Continue(exit) => {
                let is_target = |open: &&Loop| exit.label.is_none() || open.label == exit.label;
                let Some(target) = self.loops.iter().rfind(is_target) else { return };
                target.note.clone()
            }
            Expr::Return(syn::ExprReturn { expr: None, .. }) => {
                let guard = guard();
                parse_quote!(#guard.finish();)
            }
            _ => return visit_mut::visit_expr_mut(self, expr),
        };
        *expr = block_of(vec![before, Stmt::Expr(expr.clone(), None)]);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

fn block_of(stmts: Vec<Stmt>) -> Expr {
    let block = Block { brace_token: Default::default(), stmts };
    Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block })
}

/// The span of a statement's first token.
fn start(stmt: &Stmt) -> Span {
    stmt.to_token_stream().into_iter().next().map_or_else(|| stmt.span(), |token| token.span())
}

/// The variable in which a loop would have its token. A `_` there is given a name.
fn token_variable(looped: &mut ExprForLoop) -> Option<Ident> {
    let mut items = &*looped.expr;
    loop {
        let Expr::MethodCall(call) = items else { return None };
        if TOKEN_SOURCES.iter().any(|source| call.method == source) {
            break;
        }
        items = &call.receiver;
    }
    let mut pat = &mut *looped.pat;
    if let Pat::Tuple(tuple) = pat {
        pat = tuple.elems.first_mut()?;
    }
    if let Pat::Wild(_) = pat {
        let name = Ident::new("__token", Span::mixed_site());
        *pat = parse_quote!(#name);
    }
    match pat {
        Pat::Ident(binding) => Some(binding.ident.clone()),
        _ => None,
    }
}
