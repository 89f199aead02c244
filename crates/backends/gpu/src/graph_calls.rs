//! The calls of a driver that can submit a chain of kernels as one graph.

use std::ffi::c_void;
use std::ptr;

use vicugna_runtime::Error;
use vicugna_workdiv::Grid;

use crate::Handle;

/// A launch as a driver in C takes it.
#[derive(Debug)]
pub struct Node<'a, F> {
    /// The kernel.
    pub function: &'a F,
    /// The blocks, as `[x, y, z]`.
    pub blocks: [u32; 3],
    /// The threads in a block, as `[x, y, z]`.
    pub threads: [u32; 3],
    /// The size of the dynamic shared memory.
    pub shared_bytes: u32,
    /// A pointer to each parameter. They are valid for as long as the node.
    pub parameters: *mut *mut c_void,
}

impl<F> Node<'_, F> {
    /// Calls `with` on the node whose parameters start at the first `count` of `words`.
    pub(crate) fn with<R>(
        function: &F,
        grid: &Grid,
        words: &[u64],
        count: usize,
        with: impl FnOnce(&Node<'_, F>) -> R,
    ) -> R {
        let pointer = |index| ptr::from_ref(&words[index..]).cast_mut().cast();
        let mut parameters: Vec<*mut c_void> = (0..count).map(pointer).collect();
        let reversed = |[z, y, x]: [usize; 3]| [x, y, z].map(|count| count as u32);
        with(&Node {
            function,
            blocks: reversed(grid.blocks.0),
            threads: reversed(grid.threads.0),
            shared_bytes: grid.shared_bytes as u32,
            parameters: parameters.as_mut_ptr(),
        })
    }
}

/// Graphs of kernels, for streams of the type `S` and kernels of the type `F`.
///
/// The unsafe methods need handles that this context made and that are still alive, and nodes with
/// the parameters of their kernels.
///
/// # Safety
/// Each method does what CUDA's driver call of the same meaning does.
#[expect(clippy::missing_safety_doc, reason = "stated once, above")]
pub unsafe trait Graphs<S, F> {
    /// Compiles and loads C++ that needs no header.
    fn load(&self, source: &str, entry: &str) -> Result<F, Error>;
    /// Whether a graph may be updated, launched again or destroyed before its last launch has ended.
    fn updates_while_running(&self) -> bool;
    /// An empty graph.
    fn create_graph(&self) -> Result<Handle, Error>;
    /// Adds a node that runs after another.
    unsafe fn add_node(
        &self,
        graph: Handle,
        after: Option<Handle>,
        node: &Node<'_, F>,
    ) -> Result<Handle, Error>;
    /// The executable form of a graph.
    unsafe fn instantiate(&self, graph: Handle) -> Result<Handle, Error>;
    /// Changes the grid and the parameters of a node, for later launches.
    unsafe fn update_node(
        &self,
        executable: Handle,
        handle: Handle,
        node: &Node<'_, F>,
    ) -> Result<(), Error>;
    /// Runs the graph in a stream's order.
    unsafe fn launch_graph(&self, executable: Handle, stream: S) -> Result<(), Error>;
    /// Destroys a graph and its executable form.
    unsafe fn destroy_graph(&self, graph: Handle, executable: Option<Handle>);
}
