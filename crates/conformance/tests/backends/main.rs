//! The suite, on every backend and instruction set.

mod allocator;
mod compilers;
mod forms;
mod lesser;
mod native;
mod printing;
mod sanitizer;

use vicugna::with_backend;
use vicugna_conformance::{Verdict, cases};
use vicugna_testing::{Compiler, Skip, Target, test};

fn main() -> anyhow::Result<()> {
    if let Ok(backend) = std::env::var(printing::CHILD) {
        return printing::child(backend.parse()?);
    }
    let mut tests = sanitizer::tests();
    tests.extend(allocator::tests());
    let targets = Target::all();
    tests.extend(lesser::tests(&targets));
    tests.push(test("rayon/native-calls", native::run_in_order));
    for compiler in Compiler::for_the_suite() {
        tests.push(test(format!("{compiler}/suite"), move || compilers::compile_suite(compiler)));
    }
    tests.extend(forms::tests());
    for &target in &targets {
        tests.push(test(format!("{target}/printing"), move || printing::prints_as_rust(target)));
    }
    for target in targets.into_iter().chain(Target::in_gangs()) {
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
