//! Finds tracks and vertices in a whole detector.

fn main() -> std::process::ExitCode {
    vicugna_finding::app::main()
}
