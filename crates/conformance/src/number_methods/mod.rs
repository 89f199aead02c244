//! Cases for core's methods of integers and floats, which give on a device what they give on the host.

#[macro_use]
mod table;
mod failures;
mod floats;
mod integers;

cases! {
    integers::{integer_methods, signed_methods, unsigned_methods, ascii_methods, integer_roots},
    floats::{float_representations, constant_powers},
    failures::{failing_methods},
}
