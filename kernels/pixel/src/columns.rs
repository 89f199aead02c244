//! Events that are rows of plain arrays, and their tracks as columns. Each chain's functions for Python and C use it.

use std::ops::Range;
use std::time::Duration;

use vicugna::pipeline::{Pipeline, Route};
use vicugna::{Backend, Buffer, Device, Queue};
use vicugna_arrays::{ArrayError, Spans};

use crate::Vertex;

/// The events that a GPU has in flight.
const GPU_STREAMS: usize = 8;
/// How often a reconstruction asks whether it is to go on.
const PATIENCE: Duration = Duration::from_millis(50);

/// The tracks and vertices of some events, in columns. Each track has `N` numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Found<const N: usize> {
    /// Where each event's tracks start, and where the last one's end.
    pub track_offsets: Vec<i64>,
    /// A column for each of a track's numbers.
    pub tracks: [Vec<f32>; N],
    /// Each track's vertex among those of its event, or −1.
    pub track_vertex: Vec<i32>,
    /// Where each track's hits start, and where the last one's end.
    pub hit_offsets: Vec<i64>,
    /// The row of each hit in the input, from the inside out.
    pub hit_rows: Vec<i64>,
    /// Where each event's vertices start, and where the last one's end.
    pub vertex_offsets: Vec<i64>,
    /// z, its error, χ² and ΣpT², each as a column.
    pub vertices: [Vec<f32>; 4],
    /// The number of each vertex's tracks.
    pub vertex_tracks: Vec<i32>,
}

impl<const N: usize> Default for Found<N> {
    fn default() -> Self {
        Self {
            track_offsets: vec![0],
            tracks: [const { Vec::new() }; N],
            track_vertex: Vec::new(),
            hit_offsets: vec![0],
            hit_rows: Vec::new(),
            vertex_offsets: vec![0],
            vertices: Default::default(),
            vertex_tracks: Vec::new(),
        }
    }
}

impl<const N: usize> Found<N> {
    /// Appends a track of the event that starts at `first_row`. Its `hits` are counted from there.
    pub fn push_track(
        &mut self,
        numbers: [f32; N],
        vertex: Option<usize>,
        first_row: usize,
        hits: &[u32],
    ) {
        self.tracks.iter_mut().zip(numbers).for_each(|(column, number)| column.push(number));
        self.track_vertex.push(vertex.map_or(-1, |vertex| vertex as i32));
        self.hit_rows.extend(hits.iter().map(|hit| first_row as i64 + i64::from(*hit)));
        self.hit_offsets.push(self.hit_rows.len() as i64);
    }

    /// Appends the vertices of an event, after all its tracks.
    pub fn end_event(&mut self, vertices: &[Vertex]) {
        for vertex in vertices {
            let numbers = [vertex.z, vertex.error, vertex.chi2, vertex.pt2];
            self.vertices.iter_mut().zip(numbers).for_each(|(column, number)| column.push(number));
            self.vertex_tracks.push(vertex.tracks as i32);
        }
        self.track_offsets.push(self.track_vertex.len() as i64);
        self.vertex_offsets.push(self.vertex_tracks.len() as i64);
    }
}

/// The error of a named argument, with all its causes.
pub fn wrong(argument: &str, error: impl Into<anyhow::Error>) -> ArrayError {
    ArrayError::Argument(format!("`{argument}`: {:#}", error.into()))
}

/// Waits for the queue, and gives the rows of each event. With no `offsets`, one event has all `rows`.
pub fn rows_of_events<B: Backend>(
    queue: &Queue<B>,
    offsets: Option<&Buffer<i64, B>>,
    rows: usize,
) -> Result<Vec<Range<usize>>, ArrayError> {
    if let Some(offsets) = offsets {
        return Spans::new(queue, offsets, rows)?.download(queue);
    }
    queue.wait()?;
    Ok(std::iter::once(0..rows).collect())
}

/// Takes `count` events along a route, with as many in flight as suit the device.
///
/// It calls `go_on` now and then, and an error from that ends it.
pub fn run_events<B: Backend, R: Clone + Default + Send + Sync + 'static, E: From<ArrayError>>(
    device: &Device<B>,
    route: Route<R>,
    count: usize,
    mut go_on: impl FnMut() -> Result<(), E>,
) -> Result<Vec<R>, E> {
    let info = device.info();
    let streams = if info.shares_host_memory { info.accelerator.units } else { GPU_STREAMS };
    let streams = streams.min(count).max(1);
    let pipeline = Pipeline::new(streams, streams, vec![(1.0, route)])
        .map_err(|error| ArrayError::Other(error.into()))?;

    let mut events = vec![R::default(); count];
    let mut running = pipeline.run(0..count as u64);
    while !running.is_done() {
        if let Some(finished) = running.next_within(PATIENCE) {
            let event = finished.result.map_err(|failure| ArrayError::Other(failure.into()))?;
            events[finished.number as usize] = event;
        }
        go_on()?;
    }
    Ok(events)
}
