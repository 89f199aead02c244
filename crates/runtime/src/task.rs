//! A kernel with its arguments.

use std::marker::PhantomData;
use std::sync::Arc;

use vicugna_ir::ValidModule;
use vicugna_ir::trace::Overflow;
use vicugna_kernel::Element;
use vicugna_kernel::launch::{Kernel, Param, RawArguments, TracedKernel};

use crate::{Access, Backend, Error, Region};

/// A kernel with its arguments, as `name::task(…)` makes it. It borrows its buffers for `'a`.
#[must_use = "a task does nothing until a queue's `enqueue` takes it"]
pub struct Task<'a, B: Backend> {
    pub(crate) name: &'static str,
    /// With the name, it tells one instantiation from another.
    pub(crate) path: &'static str,
    pub(crate) program: B::Program,
    pub(crate) arguments: RawArguments,
    pub(crate) regions: Vec<(Arc<Region<B>>, Access)>,
    buffers: PhantomData<&'a mut ()>,
}

#[doc(hidden)]
impl<B: Backend> Task<'_, B> {
    pub fn new<K: Kernel>() -> Self {
        Self {
            name: K::NAME,
            path: std::any::type_name::<K>(),
            program: B::program::<K>(),
            arguments: RawArguments::default(),
            regions: Vec::new(),
            buffers: PhantomData,
        }
    }

    pub fn push_value<T: Element>(&mut self, value: T) {
        self.arguments.push_value(value);
    }

    pub fn push_bool(&mut self, value: bool) {
        self.arguments.push::<bool>(&[value.into()]);
    }

    /// # Safety
    /// `region` holds `len` elements of the view `P`, which does no more than `access` says. Its
    /// owner is borrowed for as long as the task: exclusively, unless it is only read.
    pub unsafe fn push_view<P: Param>(
        &mut self,
        region: &Arc<Region<B>>,
        len: usize,
        access: Access,
    ) {
        self.arguments.push::<P>(&[region.address(), len as u64]);
        self.regions.push((region.clone(), access));
    }
}

/// The IR of a kernel.
pub fn trace<K: Kernel>() -> Result<ValidModule, Error> {
    TracedKernel::of::<K>()
        .trace(Overflow::Wraps)
        .map_err(|cause| Error::Trace { kernel: K::NAME, cause })
}
