//! What does not compile, with the message that the user sees.
//!
//! `TRYBUILD=overwrite cargo test -p vicugna --test diagnostics` updates the snapshots.

#[test]
#[cfg(debug_assertions)]
fn misuse_is_refused_with_the_fix() {
    trybuild::TestCases::new().compile_fail("tests/diagnostics/*.rs");
}
