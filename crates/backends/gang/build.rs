//! Notes where the toolchain that builds the program keeps its libraries, since LLVM is among them.

use std::env;
use std::process::Command;

fn main() {
    let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let output = Command::new(rustc).args(["--print", "sysroot"]).output();
    let sysroot = output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned());
    println!("cargo::rustc-env=VICUGNA_SYSROOT={}", sysroot.unwrap_or_default().trim());
    println!("cargo::rerun-if-changed=build.rs");
}
