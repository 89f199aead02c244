//! Writes a batch of random programs to `$OUT_DIR/batch.rs`. The library's page lists the settings.
#![forbid(unsafe_code)]

mod chain;
mod enums;
mod expr;
mod flow;
mod idiom;
mod iterators;
mod number;
mod ownership;
mod program;
mod random;
mod references;
mod slices;
mod stmt;
mod types;

use std::path::Path;
use std::{env, fs, io};

/// Fewer kernels build faster, but NVIDIA's compiler for Vulkan takes minutes over ten programs.
const PROGRAMS_PER_KERNEL: usize = 2;

fn setting(name: &str, default: u64) -> u64 {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).map_or(default, |text| {
        text.parse().unwrap_or_else(|_| panic!("{name} is {text:?}; set it to a whole number"))
    })
}

fn kernel(index: usize, seeds: &[u64], size: u64) -> String {
    let (mut items, mut arms, mut programs) = (String::new(), String::new(), String::new());
    for (which, &seed) in seeds.iter().enumerate() {
        let source = program::generate(seed, size as i32);
        items += &source;
        arms += &format!("{which} => program_{seed}(input, views),\n");
        programs +=
            &format!("Program {{ seed: {seed}, native: program_{seed}, source: {source:?} }},\n");
    }
    format!(
        "mod kernel_{index} {{
use super::*;
{items}
#[kernel]
fn run<A: Acc>(acc: &A, which: usize, views: Views, x: View<Input>, mut y: ViewMut<Output>) {{
for i in acc.elements(y.len()) {{
let input = x[i];
y[i] = match which {{
{arms}_ => [0; 2],
}};
}}
}}
pub const KERNEL: Kernel = Kernel {{
programs: &[{programs}],
trace: run::trace,
launch: |which, buffers, x, y| run::task(which, buffers.as_argument(), x, y),
}};
}}
"
    )
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=generator");
    let first = setting("VICUGNA_FUZZ_SEED", 0);
    let count = setting("VICUGNA_FUZZ_COUNT", 10);
    let size = setting("VICUGNA_FUZZ_SIZE", 60);
    let seeds: Vec<_> = (0..count).map(|offset| first.wrapping_add(offset)).collect();
    let (mut text, mut names) = (String::new(), String::new());
    for (index, seeds) in seeds.chunks(PROGRAMS_PER_KERNEL).enumerate() {
        text += &kernel(index, seeds, size);
        names += &format!("kernel_{index}::KERNEL, ");
    }
    text += &format!("pub const KERNELS: &[Kernel] = &[{names}];\n");
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("batch.rs"), text)
}
