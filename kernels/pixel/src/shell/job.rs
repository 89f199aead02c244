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

/// The variable by which a launcher shows that it has started several ranks, if one does.
fn sign_of_ranks() -> Option<&'static str> {
    // Each with its value in a process that is alone.
    let variables = [
        ("OMPI_COMM_WORLD_SIZE", "1"),
        ("PMI_SIZE", "1"),
        ("SLURM_STEP_NUM_TASKS", "1"),
        ("PMIX_RANK", "0"),
    ];
    let differs =
        |(name, alone): &(&str, &str)| std::env::var(name).is_ok_and(|found| found != *alone);
    variables.into_iter().find(differs).map(|(name, _)| name)
}

impl Job {
    #[cfg(feature = "mpi")]
    pub(super) fn join() -> Result<Self> {
        let ranks = Ranks::join()?;
        // MPI starts each process as a job of its own if it does not know the launcher.
        if let Some(variable) = sign_of_ranks().filter(|_| ranks.count() == 1) {
            ranks.leave();
            anyhow::bail!(
                "MPI does not see the other ranks; start them with `mpirun` or `srun --mpi=pmix`, \
                 or unset {variable} if each process has a job of its own"
            );
        }
        Ok(Self::Shared(ranks))
    }

    #[cfg(not(feature = "mpi"))]
    pub(super) fn join() -> Result<Self> {
        // Each process would do all the work, and write the same files.
        if let Some(variable) = sign_of_ranks() {
            anyhow::bail!(
                "this build cannot share events among ranks; build with `--features mpi`, \
                 or unset {variable} if each process has a job of its own"
            );
        }
        Ok(Self::Alone)
    }

    /// The indices of this process's devices, where its node has `count` of them.
    pub(super) fn devices(&self, count: usize) -> Vec<usize> {
        match self {
            Self::Alone => (0..count).collect(),
            #[cfg(feature = "mpi")]
            Self::Shared(ranks) => ranks.share_of_devices(count),
        }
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
