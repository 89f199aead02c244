//! Fits and smooths tracks through a telescope.

fn main() -> std::process::ExitCode {
    vicugna_tracking::app::telescope::main()
}
