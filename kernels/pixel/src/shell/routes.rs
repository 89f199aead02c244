//! The graph for each device.

use vicugna::pipeline::Route;
use vicugna::{Backend, DeviceOptions, Error, Platform, Space};

use super::flags::Allocator;
use super::{Chain, Flags, Job};

pub struct Routes<S> {
    pub weighted: Vec<(f64, Route<S>)>,
    pub has_gpu: bool,
}

impl<S> Routes<S> {
    /// Adds the devices of a backend, which share its weight.
    pub fn add<B: Backend>(
        &mut self,
        job: &Job,
        flags: &Flags,
        chain: &impl Chain<Summary = S>,
        weight: f64,
    ) -> Result<(), Error> {
        let options =
            DeviceOptions { threads: flags.threads().try_into().ok(), ..DeviceOptions::default() };
        let indices = match flags.device {
            Some(index) => vec![index],
            None => job.devices(B::device_count()?),
        };
        let open = |index| Platform::<B>::device_with(index, &options);
        let mut devices = indices.into_iter().map(open).collect::<Result<Vec<_>, _>>()?;
        if devices.iter().any(|device| !device.info().is_emulated) {
            devices.retain(|device| !device.info().is_emulated);
        }
        for device in &devices {
            if flags.allocator == Allocator::Plain {
                [Space::Host, Space::Device]
                    .into_iter()
                    .for_each(|space| device.set_cache_limit(space, 0));
            }
            self.has_gpu |= !device.info().shares_host_memory;
            self.weighted.push((weight / devices.len() as f64, chain.route(device)));
        }
        Ok(())
    }
}
