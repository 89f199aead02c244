//! Cases for what a kernel takes, and for what a buffer holds.

mod composites;
mod enums;

cases! {
    composites::{arrays_of_views, arrays_of_written_views, optional_arguments, optional_collections, structs_of_views, arrays_of_structs_of_views, enums_with_fields_as_arguments},
    enums::{enum_arguments, enum_elements, enums_between_threads, enums_in_chains, invalid_zeros, inferred_arguments},
}
