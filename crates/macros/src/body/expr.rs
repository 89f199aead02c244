//! Expressions without control flow.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprStruct, ExprUnary, Ident, RangeLimits, UnOp};

use super::probes::GROUP_SIZE;
use super::{Lowered, Lowering, at, field_name, split};
use crate::operators;
use crate::tokens::Use;

/// What is done with a place. It chooses between `Index` and `IndexMut`, and how a closure captures.
#[derive(Clone)]
pub enum Access {
    /// It is moved or copied.
    Value,
    /// A pattern or a struct update may move parts of it.
    Match,
    /// The same, and the pattern has a `ref mut`.
    MatchAndWrite,
    /// It is borrowed.
    Read,
    /// It is assigned, or borrowed exclusively.
    Write,
    /// It is the receiver of a method.
    Receiver {
        /// A probe whose type is the operator with which the method would index.
        indexing: Ident,
        /// The method's hook.
        callee: usize,
    },
    /// This is done with an element of it, or with what it refers to.
    Inside(Box<Access>),
}

impl Access {
    /// What is done with the innermost place.
    fn innermost(&self) -> &Self {
        if let Self::Inside(inner) = self { inner } else { self }
    }

    /// The access to the array or the reference through which this one goes.
    fn of_base(&self) -> Self {
        Self::Inside(Box::new(self.innermost().clone()))
    }
}

/// Whether a block around `expr` leaves its type and the inference of its parts as they are.
fn can_be_a_block(expr: &Expr) -> bool {
    matches!(
        expr,
        Expr::Binary(_) | Expr::Call(_) | Expr::MethodCall(_) | Expr::If(_) | Expr::Match(_)
    )
}

/// Whether `expr` is a literal, whose type a cast around it decides.
fn is_literal(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) => true,
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Unary(ExprUnary { op: UnOp::Neg(_) | UnOp::Not(_), expr, .. }) => is_literal(expr),
        _ => false,
    }
}

/// Whether `path` names this variant of `Option`. Its witness then checks that it does.
pub fn is_option(path: &syn::Path, variant: &str) -> bool {
    path.segments.last().is_some_and(|last| last.ident == variant)
        && path.segments.iter().rev().nth(1).is_none_or(|parent| parent.ident == "Option")
}

impl Lowering {
    pub(super) fn value(&mut self, expr: &Expr) -> Lowered {
        self.expr(expr, &Access::Value)
    }

    pub(super) fn values<'a>(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<Lowered> {
        let start = self.probes.position();
        let lower = |expr| {
            // The rest of a long list gets a group for each element.
            let is_long = self.probes.position() - start >= GROUP_SIZE;
            self.grouped(expr, &Access::Value, if is_long { 1 } else { GROUP_SIZE })
        };
        exprs.into_iter().map(lower).collect()
    }

    pub(super) fn expr(&mut self, expr: &Expr, access: &Access) -> Lowered {
        self.grouped(expr, access, GROUP_SIZE)
    }

    /// Lowers `expr`, with a group for its probes if it has `least` of them.
    fn grouped(&mut self, expr: &Expr, access: &Access, least: usize) -> Lowered {
        let start = self.probes.position();
        let Lowered { mut witness, tree } = self.noted(expr, access);
        if can_be_a_block(expr)
            && let Some(probes) = self.probes.group(start, least)
        {
            witness = quote_spanned!(expr.span()=> ({ #probes #witness }));
        }
        Lowered { witness, tree }
    }

    /// Lowers `expr`, and notes its use if it is a mutable place.
    fn noted(&mut self, expr: &Expr, access: &Access) -> Lowered {
        let place = if self.is_inside_place { None } else { self.mutable_place(expr) };
        let Some(place) = place else { return self.bare(expr, access) };
        self.is_inside_place = true;
        let Lowered { mut witness, tree } = self.bare(expr, access);
        self.is_inside_place = false;
        if let Some(probe) = self.note_use(expr, place, access) {
            witness = quote_spanned!(expr.span()=> (*__rt::place(#probe, &#witness).0));
        }
        Lowered { witness, tree }
    }

    fn bare(&mut self, expr: &Expr, access: &Access) -> Lowered {
        let Lowered { witness, tree } = match expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                return self.expr(expr, access);
            }
            _ if let Some((usage, operand)) = Use::marked(expr) => self.conversion(usage, operand),
            Expr::Cast(cast) if is_literal(&cast.expr) => self.constant(expr),
            _ if is_literal(expr) => self.constant(expr),
            // `const { None }` needs no constants of the type that it could hold.
            Expr::Const(constant)
                if let [syn::Stmt::Expr(Expr::Path(path), None)] = &constant.block.stmts[..]
                    && is_option(&path.path, "None") =>
            {
                self.path(path)
            }
            Expr::Const(_) => self.constant(expr),
            Expr::Path(path) => self.path(path),
            Expr::Field(field) => {
                let Lowered { witness, tree } = self.expr(&field.base, access);
                let (member, name) = (&field.member, field_name(&field.member));
                let tree = at(member.span(), quote!(__E::Field(&#tree, #name)));
                Lowered { witness: quote_spanned!(member.span()=> #witness.#member), tree }
            }
            Expr::Index(index) => self.index(index, access),
            Expr::Reference(reference) => {
                let (access, node) = match reference.mutability {
                    Some(_) => (Access::Write, quote!(BorrowMut)),
                    None => (Access::Read, quote!(Borrow)),
                };
                let Lowered { witness, tree } = self.expr(&reference.expr, &access);
                let mutability = reference.mutability;
                let and = reference.and_token;
                Lowered {
                    witness: quote!(#and #mutability #witness),
                    tree: quote!(__E::#node(&#tree)),
                }
            }
            Expr::Unary(unary) => self.unary(unary, access),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Assign(assign) => self.assign(assign),
            Expr::Cast(cast) => {
                let (probe, ty) = (self.probe(expr.span()), &cast.ty);
                let Lowered { witness, tree } = self.value(&cast.expr);
                let hook = self.hook(quote_spanned!(ty.span()=> cast(#probe)));
                Lowered {
                    witness: quote_spanned!(expr.span()=> __rt::see(#probe, #witness as #ty).0),
                    tree: quote!(__E::Cast(#hook, &#tree)),
                }
            }
            Expr::Tuple(tuple) => {
                let elements = self.values(&tuple.elems);
                let (witnesses, trees) = split(&elements);
                Lowered { witness: quote!(#(#witnesses,)*), tree: tuple_tree(&trees) }
            }
            Expr::Array(array) => {
                let elements = self.values(&array.elems);
                let (witnesses, trees) = split(&elements);
                Lowered {
                    witness: quote_spanned!(expr.span()=> [#(#witnesses),*]),
                    tree: quote!(__E::Array(&[#(#trees),*])),
                }
            }
            Expr::Repeat(repeat) => {
                let (probe, len) = (self.probe(expr.span()), &repeat.len);
                let Lowered { witness, tree } = self.value(&repeat.expr);
                let hook = self.hook(quote!(length(#probe)));
                Lowered {
                    witness: quote_spanned!(expr.span()=> __rt::repeated(#probe, #witness, [(); #len])),
                    tree: quote!(__E::Repeat(&#tree, #hook)),
                }
            }
            Expr::Struct(literal) => self.structure(literal),
            Expr::Range(range) => self.range(range),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Closure(closure) => self.closure(closure),
            Expr::Macro(call) => self.macro_call(&call.mac),
            _ => self.control(expr),
        };
        Lowered { witness: quote_spanned!(expr.span()=> (#witness)), tree }
    }

    pub(super) fn constant(&mut self, expr: &impl ToTokens) -> Lowered {
        let probe = self.probe(expr.span());
        let hook = self.hook(quote_spanned!(expr.span()=> lift(#probe, &(#expr))));
        let gate = super::gate(expr.span());
        let witness = quote_spanned!(expr.span()=> #gate.see(#probe, #expr).0);
        Lowered { witness, tree: quote!(__E::Constant(#hook)) }
    }

    /// Lowers `expr` so that a new probe sees its type.
    pub(super) fn probed(&mut self, expr: &Expr) -> (Ident, Lowered) {
        let probe = self.probe(expr.span());
        let Lowered { witness, tree } = self.value(expr);
        let witness = quote_spanned!(expr.span()=> __rt::see(#probe, #witness).0);
        (probe, Lowered { witness, tree })
    }

    /// The same for an expression that must not be moved.
    pub(super) fn probed_place(&mut self, expr: &Expr, access: &Access) -> (Ident, Lowered) {
        let probe = self.probe(expr.span());
        let Lowered { witness, tree } = self.expr(expr, access);
        let witness = quote_spanned!(expr.span()=> (*__rt::place(#probe, &#witness).0));
        (probe, Lowered { witness, tree })
    }

    /// A place that may be a token, where it would have to be a number.
    fn conversion(&mut self, usage: Use, operand: &Expr) -> Lowered {
        let access = if usage == Use::Place { Access::Read } else { Access::Value };
        let (probe, Lowered { witness, tree }) = self.probed_place(operand, &access);
        let way = self.probe(operand.span());
        let hook = self.hook(quote!(push(__rt::conversion::hook(#way, #probe))));
        Lowered {
            witness: usage.conversion(&quote!(__rt), &witness, |it| {
                let gate = super::gate(proc_macro2::Span::call_site());
                quote!(#gate.pass(#way, #it))
            }),
            tree: quote!(__E::Call(#hook, &[#tree])),
        }
    }

    fn index(&mut self, expr: &syn::ExprIndex, access: &Access) -> Lowered {
        let (base_probe, Lowered { witness: base, tree: base_tree }) =
            self.probed_place(&expr.expr, &access.of_base());
        let (index_probe, Lowered { witness: index, tree: index_tree }) = self.probed(&expr.index);
        let op = match access.innermost() {
            Access::Write | Access::MatchAndWrite => operator(expr.span(), quote!(IndexMut)),
            Access::Receiver { indexing, .. } => quote!(#indexing),
            _ => operator(expr.span(), quote!(Index)),
        };
        let span = expr.span();
        let hook = self.hook(quote_spanned!(span=> operator(#op, #index_probe, #base_probe)));
        let tree = at(expr.span(), quote!(__E::Index(#hook, &#base_tree, &#index_tree)));
        let index = quote_spanned!(expr.bracket_token.span.join()=> [#index]);
        Lowered { witness: quote!(#base #index), tree }
    }

    fn unary(&mut self, expr: &ExprUnary, access: &Access) -> Lowered {
        let op = expr.op;
        if let UnOp::Deref(_) = op {
            let (probe, Lowered { witness, tree }) =
                self.probed_place(&expr.expr, &access.of_base());
            let hook = self.hook(quote_spanned!(expr.span()=> deref(#probe)));
            return Lowered {
                witness: quote!(#op #witness),
                tree: quote!(__E::Deref(#hook, &#tree)),
            };
        }
        let (probe, Lowered { witness, tree }) = self.probed(&expr.expr);
        let name =
            operator(expr.span(), if let UnOp::Neg(_) = op { quote!(Neg) } else { quote!(Not) });
        let hook = self.hook(quote_spanned!(op.span()=> operator(#name, #probe, #probe)));
        let tree = at(expr.span(), quote!(__E::Call(#hook, &[#tree])));
        Lowered { witness: quote!(#op #witness), tree }
    }

    fn binary(&mut self, expr: &ExprBinary) -> Lowered {
        let op = expr.op;
        if let BinOp::And(_) | BinOp::Or(_) = op {
            return self.short_circuit(expr);
        }
        let (name, assigns) = operators::binary(op);
        let compares = ["Eq", "Ne", "Lt", "Le", "Gt", "Ge"].iter().any(|op| name == op);
        let (left_probe, left) = match (assigns, compares) {
            (true, _) => self.probed_place(&expr.left, &Access::Write),
            (_, true) => self.probed_place(&expr.left, &Access::Read),
            _ => self.probed(&expr.left),
        };
        let (right_probe, right) = if compares {
            self.probed_place(&expr.right, &Access::Read)
        } else {
            self.probed(&expr.right)
        };
        let name = operator(expr.span(), quote!(#name));
        let hook =
            self.hook(quote_spanned!(op.span()=> operator(#name, #right_probe, #left_probe)));
        let ((a, b), (x, y)) = ((left.witness, right.witness), (left.tree, right.tree));
        let tree = match op {
            _ if assigns => {
                let order = self.hook(
                    quote!(flag(__rt::operands(#left_probe, #right_probe).__is_right_first())),
                );
                quote!(__E::Compound(#hook, #order, &#x, &#y))
            }
            _ if compares => quote!(__E::Compare(#hook, &#x, &#y)),
            _ => quote!(__E::Call(#hook, &[#x, #y])),
        };
        Lowered { witness: quote!(#a #op #b), tree: at(expr.span(), tree) }
    }

    fn structure(&mut self, expr: &ExprStruct) -> Lowered {
        let values = self.values(expr.fields.iter().map(|field| &field.expr));
        let (witnesses, trees) = split(&values);
        let members = expr.fields.iter().map(|field| &field.member);
        let names = members.clone().map(field_name);
        let (base, base_tree) = match expr.rest.as_ref().map(|base| self.expr(base, &Access::Match))
        {
            Some(Lowered { witness, tree }) => (quote!(..#witness), quote!(Some(&#tree))),
            None => (quote!(), quote!(None)),
        };
        let path = &expr.path;
        let value = quote_spanned!(path.span()=> #path { #(#members: #witnesses,)* #base });
        self.data(path, None, value, quote!(__E::Struct(&[#((#names, #trees)),*], #base_tree))).1
    }

    /// A range is a struct with std's fields.
    fn range(&mut self, expr: &syn::ExprRange) -> Lowered {
        let mut fields = Vec::new();
        let [start, end] = [("start", &expr.start), ("end", &expr.end)].map(|(name, bound)| {
            let Lowered { witness, tree } = self.value(bound.as_ref()?);
            fields.push(quote!((#name, #tree)));
            Some(witness)
        });
        let limits = expr.limits;
        if let (Some(_), RangeLimits::Closed(_)) = (&start, limits) {
            let hook = self.hook(quote!(lift(__rt::Probe::new(), &false)));
            fields.push(quote!(("exhausted", __E::Constant(#hook))));
        }
        let tree = quote!(__E::Struct(&[#(#fields),*], None));
        Lowered { witness: quote!(#start #limits #end), tree }
    }
}

/// A probe whose type is one of those in `op`.
pub fn operator(span: Span, name: TokenStream) -> TokenStream {
    quote_spanned!(span=> __rt::Probe::<__rt::op::#name>::new())
}

pub fn tuple_tree(elements: &[&TokenStream]) -> TokenStream {
    let names = (0..elements.len()).map(|i| i.to_string());
    quote!(__E::Struct(&[#((#names, #elements)),*], None))
}
