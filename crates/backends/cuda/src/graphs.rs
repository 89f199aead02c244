//! CUDA's graphs.

use std::ptr;

use cudarc::driver::sys;
use vicugna_gpu::{Graphs, Handle, Node};
use vicugna_runtime::Error;

use crate::driver::{Context, call, check};

fn parameters(node: &Node<'_, Handle>) -> sys::CUDA_KERNEL_NODE_PARAMS {
    sys::CUDA_KERNEL_NODE_PARAMS {
        func: node.function.raw(),
        gridDimX: node.blocks[0],
        gridDimY: node.blocks[1],
        gridDimZ: node.blocks[2],
        blockDimX: node.threads[0],
        blockDimY: node.threads[1],
        blockDimZ: node.threads[2],
        sharedMemBytes: node.shared_bytes,
        kernelParams: node.parameters,
        extra: ptr::null_mut(),
        kern: ptr::null_mut(),
        ctx: ptr::null_mut(),
    }
}

// SAFETY: each method is the driver call of the same meaning.
unsafe impl Graphs<Handle, Handle> for Context {
    fn load(&self, source: &str, entry: &str) -> Result<Handle, Error> {
        self.load_function(source, entry)
    }

    fn updates_while_running(&self) -> bool {
        true
    }

    fn create_graph(&self) -> Result<Handle, Error> {
        let mut graph = ptr::null_mut();
        call!(self.cuGraphCreate(&mut graph, 0)).map(|()| Handle::of(graph))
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
        call!(self.cuGraphAddKernelNode_v2(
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
        call!(self.cuGraphInstantiateWithFlags(&mut executable, graph.raw(), 0))?;
        Ok(Handle::of(executable))
    }

    unsafe fn update_node(
        &self,
        executable: Handle,
        handle: Handle,
        node: &Node<'_, Handle>,
    ) -> Result<(), Error> {
        call!(self.cuGraphExecKernelNodeSetParams_v2(
            executable.raw(),
            handle.raw(),
            &parameters(node)
        ))
    }

    unsafe fn launch_graph(&self, executable: Handle, stream: Handle) -> Result<(), Error> {
        call!(self.cuGraphLaunch(executable.raw(), stream.raw()))
    }

    unsafe fn destroy_graph(&self, graph: Handle, executable: Option<Handle>) {
        if let Some(executable) = executable {
            let _ = call!(self.cuGraphExecDestroy(executable.raw()));
        }
        let _ = call!(self.cuGraphDestroy(graph.raw()));
    }
}
