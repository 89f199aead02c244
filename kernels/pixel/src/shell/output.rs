//! The tables of results.

use std::path::Path;

use anyhow::Context;
use serde::{Deserialize, Serialize};
use vicugna_app::create_output;
use vicugna_table::{Error, Writer, is_standard_output};

use crate::Vertex;

const HITS: [&str; 3] = ["event_id", "hit_id", "track_id"];
const VERTICES: [&str; 7] =
    ["event_id", "vertex_id", "z", "sigma_z", "chi2", "n_tracks", "sum_pt2"];

/// A track, as it is written.
#[derive(Clone, Deserialize, Serialize)]
pub struct Row {
    /// Its columns after the two ids.
    pub numbers: Vec<f32>,
    /// The ids of its hits, from the inside out.
    pub hit_ids: Vec<i64>,
}

/// What is written of an event.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Rows {
    /// The tracks.
    pub tracks: Vec<Row>,
    /// The vertices.
    pub vertices: Vec<Vertex>,
}

/// The tables that `--output` asks for. They replace older ones only when they are complete.
pub struct Output {
    tracks: Option<Writer>,
    hits: Option<Writer>,
    vertices: Option<Writer>,
}

/// Whether `--output` names a folder for all tables, and not one table for the tracks.
pub fn is_folder(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let is_table = name.ends_with(".csv") || name.ends_with(".gz");
    !is_standard_output(path) && (path.is_dir() || !is_table)
}

impl Output {
    /// `columns` names the numbers of a [`Row`].
    pub fn create(path: &Path, columns: &[&str]) -> anyhow::Result<Self> {
        let of_tracks = [&["event_id", "track_id"], columns].concat();
        let table = |path: &Path, columns: &[&str]| create_output(Some(path), columns, &[]);
        if !is_folder(path) {
            return Ok(Self { tracks: table(path, &of_tracks)?, hits: None, vertices: None });
        }
        std::fs::create_dir_all(path)
            .with_context(|| format!("cannot make the folder {}", path.display()))?;
        Ok(Self {
            tracks: table(&path.join("tracks.csv"), &of_tracks)?,
            hits: table(&path.join("track-hits.csv"), &HITS)?,
            vertices: table(&path.join("vertices.csv"), &VERTICES)?,
        })
    }

    /// Appends an event.
    pub fn write(&mut self, event: u64, rows: &Rows) -> Result<(), Error> {
        if let Some(table) = &mut self.tracks {
            write_tracks(table, event, rows)?;
        }
        if let Some(table) = &mut self.hits {
            write_hits(table, event, rows)?;
        }
        if let Some(table) = &mut self.vertices {
            write_vertices(table, event, rows)?;
        }
        Ok(())
    }

    /// Completes the files.
    pub fn finish(self) -> Result<(), Error> {
        [self.tracks, self.hits, self.vertices].into_iter().flatten().try_for_each(Writer::finish)
    }
}

fn write_tracks(table: &mut Writer, event: u64, rows: &Rows) -> Result<(), Error> {
    for (id, track) in rows.tracks.iter().enumerate() {
        table.field(event)?;
        table.field(id)?;
        track.numbers.iter().try_for_each(|number| table.field(number))?;
        table.end_row()?;
    }
    Ok(())
}

fn write_hits(table: &mut Writer, event: u64, rows: &Rows) -> Result<(), Error> {
    for (id, track) in rows.tracks.iter().enumerate() {
        for hit in &track.hit_ids {
            table.field(event)?;
            table.field(hit)?;
            table.field(id)?;
            table.end_row()?;
        }
    }
    Ok(())
}

fn write_vertices(table: &mut Writer, event: u64, rows: &Rows) -> Result<(), Error> {
    for (id, vertex) in rows.vertices.iter().enumerate() {
        table.field(event)?;
        table.field(id)?;
        let numbers = [vertex.z, vertex.error, vertex.chi2, vertex.tracks as f32, vertex.pt2];
        numbers.iter().try_for_each(|number| table.field(number))?;
        table.end_row()?;
    }
    Ok(())
}
