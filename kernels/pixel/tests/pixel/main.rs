//! The chain as a library, and `pixeltrack` as a user runs it.

mod bad_binaries;
mod bad_input;
mod chain;
mod cleaning;
mod clusters;
mod cuts;
mod patatrack;
mod program;
mod tables;
mod vertices;

use vicugna_testing::{Compiler, Program, Target, on_device, test};

fn main() {
    let mut tests = bad_input::tests();
    tests.extend(bad_binaries::tests());
    tests.extend(cuts::tests());
    tests.extend(patatrack::tests());
    tests.extend([
        test("program/contested-triplets", cleaning::contested_triplets_are_mostly_fakes),
        test("program/flags", program::flags),
        test("program/pictures", program::pictures),
        test("program/two-ranks", program::two_ranks),
        test("program/unjoined-ranks", program::unjoined_ranks),
        test("program/failing-rank", program::failing_rank),
    ]);
    for target in Target::all() {
        macro_rules! add {
            ($($module:ident::$name:ident),*) => {$(
                tests.push(test(format!("{target}/{}", stringify!($name)), move || {
                    on_device!(target, device => $module::$name(device))
                }));
            )*};
        }
        add!(chain::agrees_with_serial, chain::grows_or_fails, chain::counts_corrupt_words);
        add!(chain::accounts_for_every_damaged_word, cleaning::merged_hits_are_shared);
        add!(clusters::clusters_equal_a_flood_fill, vertices::close_vertices_are_split);
        let program = Program { name: "pixeltrack", target };
        tests.push(test(format!("{target}/trackml"), move || program::trackml(program)));
        tests.push(test(format!("{target}/cms"), move || program::cms(program)));
    }
    for compiler in Compiler::all() {
        tests.push(test(compiler.to_string(), move || chain::compiles(compiler)));
    }
    vicugna_testing::run(tests)
}
