//! Folders with a `detectors.csv`, and files named like `event000021000-hits.csv`.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::trackml::DataError;

/// Events have at most nine digits.
pub const MAX_ID: u64 = 1_000_000_000;

/// The files of an event, by the part that each holds.
pub type Parts = HashMap<&'static str, PathBuf>;

/// The event and the part that a file holds.
fn parse_name(name: &str, parts: &[&'static str]) -> Option<(u64, &'static str)> {
    let name = name.strip_suffix(".gz").unwrap_or(name);
    let name = name.strip_suffix(".csv").unwrap_or(name);
    let (id, part) = name.strip_prefix("event")?.split_once('-')?;
    let id = id.parse().ok().filter(|id| *id < MAX_ID)?;
    Some((id, parts.iter().copied().find(|known| *known == part)?))
}

/// The files that hold any of the `parts`, by the id of their event.
pub fn list_events(path: &Path, parts: &[&'static str]) -> Result<BTreeMap<u64, Parts>, DataError> {
    let listed =
        path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> =
        listed.map_err(|cause| DataError::List { path: path.into(), cause })?;
    files.sort();
    let mut events = BTreeMap::<u64, Parts>::new();
    for file in files {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let Some((id, part)) = parse_name(&name, parts) else { continue };
        // A file that was unpacked beside its archive comes first, and is the one used.
        let first = events.entry(id).or_default().entry(part).or_insert(file.clone());
        if *first != file && *first != file.with_extension("") {
            return Err(DataError::Twice(first.clone(), file));
        }
    }
    Ok(events)
}

/// A folder's table of modules, plain or gzipped.
pub fn detector_file(folder: &Path) -> PathBuf {
    let plain = folder.join("detectors.csv");
    let packed = folder.join("detectors.csv.gz");
    if plain.exists() || !packed.exists() { plain } else { packed }
}
