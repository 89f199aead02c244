//! Cases for the kernel language: it means what Rust says.

mod arithmetic;
mod branches;
mod captures;
mod control;
mod data;
mod failures;
mod functions;
mod numbers;
mod rounding;

cases! {
    arithmetic::{negative_remainder, shifts, saturating_casts, wrapping_arithmetic, chained_casts, special_floats, saturating_words, parity_products, quotients_and_ranges, float_methods},
    numbers::{half_precision, complex_numbers},
    control::{short_circuit, if_value, labelled_exits, long_loop, patterns, for_loops, options, evaluation_order},
    branches::{float_patterns, long_chains, clamp_and_compare, constant_zeros, large_roundings, swapped_bytes},
    captures::{consuming_closures},
    data::{local_arrays, large_arrays, constant_tables, struct_elements, struct_arguments, enums},
    functions::{by_value_argument, references, methods_and_traits, operators, closures, macro_hygiene},
    failures::{assert_at_run_time, panic_messages, division_by_zero, failure_at_barrier},
    rounding::{exact_arithmetic, extreme_floats, subnormal_floats},
}
