//! The process's profile, which `VICUGNA_PROFILE` and `VICUGNA_TRACE` ask for.

use std::ffi::c_int;
use std::io::Write;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};
use std::{env, fmt, io};

use super::table::Table;
use super::trace::Trace;
use super::tuning::Candidate;
use crate::backend::{Marker, Stream, Timing};
use crate::{Error, Feature, RawDevice, lock};

/// What a piece of work does.
#[derive(Clone, Copy)]
pub struct Activity {
    pub label: Label,
    /// Those that it copies or fills, or those of a kernel's views.
    pub bytes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Label {
    pub name: &'static str,
    /// The work division of a tuned launch.
    pub candidate: Option<Candidate>,
}

impl Activity {
    pub fn new(name: &'static str, bytes: usize) -> Self {
        Self { label: Label { name, candidate: None }, bytes }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        self.candidate.map_or(Ok(()), |candidate| write!(f, " ({candidate})"))
    }
}

struct Profile {
    start: Instant,
    table: Option<Mutex<Table>>,
    trace: Option<Mutex<Trace>>,
}

static PROFILE: LazyLock<Result<Option<Profile>, Error>> = LazyLock::new(|| {
    let setting = |name| env::var_os(name).filter(|value| !value.is_empty() && value != "0");
    let table = setting("VICUGNA_PROFILE").map(|_| Mutex::default());
    let trace = setting("VICUGNA_TRACE").map(|path| Trace::create(&path)).transpose()?;
    if table.is_none() && trace.is_none() {
        return Ok(None);
    }
    unsafe extern "C" {
        safe fn atexit(callback: extern "C" fn()) -> c_int;
    }
    atexit(finish);
    Ok(Some(Profile { start: Instant::now(), table, trace: trace.map(Mutex::new) }))
});

/// It calls no driver, which may have shut down.
extern "C" fn finish() {
    let Ok(Some(Profile { table, trace, .. })) = &*PROFILE else { return };
    let mut report = table.as_ref().map(|table| lock(table).to_string()).unwrap_or_default();
    if let Some(Err(error)) = trace.as_ref().map(|trace| lock(trace).finish()) {
        report += &format!("vicugna: {error}\n");
    }
    let _ = io::stderr().write_all(report.as_bytes());
}

/// Has the profile, if there is one, end with a remark on a kernel. It replaces any earlier one.
pub fn note_in_profile(kernel: &'static str, remark: impl fmt::Display) {
    if let Ok(Some(Profile { table: Some(table), .. })) = &*PROFILE {
        lock(table).remarks.insert(kernel, remark.to_string());
    }
}

/// One queue's part in the profile.
pub struct Row {
    profile: &'static Profile,
    device: String,
    /// Its number in the trace.
    track: usize,
    /// A marker, and the time from the start of the profile to it. It moves on with the work, since
    /// a driver gives the time between two markers with few digits.
    anchor: Mutex<(Arc<dyn Marker>, Duration)>,
}

impl Row {
    /// That of a new stream, if there is a profile.
    pub fn open(device: &RawDevice, stream: &mut dyn Stream) -> Result<Option<Arc<Self>>, Error> {
        let Some(profile) = PROFILE.as_ref().map_err(Error::clone)? else { return Ok(None) };
        let name = format!("{device:?}");
        if !device.info().has(Feature::EventTimes) {
            return Err(Error::Unsupported {
                what: "a profile".to_owned(),
                feature: Feature::EventTimes.to_string(),
                device: name,
                lacks: Some(Feature::EventTimes),
            });
        }
        let marker = stream.record(Timing::On)?;
        marker.wait()?;
        let anchor = Mutex::new((marker, profile.start.elapsed()));
        let track = profile.trace.as_ref().map_or(0, |trace| lock(trace).add_track(&name));
        Ok(Some(Arc::new(Self { profile, device: name, track, anchor })))
    }

    /// Counts work that began at `start`, and has ended.
    pub(super) fn add(&self, activity: Activity, start: &Arc<dyn Marker>, time: Duration) {
        if let Some(table) = &self.profile.table {
            lock(table).add_work(&self.device, activity, time);
        }
        if let Some(trace) = &self.profile.trace {
            let mut anchor = lock(&self.anchor);
            let since = start.elapsed_since(&*anchor.0).unwrap_or_default();
            *anchor = (start.clone(), anchor.1 + since);
            lock(trace).add_slice(self.track, activity, anchor.1, time);
        }
    }

    /// Counts the time that the host took to make a kernel ready.
    pub fn add_compilation(&self, label: Label, time: Duration) {
        if let Some(table) = &self.profile.table {
            lock(table).add_compilation(&self.device, label, time);
        }
    }
}
