//! The stages, as modules of a graph.

use std::future::ready;
use std::ops::AddAssign;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use vicugna::pipeline::{Cause, Graph, Host, Step, Token};
use vicugna::prelude::*;
use vicugna::{Device, List};

use crate::events::Event;
use crate::stages::digis::{Digis, Skipped};
use crate::stages::hits::Hits;
use crate::stages::vertices::Vertices;
use crate::stages::{cleaning, clusters, digis, doublets, fit, hits, tuples};
use crate::{Hit, Setup, Track, Vertex};

/// What comes back to the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// The counts and the vertices.
    Counts,
    /// The tracks too.
    Tracks,
    /// The hits too.
    Hits,
}

macro_rules! counts {
    ($($(#[$doc:meta])* $name:ident),*) => {
        /// How many of each thing there were.
        #[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, Serialize)]
        #[expect(missing_docs, reason = "the names of results")]
        pub struct Counts {
            $($(#[$doc])* pub $name: usize),*
        }

        impl AddAssign for Counts {
            fn add_assign(&mut self, other: Self) {
                $(self.$name += other.$name;)*
            }
        }
    };
}

counts! {
    /// Payloads with a wrong header, trailer or checksum.
    corrupt_payloads,
    /// Error words, words that name no pixel, and those of payloads with a wrong checksum.
    corrupt_words,
    /// Words of masked chips and of faulty columns.
    masked_words,
    digis, hits, doublets, tuples, tracks, vertices
}

/// What the chain makes of an event.
#[derive(Clone, Debug, Default)]
pub struct Reconstruction {
    /// The counts.
    pub counts: Counts,
    /// The number of modules with a digi, from [`Detail::Tracks`] on.
    pub modules: Option<usize>,
    /// In no order.
    pub hits: Vec<Hit>,
    /// In the order of their hits' words, each with the index of its vertex.
    pub tracks: Vec<(Track, Option<usize>)>,
    /// By falling pT², so that the first is the hard one.
    pub vertices: Vec<Vertex>,
}

/// Adds the chain to a graph: up to the hits on the device `local`, and the rest on `global`.
pub fn add_chain<B: Backend, C: Backend>(
    graph: &mut Graph,
    (local, global): (&Device<B>, &Device<C>),
    (setup, detail): (&Arc<Setup>, Detail),
    event: Token<Host<Arc<Event>>>,
) -> Token<Host<Reconstruction>> {
    let own_setup = setup.clone();
    let digis = graph.add("digis", local, event, move |step, event| {
        ready(digis::run(&step, &own_setup, &event.payloads))
    });
    add_after_digis(graph, (local, global), (setup, detail), digis)
}

/// Adds the stages that follow the digis.
pub(crate) fn add_after_digis<B: Backend, C: Backend>(
    graph: &mut Graph,
    (local, global): (&Device<B>, &Device<C>),
    (setup, detail): (&Arc<Setup>, Detail),
    digis: Token<Digis<B>>,
) -> Token<Host<Reconstruction>> {
    macro_rules! stage {
        ($name:literal on $device:ident: |$step:ident, $setup:ident, $inputs:tt| $body:expr) => {{
            let setup = setup.clone();
            graph.add($name, $device, $inputs, move |step, $inputs| {
                let $setup = setup.clone();
                async move {
                    let ($step, $setup) = (&step, &*$setup);
                    $body
                }
            })
        }};
    }
    let clusters =
        stage!("clusters" on local: |step, setup, digis| clusters::run(step, setup, &digis).await);
    let hits = stage!("hits" on local: |step, setup, clusters| hits::run(step, setup, &clusters));
    let doublets = stage!("doublets" on global: |step, setup, hits| doublets::run(step, &setup.seeder, &hits).await);
    let tuples = stage!("tuples" on global: |step, setup, (hits, doublets)| tuples::run(step, &setup.seeder, &hits, &doublets).await);
    let fitted = stage!("fit" on global: |step, setup, (hits, tuples)| fit::run(step, &setup.seeder, &hits, &tuples));
    let tracks = stage!("cleaning" on global: |step, setup, (hits, fitted)| cleaning::run(step, &setup.seeder, &hits, &fitted));
    let vertices = stage!("vertices" on global: |step, setup, tracks| Vertices::find(step.queue(), setup.seeder.cuts.vertexing, &tracks));

    let inputs = ((clusters, doublets, tuples), (digis, hits, tracks, vertices));
    graph.add(
        "results",
        global,
        inputs,
        move |step, ((clusters, doublets, tuples), (digis, hits, tracks, vertices))| async move {
            let mut all = fetch(&step, detail, &digis, &hits, &tracks, &vertices).await?;
            all.counts = Counts {
                digis: clusters.digis,
                doublets: doublets.len,
                tuples: tuples.len,
                ..all.counts
            };
            Ok(Host(all))
        },
    )
}

async fn fetch<B: Backend>(
    step: &Step<B>,
    detail: Detail,
    digis: &Digis<B>,
    Hits { hits, .. }: &Hits<B>,
    tracks: &List<Track, B>,
    Vertices { vertices, of_track }: &Vertices<B>,
) -> Result<Reconstruction, Cause> {
    let queue = step.queue();
    let skipped = queue.fetch(&digis.skipped)?;
    let vertices = queue.fetch(vertices)?;
    let track_count = queue.fetch(&tracks.pushed())?;
    let own_hits = (detail >= Detail::Hits).then(|| queue.fetch(hits)).transpose()?;
    let offsets = (detail >= Detail::Tracks).then(|| queue.fetch(&digis.offsets)).transpose()?;
    let own_tracks = if detail >= Detail::Tracks {
        Some((queue.fetch(tracks)?, queue.fetch(of_track)?))
    } else {
        None
    };
    step.wait().await?;

    let mut all = Reconstruction::default();
    all.vertices.extend(vertices.read()?.iter().take_while(|vertex| vertex.tracks > 0));
    if let Some(offsets) = offsets {
        all.modules =
            Some(offsets.read()?.array_windows().filter(|[first, end]| first < end).count());
    }
    if let Some(hits) = own_hits {
        all.hits.extend(hits.read()?);
    }
    if let Some((tracks, of_track)) = own_tracks {
        let vertices = of_track.read()?.iter().map(|vertex| (*vertex as usize).checked_sub(1));
        all.tracks.extend(tracks.read()?.iter().copied().zip(vertices));
        all.tracks.sort_unstable_by_key(|(track, _)| track.identity());
    }
    all.counts = Counts {
        corrupt_payloads: digis.corrupt_payloads,
        corrupt_words: skipped.column(Skipped::CORRUPT)?[0] as usize,
        masked_words: skipped.column(Skipped::FAULTY)?[0] as usize,
        hits: hits.len(),
        tracks: track_count.read()?[0] as usize,
        vertices: all.vertices.len(),
        ..Counts::default()
    };
    Ok(all)
}
