//! Reconstructs pixel tracks and vertices.

fn main() -> std::process::ExitCode {
    vicugna_pixel::app::main()
}
