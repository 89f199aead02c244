//! The places where NVRTC may be installed.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The variable that names the only file to try.
pub const CHOSEN: &str = "VICUGNA_NVRTC";

const FILES: [&str; 2] = if cfg!(windows) {
    ["nvrtc64_130_0.dll", "nvrtc64_120_0.dll"]
} else {
    ["libnvrtc.so.13", "libnvrtc.so.12"]
};

/// Patterns for the folders that can hold NVRTC, below a toolkit or an environment of Python or conda.
const FOLDERS: &[&str] = if cfg!(windows) {
    &[
        "bin",
        "bin/x64",
        "Library/bin",
        "Library/bin/x64",
        "Lib/site-packages/nvidia/cu13/bin/*",
        "Lib/site-packages/nvidia/cuda_nvrtc/bin",
    ]
} else {
    &["lib64", "lib", "lib*/python3*/*-packages/nvidia/cu*/lib"]
};

/// The files to try first, in order of preference: those that the user or the system has set up.
/// One without a folder is left to the system's loader.
pub fn configured() -> Vec<PathBuf> {
    if let Some(file) = variable(CHOSEN) {
        return vec![file.into()];
    }
    let loader_path = folders_in(if cfg!(windows) { "PATH" } else { "LD_LIBRARY_PATH" });
    let toolkits = ["CUDA_PATH", "CUDA_HOME"].into_iter().filter_map(variable).map(PathBuf::from);

    let mut files: Vec<_> = loader_path.iter().flat_map(|folder| files_in(folder)).collect();
    files.extend(toolkits.flat_map(|toolkit| files_below(&toolkit)));
    files.extend(FILES.map(PathBuf::from));
    files
}

/// The files to try next. Finding them reads many folders, which is slow on a network's file system.
pub fn in_environments() -> Vec<PathBuf> {
    if variable(CHOSEN).is_some() {
        return Vec::new();
    }
    environments().iter().flat_map(|environment| files_below(environment)).collect()
}

/// Whether nothing shows that the file exists, as it is only a name that is left to the loader.
pub fn is_guess(file: &Path) -> bool {
    file.is_relative() && variable(CHOSEN).is_none()
}

/// The environments that the process runs in, and then the usual places of pip and of toolkits.
fn environments() -> Vec<PathBuf> {
    // A Python that is started by its path, as in a notebook, has no active environment.
    let program = env::args_os().next().and_then(|name| std::path::absolute(name).ok());
    let program_folder = program.as_deref().and_then(Path::parent);
    let mut all = Vec::from_iter(program_folder.and_then(installation_with_programs_in));

    let active = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(variable);
    all.extend(active.map(PathBuf::from));
    let program_folders = folders_in("PATH");
    all.extend(program_folders.iter().filter_map(|folder| installation_with_programs_in(folder)));

    if cfg!(unix) {
        all.extend(variable("HOME").map(|home| Path::new(&home).join(".local")));
        all.extend(matches("/usr/local/cuda*"));
        all.push("/opt/cuda".into());
    }
    all
}

fn installation_with_programs_in(folder: &Path) -> Option<PathBuf> {
    let has_programs = folder.ends_with("bin") || folder.ends_with("Scripts");
    folder.parent().filter(|_| has_programs).map(Path::to_owned)
}

fn files_below(root: &Path) -> Vec<PathBuf> {
    let root = glob::Pattern::escape(&root.to_string_lossy());
    let folders = FOLDERS.iter().flat_map(|folder| matches(&format!("{root}/{folder}")));
    folders.flat_map(|folder| files_in(&folder)).collect()
}

/// Links are followed, so that a file with several paths is recognised.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    FILES.iter().filter_map(|file| folder.join(file).canonicalize().ok()).collect()
}

fn matches(pattern: &str) -> Vec<PathBuf> {
    glob::glob(pattern).into_iter().flatten().flatten().collect()
}

/// The absolute paths in a variable such as `PATH`.
fn folders_in(name: &str) -> Vec<PathBuf> {
    let list = variable(name).unwrap_or_default();
    env::split_paths(&list).filter(|folder| folder.is_absolute()).collect()
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}
