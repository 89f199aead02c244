//! The notes of a kernel's progress, which `crate::progress` has put into its body.

use quote::quote;
use syn::parse_quote;

use super::expr::Access;
use super::{Lowered, Lowering};
use crate::progress::Note;

impl Lowering {
    pub(super) fn progress(&mut self, note: Note) -> Lowered {
        let note = match note {
            Note::Kernel(first, last) => quote!(Kernel(#first, #last)),
            Note::Line(line) => quote!(Line(#line)),
            Note::Element(variable) => {
                let tree = self.expr(&parse_quote!(#variable), &Access::Read).tree;
                quote!(Element(&#tree))
            }
        };
        Lowered { witness: quote!(()), tree: quote!(__E::Progress(__rt::syntax::Note::#note)) }
    }
}
