//! Steps tracks through a field, and back.

fn main() -> std::process::ExitCode {
    vicugna_tracking::app::rkn::main()
}
