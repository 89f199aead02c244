//! HIP's graphs.

use std::ptr;

use vicugna_gpu::{Graphs, Handle, Node};
use vicugna_runtime::Error;

use crate::driver::{Context, call, check};
use crate::sys::hipKernelNodeParams;

fn parameters(node: &Node<'_, Handle>) -> hipKernelNodeParams {
    hipKernelNodeParams {
        blockDim: node.threads,
        extra: ptr::null_mut(),
        func: node.function.raw(),
        gridDim: node.blocks,
        kernelParams: node.parameters,
        sharedMemBytes: node.shared_bytes,
    }
}

// SAFETY: each method is the runtime's call of the same meaning.
unsafe impl Graphs<Handle, Handle> for Context {
    fn load(&self, source: &str, entry: &str) -> Result<Handle, Error> {
        self.load_function(source, entry)
    }

    /// HIP's documentation does not promise it.
    fn updates_while_running(&self) -> bool {
        false
    }

    fn create_graph(&self) -> Result<Handle, Error> {
        let mut graph = ptr::null_mut();
        call!(self.hipGraphCreate(&mut graph, 0)).map(|()| Handle::of(graph))
    }

    unsafe fn add_node(
        &self,
        graph: Handle,
        after: Option<Handle>,
        node: &Node<'_, Handle>,
    ) -> Result<Handle, Error> {
        let mut added = ptr::null_mut();
        let earlier: Vec<_> = after.into_iter().map(Handle::raw).collect();
        let list = earlier.first().map_or(ptr::null(), ptr::from_ref);
        call!(self.hipGraphAddKernelNode(
            &mut added,
            graph.raw(),
            list,
            earlier.len(),
            &parameters(node)
        ))?;
        Ok(Handle::of(added))
    }

    unsafe fn instantiate(&self, graph: Handle) -> Result<Handle, Error> {
        let mut executable = ptr::null_mut();
        call!(self.hipGraphInstantiateWithFlags(&mut executable, graph.raw(), 0))?;
        Ok(Handle::of(executable))
    }

    unsafe fn update_node(
        &self,
        executable: Handle,
        handle: Handle,
        node: &Node<'_, Handle>,
    ) -> Result<(), Error> {
        call!(self.hipGraphExecKernelNodeSetParams(
            executable.raw(),
            handle.raw(),
            &parameters(node)
        ))
    }

    unsafe fn launch_graph(&self, executable: Handle, stream: Handle) -> Result<(), Error> {
        call!(self.hipGraphLaunch(executable.raw(), stream.raw()))
    }

    unsafe fn destroy_graph(&self, graph: Handle, executable: Option<Handle>) {
        if let Some(executable) = executable {
            let _ = call!(self.hipGraphExecDestroy(executable.raw()));
        }
        let _ = call!(self.hipGraphDestroy(graph.raw()));
    }
}
