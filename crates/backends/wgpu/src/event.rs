//! Events: a place in the device's queue, and the time at which it was reached.

use std::ptr::with_exposed_provenance;
use std::sync::Arc;

use vicugna_runtime::{Error, Feature, Space};
use wgpu::QuerySet;

use crate::link::Link;
use crate::memory;

pub struct Event {
    pub link: Arc<Link>,
    /// The batch that holds it.
    end: usize,
    /// The query that reads the clock, and the host memory to which its ticks go.
    clock: Option<(QuerySet, u64)>,
}

impl Event {
    /// All events can share one `query`, since each is done with it before the next starts.
    pub fn new(link: Arc<Link>, query: Option<&QuerySet>) -> Result<Self, Error> {
        let clock = query.map(|query| {
            Ok((query.clone(), memory::allocate(&link, Space::Host, size_of::<u64>())?))
        });
        Ok(Self { clock: clock.transpose()?, link, end: 0 })
    }

    pub fn record(&mut self) -> Result<(), Error> {
        if let Some((query_set, address)) = &self.clock
            && let Some(ticks) = memory::find(&self.link, *address)?
        {
            self.link.batches.push(|batch| {
                let encoder = batch.encoder();
                let writes = wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: None,
                    end_of_pass_write_index: Some(0),
                };
                drop(encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                    label: None,
                    timestamp_writes: Some(writes),
                }));
                encoder.resolve_query_set(query_set, 0..1, &ticks.buffer, 0);
                batch.publish(&ticks);
                Ok(())
            })?;
        }
        self.end = self.link.batches.latest();
        Ok(())
    }

    pub fn wait(&self) -> Result<(), Error> {
        self.link.batches.wait(self.end)
    }

    pub fn is_done(&self) -> bool {
        self.link.batches.is_done(self.end)
    }

    /// Both events have been reached.
    pub fn milliseconds_since(&self, start: &Self) -> Result<f32, Error> {
        if start.link.index != self.link.index {
            return Err(self.link.lacks(
                None,
                "comparing the events of two devices",
                "a common clock",
            ));
        }
        let ticks = |event: &Self| {
            let (_, address) = event.clock.as_ref().ok_or_else(|| {
                self.link.lacks(Some(Feature::EventTimes), "timing an event", "TIMESTAMP_QUERY")
            })?;
            // SAFETY: the memory is the event's own, and the device has written it.
            Ok(unsafe { with_exposed_provenance::<u64>(*address as usize).read_volatile() })
        };
        Ok(ticks(self)?.saturating_sub(ticks(start)?) as f32
            * self.link.queue.get_timestamp_period()
            / 1e6)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        self.clock.iter().for_each(|(_, address)| memory::free(&self.link, *address));
    }
}
