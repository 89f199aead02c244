//! The `p2z` and `p2r` programs, as a user runs them.

mod bad_input;
mod edges;
mod emitted;
mod files;
mod reference;
mod simulated;
mod streams;

use vicugna_testing::{Compiler, Program, Target, test};

fn main() {
    let mut tests = bad_input::tests();
    tests.extend(streams::tests());
    for compiler in Compiler::all() {
        for name in ["p2z", "p2r"] {
            tests.push(test(format!("{compiler}/{name}"), move || {
                emitted::compiles(name, compiler)
            }));
        }
    }
    for target in Target::all() {
        for name in ["p2z", "p2r"] {
            let program = Program { name, target };
            let mut add = |what: &str, body: fn(Program) -> anyhow::Result<()>| {
                tests.push(test(format!("{target}/{name}/{what}"), move || body(program)));
            };
            add("reference", reference::matches_expected);
            add("default-sample", simulated::default_sample);
            add("any-field", simulated::any_field);
            add("any-count", simulated::any_count);
            add("straight-at-pi", edges::straight_at_pi);
            add("no-hits", edges::no_hits);
            add("no-tracks", edges::no_tracks);
        }
    }
    vicugna_testing::run(tests)
}
