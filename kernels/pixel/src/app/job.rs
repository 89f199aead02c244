//! This process's part in the job: one rank of MPI, or with no such feature the whole.

#[cfg(feature = "mpi")]
mod with_mpi {
    use std::time::Duration;

    pub use vicugna::pipeline::Ranks as Job;
    use vicugna::pipeline::{Finished, Running};

    use crate::app::summary::Summary;

    pub fn join() -> anyhow::Result<Job> {
        Ok(Job::join()?)
    }

    /// On rank 0, the events and the time of each rank.
    pub fn merge(
        job: &Job,
        running: Running<'_, Summary, impl Iterator<Item = u64>>,
        take: impl FnMut(Finished<Summary>) -> anyhow::Result<()>,
    ) -> anyhow::Result<Vec<(u64, Duration)>> {
        Ok(job.merge(running, take)?.iter().map(|rank| (rank.events, rank.time)).collect())
    }
}

#[cfg(not(feature = "mpi"))]
mod alone {
    use std::time::{Duration, Instant};

    use vicugna::pipeline::{Finished, Running};

    use crate::app::summary::Summary;

    pub struct Job;

    impl Job {
        pub fn index(&self) -> usize {
            0
        }

        pub fn share<I>(&self, numbers: I) -> I {
            numbers
        }

        pub fn barrier(&self) {}

        pub fn leave(self) {}
    }

    pub fn join() -> anyhow::Result<Job> {
        // Each process would do all the work, and write the same files.
        let is_shared = |name| std::env::var(name).is_ok_and(|ranks| ranks != "1");
        let has_ranks = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"].into_iter().any(is_shared);
        anyhow::ensure!(
            !has_ranks,
            "this build cannot share events among ranks; build with `--features mpi`"
        );
        Ok(Job)
    }

    pub fn merge(
        _: &Job,
        running: Running<'_, Summary, impl Iterator<Item = u64>>,
        mut take: impl FnMut(Finished<Summary>) -> anyhow::Result<()>,
    ) -> anyhow::Result<Vec<(u64, Duration)>> {
        let start = Instant::now();
        let events =
            running.into_iter().try_fold(0, |events, event| take(event).map(|()| events + 1))?;
        Ok(vec![(events, start.elapsed())])
    }
}

#[cfg(not(feature = "mpi"))]
pub use alone::{Job, join, merge};
#[cfg(feature = "mpi")]
pub use with_mpi::{Job, join, merge};
