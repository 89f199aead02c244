//! The file of `--cuts`.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use vicugna_testing::{Trial, test};

use crate::program::SERIAL;
use crate::tables::Toy;

pub fn tests() -> Vec<Trial> {
    vec![
        test("cuts/partial", partial),
        test("cuts/unphysical", unphysical),
        test("cuts/malformed", malformed),
    ]
}

/// The cuts that `pixeltrack` uses with these flags.
fn cuts_with(folder: &Path, flags: &str) -> Result<Value> {
    Ok(serde_json::from_str(&SERIAL.printed(folder, &format!("{flags} --printCuts"))?)?)
}

/// A folder of TrackML files, whose small detector is quick to set up.
fn toy() -> Result<Toy> {
    let toy = Toy::new()?;
    toy.write_event(1)?;
    Ok(toy)
}

fn refused(folder: &Path, text: &str, parts: &[&str]) -> Result<()> {
    fs::write(folder.join("cuts.json"), text)?;
    SERIAL.refuses(folder, "--data . --cuts cuts.json", &[parts, &["cuts.json"]].concat())
}

/// One cut changes, and each detector keeps the rest of its own.
fn partial() -> Result<()> {
    let toy = toy()?;
    let folder = toy.folder.path();
    let text = r#"{"selection": {"zip": 5}}"#;
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (detector, content) in [("", Vec::from(text)), ("--data .", utf16)] {
        fs::write(folder.join("cuts.json"), content)?;
        let mut expected = cuts_with(folder, detector)?;
        expected["selection"]["zip"] = json!(5.0);
        ensure!(cuts_with(folder, &format!("{detector} --cuts cuts.json"))? == expected);
    }
    Ok(())
}

/// Every number is refused when negative, unless it is a position or a coefficient.
fn unphysical() -> Result<()> {
    let toy = toy()?;
    let folder = toy.folder.path();
    let mut own = cuts_with(folder, "--data .")?;
    own["pairs"] = json!([own["pairs"][0]]);
    let may_be_negative = ["pairs[0].z", "pattern.size", "selection.chi2"];
    for (section, cuts) in own.as_object().into_iter().flatten() {
        let (cuts, pointer, prefix) = match cuts.is_array() {
            true => (&cuts[0], format!("/{section}/0"), format!("{section}[0]")),
            false => (cuts, format!("/{section}"), section.clone()),
        };
        for (name, value) in cuts.as_object().into_iter().flatten() {
            let key = format!("{prefix}.{name}");
            if may_be_negative.contains(&key.as_str()) {
                continue;
            }
            let mut changed = own.clone();
            let negative = if value.is_array() { json!([value[0], -1]) } else { json!(-1) };
            changed.pointer_mut(&pointer).expect("it is in the cuts")[name] = negative;
            refused(folder, &changed.to_string(), &["line 1", &key, "-1"])?;
        }
    }

    own["pairs"][0]["z"] = json!([5, -5]);
    refused(folder, &own.to_string(), &["`pairs[0].z`"])?;
    for (text, part) in [
        (
            "{\"material\": {\n\"share\": 0.5,\n\"per_cm\": -1\n}}",
            "line 3: `material.per_cm` is -1",
        ),
        (r#"{"material": {"per_module": 1e39}}"#, "`material.per_module`"),
        (r#"{"pattern": {"fishbone": 2}}"#, "`pattern.fishbone`"),
        (r#"{"pattern": {"size": [0, -1]}}"#, "`pattern.size[1]`"),
        (r#"{"selection": {"chi2": [-1, 0, 0, 0]}}"#, "`selection.chi2`"),
    ] {
        refused(folder, text, &[part])?;
    }
    Ok(())
}

fn malformed() -> Result<()> {
    let toy = toy()?;
    for (text, parts) in [
        ("{\"selection\":\n{\"zipp\": 5}}", ["line 2", "unknown field `zipp`"]),
        ("{\"selection\": {\"zip\": 5,\n\"zip\": 6}}", ["line 2", "`selection.zip` appears"]),
        ("{\"selection\":\n{\"zip\": null}}", ["line 2", "selection.zip"]),
        ("{\"selection\":\n{\"tip\": [1]}}", ["line 2", "selection.tip"]),
        ("{\"pairs\": [\n{\"layers\": [0, 1]}]}", ["line 2: pairs[0]", "missing field `phi`"]),
        ("{\"selection\":\n{\"zip\": 5,}}", ["line 2", "trailing comma"]),
    ] {
        refused(toy.folder.path(), text, &parts)?;
    }
    Ok(())
}
