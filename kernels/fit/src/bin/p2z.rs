//! Fits tracks through disks.

fn main() -> std::process::ExitCode {
    vicugna_fit::app::main::<vicugna_fit::Disks>()
}
