//! The tables of results.

use std::path::Path;

use anyhow::Context;
use vicugna_table::{Error, Writer};

use super::summary::Summary;

/// They replace older ones only when they are complete.
pub struct Output {
    tracks: Writer,
    hits: Writer,
    vertices: Writer,
}

impl Output {
    pub fn create(folder: &Path) -> anyhow::Result<Self> {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot make the folder {}", folder.display()))?;
        let table = |name: &str, columns: &str| {
            Writer::create(&folder.join(name), &columns.split(',').collect::<Vec<_>>())
        };
        Ok(Self {
            tracks: table("tracks.csv", "event_id,track_id,q,pt,eta,phi,tip,zip,chi2,vertex_id")?,
            hits: table("track-hits.csv", "event_id,hit_id,track_id")?,
            vertices: table("vertices.csv", "event_id,vertex_id,z,sigma_z,chi2,n_tracks,sum_pt2")?,
        })
    }

    pub fn write(&mut self, event: u64, summary: &Summary) -> Result<(), Error> {
        for (id, track) in summary.tracks.iter().enumerate() {
            self.tracks.field(event)?;
            self.tracks.field(id)?;
            track.numbers.iter().try_for_each(|number| self.tracks.field(number))?;
            self.tracks.field(track.vertex.map_or(-1, |vertex| vertex as i64))?;
            self.tracks.end_row()?;
            for hit in &track.hit_ids {
                self.hits.field(event)?;
                self.hits.field(hit)?;
                self.hits.field(id)?;
                self.hits.end_row()?;
            }
        }
        for (id, vertex) in summary.vertices.iter().enumerate() {
            self.vertices.field(event)?;
            self.vertices.field(id)?;
            let numbers = [vertex.z, vertex.error, vertex.chi2, vertex.tracks as f32, vertex.pt2];
            numbers.iter().try_for_each(|number| self.vertices.field(number))?;
            self.vertices.end_row()?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<(), Error> {
        [self.tracks, self.hits, self.vertices].into_iter().try_for_each(Writer::finish)
    }
}
