//! Compiled shaders, and their dispatch.

use vicugna_runtime::Error;
use wgpu::naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use wgpu::{BufferBindingType, ShaderModule, naga};

use crate::batch::Batch;
use crate::link::Link;
use crate::memory::Span;

/// A buffer that a shader only reads.
pub const READ: BufferBindingType = BufferBindingType::Storage { read_only: true };
/// One that it may write.
pub const WRITE: BufferBindingType = BufferBindingType::Storage { read_only: false };

/// What to compile.
pub struct Recipe<'a> {
    pub source: &'a str,
    pub entry: &'a str,
    /// The bindings of group 0.
    pub slots: &'a [BufferBindingType],
    pub immediate_bytes: usize,
}

pub struct Pipeline {
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
    slots: Vec<BufferBindingType>,
}

/// Checks WGSL with wgpu's own compiler. This needs no GPU.
pub fn validate(source: &str, name: &str) -> Result<(), Error> {
    parse(source).map(drop).map_err(|log| Error::Compile { kernel: name.to_owned(), log })
}

fn parse(source: &str) -> Result<(naga::Module, ModuleInfo), String> {
    let module =
        naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .subgroup_stages(naga::valid::ShaderStages::COMPUTE)
        .subgroup_operations(naga::valid::SubgroupOperationSet::all())
        .validate(&module);
    info.map(|info| (module, info)).map_err(|error| error.emit_to_string(source))
}

/// # Safety
/// As for [`Pipeline::new`].
unsafe fn load(link: &Link, recipe: &Recipe) -> Result<ShaderModule, String> {
    #[cfg(not(target_vendor = "apple"))]
    if let Some(strictness) = link.strictness {
        let (module, info) = parse(recipe.source)?;
        let entry = wgpu::PassthroughShaderEntryPoint {
            name: recipe.entry.into(),
            workgroup_size: (0, 0, 0),
        };
        let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
            label: Some(recipe.entry),
            entry_points: vec![entry].into(),
            spirv: Some(strictness.translate(&module, &info)?.into()),
            ..Default::default()
        };
        // SAFETY: the caller's, and naga has validated the module.
        return Ok(unsafe { link.device.create_shader_module_passthrough(descriptor) });
    }
    let source = wgpu::ShaderSource::Wgsl(recipe.source.into());
    let descriptor = wgpu::ShaderModuleDescriptor { label: Some(recipe.entry), source };
    let checks = wgpu::ShaderRuntimeChecks::unchecked();
    // SAFETY: the caller's.
    Ok(unsafe { link.device.create_shader_module_trusted(descriptor, checks) })
}

impl Pipeline {
    /// # Safety
    /// The shader checks its own accesses and divisions, has no endless loop without effects,
    /// uses only features that the device has, and declares the slots and immediates of the recipe.
    pub unsafe fn new(link: &Link, recipe: &Recipe) -> Result<Self, Error> {
        let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        };
        let (device, entries) =
            (&link.device, (0..).zip(recipe.slots).map(entry).collect::<Vec<_>>());
        let built = link.scoped(|| {
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            });
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(recipe.entry),
                layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    label: None,
                    bind_group_layouts: &[Some(&layout)],
                    immediate_size: recipe.immediate_bytes as u32,
                })),
                // SAFETY: the caller's.
                module: &unsafe { load(link, recipe) }?,
                entry_point: Some(recipe.entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &[],
                    zero_initialize_workgroup_memory: false,
                },
                cache: None,
            });
            Ok(Self { pipeline, layout, slots: recipe.slots.to_vec() })
        });
        let built = built.unwrap_or_else(|error| Err(error.to_string()));
        built.map_err(|log| Error::Compile { kernel: recipe.entry.to_owned(), log })
    }

    /// Encodes a run, with a span for each slot.
    pub fn dispatch(
        &self,
        link: &Link,
        batch: &mut Batch,
        spans: &[Span],
        immediates: &[u8],
        [x, y, z]: [u32; 3],
    ) {
        let entries = (0..).zip(spans).map(|(binding, span)| {
            let (buffer, offset, size) = (&span.buffer, span.offset, span.bytes.try_into().ok());
            wgpu::BindGroupEntry {
                binding,
                resource: wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    buffer,
                    offset,
                    size,
                }),
            }
        });
        let group = wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries.collect::<Vec<_>>(),
        };
        let pass = batch.pass();
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &link.device.create_bind_group(&group), &[]);
        if !immediates.is_empty() {
            pass.set_immediates(0, immediates);
        }
        pass.dispatch_workgroups(x, y, z);
        let written = spans.iter().zip(&self.slots).filter(|(_, slot)| **slot == WRITE);
        written.for_each(|(span, _)| batch.publish(span));
    }
}
