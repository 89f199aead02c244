//! One job on many ranks of MPI.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::time::{Duration, Instant};

use mpi::Threading;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, MatchedReceiveVec, Source};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Failure, Finished, Running};

/// How long the first rank leaves the others' results waiting. MPI's own waits would spin.
const POLL: Duration = Duration::from_micros(200);
/// Every MPI has this many.
const TAGS: i32 = 32_768;

/// What can go wrong between ranks.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RankError {
    /// A process can join only once.
    #[error("MPI has already been started in this process")]
    Joined,
    /// The MPI library does not allow other threads beside the one that calls it.
    #[error("this MPI library lacks MPI_THREAD_FUNNELED; use a build with thread support")]
    NoThreads,
    /// A result is too large for one message.
    #[error("a result of {0} bytes exceeds the 2 GiB of a message; write it in a module instead")]
    TooLarge(usize),
    /// A result cannot be written, or read.
    #[error("cannot pass a result between ranks: {0}; are they all the same program?")]
    Encoding(#[from] postcard::Error),
}

/// What one rank did.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct RankTiming {
    /// The events that it processed.
    pub events: u64,
    /// How long that took.
    pub time: Duration,
}

#[derive(Deserialize, Serialize)]
enum Message<R> {
    /// The number, the route, and the result or the module and cause of the failure.
    Event(u64, String, Result<R, (String, String)>),
    Done(RankTiming),
}

/// This process, as one rank of a job. Without `mpirun` it is the only one.
///
/// Dropping it without [`Self::leave`], as an error or a panic does, ends the whole job with a
/// status of 1, so that no rank waits for ever.
pub struct Ranks {
    world: SimpleCommunicator,
    /// This rank's place among those on its node.
    index_on_node: usize,
    count_on_node: usize,
    /// `None` once it has left.
    universe: Option<Universe>,
    /// The tag of the next merge, which a fast rank may start while rank 0 is in the last.
    tag: Cell<i32>,
    /// Only the thread that started MPI may call it.
    thread: PhantomData<*const ()>,
}

impl Ranks {
    /// Starts MPI. Only this thread will call it.
    pub fn join() -> Result<Self, RankError> {
        let (universe, threading) =
            mpi::initialize_with_threading(Threading::Funneled).ok_or(RankError::Joined)?;
        let world = universe.world();
        // The node's communicator must be freed before MPI ends.
        let (index_on_node, count_on_node) = {
            let node = world.split_shared(world.rank());
            (node.rank() as usize, node.size() as usize)
        };
        let ranks = Self {
            world,
            index_on_node,
            count_on_node,
            universe: Some(universe),
            tag: Cell::new(0),
            thread: PhantomData,
        };
        if threading < Threading::Funneled { Err(RankError::NoThreads) } else { Ok(ranks) }
    }

    /// This rank, from 0.
    pub fn index(&self) -> usize {
        self.world.rank() as usize
    }

    /// The number of ranks.
    pub fn count(&self) -> usize {
        self.world.size() as usize
    }

    /// This rank's share of the events: they are dealt in turn.
    pub fn share<I: Iterator<Item = u64>>(&self, numbers: I) -> impl Iterator<Item = u64> + use<I> {
        numbers.skip(self.index()).step_by(self.count())
    }

    /// The indices of this rank's devices, where its node has `count` of them.
    ///
    /// They are dealt in turn to the node's ranks. Ranks share a device only if there are too few.
    pub fn share_of_devices(&self, count: usize) -> Vec<usize> {
        deal_devices(count, self.index_on_node, self.count_on_node)
    }

    /// Waits for every rank.
    pub fn barrier(&self) {
        self.world.barrier();
    }

    /// Gives the events of all ranks to `take` on rank 0, as they finish, and then returns there
    /// what each rank did. Other ranks get nothing.
    pub fn merge<R, E: From<RankError>>(
        &self,
        mut running: Running<'_, R, impl Iterator<Item = u64>>,
        mut take: impl FnMut(Finished<R>) -> Result<(), E>,
    ) -> Result<Vec<RankTiming>, E>
    where
        R: Clone + DeserializeOwned + Send + Serialize + Sync + 'static,
    {
        let tag = self.tag.replace((self.tag.get() + 1) % TAGS);
        let (start, mut own) = (Instant::now(), RankTiming::default());
        let mut count =
            |_: &Finished<R>| own = RankTiming { events: own.events + 1, time: start.elapsed() };
        if self.index() > 0 {
            for Finished { number, route, result } in running.inspect(&mut count) {
                let result = result.map_err(|failure| (failure.module, failure.cause.to_string()));
                self.send(tag, &Message::Event(number, route.to_string(), result))?;
            }
            self.send(tag, &Message::<R>::Done(own))?;
            return Ok(Vec::new());
        }

        let (mut timings, mut working) =
            (vec![RankTiming::default(); self.count()], self.count() - 1);
        while working > 0 || !running.is_done() {
            let arrived = self.world.any_process().immediate_matched_probe_with_tag(tag);
            let patience = if arrived.is_some() { Duration::ZERO } else { POLL };
            if let Some((bytes, status)) =
                arrived.map(|message| message.matched_receive_vec::<u8>())
            {
                match postcard::from_bytes(&bytes).map_err(RankError::from)? {
                    Message::Event(event, route, result) => {
                        let failure = |(module, cause): (_, String)| Failure {
                            event,
                            module,
                            cause: cause.into(),
                        };
                        take(Finished {
                            number: event,
                            route: route.into(),
                            result: result.map_err(failure),
                        })?;
                    }
                    Message::Done(timing) => {
                        timings[status.source_rank() as usize] = timing;
                        working -= 1;
                    }
                }
            }
            running.next_within(patience).inspect(&mut count).map(&mut take).transpose()?;
        }
        timings[0] = own;
        Ok(timings)
    }

    /// It returns when rank 0 takes the message, so that results never pile up there.
    fn send(&self, tag: i32, message: &impl Serialize) -> Result<(), RankError> {
        let bytes = postcard::to_stdvec(message)?;
        i32::try_from(bytes.len()).map_err(|_| RankError::TooLarge(bytes.len()))?;
        self.world.process_at_rank(0).synchronous_send_with_tag(&bytes[..], tag);
        Ok(())
    }

    /// Ends this rank's part in the job, once all others do.
    pub fn leave(mut self) {
        self.universe = None;
    }
}

impl Drop for Ranks {
    fn drop(&mut self) {
        if self.universe.is_some() && self.count() > 1 {
            self.world.abort(1);
        }
    }
}

impl fmt::Debug for Ranks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rank {} of {}", self.index(), self.count())
    }
}

fn deal_devices(devices: usize, rank: usize, ranks: usize) -> Vec<usize> {
    let first = rank.checked_rem(devices).unwrap_or(0);
    (first..devices).step_by(ranks).collect()
}

#[cfg(test)]
mod tests {
    use super::deal_devices;

    #[test]
    fn ranks_share_a_device_only_if_there_are_too_few() {
        let deal = |devices, ranks| -> Vec<_> {
            (0..ranks).map(|rank| deal_devices(devices, rank, ranks)).collect()
        };
        assert_eq!(deal(3, 1), [[0, 1, 2]]);
        assert_eq!(deal(4, 2), [[0, 2], [1, 3]]);
        assert_eq!(deal(2, 3), [[0], [1], [0]]);
        assert_eq!(deal(0, 1), [[0; 0]]);
    }
}
