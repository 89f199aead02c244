//! The finder as a library, and `trackfind` as a user runs it.

mod files;
mod finder;
mod navigator;
mod program;

use vicugna::BackendKind;
use vicugna_testing::{Compiler, Program, Target, on_device, test};

fn main() {
    let mut tests = files::tests();
    tests.extend([
        test("navigator/sensors", navigator::finds_every_sensor_that_a_line_crosses),
        test("finder/order", finder::order_and_numbering_do_not_matter),
        test("finder/maps", finder::maps_of_a_uniform_field_give_its_tracks),
        test("finder/overflow", finder::grows_or_fails),
        test("program/simulation", program::simulation),
        test("program/acts", program::acts),
        test("program/trackml", program::trackml),
    ]);
    for target in Target::all() {
        tests.push(test(
            format!("{target}/agrees-with-serial"),
            move || on_device!(target, device => finder::agrees_with_serial(device)),
        ));
        if target.kind != BackendKind::Checked {
            let program = Program { name: "trackfind", target };
            tests.push(test(format!("{target}/acts"), move || program::agrees_on_acts(program)));
        }
    }
    // These kernels take long to compile and use no warps, so one of AMD's GPUs serves for all.
    let mut compilers = Compiler::all();
    compilers.dedup_by_key(|compiler| std::mem::discriminant(compiler));
    for compiler in compilers {
        tests.push(test(compiler.to_string(), move || finder::compiles(compiler)));
    }
    vicugna_testing::run(tests)
}
