//! A kernel with its arguments.

use std::any::TypeId;
use std::marker::PhantomData;
use std::sync::Arc;

use vicugna_ir::ValidModule;
use vicugna_ir::trace::Overflow;
use vicugna_kernel::Element;
use vicugna_kernel::launch::{Kernel, NativeKernel, Param, TracedKernel};

use crate::backend::Program;
use crate::raw::RawTask;
use crate::{Access, Backend, Error, Region};

/// A kernel with its arguments, as `name::task(…)` makes it. It borrows its buffers for `'a`.
#[must_use = "a task does nothing until a queue's `enqueue` takes it"]
pub struct Task<'a, B: Backend> {
    pub(crate) raw: RawTask,
    buffers: PhantomData<&'a mut ()>,
    backend: PhantomData<fn() -> B>,
}

#[doc(hidden)]
impl<B: Backend> Task<'_, B> {
    /// # Safety
    /// The caller goes on to push an argument for each parameter of `K`, in order.
    pub unsafe fn new<K: Kernel>() -> Self {
        // rustc compiles the native form only if the constant asks for it.
        let native = if B::IS_NATIVE { Some(NativeKernel::of::<K>()) } else { None };
        let program = Program { native, traced: TracedKernel::of::<K>() };
        let raw = RawTask::new(K::NAME, std::any::type_name::<K>(), program);
        Self { raw, buffers: PhantomData, backend: PhantomData }
    }

    pub fn push_value<T: Element>(&mut self, value: T) {
        self.raw.arguments.push_value(value);
    }

    pub fn push_some<P: Param>(&mut self) {
        self.raw.arguments.push_some::<P>();
    }

    pub fn push_none<P: Param>(&mut self) {
        self.raw.arguments.push_none::<P>();
    }

    /// Appends a view, whose `Param::Static` is `view`. `words` are its length, and then the words
    /// of its layout.
    ///
    /// # Safety
    /// `region` holds what the words describe, and the view does no more than `access` says. Its
    /// owner is borrowed for as long as the task: exclusively, unless it is only read.
    pub unsafe fn push_view(
        &mut self,
        view: TypeId,
        region: &Arc<Region>,
        words: &[usize],
        access: Access,
    ) {
        self.raw.push_view(view, region, words, access);
    }

    /// Stands for an argument that cannot be passed. A queue then returns `error` for the task.
    pub fn refuse(&mut self, error: Error) {
        self.raw.refusal = Some(Box::new(error));
    }
}

/// The IR of a kernel.
pub fn trace<K: Kernel>() -> Result<ValidModule, Error> {
    TracedKernel::of::<K>()
        .trace(Overflow::Wraps)
        .map_err(|cause| Error::Trace { kernel: K::NAME, cause })
}
