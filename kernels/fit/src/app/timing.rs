//! Runs the fit, and times it.

use std::time::{Duration, Instant};

use vicugna::prelude::*;
use vicugna::{Aosoa, Device, Error, HostAosoa, Jagged, Queue};
use vicugna_app::stopwatch;

use super::options::Options;
use crate::simulate::Sample;
use crate::{Fit, Geometry, Track};

type Fits<F, B> = HostAosoa<Fit<F>, B>;

pub struct Timing {
    /// From the start of the program to the first run.
    pub setup: Duration,
    /// The part of that which the first launch took, compilation included.
    pub first_launch: Duration,
    /// All timed runs together.
    pub wall: Duration,
    /// The bytes that a timed run copies to the device, and from it.
    pub copied: [usize; 2],
}

/// One queue and its share of the tracks.
struct Stream<G: Geometry, F: Float, B: Backend> {
    queue: Queue<B>,
    seeds: Aosoa<Track<F>, B>,
    hits: Jagged<G::Hit<F>, B>,
    fits: Aosoa<Fit<F>, B>,
    /// The host's side of the copies, if every run makes them.
    host: Option<Host<G, F, B>>,
    is_tuned: bool,
}

type Host<G, F, B> = (Sample<G, F, B>, Fits<F, B>);

impl<G: Geometry, F: Float, B: Backend> Stream<G, F, B> {
    fn new(device: &Device<B>, sample: Sample<G, F, B>, options: &Options) -> Result<Self, Error> {
        let (queue, fits) = (Queue::new(device)?, Aosoa::zeroed(device, sample.seeds.len())?);
        let (seeds, hits, host) = if options.include_data {
            let (seeds, hits) =
                (Aosoa::like(device, &sample.seeds)?, Jagged::like(device, &sample.hits)?);
            (seeds, hits, Some((sample, HostAosoa::like(device, &fits)?)))
        } else {
            (queue.to_device(sample.seeds)?, queue.to_device(sample.hits)?, None)
        };
        queue.wait()?;
        Ok(Self { queue, seeds, hits, fits, host, is_tuned: options.tune })
    }

    fn launch(&mut self, field: F, tracks: usize) -> Result<(), Error> {
        let work_div = WorkDiv::covering(tracks);
        self.queue.enqueue(
            if self.is_tuned { work_div.tuned() } else { work_div },
            G::task(field, &self.seeds, &self.hits, &mut self.fits),
        )
    }

    fn run(&mut self, field: F) -> Result<(), Error> {
        if let Some((sample, _)) = &self.host {
            self.queue.copy(&sample.seeds, &mut self.seeds)?;
            self.queue.copy(&sample.hits, &mut self.hits)?;
        }
        self.launch(field, self.seeds.len())?;
        self.host.as_mut().map_or(Ok(()), |(_, fits)| self.queue.copy(&self.fits, fits))
    }

    fn finish(self) -> Result<Fits<F, B>, Error> {
        self.host.map_or_else(|| self.queue.to_host(self.fits), |(_, fits)| Ok(fits))
    }
}

/// Returns the times, and the fits of each sample.
pub fn measure<G: Geometry, F: Float, B: Backend>(
    device: &Device<B>,
    samples: Vec<Sample<G, F, B>>,
    options: &Options,
    start: Instant,
) -> Result<(Timing, Vec<Fits<F, B>>), Error> {
    let streams = samples.into_iter().map(|sample| Stream::new(device, sample, options));
    let mut streams = streams.collect::<Result<Vec<_>, _>>()?;
    let field = F::of(options.field);

    // A launch of no blocks compiles the kernel, which a single run should not count.
    let first_launch = stopwatch(|| {
        streams.iter_mut().try_for_each(|stream| {
            stream.launch(field, 0)?;
            stream.queue.wait()
        })
    })?;
    let setup = start.elapsed();

    let clock = options.clock();
    let mean = clock.back_to_back(|times| {
        for _ in 0..times {
            streams.iter_mut().try_for_each(|stream| stream.run(field))?;
        }
        streams.iter().try_for_each(|stream| stream.queue.wait())
    })?;
    let wall = mean * clock.runs;

    let copied = streams.iter().flat_map(|stream| &stream.host).fold(
        [0, 0],
        |[to, from], (sample, fits)| {
            [to + sample.seeds.bytes() + sample.hits.bytes(), from + fits.bytes()]
        },
    );
    let fits = streams.into_iter().map(Stream::finish).collect::<Result<_, _>>()?;
    Ok((Timing { setup, first_launch, wall, copied }, fits))
}
