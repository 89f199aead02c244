//! Fits tracks through cylinders.

fn main() -> std::process::ExitCode {
    vicugna_fit::app::main::<vicugna_fit::Cylinders>()
}
