//! wgpu in the shape of a CUDA driver.

use std::sync::{Arc, OnceLock};

use vicugna_codegen::Variant;
use vicugna_codegen::wgsl::Target;
use vicugna_gpu::{Driver, Properties, Run};
use vicugna_ir::ValidModule;
use vicugna_runtime::backend::{NativeJob, Pitched, Timing};
use vicugna_runtime::{Error, Feature, Space};
use vicugna_workdiv::{Extent, Limits};

use crate::copy::Copier;
use crate::event::Event;
use crate::kernel::{Kernel, max_view_bytes};
use crate::link::Link;
use crate::memory::{self, Span};
use crate::pipeline::Pipeline;
use crate::{adapters, features, probe, unavailable};

pub struct Context {
    link: Arc<Link>,
    target: Target,
    memory: usize,
    clock: Option<wgpu::QuerySet>,
    copy_shader: OnceLock<Result<Pipeline, Error>>,
}

impl Context {
    /// Submits what `write` encodes to change the memory at `to`, unless there is none.
    fn transfer(
        &self,
        from: u64,
        to: u64,
        write: impl FnOnce(Copier, &Span, &Span) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let link = &*self.link;
        let (Some(from), Some(to)) = (memory::find(link, from)?, memory::find(link, to)?) else {
            return Ok(());
        };
        link.batches.push(|batch| {
            write(Copier { link, batch, shader: &self.copy_shader }, &from, &to)?;
            batch.publish(&to);
            Ok(())
        })
    }
}

// SAFETY: one queue runs all work in order, which is more than streams and events promise.
unsafe impl Driver for Context {
    type Stream = ();
    type Event = Event;
    type Function = Kernel;

    const DECLARES_SHARED_BYTES: bool = true;
    const BINDS_ALLOCATIONS: bool = true;

    fn open(index: usize) -> Result<Self, Error> {
        let adapter = adapters::all().get(index).ok_or_else(|| {
            unavailable(
                "no adapter was found; it needs a GPU with a driver for Vulkan, Metal or DX12, and on Linux \
                 libvulkan; check WGPU_BACKEND and WGPU_ADAPTER_NAME too",
            )
        })?;
        let link = Link::open(index, adapter)?;
        let clock = link.features.contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            link.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: 1,
            })
        });
        let target = probe::target(&link)?;
        Ok(Self {
            target,
            memory: link.memory(),
            link: Arc::new(link),
            clock,
            copy_shader: OnceLock::new(),
        })
    }

    fn properties(&self) -> Result<Properties, Error> {
        let limits = &self.link.limits;
        // A workgroup is always one row of threads.
        let threads = limits
            .max_compute_invocations_per_workgroup
            .min(limits.max_compute_workgroup_size_x) as usize;
        let groups = limits.max_compute_workgroups_per_dimension as usize;
        Ok(Properties {
            name: self.link.name.clone(),
            memory: self.memory,
            multiprocessors: self.link.multiprocessors(),
            warp_size: self.target.warp_size,
            limits: Limits {
                blocks: Extent([groups, groups, i32::MAX as usize]),
                threads: Extent([threads; 3]),
                threads_per_block: threads,
                shared_bytes: limits.max_compute_workgroup_storage_size as usize,
            },
            max_threads_along_axis: usize::MAX,
            max_view_bytes: max_view_bytes(&self.link),
            lacks: features::lacks(&self.link, &self.target),
            is_emulated: adapters::is_software(&self.link.adapter),
        })
    }

    fn free_memory(&self) -> Result<usize, Error> {
        Ok(self.memory.saturating_sub(memory::in_use(&self.link)))
    }

    fn allocate(&self, space: Space, bytes: usize) -> Result<u64, Error> {
        memory::allocate(&self.link, space, bytes)
    }

    unsafe fn free(&self, _: Space, address: u64) {
        memory::free(&self.link, address);
    }

    unsafe fn copy(&self, (): (), from: u64, to: u64, bytes: usize) -> Result<(), Error> {
        self.transfer(from, to, |mut copier, from, to| copier.copy(from, to, bytes as u64))
    }

    unsafe fn copy_rows(
        &self,
        (): (),
        [from, to]: [Pitched; 2],
        bytes: usize,
        rows: usize,
    ) -> Result<(), Error> {
        self.transfer(from.address, to.address, |mut copier, source, target| {
            copier.rows(
                [(source, from.pitch as u64), (target, to.pitch as u64)],
                bytes as u64,
                rows as u64,
            )
        })
    }

    unsafe fn zero(&self, (): (), to: u64, bytes: usize) -> Result<(), Error> {
        self.transfer(to, to, |mut copier, _, to| copier.zero(to, bytes as u64))
    }

    fn create_stream(&self) -> Result<(), Error> {
        Ok(())
    }

    unsafe fn destroy_stream(&self, (): ()) {}

    unsafe fn wait_for_event(&self, (): (), event: &Event) -> Result<(), Error> {
        if event.link.index == self.link.index { Ok(()) } else { event.wait() }
    }

    fn call(&self, (): (), _: NativeJob) -> Result<(), Error> {
        Err(self.link.lacks(Some(Feature::NativeCalls), "a native call", "a vendor's stream"))
    }

    fn create_event(&self, timing: Timing) -> Result<Event, Error> {
        Event::new(self.link.clone(), self.clock.as_ref().filter(|_| timing == Timing::On))
    }

    unsafe fn destroy_event(&self, _: &Event) {}

    unsafe fn record_event(&self, event: &mut Event, (): ()) -> Result<(), Error> {
        event.record()
    }

    unsafe fn synchronize_event(&self, event: &Event) -> Result<(), Error> {
        event.wait()
    }

    unsafe fn is_event_pending(&self, event: &Event) -> bool {
        !event.is_done()
    }

    unsafe fn milliseconds(&self, start: &Event, end: &Event) -> Result<f32, Error> {
        end.milliseconds_since(start)
    }

    fn build(&self, module: &ValidModule, variant: Variant) -> Result<(Kernel, usize), Error> {
        Kernel::new(&self.link, &self.target, module, variant)
    }

    unsafe fn launch(&self, (): (), kernel: &Kernel, run: &Run) -> Result<(), Error> {
        kernel.launch(&self.link, run)
    }
}
