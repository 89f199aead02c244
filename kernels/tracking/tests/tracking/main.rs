//! The library on the host and in a user's kernel, and the programs as a user runs them.

mod bad_input;
mod features;
mod files;
mod fitter;
mod helix;
mod in_kernel;
mod jacobians;
mod maps;
mod own_filter;
mod rkn;
mod statuses;
mod stepper;
mod strips;
mod telescope;
mod turned;

use vicugna::with_backend;
use vicugna_testing::{Compiler, Program, Target, test};

fn main() {
    let mut tests: Vec<_> = [
        stepper::tests(),
        features::tests(),
        jacobians::tests(),
        maps::tests(),
        own_filter::tests(),
        turned::tests(),
        strips::tests(),
        statuses::tests(),
        bad_input::tests(),
    ]
    .into_iter()
    .flatten()
    .collect();
    for target in Target::all() {
        tests.push(test(
            format!("{target}/own-kernel"),
            move || with_backend!(target.kind, B => in_kernel::agrees_with_host::<B>(target)),
        ));
        let mut add = |name, what: &str, body: fn(Program, &str) -> anyhow::Result<()>| {
            for precision in ["f32", "f64"] {
                let label = format!("{target}/{name}/{what}/{precision}");
                tests.push(test(label, move || body(Program { name, target }, precision)));
            }
        };
        add("rkn", "closes", rkn::closes);
        add("rkn", "own-tracks", rkn::own_tracks);
        add("rkn", "map", rkn::in_a_map);
        add("kalman-fit", "acts", fitter::pulls_on_reference_data);
        add("kalman-fit", "simulated", fitter::pulls_when_simulated);
        add("kalman-fit", "least-squares", fitter::equals_least_squares);
        add("kalman-fit", "strips", strips::in_a_file);
    }
    for compiler in Compiler::all() {
        tests.push(test(format!("{compiler}/rkn"), move || rkn::compiles(compiler)));
        tests.push(test(format!("{compiler}/kalman-fit"), move || {
            ["--precision f32", "--precision f64"].into_iter().try_for_each(|flags| {
                Program::serial("kalman-fit").emitted(compiler, flags).map(drop)
            })
        }));
    }
    vicugna_testing::run(tests)
}
