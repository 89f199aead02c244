//! The timeline that `VICUGNA_TRACE` writes, in the JSON of Chrome's trace events.
//!
//! Slices are written as they come, so that memory stays flat.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use serde_json::{Value, json};

use super::profile::Activity;
use crate::Error;

pub struct Trace {
    path: String,
    /// Or the first error, or none once it is finished.
    file: Option<io::Result<BufWriter<File>>>,
    tracks: usize,
}

fn failed(path: &str, error: &io::Error) -> Error {
    Error::Driver { call: "writing VICUGNA_TRACE", message: format!("{path}: {error}") }
}

impl Trace {
    /// `%p` in the path stands for the process's id.
    pub fn create(path: &OsStr) -> Result<Self, Error> {
        let path = path.to_string_lossy().replace("%p", &std::process::id().to_string());
        let file = File::create(&path).map_err(|error| failed(&path, &error))?;
        let mut trace = Self { path, file: Some(Ok(BufWriter::new(file))), tracks: 0 };
        trace.write(
            "[",
            json!({ "ph": "M", "name": "process_name", "args": { "name": "Vicugna" } }),
        );
        Ok(trace)
    }

    fn write(&mut self, before: &str, mut event: Value) {
        event["pid"] = std::process::id().into();
        if let Some(Ok(file)) = &mut self.file
            && let Err(error) = write!(file, "{before}\n{event}")
        {
            self.file = Some(Err(error));
        }
    }

    /// Adds a row for a queue, and gives its number.
    pub fn add_track(&mut self, device: &str) -> usize {
        self.tracks += 1;
        let args = json!({ "name": format!("queue {} on {device}", self.tracks) });
        self.write(
            ",",
            json!({ "ph": "M", "name": "thread_name", "tid": self.tracks, "args": args }),
        );
        self.tracks
    }

    pub fn add_slice(&mut self, track: usize, activity: Activity, start: Duration, time: Duration) {
        let [start, time] = [start, time].map(|time| time.as_nanos() as f64 / 1e3);
        let (name, args) = (activity.label.to_string(), json!({ "bytes": activity.bytes }));
        self.write(",", json!({ "ph": "X", "name": name, "tid": track, "ts": start, "dur": time, "args": args }));
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        let Some(file) = self.file.take() else { return Ok(()) };
        let closed = file.and_then(|mut file| file.write_all(b"\n]\n").and(file.flush()));
        closed.map_err(|error| failed(&self.path, &error))
    }
}
