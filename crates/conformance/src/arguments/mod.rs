//! Cases for what a kernel takes, and for what a buffer holds.

mod enums;

cases! {
    enums::{enum_arguments, enum_elements, enums_between_threads, enums_in_chains, invalid_zeros, inferred_arguments},
}
