//! What Vulkan offers beyond wgpu: IEEE arithmetic, and the size of the device.
//!
//! WGSL lets a driver rearrange sums and assume that there is no NaN, and drivers do. SPIR-V can
//! forbid both, at no cost for code that needs neither.

use std::ffi::CStr;

use ash::vk;
use spirv::{Capability, Decoration, ExecutionMode, Op, StorageClass};
use wgpu::naga::back::spv;
use wgpu::naga::{self, valid::ModuleInfo};
use wgpu::{Adapter, hal};

/// The words before a module's first instruction.
const HEADER_WORDS: usize = 5;

/// The guarantees that a driver gives on request.
#[derive(Clone, Copy, Debug)]
pub struct Strictness {
    keeps_subnormals: bool,
}

/// The size of the largest heap on the device.
pub fn memory(adapter: &Adapter) -> Option<u64> {
    // SAFETY: the handles belong together, and are only asked.
    let all = unsafe {
        let adapter = adapter.as_hal::<hal::api::Vulkan>()?;
        adapter
            .shared_instance()
            .raw_instance()
            .get_physical_device_memory_properties(adapter.raw_physical_device())
    };
    let heaps = all.memory_heaps_as_slice().iter();
    heaps
        .filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL))
        .map(|heap| heap.size)
        .max()
}

/// Fills in `more`, which belongs to Vulkan 1.2 or to `extension`, if the driver has that.
fn ask(
    adapter: &Adapter,
    extension: Option<&CStr>,
    more: &mut impl vk::ExtendsPhysicalDeviceProperties2,
) -> Option<()> {
    // SAFETY: the handles belong together, and the driver has the query.
    unsafe {
        let adapter = adapter.as_hal::<hal::api::Vulkan>()?;
        let (instance, known) = (adapter.shared_instance(), adapter.physical_device_capabilities());
        let version = known.properties().api_version.min(instance.instance_api_version());
        let mut query = vk::PhysicalDeviceProperties2::default().push_next(more);
        (version >= vk::API_VERSION_1_2
            && extension.is_none_or(|name| known.supports_extension(name)))
        .then(|| {
            instance
                .raw_instance()
                .get_physical_device_properties2(adapter.raw_physical_device(), &mut query)
        })
    }
}

/// The room for the arrays of one thread, if the driver is known to limit it.
///
/// NVIDIA's sets aside as much for every thread that the GPU can hold, and fails beyond 4 GiB in all.
pub fn max_local_bytes(adapter: &Adapter) -> Option<u64> {
    /// For the registers that the driver spills.
    const MARGIN: u64 = 2048;
    let mut nvidia = vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV::default();
    ask(adapter, Some(ash::nv::shader_sm_builtins::NAME), &mut nvidia)?;
    let threads = u64::from(nvidia.shader_sm_count * nvidia.shader_warps_per_sm * 32);
    Some((4u64 << 30).checked_div(threads)?.saturating_sub(MARGIN))
}

/// Their number, on NVIDIA's and AMD's GPUs.
pub fn multiprocessors(adapter: &Adapter) -> Option<u32> {
    let mut nvidia = vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV::default();
    let mut amd = vk::PhysicalDeviceShaderCoreProperties2AMD::default();
    ask(adapter, Some(ash::nv::shader_sm_builtins::NAME), &mut nvidia);
    ask(adapter, Some(ash::amd::shader_core_properties2::NAME), &mut amd);
    [nvidia.shader_sm_count, amd.active_compute_unit_count].into_iter().find(|count| *count > 0)
}

impl Strictness {
    pub fn of(adapter: &Adapter) -> Option<Self> {
        let has_f64 = adapter.features().contains(wgpu::Features::SHADER_F64);
        let mut controls = vk::PhysicalDeviceFloatControlsProperties::default();
        ask(adapter, None, &mut controls)?;
        let holds = |single, double| single == vk::TRUE && (double == vk::TRUE || !has_f64);
        let keeps_subnormals =
            holds(controls.shader_denorm_preserve_float32, controls.shader_denorm_preserve_float64);
        holds(
            controls.shader_signed_zero_inf_nan_preserve_float32,
            controls.shader_signed_zero_inf_nan_preserve_float64,
        )
        .then_some(Self { keeps_subnormals })
    }

    /// SPIR-V that asks for the guarantees, and has no checks of naga's.
    pub fn translate(self, module: &naga::Module, info: &ModuleInfo) -> Result<Vec<u32>, String> {
        let options = spv::Options {
            lang_version: (1, 5),
            flags: spv::WriterFlags::empty(),
            zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
            force_loop_bounding: false,
            emit_int_div_checks: false,
            ..spv::Options::default()
        };
        let words =
            spv::write_vec(module, info, &options, None).map_err(|error| error.to_string())?;
        Ok(self.tighten(&words))
    }

    fn tighten(self, words: &[u32]) -> Vec<u32> {
        let (header, mut rest) = words.split_at(HEADER_WORDS);
        let instructions: Vec<(Option<Op>, &[u32])> = std::iter::from_fn(|| {
            let first = *rest.first()?;
            Some((Op::from_u32(first & 0xffff), rest.split_off(..first as usize >> 16)?))
        })
        .collect();
        let all =
            |op| instructions.iter().filter(move |found| found.0 == Some(op)).map(|found| found.1);
        let encode = |op: Op, operands: &[u32]| {
            [&[(operands.len() as u32 + 1) << 16 | op as u32], operands].concat()
        };

        let mut modes =
            vec![(Capability::SignedZeroInfNanPreserve, ExecutionMode::SignedZeroInfNanPreserve)];
        modes.extend(
            self.keeps_subnormals
                .then_some((Capability::DenormPreserve, ExecutionMode::DenormPreserve)),
        );
        let (mut capabilities, mut requests) = (Vec::new(), Vec::new());
        for (capability, mode) in modes {
            capabilities.extend(encode(Op::Capability, &[capability as u32]));
            for (entry, float) in all(Op::EntryPoint)
                .flat_map(|entry| all(Op::TypeFloat).map(move |float| (entry, float)))
            {
                requests.extend(encode(Op::ExecutionMode, &[entry[2], mode as u32, float[2]]));
            }
        }
        let fused = all(Op::ExtInst).filter(|call| call[4] == spirv::GlslStd450Op::Fma as u32);
        let arithmetic =
            [Op::FAdd, Op::FSub, Op::FMul, Op::FDiv].into_iter().flat_map(all).chain(fused);
        let exact = arithmetic
            .flat_map(|found| encode(Op::Decorate, &[found[2], Decoration::NoContraction as u32]));

        // Each kind of instruction has its section, and every compute shader has one of each.
        let mut additions = [
            (Op::Capability, capabilities),
            (Op::ExecutionMode, requests),
            (Op::Decorate, exact.collect()),
        ];
        // naga zeroes every local array, which no kernel needs, and which Mesa takes minutes to compile.
        let is_array = |pointer: &&[u32]| all(Op::TypeArray).any(|array| array[1] == pointer[3]);
        let is_local = |pointer: &&[u32]| pointer[2] == StorageClass::Function as u32;
        let arrays: Vec<_> = all(Op::TypePointer)
            .filter(is_local)
            .filter(is_array)
            .map(|pointer| pointer[1])
            .collect();

        let mut tightened = header.to_vec();
        for (op, instruction) in &instructions {
            if let Some((_, added)) = additions.iter_mut().find(|(kind, _)| Some(*kind) == *op) {
                tightened.append(added);
            }
            match op {
                Some(Op::Variable) if arrays.contains(&instruction[1]) => {
                    tightened.extend(encode(Op::Variable, &instruction[1..4]))
                }
                _ => tightened.extend(*instruction),
            }
        }
        tightened
    }
}
