//! The suite, on every backend and instruction set.

use vicugna::with_backend;
use vicugna_conformance::{Verdict, cases};
use vicugna_testing::{Skip, Target, test};

fn main() {
    let mut tests = Vec::new();
    for target in Target::all() {
        with_backend!(target.kind, B => tests.extend(cases::<B>().into_iter().map(|case| {
            test(format!("{target}/{}", case.name), move || match case.run(&target.device()?) {
                Verdict::Passed => Ok(()),
                Verdict::Failed(why) => anyhow::bail!(why),
                Verdict::Unsupported(why) => Err(Skip(why).into()),
            })
        })));
    }
    vicugna_testing::run(tests)
}
