//! Kernels: what they need of a device, and their launch.

use vicugna_codegen::wgsl::{self, Binding, Dispatch, Shader, Target};
use vicugna_codegen::{RECORD_WORDS, Variant, entry_name};
use vicugna_gpu::Run;
use vicugna_ir::{Param, ParamId, ParamKind, ValidModule};
use vicugna_runtime::backend::Placement;
use vicugna_runtime::{Error, Feature};
use wgpu::BufferBindingType;

use crate::features;
use crate::link::Link;
use crate::memory::{self, Span};
use crate::pipeline::{Pipeline, READ, Recipe, WRITE};

pub struct Kernel {
    params: Vec<Param>,
    bindings: Vec<Binding>,
    /// Whether the shader is told where in its binding each buffer starts.
    has_offsets: bool,
    pipeline: Pipeline,
}

/// Shaders address a buffer with 32 bits.
pub fn max_view_bytes(link: &Link) -> usize {
    let limit = link.limits.max_storage_buffer_binding_size.min(link.limits.max_buffer_size);
    (limit.min(u32::MAX.into()) / memory::GRAIN * memory::GRAIN) as usize
}

/// The bytes to a buffer's start from the last place before it at which a binding can start.
fn start_in_binding(buffer: &Span) -> u64 {
    buffer.offset % Placement::BINDING_ALIGNMENT as u64
}

/// A table is one instruction of SPIR-V.
const MAX_TABLE_ENTRIES: u64 = 65_532;

fn check_needs(link: &Link, module: &ValidModule, shader: &Shader) -> Result<(), Error> {
    let (name, entries) = (&module.name, module.tables.iter().map(Vec::len).max().unwrap_or(0));
    shader.needs.iter().try_for_each(|need| features::check(link, name, *need))?;
    let buffers = shader.bindings.iter().filter(|binding| **binding != Binding::Launch).count();
    let local_arrays = Some(Feature::LargeLocalArrays);
    for (needed, limit, what, feature) in [
        (buffers as u64, link.limits.max_storage_buffers_per_shader_stage.into(), "buffers", None),
        (
            shader.launch_bytes as u64,
            link.limits.max_uniform_buffer_binding_size,
            "bytes of arguments",
            None,
        ),
        (shader.local_bytes as u64, link.max_local_bytes(), "bytes of local arrays", local_arrays),
        (entries as u64, MAX_TABLE_ENTRIES, "entries of a constant table", None),
    ] {
        if needed > limit {
            return Err(link.lacks(
                feature,
                format!("`{name}`"),
                format!("room for {needed} {what} in a launch, beyond {limit}"),
            ));
        }
    }
    Ok(())
}

impl Kernel {
    /// Also gives the most dynamic shared memory that a block can have.
    pub fn new(
        link: &Link,
        target: &Target,
        module: &ValidModule,
        variant: Variant,
    ) -> Result<(Self, usize), Error> {
        let (entry, limit) =
            (entry_name(module), link.limits.max_compute_workgroup_storage_size as usize);
        let mut shader = wgsl::write(module, variant, target);
        check_needs(link, module, &shader)?;
        let Some(room) = limit.checked_sub(shader.shared_bytes) else {
            let log = format!(
                "it has {} bytes of shared memory, and the device's limit is {limit}",
                shader.shared_bytes
            );
            return Err(Error::Compile { kernel: entry, log });
        };
        if variant.shared_bytes > room {
            shader = wgsl::write(module, Variant { shared_bytes: room, ..variant }, target);
        }
        // wgpu refuses to bind one buffer both for reading and for writing.
        let is_read_only = |id: ParamId| {
            module.params[id.0].kind == ParamKind::ReadOnly && !variant.shares_allocation
        };
        let slot = |binding: &Binding| match binding {
            Binding::Launch => BufferBindingType::Uniform,
            Binding::Param(id) if is_read_only(*id) => READ,
            _ => WRITE,
        };
        let recipe = Recipe {
            source: &shader.source,
            entry: &entry,
            slots: &shader.bindings.iter().map(slot).collect::<Vec<_>>(),
            immediate_bytes: if shader.bindings.contains(&Binding::Launch) {
                0
            } else {
                shader.launch_bytes
            },
        };
        // SAFETY: the tracer guards every access and division, the writer bounds every loop that has
        // no barrier, and the needs are checked above.
        let pipeline = unsafe { Pipeline::new(link, &recipe)? };
        let kernel = Self {
            params: module.params.clone(),
            bindings: shader.bindings,
            has_offsets: variant.has_offsets,
            pipeline,
        };
        Ok((kernel, room))
    }

    pub fn launch(&self, link: &Link, run: &Run) -> Result<(), Error> {
        let dispatch =
            Dispatch::new(&run.grid, link.limits.max_compute_workgroups_per_dimension as usize)
                .map_err(|cause| Error::WorkDiv { kernel: run.name, cause })?;
        let scalars = run
            .arguments
            .iter()
            .zip(&self.params)
            .filter(|(_, param)| matches!(param.kind, ParamKind::Scalar(_)));
        let words = scalars.map(|(word, _)| *word).chain(dispatch.words);
        let mut launch: Vec<_> = words.flat_map(u64::to_le_bytes).collect();
        if self.has_offsets {
            for binding in &self.bindings {
                if let Binding::Param(id) = binding {
                    let span = memory::find(link, run.arguments[id.0])?;
                    let start = span.as_ref().map_or(0, start_in_binding);
                    launch.extend((start as u32).to_le_bytes());
                }
            }
            launch.resize(launch.len().next_multiple_of(size_of::<u64>()), 0);
        }
        let spans = self.bindings.iter().map(|binding| self.span(link, *binding, run, &launch));
        let spans = spans.collect::<Result<Vec<_>, _>>()?;
        let immediates = if self.bindings.contains(&Binding::Launch) { &[] } else { &launch[..] };
        link.batches.push(|batch| {
            self.pipeline.dispatch(link, batch, &spans, immediates, dispatch.groups);
            Ok(())
        })
    }

    fn span(&self, link: &Link, binding: Binding, run: &Run, launch: &[u8]) -> Result<Span, Error> {
        // Nothing can be bound with no bytes.
        let at =
            |address| memory::find(link, address)?.map_or_else(|| memory::scratch(link, 1), Ok);
        match binding {
            Binding::Launch => {
                let mut contents = launch.to_vec();
                contents.resize(launch.len().next_multiple_of(memory::GRAIN as usize), 0);
                let descriptor = wgpu::BufferDescriptor {
                    label: None,
                    size: contents.len() as u64,
                    usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
                    mapped_at_creation: false,
                };
                // Not `create_buffer_init`, which panics if the device is lost or full.
                let buffer = link.device.create_buffer(&descriptor);
                link.queue.write_buffer(&buffer, 0, &contents);
                Ok(Span::whole(buffer))
            }
            Binding::Failure => {
                Ok(Span { bytes: size_of::<[u64; RECORD_WORDS]>() as u64, ..at(run.failure)? })
            }
            Binding::Claim => at(run.claim),
            Binding::Printed => at(run.printed),
            Binding::Param(id) => {
                let buffer = at(run.arguments[id.0])?;
                let start = start_in_binding(&buffer);
                let span =
                    Span { offset: buffer.offset - start, bytes: buffer.bytes + start, ..buffer };
                let limit = max_view_bytes(link);
                if span.bytes <= limit as u64 {
                    return Ok(span);
                }
                let what = format!("`{}` of `{}`", self.params[id.0].name, run.name);
                Err(link.lacks(
                    None,
                    what,
                    format!(
                        "a binding of {} bytes, beyond `max_view_bytes` of {limit}",
                        span.bytes
                    ),
                ))
            }
        }
    }
}
