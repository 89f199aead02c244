//! The `p2z` and `p2r` programs, as a user runs them.

mod bad_input;
mod edges;
mod program;
mod reference;
mod simulated;

use vicugna_fit::{Cylinders, Disks, Geometry};
use vicugna_testing::{Target, compile_with_nvrtc, test};

use program::Program;

fn main() {
    let mut tests = vec![
        test("nvrtc/p2z", || {
            [Disks::trace::<f32>()?, Disks::trace::<f64>()?].iter().try_for_each(compile_with_nvrtc)
        }),
        test("nvrtc/p2r", || {
            [Cylinders::trace::<f32>()?, Cylinders::trace::<f64>()?]
                .iter()
                .try_for_each(compile_with_nvrtc)
        }),
    ];
    tests.extend(bad_input::tests());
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
