//! Keeping many events in flight.

use std::collections::VecDeque;
use std::fmt;
use std::iter::Fuse;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};
use vicugna_runtime::lock;

use crate::pool::Pool;
use crate::{Failure, Route};

/// Why there can be no pipeline.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PipelineError {
    /// Nothing could process an event.
    #[error("a pipeline needs a thread, and a route whose weight is above zero")]
    Empty,
    /// A weight is negative, or not finite.
    #[error("the route `{0}` has the weight {1}; use a finite one that is not negative")]
    Weight(Arc<str>, f64),
    /// The system refused a thread.
    #[error("cannot start a thread: {0}; use fewer")]
    Thread(#[from] std::io::Error),
}

/// An event that has left the pipeline.
#[derive(Debug)]
pub struct Finished<R> {
    /// Its number.
    pub number: u64,
    /// The name of the route that it took.
    pub route: Arc<str>,
    /// What came of it.
    pub result: Result<R, Failure>,
}

/// Streams, each of which takes one event after another along its route, on a pool of threads.
#[derive(Debug)]
pub struct Pipeline<R> {
    pool: Pool,
    streams: Vec<Arc<Route<R>>>,
}

impl<R: Clone + Send + Sync + 'static> Pipeline<R> {
    /// The `streams` are shared among the routes by weight. Each route with some weight gets at
    /// least one, even if that makes more.
    pub fn new(
        threads: usize,
        streams: usize,
        routes: Vec<(f64, Route<R>)>,
    ) -> Result<Self, PipelineError> {
        if let Some((weight, route)) =
            routes.iter().find(|(weight, _)| !(0.0..=f64::MAX).contains(weight))
        {
            return Err(PipelineError::Weight(route.name.clone(), *weight));
        }
        let routes = routes.into_iter().filter(|(weight, _)| *weight > 0.0);
        let mut shares: Vec<_> =
            routes.map(|(weight, route)| (weight, 1.0, Arc::new(route))).collect();
        let mut all: Vec<_> = shares.iter().map(|(.., route)| route.clone()).collect();
        // Sainte-Laguë's rule, which also interleaves the routes.
        let claim = |(weight, count, _): &(f64, f64, _)| weight / (count + 0.5);
        while all.len() < streams
            && let Some(next) = shares.iter_mut().max_by(|a, b| claim(a).total_cmp(&claim(b)))
        {
            next.1 += 1.0;
            all.push(next.2.clone());
        }
        if threads == 0 || all.is_empty() {
            return Err(PipelineError::Empty);
        }
        Ok(Self { pool: Pool::new(threads, all.len())?, streams: all })
    }

    /// The name of each stream's route.
    pub fn streams(&self) -> impl ExactSizeIterator<Item = &str> {
        self.streams.iter().map(|route| &*route.name)
    }

    /// Processes the events with these numbers, and yields each as it finishes.
    ///
    /// Faster routes take more events. The streams get at most two events each ahead of the caller,
    /// which bounds the memory.
    pub fn run<I: IntoIterator<Item = u64>>(&self, numbers: I) -> Running<'_, R, I::IntoIter> {
        let (sender, finished) = crossbeam_channel::unbounded();
        let waiting =
            Waiting { numbers: VecDeque::new(), streams: self.streams.iter().cloned().collect() };
        let dealer =
            Arc::new(Dealer { pool: self.pool.clone(), waiting: Mutex::new(waiting), sender });
        let mut running = Running {
            dealer,
            numbers: numbers.into_iter().fuse(),
            finished,
            open: 0,
            pipeline: PhantomData,
        };
        (0..2 * self.streams.len()).for_each(|_| running.open_next());
        running
    }
}

/// Events that wait for a stream, or streams that wait for an event.
struct Waiting<R> {
    numbers: VecDeque<u64>,
    streams: VecDeque<Arc<Route<R>>>,
}

/// Brings the two together. A stream takes its next event itself, so that its thread need not sleep
/// until the caller gives it one.
struct Dealer<R> {
    pool: Pool,
    waiting: Mutex<Waiting<R>>,
    sender: Sender<Finished<R>>,
}

impl<R: Clone + Send + Sync + 'static> Dealer<R> {
    /// Takes in an event or a stream.
    fn deal(self: &Arc<Self>, number: Option<u64>, stream: Option<Arc<Route<R>>>) {
        let mut waiting = lock(&self.waiting);
        waiting.numbers.extend(number);
        waiting.streams.extend(stream);
        if !waiting.numbers.is_empty()
            && let Some(route) = waiting.streams.pop_front()
            && let Some(number) = waiting.numbers.pop_front()
        {
            let dealer = self.clone();
            let stream = route.clone();
            let spawned = self.pool.spawn(async move {
                let finished = Finished {
                    number,
                    route: route.name.clone(),
                    result: route.process(number).await,
                };
                dealer.deal(None, Some(route));
                // `Running` outlives its events.
                let _ = dealer.sender.send(finished);
            });
            if let Err(error) = spawned {
                let route = stream.name.clone();
                let failure =
                    Failure { event: number, module: route.to_string(), cause: error.into() };
                waiting.streams.push_back(stream);
                let _ = self.sender.send(Finished { number, route, result: Err(failure) });
            }
        }
    }
}

/// The events of [`Pipeline::run`]. Dropping it waits for those in flight, and starts no more.
#[must_use = "later events start only as earlier ones are taken"]
pub struct Running<'a, R, I> {
    dealer: Arc<Dealer<R>>,
    numbers: Fuse<I>,
    finished: Receiver<Finished<R>>,
    /// The events that the dealer has been given, and the caller has not taken.
    open: usize,
    pipeline: PhantomData<&'a Pipeline<R>>,
}

impl<R: Clone + Send + Sync + 'static, I: Iterator<Item = u64>> Running<'_, R, I> {
    fn open_next(&mut self) {
        if let Some(number) = self.numbers.next() {
            self.open += 1;
            self.dealer.deal(Some(number), None);
        }
    }

    /// Whether every event has been taken.
    pub fn is_done(&self) -> bool {
        self.open == 0
    }

    /// The next event, if one finishes within this time.
    pub fn next_within(&mut self, time: Duration) -> Option<Finished<R>> {
        let finished = self.finished.recv_timeout(time).ok()?;
        self.open -= 1;
        self.open_next();
        Some(finished)
    }
}

impl<R: Clone + Send + Sync + 'static, I: Iterator<Item = u64>> Iterator for Running<'_, R, I> {
    type Item = Finished<R>;

    fn next(&mut self) -> Option<Finished<R>> {
        if self.is_done() { None } else { self.next_within(Duration::MAX) }
    }
}

impl<R, I> Drop for Running<'_, R, I> {
    fn drop(&mut self) {
        let unstarted = lock(&self.dealer.waiting).numbers.drain(..).count();
        self.finished.iter().take(self.open - unstarted).for_each(drop);
    }
}

impl<R, I> fmt::Debug for Running<'_, R, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} open events", self.open)
    }
}
