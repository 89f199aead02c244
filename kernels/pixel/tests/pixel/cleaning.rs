//! Tracks that have hits in common.

use std::fs;

use anyhow::{Result, ensure};
use vicugna::{Backend, Device};
use vicugna_pixel::Setup;
use vicugna_pixel::cuts::Cuts;
use vicugna_pixel::events::Event;
use vicugna_pixel::raw::wide_word;

use crate::chain::reconstruct;
use crate::program::SERIAL;
use crate::tables::{RADII, Toy};

/// A straight track and two bent ones leave the beam through the same innermost pixel.
pub fn merged_hits_are_shared<B: Backend>(device: &Device<B>) -> Result<()> {
    let hits = |bend: f32| {
        (0..4).map(move |layer| {
            let row = 168.0 + bend * RADII[layer] * (RADII[layer] - RADII[0]) / 200.0;
            wide_word(layer as u32, [row.round() as u32, 640], 99)
        })
    };
    let words = [0.0, 1.0, -1.0].into_iter().flat_map(hits).map(|(fed, word)| (fed, word, 0));
    let event = Event::pack(words.collect());
    let detector = Toy::new()?.setup.detector().clone();
    let tracks = |shared_tip| -> Result<Vec<Vec<u32>>> {
        let mut cuts = Cuts::trackml();
        cuts.selection.shared_tip = shared_tip;
        let found = reconstruct((device, device), &Setup::new(detector.clone(), cuts)?, &event)?;
        Ok(found.tracks.iter().map(|(track, _)| track.words().to_vec()).collect())
    };
    ensure!(tracks(0.0)?.len() == 1);
    let shared = tracks(0.03)?;
    ensure!(shared == [[0, 1, 2, 3], [0, 5, 6, 7], [0, 9, 10, 11]], "{shared:?}");
    Ok(())
}

pub fn contested_triplets_are_mostly_fakes() -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("all.json"), r#"{"selection": {"contested_tip": 1}}"#)?;
    let rates = |flags: &str| -> Result<[f64; 2]> {
        let flags = format!("--triplets --validation --maxEvents 2 {flags}");
        let report = SERIAL.report(folder.path(), &flags)?;
        let rate = |key| report["validation"][key].as_f64().unwrap_or(f64::NAN);
        Ok([rate("efficiency"), rate("fake_rate")])
    };
    let [efficiency, fakes] = rates("")?;
    let [best_efficiency, all_fakes] = rates("--cuts all.json")?;
    ensure!(efficiency > best_efficiency - 0.005, "{efficiency} for {best_efficiency}");
    ensure!(fakes < 0.85 * all_fakes, "{fakes} for {all_fakes}");
    Ok(())
}
