//! This process's part in the job.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
#[cfg(feature = "mpi")]
use vicugna::pipeline::Ranks;
use vicugna::pipeline::{Finished, Running};

/// The processes that share the events.
pub enum Job {
    /// This one alone.
    Alone,
    /// The ranks of MPI.
    #[cfg(feature = "mpi")]
    Shared(Ranks),
}

impl Job {
    #[cfg(feature = "mpi")]
    pub(super) fn join() -> Result<Self> {
        Ok(Self::Shared(Ranks::join()?))
    }

    #[cfg(not(feature = "mpi"))]
    pub(super) fn join() -> Result<Self> {
        // Each process would do all the work, and write the same files.
        let is_shared = |name| std::env::var(name).is_ok_and(|ranks| ranks != "1");
        let has_ranks = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"].into_iter().any(is_shared);
        anyhow::ensure!(
            !has_ranks,
            "this build cannot share events among ranks; build with `--features mpi`"
        );
        Ok(Self::Alone)
    }

    /// This process's rank. Rank 0 writes and reports for all.
    pub fn index(&self) -> usize {
        match self {
            Self::Alone => 0,
            #[cfg(feature = "mpi")]
            Self::Shared(ranks) => ranks.index(),
        }
    }

    /// This process's share of the first `count` events.
    pub(super) fn share(&self, count: u64) -> Box<dyn Iterator<Item = u64> + '_> {
        match self {
            Self::Alone => Box::new(0..count),
            #[cfg(feature = "mpi")]
            Self::Shared(ranks) => Box::new(ranks.share(0..count)),
        }
    }

    pub(super) fn barrier(&self) {
        #[cfg(feature = "mpi")]
        if let Self::Shared(ranks) = self {
            ranks.barrier();
        }
    }

    /// On rank 0, the events and the time of each rank.
    pub(super) fn merge<S: Clone + Serialize + DeserializeOwned + Send + Sync + 'static>(
        &self,
        running: Running<'_, S, impl Iterator<Item = u64>>,
        mut take: impl FnMut(Finished<S>) -> Result<()>,
    ) -> Result<Vec<(u64, Duration)>> {
        #[cfg(feature = "mpi")]
        if let Self::Shared(ranks) = self {
            let all = ranks.merge(running, take)?;
            return Ok(all.iter().map(|rank| (rank.events, rank.time)).collect());
        }
        let start = Instant::now();
        let events =
            running.into_iter().try_fold(0, |events, event| take(event).map(|()| events + 1))?;
        Ok(vec![(events, start.elapsed())])
    }

    pub(super) fn leave(self) {
        #[cfg(feature = "mpi")]
        if let Self::Shared(ranks) = self {
            ranks.leave();
        }
    }
}
