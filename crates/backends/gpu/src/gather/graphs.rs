//! The graphs of one stream. A chain of kernels gets one when it comes a second time.

use std::collections::HashMap;
use std::sync::Arc;

use vicugna_runtime::Error;

use super::Command;
use super::nodes::{Parameters, Step, steps};
use crate::device::Gpu;
use crate::{Driver, Graphs, Handle};

/// Fewer commands are as fast one by one.
const FEWEST_COMMANDS: usize = 3;
/// With this many chains, a stream forgets those that are not running.
const MOST_CHAINS: usize = 64;

type Calls<'a, D> = &'a dyn Graphs<<D as Driver>::Stream, <D as Driver>::Function>;

pub struct GraphCache<D: Driver> {
    gpu: Arc<Gpu<D>>,
    /// By the kernels of the chain.
    chains: HashMap<Vec<usize>, Chain<D>>,
    /// The ticket of the last work that is known to be done.
    pub retired: u64,
}

enum Chain<D: Driver> {
    SeenOnce,
    Built(Graph<D>),
    /// The driver could not make or update its graph.
    Refused,
}

impl<D: Driver> GraphCache<D> {
    pub fn new(gpu: Arc<Gpu<D>>) -> Self {
        Self { gpu, chains: HashMap::new(), retired: 0 }
    }

    /// Submits `commands` as a graph, or gives nothing if they are to be submitted one by one.
    ///
    /// # Safety
    /// The stream, the claim and the memory of the commands are alive.
    pub unsafe fn submit(
        &mut self,
        commands: &[Command<D>],
        stream: D::Stream,
        claim: u64,
    ) -> Option<Result<(), Error>> {
        let calls = self.gpu.driver.graphs().filter(|_| commands.len() >= FEWEST_COMMANDS)?;
        let ticket = commands.iter().rev().find_map(|command| match command {
            Command::Launch(launch) => Some(launch.ticket),
            Command::Transfer(_) => None,
        })?;
        let steps = steps(commands, self.gpu.transfer_kernel()?, claim);
        let kernels: Vec<_> = steps.iter().map(Step::id).collect();
        let retired = self.retired;
        let Some(chain) = self.chains.get_mut(&kernels) else {
            if self.chains.len() >= MOST_CHAINS {
                self.chains.retain(
                    |_, chain| matches!(chain, Chain::Built(graph) if graph.ticket > retired),
                );
            }
            self.chains.insert(kernels, Chain::SeenOnce);
            return None;
        };
        match chain {
            Chain::SeenOnce => {
                *chain = Graph::new(&self.gpu, calls, steps).map_or(Chain::Refused, Chain::Built);
            }
            Chain::Built(graph) if graph.ticket > retired && !calls.updates_while_running() => {
                return None;
            }
            Chain::Built(graph) => {
                if graph.update(calls, steps).is_err() {
                    *chain = Chain::Refused;
                }
            }
            Chain::Refused => {}
        }
        let Chain::Built(graph) = chain else { return None };
        graph.ticket = ticket;
        // SAFETY: the graph now has the parameters of the commands, for which the caller vouches.
        Some(unsafe { calls.launch_graph(graph.executable?, stream) })
    }
}

struct Graph<D: Driver> {
    gpu: Arc<Gpu<D>>,
    template: Handle,
    executable: Option<Handle>,
    /// Each node, and what it was last given.
    nodes: Vec<(Handle, Parameters)>,
    /// That of the last launch in its last run.
    ticket: u64,
}

impl<D: Driver> Graph<D> {
    fn new(gpu: &Arc<Gpu<D>>, calls: Calls<'_, D>, steps: Vec<Step<'_, D>>) -> Result<Self, Error> {
        let template = calls.create_graph()?;
        let mut graph =
            Self { gpu: gpu.clone(), template, executable: None, nodes: Vec::new(), ticket: 0 };
        for Step { function, parameters } in steps {
            let last = graph.nodes.last().map(|node| node.0);
            // SAFETY: the handles are this graph's own, and the parameters are those of the kernel.
            let node = parameters
                .as_node(function, |node| unsafe { calls.add_node(template, last, node) })?;
            graph.nodes.push((node, parameters));
        }
        // SAFETY: the handle is this graph's own.
        graph.executable = Some(unsafe { calls.instantiate(template)? });
        Ok(graph)
    }

    /// Takes the parameters of steps with the same kernels.
    fn update(&mut self, calls: Calls<'_, D>, steps: Vec<Step<'_, D>>) -> Result<(), Error> {
        let Some(executable) = self.executable else { return Ok(()) };
        for ((handle, last), Step { function, parameters }) in self.nodes.iter_mut().zip(steps) {
            if *last != parameters {
                // SAFETY: the handles are this graph's own, and the parameters are those of the node's kernel.
                parameters.as_node(function, |node| unsafe {
                    calls.update_node(executable, *handle, node)
                })?;
                *last = parameters;
            }
        }
        Ok(())
    }
}

impl<D: Driver> Drop for Graph<D> {
    fn drop(&mut self) {
        if let Some(calls) = self.gpu.driver.graphs() {
            // SAFETY: the handles are this graph's own. It is running only if the driver allows updates meanwhile.
            unsafe { calls.destroy_graph(self.template, self.executable) }
        }
    }
}
