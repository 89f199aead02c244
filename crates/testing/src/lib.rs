//! A test harness that knows about backends, and reports what a machine lacks as a skip.

mod compiler;
mod gangs;
mod program;
mod recording;
mod target;

use std::fmt;
use std::path::PathBuf;

pub use compiler::Compiler;
pub use gangs::only_gangs;
pub use libtest_mimic::Trial;
use libtest_mimic::{Arguments, Completion};
pub use program::Program;
pub use recording::record;
pub use target::Target;

/// The error that makes a test a skip.
#[derive(Debug)]
pub struct Skip(pub String);

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Skip {}

/// A test. It is skipped if it ends with a [`Skip`].
pub fn test(
    name: impl Into<String>,
    body: impl FnOnce() -> anyhow::Result<()> + Send + 'static,
) -> Trial {
    Trial::ignorable_test(name, || match body().map_err(anyhow::Error::downcast::<Skip>) {
        Ok(()) => Ok(Completion::Completed),
        Err(Ok(skip)) => Ok(Completion::ignored_with(skip)),
        Err(Err(error)) => Err(format!("{error:#}").into()),
    })
}

/// Runs the tests that the command line chooses, and exits.
pub fn run(tests: Vec<Trial>) -> ! {
    libtest_mimic::run(&Arguments::from_args(), tests).exit()
}

/// A skip for a tool that `ci/test` installs, or a failure if `VICUGNA_REQUIRE_TOOLS` is set.
pub fn missing_tool(reason: impl fmt::Display) -> anyhow::Error {
    match std::env::var_os("VICUGNA_REQUIRE_TOOLS") {
        Some(_) => anyhow::anyhow!("{reason}"),
        None => Skip(reason.to_string()).into(),
    }
}

/// The folder of reference data.
pub fn reference_data() -> Result<PathBuf, Skip> {
    let folder = std::env::var_os("VICUGNA_REFERENCE_DATA").map(PathBuf::from);
    folder.ok_or_else(|| Skip("VICUGNA_REFERENCE_DATA is not set".to_owned()))
}

/// Whether `VICUGNA_TEST_FULL` asks for every instruction set and compiler, as `ci/test --full` does.
pub fn is_full() -> bool {
    std::env::var_os("VICUGNA_TEST_FULL").is_some()
}
