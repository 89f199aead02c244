//! Cases for the kernel language: it means what Rust says.

mod arithmetic;
mod branches;
mod captures;
mod choices;
mod comparisons;
mod compilers;
mod control;
mod data;
mod enums;
mod failures;
mod functions;
mod guards;
mod iterators;
mod names;
mod numbers;
mod reports;
mod rounding;
mod samples;
mod slices;

cases! {
    arithmetic::{negative_remainder, shifts, saturating_casts, wrapping_arithmetic, chained_casts, special_floats, saturating_words, parity_products, quotients_and_ranges, float_methods},
    compilers::{disguised_saturation, low_halves},
    numbers::{half_precision, complex_numbers},
    control::{short_circuit, if_value, labelled_exits, long_loop, patterns, for_loops, options, evaluation_order},
    branches::{float_patterns, long_chains, clamp_and_compare, constant_zeros, large_roundings, swapped_bytes},
    captures::{consuming_closures},
    data::{local_arrays, large_arrays, constant_tables, struct_elements, struct_arguments, enums},
    functions::{by_value_argument, references, methods_and_traits, operators, closures, macro_hygiene},
    enums::{enums_with_fields, results, option_methods, derived_comparisons, rich_patterns},
    names::{renamed_variants, methods_named_as_math},
    comparisons::{comparison_methods},
    guards::{guards_of_inner_alternatives},
    slices::{slice_ranges, slice_patterns, slice_changes, slice_chunks, slice_searches, slice_sorts, views_as_slices, slice_failures},
    iterators::{adaptors, reversed_adaptors, consumers, partly_consumed, asked_after_the_end, ranges_at_their_limits, own_iterators, functions_as_values, barriers_in_chains},
    choices::{chosen_references, chosen_views, values_in_messages},
    reports::{failure_in_helper, element_of_failure, longest_message},
    failures::{assert_at_run_time, panic_messages, division_by_zero, failure_at_barrier},
    rounding::{exact_arithmetic, extreme_floats, subnormal_floats},
}
