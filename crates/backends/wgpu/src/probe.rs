//! Finds out, by running a shader, what a driver does where WGSL leaves it free.

use std::ptr::with_exposed_provenance_mut;

use vicugna_codegen::wgsl::{Arithmetic, Target};
use vicugna_kernel::{Float, Philox};
use vicugna_runtime::{Error, Space};
use wgpu::Features;

use crate::link::Link;
use crate::pipeline::{Pipeline, Recipe, WRITE};
use crate::{memory, unavailable};

const THREADS: usize = 256;
/// Old releases of Mesa's lavapipe end every loop after 65,535 rounds.
const ROUNDS: u32 = 100_000;

/// As in `probe.wgsl`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Case<F> {
    numbers: [F; 4],
    rounds: u32,
    state: u32,
    lane: u32,
}

/// What the code for this device must be like. A driver that cuts loops short is refused.
pub fn target(link: &Link) -> Result<Target, Error> {
    let has_warps = link.features.contains(Features::SUBGROUP | Features::SUBGROUP_BARRIER);
    let warp_size =
        if has_warps { link.adapter.get_info().subgroup_min_size.clamp(1, 64) } else { 1 };
    let (single, results) = run::<f32>(link, "f32", 1e-40, warp_size)?;
    let state = (0..ROUNDS).fold(0, |state: u32, round| state.wrapping_mul(5).wrapping_add(round));
    if results[0].state != state {
        let driver = link.adapter.get_info().driver_info;
        return Err(unavailable(format!(
            "the driver of {}, {driver}, ends long loops early, and would give wrong results; update it",
            link.name
        )));
    }
    let has_f64 = link.features.contains(Features::SHADER_F64);
    let double =
        if has_f64 { run::<f64>(link, "f64", 1e-310, 1)?.0 } else { Arithmetic::default() };
    // Vulkan does not promise that a subgroup has consecutive threads.
    let has_warps = (0..).zip(results).all(|(thread, result)| result.lane == thread % warp_size);
    Ok(Target {
        warp_size: if has_warps { warp_size as usize } else { 1 },
        is_strict: link.is_strict(),
        arithmetic: [single, double],
        has_float_atomics: link.features.contains(Features::SHADER_FLOAT32_ATOMIC),
        writes_components: link.adapter.get_info().backend == wgpu::Backend::Vulkan,
        is_software: link.adapter.get_info().device_type == wgpu::DeviceType::Cpu,
        immediate_bytes: link.limits.max_immediate_size as usize,
    })
}

fn run<F: Float>(
    link: &Link,
    float: &str,
    subnormal: F,
    warp_size: u32,
) -> Result<(Arithmetic, Vec<Case<F>>), Error> {
    // An approximate operation is wrong in every third case or so.
    let mut random = Philox::new(1, 0);
    let given: [_; THREADS] = std::array::from_fn(|thread| {
        let [a, b] = [(); 2].map(|()| F::of(1.0 + random.uniform::<f64>()));
        Case {
            numbers: [a, b, -(a * b), subnormal],
            rounds: if thread == 0 { ROUNDS } else { 0 },
            state: 0,
            lane: 0,
        }
    });
    let (lane, warp) = match warp_size {
        1 => ("", "0u".to_owned()),
        size => (
            "@builtin(subgroup_invocation_id) lane: u32",
            format!("thread - subgroupShuffle(thread, lane / {size} * {size})"),
        ),
    };
    let enable = if float == "f64" { "enable wgpu_f64;" } else { "" };
    let source = include_str!("probe.wgsl").replace("$LANE", lane).replace("$WARP", &warp);
    let source = &format!("{enable}\n{}", source.replace("$F", float));
    // SAFETY: each thread has its case, and the caller has checked the features.
    let pipeline = unsafe {
        Pipeline::new(
            link,
            &Recipe { source, entry: "probe", slots: &[WRITE], immediate_bytes: 0 },
        )?
    };

    let address = memory::allocate(link, Space::Host, size_of_val(&given))?;
    let cases = with_exposed_provenance_mut::<[Case<F>; THREADS]>(address as usize);
    // SAFETY: the memory is new, aligned and of this size.
    unsafe { cases.write(given) };
    let submitted = link.batches.push(|batch| {
        pipeline.dispatch(link, batch, memory::find(link, address)?.as_slice(), &[], [1; 3]);
        Ok(())
    });
    // SAFETY: the shader has ended.
    let found = submitted
        .and_then(|()| link.batches.wait(link.batches.latest()))
        .map(|()| unsafe { cases.read() });
    memory::free(link, address);

    let found = found?;
    let agrees = |at: usize, exact: fn([F; 4]) -> F| {
        given.iter().zip(&found).all(|(given, found)| found.numbers[at] == exact(given.numbers))
    };
    let arithmetic = Arithmetic {
        fuses: agrees(0, |[a, b, c, _]| a.mul_add(b, c)),
        divides: agrees(1, |[a, b, ..]| a / b),
        roots: agrees(2, |[a, ..]| a.sqrt()),
        flushes: !agrees(3, |[a, .., subnormal]| subnormal * a),
    };
    Ok((arithmetic, found.to_vec()))
}
