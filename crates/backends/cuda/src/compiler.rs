//! From CUDA C++ to code that the driver loads.

use std::ffi::CString;

use vicugna_runtime::{DiskCache, Error};

use crate::nvrtc::{Nvrtc, Output};

/// Compiles for one compute capability, such as 90 for 9.0.
pub struct Compiler {
    pub nvrtc: &'static Nvrtc,
    pub capability: i32,
}

impl Compiler {
    /// Gives machine code, or PTX for the driver to finish if the GPU is newer than NVRTC.
    pub fn compile(&self, source: &str, name: &str) -> Result<Vec<u8>, Error> {
        let refused = |log: String| Error::Compile { kernel: name.to_owned(), log };
        let text = |text: &str| CString::new(text).map_err(|error| refused(error.to_string()));

        let known = self.nvrtc.capabilities.iter().copied();
        let (target, output) = match known.filter(|known| *known <= self.capability).max() {
            Some(older) if older < self.capability => (format!("compute_{older}"), Output::Ptx),
            _ => (format!("sm_{}", self.capability), Output::Cubin),
        };
        let architecture = format!("--gpu-architecture={target}");
        let options = flags(source).chain([&*architecture]).map(text);
        let options = options.collect::<Result<Vec<_>, _>>()?;
        let options: Vec<_> = options.iter().map(CString::as_c_str).collect();

        let file = text(&format!("{name}.cu"))?;
        let compiled = self.nvrtc.compile(&text(source)?, &file, &options, output)?;
        compiled.map_err(|log| refused(format!("for {target}, {log}")))
    }

    /// [`Self::compile`], unless this or another process has stored the result.
    pub fn compile_cached(&self, source: &str, name: &str) -> Result<Vec<u8>, Error> {
        let Self { nvrtc: Nvrtc { major, minor, .. }, capability } = self;
        let flags: Vec<_> = flags(source).collect();
        let key = format!("NVRTC {major}.{minor} sm_{capability} {flags:?} {name:?}\n{source}");
        DiskCache::of_user().get_or_make(&key, || self.compile(source, name))
    }
}

fn flags(source: &str) -> impl Iterator<Item = &str> {
    let is_fast = vicugna_codegen::cpp::wants_fast_math(source);
    let is_exact = vicugna_codegen::cpp::forbids_contraction(source);
    ["--std=c++17", "--disable-warnings", "--generate-line-info"]
        .into_iter()
        .chain(is_fast.then_some("--use_fast_math"))
        .chain(is_exact.then_some("--fmad=false"))
}
