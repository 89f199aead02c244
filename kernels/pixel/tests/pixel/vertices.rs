//! Vertices of made-up tracks.

use anyhow::{Result, ensure};
use vicugna::{Backend, Device};
use vicugna_pixel::Setup;
use vicugna_pixel::cuts::{Cuts, Vertexing};
use vicugna_pixel::events::Event;
use vicugna_pixel::raw::wide_word;

use crate::chain::reconstruct;
use crate::tables::{RADII, Toy};

/// Two groups of stiff tracks, 0.45 mm apart, make one tree if any tracks count as close. A lone
/// track makes no vertex.
pub fn close_vertices_are_split<B: Backend>(device: &Device<B>) -> Result<()> {
    let starts = [[600; 5], [608; 5]].concat().into_iter().chain([608, 900]);
    let hits = |(track, column): (usize, u32)| {
        let row = move |layer: usize| 168.0 + (track as f32 - 6.0) * RADII[layer] / 8.0;
        (0..4).map(move |layer| wide_word(layer as u32, [row(layer) as u32, column], 99))
    };
    let event =
        Event::pack(starts.enumerate().flat_map(hits).map(|(fed, word)| (fed, word, 0)).collect());
    let (detector, cuts) = (Toy::new()?.setup.detector().clone(), Cuts::trackml());
    let sizes = |split_chi2| -> Result<Vec<_>> {
        let vertexing = Vertexing { chi2: 1e9, outliers: [1e9; 2], split_chi2, ..cuts.vertexing };
        let found = reconstruct(
            (device, device),
            &Setup::new(detector.clone(), Cuts { vertexing, ..cuts.clone() })?,
            &event,
        )?;
        ensure!(
            found.tracks.len() == 12
                && found.tracks.iter().filter(|(_, vertex)| vertex.is_none()).count() == 1
        );
        let mut all: Vec<_> = found
            .vertices
            .iter()
            .map(|vertex| (vertex.tracks, vertex.z / 0.005625 + 639.5))
            .collect();
        all.sort_by_key(|(tracks, _)| *tracks);
        Ok(all.into_iter().map(|(tracks, column)| (tracks, column.round() as u32)).collect())
    };
    ensure!(sizes(9.0)? == [(5, 600), (6, 608)] && sizes(1e9)? == [(11, 604)]);
    Ok(())
}
