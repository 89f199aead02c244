//! Many events in flight, on many devices and nodes.
//!
//! A [`Graph`] of modules says what happens to one event. A [`Pipeline`] runs many events through
//! such graphs on a pool of threads, and with the feature `mpi` on many ranks.
//! `docs/pipeline.md` has an example.
#![forbid(unsafe_code)]

mod conditions;
mod failure;
mod graph;
mod inputs;
mod pool;
mod product;
#[cfg(feature = "mpi")]
mod ranks;
mod schedule;
mod step;

pub use conditions::Conditions;
pub use failure::{Cause, Failure};
pub use graph::{Graph, Route, Token};
pub use inputs::Inputs;
pub use product::{Host, Moving, Product};
#[cfg(feature = "mpi")]
pub use ranks::{RankError, RankTiming, Ranks};
pub use schedule::{Finished, Pipeline, PipelineError, Running};
pub use step::Step;

#[doc(hidden)]
pub mod __private {
    pub use vicugna_runtime::{Backend, Queue};
}

use std::any::TypeId;
use std::pin::Pin;

use vicugna_runtime::{Backend, Device};

type Boxed<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// A device of some backend. The name tells apart the backends for which one `AnyBackend` stands.
type Place = (TypeId, &'static str, usize);

fn place_of<B: Backend>(device: &Device<B>) -> Place {
    (TypeId::of::<B>(), device.backend_name(), device.index())
}
