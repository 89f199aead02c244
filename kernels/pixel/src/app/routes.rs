//! The graph for each device.

use std::sync::Arc;

use vicugna::pipeline::{Graph, Host, Route};
use vicugna::{Backend, Device, DeviceOptions, Error, Platform, Space};

use super::options::{Allocator, Options};
use super::source::Source;
use super::summary::Summary;
use crate::{Setup, add_chain};

/// What the modules of all routes use.
#[derive(Clone)]
pub struct Context {
    pub options: Arc<Options>,
    pub source: Arc<Source>,
    pub setup: Arc<Setup>,
}

#[derive(Default)]
pub struct Routes {
    pub weighted: Vec<(f64, Route<Summary>)>,
    pub has_gpu: bool,
}

impl Routes {
    /// Adds the devices of a backend, which share its weight.
    pub fn add<B: Backend>(&mut self, context: &Context, weight: f64) -> Result<(), Error> {
        let options = DeviceOptions {
            threads: context.options.threads().try_into().ok(),
            ..DeviceOptions::default()
        };
        let indices = match context.options.device {
            Some(index) => vec![index],
            None => (0..B::device_count()?).collect(),
        };
        let open = |index| Platform::<B>::device_with(index, &options);
        let mut devices = indices.into_iter().map(open).collect::<Result<Vec<_>, _>>()?;
        if devices.iter().any(|device| !device.info().is_emulated) {
            devices.retain(|device| !device.info().is_emulated);
        }
        for device in &devices {
            if context.options.allocator == Allocator::Plain {
                [Space::Host, Space::Device]
                    .into_iter()
                    .for_each(|space| device.set_cache_limit(space, 0));
            }
            self.has_gpu |= !device.info().shares_host_memory;
            self.weighted.push((weight / devices.len() as f64, route(context, device)));
        }
        Ok(())
    }
}

fn route<B: Backend>(context: &Context, device: &Device<B>) -> Route<Summary> {
    let (mut graph, Context { options, source, setup }) = (Graph::new(), context.clone());
    let event = graph.add("source", device, (), move |step, ()| {
        std::future::ready(source.event(step.number()).map(Host).map_err(Into::into))
    });
    let summary = if options.empty {
        graph.add("summary", device, (), |_, ()| async { Ok(Host(Summary::default())) })
    } else {
        let found = add_chain(&mut graph, (device, device), (&setup, options.detail()), event);
        graph.add("summary", device, (event, found), move |step, (event, found)| {
            std::future::ready(Ok(Host(Summary::new(step.number(), &event, &found, &options))))
        })
    };
    graph.finish(&format!("{device:?}"), summary)
}
