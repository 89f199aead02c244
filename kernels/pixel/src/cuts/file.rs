//! The JSON file of `--cuts`, which gives the cuts that differ from the detector's own.

use std::io;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use vicugna_table::{input_name, open_text};

use super::CutsError;
use super::json_keys;

/// The cuts `own` with the changes in the file, if they pass `check`.
pub fn read<C: Serialize + DeserializeOwned>(
    path: &Path,
    own: &C,
    check: impl Fn(&C) -> Result<(), CutsError>,
) -> Result<C> {
    let read = || apply(&io::read_to_string(open_text(path)?)?, own, check);
    read().with_context(|| format!("cannot use the cuts in {}", input_name(path).display()))
}

/// The cuts `own` with the changes in a JSON text.
pub fn apply<C: Serialize + DeserializeOwned>(
    text: &str,
    own: &C,
    check: impl Fn(&C) -> Result<(), CutsError>,
) -> Result<C> {
    let changes = serde_json::from_str(text)?;
    json_keys::refuse_repeats(text)?;
    let mut all = serde_json::to_value(own)?;
    merge(&mut all, changes);

    let placed = |key: &str, problem: String| match json_keys::line_of(key, text) {
        Some(line) => anyhow!("line {line}: {problem}"),
        None => anyhow!("{problem}; --printCuts shows the form"),
    };
    let cuts: C = serde_path_to_error::deserialize(all)
        .map_err(|error| placed(&error.path().to_string(), error.to_string()))?;
    check(&cuts).map_err(|error| placed(&error.key, error.to_string()))?;
    Ok(cuts)
}

/// Merges objects key by key. Any other value, such as a list, replaces the old one whole.
fn merge(value: &mut Value, changes: Value) {
    match (value, changes) {
        (Value::Object(object), Value::Object(changes)) => {
            for (key, change) in changes {
                merge(object.entry(key).or_insert(Value::Null), change);
            }
        }
        (value, change) => *value = change,
    }
}
