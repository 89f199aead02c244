//! What a path stands for: a standard stream, a gzipped file, or a link to another path.

use std::fs;
use std::path::{Path, PathBuf};

/// Linux's own limit on a chain of symbolic links.
const MAX_LINKS: usize = 40;

/// Whether `path` is `-`, `/dev/stdin` or another name for standard input.
pub fn is_standard_input(path: &Path) -> bool {
    is_dash(path) || descriptor(&follow_links(path)) == Some(Path::new("0"))
}

/// Whether `path` is `-`, `/dev/stdout` or another name for standard output.
pub fn is_standard_output(path: &Path) -> bool {
    is_dash(path) || descriptor(&follow_links(path)) == Some(Path::new("1"))
}

/// What a message calls the input at `path`.
pub fn input_name(path: &Path) -> &Path {
    if is_dash(path) { Path::new("standard input") } else { path }
}

/// What a message calls the output at `path`.
pub(crate) fn output_name(path: &Path) -> &Path {
    if is_dash(path) { Path::new("standard output") } else { path }
}

pub(crate) fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(crate) fn is_gzipped(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// The number of the open file descriptor that `path` names, if it names one.
pub(crate) fn descriptor(path: &Path) -> Option<&Path> {
    path.strip_prefix("/dev/fd").or_else(|_| path.strip_prefix("/proc/self/fd")).ok()
}

/// The file or file descriptor at the end of a chain of symbolic links.
///
/// `canonicalize` would fail on a link to a new file, and see through `/dev/stdout`.
pub(crate) fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(link) if descriptor(&path).is_none() => path = folder_of(&path).join(link),
            _ => break,
        }
    }
    path
}

/// The folder that holds the file at `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
