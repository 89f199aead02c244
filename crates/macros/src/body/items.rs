//! Items inside a function. Hooks stand outside the witness and must see them, so the twin has
//! them all at its top.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Error, Ident, Item, Stmt, UseTree};

use super::Lowering;

fn count(tokens: TokenStream, name: &Ident) -> usize {
    let in_token = |token| match token {
        TokenTree::Ident(ident) => usize::from(ident == *name),
        TokenTree::Group(group) => count(group.stream(), name),
        // A format string can name a constant.
        TokenTree::Literal(text) => usize::from(text.to_string().contains(&format!("{{{name}"))),
        TokenTree::Punct(_) => 0,
    };
    tokens.into_iter().map(in_token).sum()
}

fn imported_names(tree: &UseTree, parent: Option<&Ident>) -> syn::Result<Vec<Ident>> {
    Ok(match tree {
        UseTree::Path(path) => imported_names(&path.tree, Some(&path.ident))?,
        UseTree::Name(name) if name.ident == "self" => parent.into_iter().cloned().collect(),
        UseTree::Name(name) => vec![name.ident.clone()],
        UseTree::Rename(rename) => vec![rename.rename.clone()],
        UseTree::Group(group) => {
            let names = group.items.iter().map(|tree| imported_names(tree, parent));
            names.collect::<syn::Result<Vec<_>>>()?.concat()
        }
        UseTree::Glob(glob) => {
            return Err(Error::new_spanned(glob, "move this `use` to the top of the function"));
        }
    })
}

fn declared_names(item: &Item) -> syn::Result<Vec<Ident>> {
    Ok(match item {
        Item::Use(import) => imported_names(&import.tree, None)?,
        Item::Fn(function) => vec![function.sig.ident.clone()],
        Item::Const(syn::ItemConst { ident, .. })
        | Item::Static(syn::ItemStatic { ident, .. })
        | Item::Type(syn::ItemType { ident, .. })
        | Item::Struct(syn::ItemStruct { ident, .. })
        | Item::Enum(syn::ItemEnum { ident, .. })
        | Item::Trait(syn::ItemTrait { ident, .. })
        | Item::Mod(syn::ItemMod { ident, .. }) => vec![ident.clone()],
        _ => Vec::new(),
    })
}

struct Hoisting {
    /// The function's parameters, result and body.
    whole: TokenStream,
    depth: usize,
    items: Vec<Item>,
    errors: Vec<Error>,
}

impl Hoisting {
    /// Checks that an item of the inner `block` hides nothing once it stands at the top.
    fn check(&self, item: &Item, block: &TokenStream) -> syn::Result<()> {
        for name in declared_names(item)? {
            if name != "_" && count(self.whole.clone(), &name) > count(block.clone(), &name) {
                let message = "the function also uses this name outside this block; rename one";
                return Err(Error::new_spanned(name, message));
            }
        }
        Ok(())
    }
}

impl VisitMut for Hoisting {
    fn visit_block_mut(&mut self, block: &mut Block) {
        if block.stmts.iter().any(|stmt| matches!(stmt, Stmt::Item(_))) {
            let tokens = block.to_token_stream();
            for stmt in &mut block.stmts {
                let Stmt::Item(item) = stmt else { continue };
                if self.depth > 0 {
                    self.errors.extend(self.check(item, &tokens).err());
                }
                self.items.push(item.clone());
            }
            block.stmts.retain(|stmt| !matches!(stmt, Stmt::Item(_)));
        }
        self.depth += 1;
        visit_mut::visit_block_mut(self, block);
        self.depth -= 1;
    }

    fn visit_expr_const_mut(&mut self, _: &mut syn::ExprConst) {}
}

impl Lowering {
    /// Takes the items out of a function's body, at any depth.
    pub(super) fn hoist(&mut self, signature: TokenStream, block: &mut Block) -> Vec<Item> {
        let whole = quote!(#signature #block);
        let mut hoisting = Hoisting { whole, depth: 0, items: Vec::new(), errors: Vec::new() };
        hoisting.visit_block_mut(block);
        self.errors.append(&mut hoisting.errors);
        hoisting.items
    }

    /// Checks that no item hides a parameter.
    pub(super) fn check_items(&mut self, items: &[Item]) {
        let parameters: Vec<_> = self.locals.names().cloned().collect();
        let mut imports = Vec::new();
        for item in items {
            if let Item::Use(import) = item {
                imports.push(import);
            } else if let Some(name) = declared_names(item).unwrap_or_default().pop()
                && parameters.contains(&name)
            {
                self.refuse(name, "this hides a parameter; rename one of the two");
            }
        }
        if !imports.is_empty() {
            self.agreement.add(quote!({
                #(let #parameters = __rt::Declaration::<0>;)*
                { #(#imports)* #(let __rt::Declaration::<0> = #parameters;)* }
            }));
        }
    }
}
