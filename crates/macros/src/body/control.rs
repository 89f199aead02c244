//! Blocks and control flow. Every early exit becomes a `Scope` and an `Exit`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    BinOp, Block, Expr, ExprBinary, ExprIf, ExprMatch, Ident, Label, Lifetime, Local, Pat, Stmt,
};

use super::expr::Access;
use super::probes::GROUP_SIZE;
use super::{Lowered, Lowering, Target, at, split, unit};
use crate::progress::Note;

impl Lowering {
    pub(super) fn control(&mut self, expr: &Expr) -> Lowered {
        match expr {
            Expr::Block(block) if block.label.is_some() => {
                let (label, whole) = (&block.label, self.scope());
                let Lowered { witness, tree } = self.target(label, whole, None, &block.block);
                Lowered { witness: quote!(#label #witness), tree: self.close(whole, tree) }
            }
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => self.block(block),
            Expr::If(expr) => self.conditional(expr),
            Expr::Match(expr) => self.match_arms(expr),
            Expr::Loop(syn::ExprLoop { label, body, .. }) => {
                let whole = self.scope();
                let Lowered { witness, tree } = self.round(label, whole, body);
                let tree = self.close(whole, quote!(__E::Loop(&#tree)));
                Lowered { witness: quote!(#label loop #witness), tree }
            }
            Expr::While(syn::ExprWhile { label, cond, body, .. }) => self.scoped(|cx| {
                let whole = cx.scope();
                let name = label.as_ref().map(|label| label.name.clone());
                cx.targets.push(Target { label: name, whole, round: None });
                let conditions = cx.conditions(cond);
                cx.targets.pop();
                let Lowered { witness, tree } = cx.round(label, whole, body);
                let leave = cx.exit(whole, &unit());
                let (witnesses, trees) = split(&conditions);
                let tree =
                    trees.iter().rfold(tree, |body, test| quote!(__E::If(&#test, &#body, &#leave)));
                Lowered {
                    witness: quote!(#label while #(#witnesses)&&* #witness),
                    tree: cx.close(whole, quote!(__E::Loop(&#tree))),
                }
            }),
            Expr::ForLoop(expr) => self.scoped(|cx| cx.for_loop(expr)),
            Expr::Break(exit) => {
                let scope = self.find(exit.label.as_ref()).map(|target| target.whole);
                let label = &exit.label;
                self.leave(expr, scope, quote!(break #label), exit.expr.as_deref())
            }
            Expr::Continue(exit) => {
                let scope = self.find(exit.label.as_ref()).and_then(|target| target.round);
                self.leave(expr, scope, quote!(#exit), None)
            }
            Expr::Return(exit) => {
                self.leave(expr, Some(self.function), quote!(return), exit.expr.as_deref())
            }
            Expr::Try(attempt) => self.attempt(attempt),
            Expr::Async(_) | Expr::Await(_) => self.refuse(expr, "device code cannot be `async`"),
            Expr::Verbatim(tokens) if let Some(note) = Note::parse(tokens) => self.progress(note),
            Expr::RawAddr(_) => self.refuse(expr, "device code has no raw pointers; use a view"),
            _ => self.refuse(expr, "device code does not support this expression"),
        }
    }

    /// `value?`.
    fn attempt(&mut self, attempt: &syn::ExprTry) -> Lowered {
        let span = attempt.span();
        let (probe, Lowered { witness, tree }) = self.probed(&attempt.expr);
        let returned = self.probe(span);
        let hook = self.hook(quote_spanned!(span=> failure(#probe, #returned)));
        let [success, failure] = ["value", "failure"].map(|name| {
            let slot = self.slot();
            let binding = quote!(__rt::syntax::Binding {
                slot: #slot,
                name: #name,
                mode: __rt::syntax::BindingMode::Plain,
                depth: None,
            });
            (quote!(__P::Bind(#binding)), quote!(__E::Local(#slot)))
        });
        let ((success, value), (failure, failed)) = (success, failure);
        let leave = self.exit(self.function, &quote!(__E::Call(#hook, &[#failed])));
        let arms =
            quote!(__Arm(__P::Success(&#success), None, #value), __Arm(#failure, None, #leave));
        let seen = quote!(if false { return __rt::any_of(#returned); });
        Lowered {
            witness: quote_spanned!(span=> ({ #seen #witness })?),
            tree: at(span, quote!(__E::Match(&#tree, &[#arms]))),
        }
    }

    fn scope(&mut self) -> usize {
        self.scopes += 1;
        self.scopes
    }

    fn exit(&mut self, scope: usize, value: &TokenStream) -> TokenStream {
        self.exited.push(scope);
        quote!(__E::Exit(#scope, &#value))
    }

    fn close(&self, scope: usize, tree: TokenStream) -> TokenStream {
        if self.exited.contains(&scope) { quote!(__E::Scope(#scope, &#tree)) } else { tree }
    }

    fn find(&mut self, label: Option<&Lifetime>) -> Option<&Target> {
        let Some(label) = label else {
            return self.targets.iter().rfind(|target| target.round.is_some());
        };
        // Labels have the hygiene of variables, as which they are resolved.
        let as_variable = |label: &Lifetime| Ident::new("__label", label.ident.span());
        let targets = self.targets.iter().enumerate().rev();
        let declared = targets.filter_map(|(index, target)| {
            target.label.as_ref().filter(|own| *own == label).map(|own| (as_variable(own), index))
        });
        let index = self.resolve(&as_variable(label), declared.collect())?;
        self.targets.get(index)
    }

    fn leave(
        &mut self,
        expr: &Expr,
        scope: Option<usize>,
        keyword: TokenStream,
        value: Option<&Expr>,
    ) -> Lowered {
        let Some(scope) = scope else { return self.refuse(expr, "there is no loop to leave here") };
        let value = value.map(|value| self.value(value));
        let Lowered { witness, tree } =
            value.unwrap_or(Lowered { witness: quote!(), tree: unit() });
        Lowered {
            witness: quote!(#keyword #witness),
            tree: at(expr.span(), self.exit(scope, &tree)),
        }
    }

    /// Lowers the body of a function or a closure.
    pub(super) fn returning(&mut self, lower: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        let scope = self.scope();
        let outer =
            (std::mem::replace(&mut self.function, scope), std::mem::take(&mut self.targets));
        let Lowered { witness, tree } = lower(self);
        (self.function, self.targets) = outer;
        Lowered { witness, tree: self.close(scope, tree) }
    }

    fn target(
        &mut self,
        label: &Option<Label>,
        whole: usize,
        round: Option<usize>,
        body: &Block,
    ) -> Lowered {
        self.targets.push(Target {
            label: label.as_ref().map(|label| label.name.clone()),
            whole,
            round,
        });
        let lowered = self.block(body);
        self.targets.pop();
        lowered
    }

    /// Lowers the body of a loop.
    fn round(&mut self, label: &Option<Label>, whole: usize, body: &Block) -> Lowered {
        let round = self.scope();
        let Lowered { witness, tree } = self.target(label, whole, Some(round), body);
        Lowered { witness, tree: self.close(round, tree) }
    }

    fn for_loop(&mut self, expr: &syn::ExprForLoop) -> Lowered {
        let (probe, Lowered { witness: iterator, tree: iterator_tree }) = self.probed(&expr.expr);
        let hook = self.hook(quote_spanned!(expr.expr.span()=> items(#probe)));
        let Lowered { witness: pat, tree: pat_tree } = self.irrefutable(&expr.pat);
        let (label, whole) = (&expr.label, self.scope());
        let Lowered { witness, tree } = self.round(label, whole, &expr.body);
        let tree = at(expr.span(), quote!(__E::For(#hook, &#pat_tree, &#iterator_tree, &#tree)));
        Lowered {
            witness: quote!(#label for #pat in #iterator #witness),
            tree: self.close(whole, tree),
        }
    }

    /// The parts of a condition, which are several in a chain that has a `let`.
    fn conditions(&mut self, condition: &Expr) -> Vec<Lowered> {
        fn binds(expr: &Expr) -> bool {
            match expr {
                Expr::Binary(ExprBinary { left, op: BinOp::And(_), right, .. }) => {
                    binds(left) || binds(right)
                }
                expr => matches!(expr, Expr::Let(_)),
            }
        }
        match condition {
            Expr::Let(test) => {
                let (value, pat) =
                    self.matching(&test.expr, [&*test.pat], |cx| cx.refutable(&test.pat));
                let Lowered { witness: value, tree: value_tree } = value;
                let Lowered { witness: pat, tree: pat_tree } = pat;
                let tree = quote!(__E::Matches(&#pat_tree, &#value_tree));
                vec![Lowered { witness: quote!(let #pat = #value), tree }]
            }
            Expr::Binary(chain) if binds(condition) => {
                [self.conditions(&chain.left), self.conditions(&chain.right)].concat()
            }
            _ => vec![self.value(condition)],
        }
    }

    fn conditional(&mut self, expr: &ExprIf) -> Lowered {
        let (conditions, Lowered { witness: then, tree: then_tree }) =
            self.scoped(|cx| (cx.conditions(&expr.cond), cx.block(&expr.then_branch)));
        let (otherwise, otherwise_tree) =
            match expr.else_branch.as_ref().map(|(_, expr)| self.value(expr)) {
                Some(Lowered { witness, tree }) => (quote!(else { #witness }), tree),
                None => (quote!(), unit()),
            };
        let (witnesses, trees) = split(&conditions);
        let tree = if let [test] = trees[..] {
            quote!(__E::If(&#test, &#then_tree, &#otherwise_tree))
        } else {
            let (scope, unit) = (self.scope(), unit());
            let taken = self.exit(scope, &then_tree);
            let nest =
                trees.iter().rfold(taken, |inner, test| quote!(__E::If(&#test, &#inner, &#unit)));
            self.close(scope, quote!(__E::Sequence(&[#nest, #otherwise_tree])))
        };
        Lowered {
            witness: quote!(if #(#witnesses)&&* #then #otherwise),
            tree: at(expr.span(), tree),
        }
    }

    pub(super) fn short_circuit(&mut self, expr: &ExprBinary) -> Lowered {
        let Lowered { witness: left, tree: left_tree } = self.value(&expr.left);
        let Lowered { witness: right, tree: right_tree } = self.value(&expr.right);
        let (op, is_or) = (expr.op, matches!(expr.op, BinOp::Or(_)));
        let hook = self.hook(quote!(lift(__rt::Probe::new(), &#is_or)));
        let settled = quote!(__E::Constant(#hook));
        let sides =
            if is_or { quote!(&#settled, &#right_tree) } else { quote!(&#right_tree, &#settled) };
        Lowered { witness: quote!(#left #op #right), tree: quote!(__E::If(&#left_tree, #sides)) }
    }

    fn match_arms(&mut self, expr: &ExprMatch) -> Lowered {
        let patterns = expr.arms.iter().map(|arm| &arm.pat);
        let (Lowered { witness, tree }, arms) = self.matching(&expr.expr, patterns, |cx| {
            expr.arms.iter().map(|arm| cx.scoped(|cx| cx.arm(arm))).collect::<Vec<_>>()
        });
        let (witnesses, trees) = split(&arms);
        let tree = at(expr.span(), quote!(__E::Match(&#tree, &[#(#trees),*])));
        Lowered { witness: quote!(match #witness { #(#witnesses,)* }), tree }
    }

    fn arm(&mut self, arm: &syn::Arm) -> Lowered {
        let (pat, guard) = match &arm.pat {
            Pat::Guard(guarded) => (&*guarded.pat, Some(&guarded.guard)),
            pat => (pat, None),
        };
        let Lowered { witness: pat, tree: pat_tree } = self.refutable(pat);
        let (conditions, Lowered { witness, tree }) = self.apart_from_subject(|cx| {
            (guard.map(|guard| cx.conditions(guard)), cx.value(&arm.body))
        });
        let (guard, guard_tree) = match conditions.as_deref().map(split) {
            Some((witnesses, trees)) => (quote!(if #(#witnesses)&&*), quote!(Some(&[#(#trees),*]))),
            None => (quote!(), quote!(None)),
        };
        Lowered {
            witness: quote!(#pat #guard => #witness),
            tree: quote!(__Arm(#pat_tree, #guard_tree, #tree)),
        }
    }

    pub(super) fn block(&mut self, block: &Block) -> Lowered {
        let last = block.stmts.len().wrapping_sub(1);
        // Where the probes and the statements start that are in no group, at each level of groups.
        let mut ungrouped = [(self.probes.position(), 0); 3];
        let mut stmts: Vec<Lowered> = Vec::new();
        self.scoped(|cx| {
            for (i, stmt) in block.stmts.iter().enumerate() {
                stmts.push(cx.stmt(stmt, i == last));
                for level in 0..ungrouped.len() {
                    let (position, first) = ungrouped[level];
                    let Some(probes) = cx.probes.group(position, GROUP_SIZE) else { break };
                    let witness = &mut stmts[first].witness;
                    *witness = quote!(#probes #witness);
                    ungrouped[..=level].fill((cx.probes.position(), i + 1));
                }
            }
        });
        if let Some(Stmt::Expr(_, Some(_))) = block.stmts.last() {
            stmts.push(Lowered { witness: quote!(), tree: unit() });
        }
        let (witnesses, trees) = split(&stmts);
        Lowered { witness: quote!({ #(#witnesses)* }), tree: quote!(__E::Sequence(&[#(#trees),*])) }
    }

    fn stmt(&mut self, stmt: &Stmt, is_last: bool) -> Lowered {
        let (Lowered { witness, tree }, semicolon) = match stmt {
            Stmt::Local(local) => return self.binding(local),
            Stmt::Expr(expr, semicolon) => (self.value(expr), semicolon),
            Stmt::Macro(call) => (self.macro_call(&call.mac), &call.semi_token),
            Stmt::Item(item) => {
                return self.refuse(item, "move this item out of the macro's arguments");
            }
        };
        let semicolon = (semicolon.is_some() || !is_last).then(|| quote!(;));
        Lowered { witness: quote!(#witness #semicolon), tree }
    }

    fn binding(&mut self, local: &Local) -> Lowered {
        let (pat, ty) = match &local.pat {
            Pat::Type(syn::PatType { pat, ty, .. }) => (&**pat, quote!(: #ty)),
            pat => (pat, quote!()),
        };
        let Some(init) = &local.init else {
            let mut declarations = Vec::new();
            self.declarations(pat, &mut declarations);
            let tree = quote!(__E::Sequence(&[#(#declarations),*]));
            return Lowered { witness: quote!(let #pat #ty;), tree };
        };
        let Some((_, otherwise)) = &init.diverge else {
            let (value, pat) = match pat {
                Pat::Ident(syn::PatIdent { subpat: None, by_ref: None, .. }) => {
                    (self.expr(&init.expr, &Access::Value), self.irrefutable(pat))
                }
                pat => self.matching(&init.expr, [pat], |cx| cx.irrefutable(pat)),
            };
            let Lowered { witness: value, tree: value_tree } = value;
            let Lowered { witness, tree } = pat;
            let tree = at(local.span(), quote!(__E::Let(&#tree, &#value_tree)));
            return Lowered { witness: quote!(let #witness #ty = #value;), tree };
        };
        let Lowered { witness: otherwise, tree: otherwise_tree } = self.value(otherwise);
        let (value, pat) = self.matching(&init.expr, [pat], |cx| cx.refutable(pat));
        let Lowered { witness: value, tree: value_tree } = value;
        let Lowered { witness, tree } = pat;
        let unit = unit();
        Lowered {
            witness: quote!(let #witness #ty = #value else { #otherwise };),
            tree: quote!(__E::If(&__E::Matches(&#tree, &#value_tree), &#unit, &#otherwise_tree)),
        }
    }

    /// Declares the variables of a `let` that gives them no values.
    fn declarations(&mut self, pat: &Pat, trees: &mut Vec<TokenStream>) {
        match pat {
            Pat::Ident(syn::PatIdent { ident, mutability, subpat: None, by_ref: None, .. }) => {
                let slot = self.declare(ident, mutability.is_some());
                let name = ident.unraw().to_string();
                trees.push(quote!(__E::Declare(#slot, #name)));
            }
            Pat::Tuple(tuple) => tuple.elems.iter().for_each(|pat| self.declarations(pat, trees)),
            _ => _ = self.refuse(pat, "declare one variable at a time, or give it a value"),
        }
    }
}
