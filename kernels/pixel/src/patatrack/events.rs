//! `raw.bin`, in which each event is a count of FEDs and then each FED's id, length and payload.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::file::{FileError, Writer, require};
use crate::events::Event;
use crate::raw::{FED_IDS, FIRST_FED, Payload};

/// A `raw.bin` whose structure has been checked. Its events are read when they are wanted.
#[derive(Debug)]
pub struct RawFile {
    path: PathBuf,
    /// The FEDs to unpack, counted from 0, in their order.
    feds: Vec<u16>,
    /// The byte at which each event starts.
    starts: Vec<u64>,
}

impl RawFile {
    pub fn open(path: &Path, feds: Vec<u16>) -> Result<Self, FileError> {
        let mut file = Cursor::open(path, 0, 0)?;
        let mut starts = Vec::new();
        let mut has_payloads = false;
        let mut has_listed_payloads = false;
        while file.position < file.len {
            file.event = starts.len();
            starts.push(file.position);
            file.each_record(|file, id, len| {
                has_payloads |= len > 0;
                has_listed_payloads |= len > 0 && rank(&feds, id).is_some();
                file.skip(len)
            })?;
        }
        if starts.is_empty() {
            return Err(FileError::new(path, "it is empty"));
        }
        if has_payloads && !has_listed_payloads {
            return Err(FileError::new(path, "none of its payloads is from a FED of fedIds.bin"));
        }
        Ok(Self { path: path.into(), feds, starts })
    }

    pub fn event_count(&self) -> usize {
        self.starts.len()
    }

    /// An event, with the payloads of the FEDs to unpack in their order.
    pub fn event(&self, index: usize) -> Result<Event, FileError> {
        let missing = || FileError::new(&self.path, format_args!("it has no event {index}"));
        let start = *self.starts.get(index).ok_or_else(missing)?;
        let mut payloads = vec![None; self.feds.len()];
        Cursor::open(&self.path, index, start)?.each_record(|file, id, len| {
            let Some(rank) = rank(&self.feds, id).filter(|_| len > 0) else {
                return file.skip(len);
            };
            let mut bytes = vec![0; len as usize];
            file.read(&mut bytes)?;
            let data = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
            payloads[rank] = Some(Payload { sender: self.feds[rank], data });
            Ok(())
        })?;
        Ok(Event { payloads: payloads.into_iter().flatten().collect(), ..Event::default() })
    }
}

/// The place among `feds` of the FED with this id.
fn rank(feds: &[u16], id: u32) -> Option<usize> {
    feds.iter().position(|fed| FIRST_FED + u32::from(*fed) == id)
}

/// A place in a `raw.bin`.
struct Cursor<'a> {
    path: &'a Path,
    reader: BufReader<File>,
    len: u64,
    position: u64,
    /// The event that is being read.
    event: usize,
}

impl<'a> Cursor<'a> {
    fn open(path: &'a Path, event: usize, position: u64) -> Result<Self, FileError> {
        let open = || {
            let mut file = File::open(path)?;
            let len = file.metadata()?.len();
            file.seek(SeekFrom::Start(position))?;
            Ok(Self { path, reader: BufReader::new(file), len, position, event })
        };
        open().map_err(|cause| FileError::unreadable(path, cause))
    }

    fn error(&self, problem: impl Display) -> FileError {
        let Self { path, event, position, .. } = self;
        FileError::new(path, format_args!("in event {event}, at byte {position}: {problem}"))
    }

    fn ensure_remaining(&self, count: u64) -> Result<(), FileError> {
        let remaining = self.len.saturating_sub(self.position);
        require!(
            self,
            count <= remaining,
            "{count} bytes must follow, but only {remaining} do; is it cut short?"
        );
        Ok(())
    }

    fn read(&mut self, bytes: &mut [u8]) -> Result<(), FileError> {
        self.ensure_remaining(bytes.len() as u64)?;
        self.reader.read_exact(bytes).map_err(|cause| FileError::unreadable(self.path, cause))?;
        self.position += bytes.len() as u64;
        Ok(())
    }

    fn skip(&mut self, count: u32) -> Result<(), FileError> {
        let skipped = self.reader.seek_relative(count.into());
        self.position += u64::from(count);
        skipped.map_err(|cause| FileError::unreadable(self.path, cause))
    }

    fn u32(&mut self) -> Result<u32, FileError> {
        let mut bytes = [0; 4];
        self.read(&mut bytes)?;
        Ok(u32::from_le_bytes(bytes))
    }

    /// Walks through one event. `take` gets each FED's id and length, and must read or skip that
    /// many bytes, which the file is known to have.
    fn each_record(
        &mut self,
        mut take: impl FnMut(&mut Self, u32, u32) -> Result<(), FileError>,
    ) -> Result<(), FileError> {
        let count = self.u32()?;
        require!(self, count <= FED_IDS, "{count} FEDs are more than the {FED_IDS} that can exist");
        let mut is_seen = [false; FED_IDS as usize];
        for _ in 0..count {
            let id = self.u32()?;
            let len = self.u32()?;
            require!(self, id < FED_IDS, "there is a FED {id}, but ids are below {FED_IDS}");
            require!(self, !is_seen[id as usize], "FED {id} comes twice");
            is_seen[id as usize] = true;
            require!(self, len.is_multiple_of(8), "FED {id} has {len} bytes, not a multiple of 8");
            self.ensure_remaining(len.into())?;
            take(self, id, len)?;
        }
        Ok(())
    }
}

/// The bytes of one event.
pub fn write(event: &Event) -> Writer {
    let mut file = Writer::default();
    file.u32s([event.payloads.len() as u32]);
    for Payload { sender, data } in &event.payloads {
        file.u32s([FIRST_FED + u32::from(*sender), 8 * data.len() as u32]);
        file.bytes(data.iter().copied().flat_map(u64::to_le_bytes));
    }
    file
}
