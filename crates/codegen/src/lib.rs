//! Writers, which turn a validated module into source code for a device compiler.
#![forbid(unsafe_code)]

pub mod cpp;
mod names;
mod ranges;
mod taint;
