//! Probes, and where they are declared.
//!
//! rustc revisits every type that it has not yet inferred after each expression. A long function
//! that declared all its probes at the top would take quadratic time. So probes are declared in
//! groups, just before the code that uses them. One more probe carries each group's types, and may
//! be a member of a group further out.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::Ident;

/// So many probes are worth a group.
pub const GROUP_SIZE: usize = 24;

#[derive(Default)]
pub struct Probes {
    count: usize,
    /// Those that are in no group, in order.
    loose: Vec<Ident>,
    /// The declaration of each group's members.
    groups: Vec<TokenStream>,
}

impl Probes {
    /// A new probe. Errors about its type point at `span`.
    pub fn add(&mut self, span: Span) -> Ident {
        let name = format_ident!("__probe{}", self.count, span = span);
        self.loose.push(name.clone());
        self.count += 1;
        name
    }

    /// A position from which [`Self::group`] can take the probes that follow.
    pub fn position(&self) -> usize {
        self.loose.len()
    }

    /// Makes a group of the probes since `position`, if there are `least` of them. Returns the
    /// statements that declare them.
    pub fn group(&mut self, position: usize, least: usize) -> Option<TokenStream> {
        if self.loose.len() - position < least {
            return None;
        }
        let members: Vec<_> = self.loose.drain(position..).collect();
        let group = self.add(Span::call_site());
        let declaration = quote!(let (#(#members,)*) = unsafe { __rt::members(#group) };);
        self.groups.push(declaration.clone());
        Some(declaration)
    }

    /// The statements that come before the witness.
    pub fn before(&self) -> TokenStream {
        let names = &self.loose;
        quote!(#(let #names = __rt::probe();)*)
    }

    /// The statements that bring the groups' members into scope again after it.
    pub fn after(&self) -> TokenStream {
        self.groups.iter().rev().cloned().collect()
    }
}
