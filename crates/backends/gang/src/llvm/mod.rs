//! The LLVM library: where it is, and how it turns text into machine code.

mod api;
mod compile;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::{env, fs};

use api::Api;

/// The versions that are sought by name. A later one serves too, if it is named or in the toolchain.
const VERSIONS: RangeInclusive<u32> = 17..=26;

/// Why there are no gangs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LlvmError {
    /// No library was found.
    #[error("LLVM 17 or later was not found; install libLLVM, or name its file in VICUGNA_LLVM")]
    NotFound,
    /// The user wants none.
    #[error("VICUGNA_LLVM is `off`")]
    Off,
    /// The one that the user named cannot be used.
    #[error("VICUGNA_LLVM names {path:?}, but {reason}")]
    #[expect(missing_docs, reason = "as in the message")]
    Unusable { path: PathBuf, reason: String },
    /// It refused generated code.
    #[error("LLVM failed: {0}")]
    Failed(String),
}

/// The library, which stays loaded for the rest of the process.
pub struct Llvm {
    api: Api,
    path: PathBuf,
    version: [u32; 3],
    /// Made for the first kernel. Its lock lets one thread compile at a time.
    linker: Mutex<Option<compile::Linker>>,
}

static LLVM: OnceLock<Result<Llvm, LlvmError>> = OnceLock::new();

impl Llvm {
    /// Loads the library once: the file in `VICUGNA_LLVM`, or else that of the toolchain which built the
    /// program, or else one on the loader's path.
    pub fn get() -> Result<&'static Self, LlvmError> {
        LLVM.get_or_init(Self::find).as_ref().map_err(LlvmError::clone)
    }

    /// Whether [`Self::get`] would return at once.
    pub fn has_been_sought() -> bool {
        LLVM.get().is_some()
    }

    /// The file, as it was given to the loader.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The version, such as `22.1.0`.
    pub fn version(&self) -> String {
        self.version.map(|number| number.to_string()).join(".")
    }

    fn find() -> Result<Self, LlvmError> {
        match env::var_os("VICUGNA_LLVM").filter(|value| !value.is_empty()) {
            Some(value) if value == "off" => Err(LlvmError::Off),
            Some(path) => Self::open(path.as_ref())
                .map_err(|reason| LlvmError::Unusable { path: path.into(), reason }),
            None => in_toolchain()
                .chain(on_loader_path())
                .find_map(|path| Self::open(&path).ok())
                .ok_or(LlvmError::NotFound),
        }
    }

    fn open(path: &Path) -> Result<Self, String> {
        let api = Api::load(path)?;
        let version = api.version();
        if version[0] < *VERSIONS.start() {
            return Err(format!(
                "its version is {}, and {} is the oldest that serves",
                version[0],
                VERSIONS.start()
            ));
        }
        api.initialise_target();
        Ok(Self { api, path: path.to_owned(), version, linker: Mutex::new(None) })
    }
}

fn in_toolchain() -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(Path::new(env!("VICUGNA_SYSROOT")).join("lib"))
        .into_iter()
        .flatten()
        .flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("libLLVM"))
        .map(|entry| entry.path())
}

/// The names that distributions give the library, the newest first.
fn on_loader_path() -> impl Iterator<Item = PathBuf> {
    let names = |version| {
        [
            format!("libLLVM.so.{version}.1"),
            format!("libLLVM-{version}.so.1"),
            format!("libLLVM-{version}{DLL_SUFFIX}"),
        ]
    };
    let without_version = [format!("{DLL_PREFIX}LLVM{DLL_SUFFIX}"), format!("LLVM-C{DLL_SUFFIX}")];
    VERSIONS.rev().flat_map(names).chain(without_version).map(PathBuf::from)
}
