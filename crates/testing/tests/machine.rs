//! One test for each backend and instruction set, which is skipped if this machine lacks it. Other
//! tests leave those out.

use vicugna_testing::{Target, test};

fn main() {
    let is_there = |target: Target| test(target.to_string(), move || target.require());
    vicugna_testing::run(Target::wanted().into_iter().map(is_there).collect())
}
