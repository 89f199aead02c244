//! The graph of `pixeltrack`, and its events.

use std::future::ready;
use std::sync::Arc;

use vicugna::pipeline::{Graph, Host, Route};
use vicugna::{Backend, Device};

use super::options::Options;
use super::source::Source;
use super::summary::Summary;
use crate::shell::Chain;
use crate::{Setup, add_chain};

/// What the modules of all routes use.
#[derive(Clone)]
pub struct Context {
    pub options: Arc<Options>,
    pub source: Arc<Source>,
    pub setup: Arc<Setup>,
}

impl Chain for Context {
    type Summary = Summary;

    const NAME: &str = super::NAME;

    fn route<B: Backend>(&self, device: &Device<B>) -> Route<Summary> {
        let Self { options, source, setup } = self.clone();
        let first_id = source.id(0);
        let mut graph = Graph::new();
        let event = graph.add("source", device, (), move |step, ()| {
            ready(source.event(step.number()).map(Host).map_err(Into::into))
        });
        let summary = if options.empty {
            graph.add("summary", device, (), |_, ()| async { Ok(Host(Summary::default())) })
        } else {
            let found = add_chain(&mut graph, (device, device), (&setup, options.detail()), event);
            graph.add("summary", device, (event, found), move |step, (event, found)| {
                let drawn_as = (options.histogram && step.number() == 0).then_some(first_id);
                ready(Ok(Host(Summary::new(&event, &found, &options, drawn_as))))
            })
        };
        graph.finish(&format!("{device:?}"), summary)
    }

    fn period(&self) -> u64 {
        self.source.period()
    }

    fn usual_count(&self) -> u64 {
        self.source.usual_count()
    }

    fn id(&self, number: u64) -> u64 {
        self.source.id(number)
    }

    fn preload(&self, numbers: impl Iterator<Item = u64>) {
        self.source.preload(numbers);
    }
}
