//! `cpefast.bin`, which places the modules, and `beamspot.bin`.

use std::path::Path;

use vicugna_matrix::{add_scaled, cross3, dot};

use super::file::{FileError, Reader, Writer, require};
use crate::detector::Sensor;
use crate::detector::cms::{
    self, BARREL_LAYERS, EDGE_ERRORS, Geometry, LADDER, LAYER_STARTS, MODULES, Module, ModuleId,
};

const LADDERS: usize = LAYER_STARTS[BARREL_LAYERS as usize] as usize / LADDER;
/// The bytes of the ladders' and the first disks' mean positions, which no stage uses.
const AVERAGES: usize = 4 * (6 * LADDERS + 2);
/// The file ends with the layer of each group of so many modules.
const GROUP: usize = 16;
/// A sensor's thickness, its pitches, its drift and its errors are all below this.
const SMALL: f32 = 0.1;

fn layer_of(module: usize) -> u32 {
    LAYER_STARTS.partition_point(|start| *start as usize <= module) as u32 - 1
}

fn layers_of_groups() -> impl Iterator<Item = u8> {
    (0..MODULES).step_by(GROUP).map(|module| layer_of(module) as u8)
}

/// Reads the modules of a `cpefast.bin`.
pub fn read_geometry(path: &Path) -> Result<Geometry, FileError> {
    let mut file = Reader::open(path)?;
    let sizes @ [barrel, disks, row_pitch, column_pitch] = file.f32s()?;
    require!(
        file,
        sizes.iter().all(|size| (1e-4..SMALL).contains(size)),
        "its thicknesses and pitches are {sizes:?} cm; each must be from 0.0001 to {SMALL}"
    );
    let count = file.u32()?;
    require!(file, count as usize == MODULES, "it has {count} modules, but CMS has {MODULES}");
    let modules = (0..MODULES)
        .map(|index| read_module(&mut file, index, [barrel, disks]))
        .collect::<Result<_, _>>()?;
    file.bytes(AVERAGES)?;
    let starts = file.u32s(LAYER_STARTS.len())?;
    require!(
        file,
        starts == LAYER_STARTS,
        "its layers start at the modules {starts:?}, but those of CMS at {LAYER_STARTS:?}"
    );
    let layers_agree = file.bytes(MODULES / GROUP)?.iter().copied().eq(layers_of_groups());
    require!(file, layers_agree, "its table of layers contradicts where its layers start");
    file.finish()?;
    Ok(Geometry { modules, pitches: [row_pitch, column_pitch] })
}

/// `thicknesses` are those in the barrel and on the disks.
fn read_module(
    file: &mut Reader,
    index: usize,
    thicknesses: [f32; 2],
) -> Result<Module, FileError> {
    let [is_barrel, _side, _, _, low, high, _, _] = file.array()?;
    let id = ModuleId(file.u32()?);
    let shift: [f32; 2] = file.f32s()?;
    let drift: [f32; 2] = file.f32s()?;
    let origin: [f32; 3] = file.f32s()?;
    let errors: [[f32; 3]; 2] = [file.f32s()?, file.f32s()?];
    let centre = file.f32s()?;
    let axes @ [u, v] = [file.f32s()?, file.f32s()?];
    let normal = file.f32s()?;

    let layer = layer_of(index);
    let own_index = u16::from_le_bytes([low, high]);
    require!(file, usize::from(own_index) == index, "module {index} has the index {own_index}");
    require!(
        file,
        is_barrel == u8::from(layer < BARREL_LAYERS) && id.suits(layer),
        "module {index} is in layer {layer}, but its id {:#x} or its flag for the barrel says otherwise",
        id.0
    );
    let skew = add_scaled(normal, -1.0, cross3(u, v));
    let flaws = [dot(u, u) - 1.0, dot(v, v) - 1.0, dot(u, v), dot(skew, skew).sqrt()];
    require!(
        file,
        flaws.iter().all(|flaw| flaw.abs() < 1e-3),
        "the axes of module {index} are not right-handed unit vectors at right angles"
    );
    require!(
        file,
        (0..2).all(|i| drift[i].abs() < SMALL && (shift[i] - 0.5 * drift[i]).abs() < 1e-6),
        "module {index} has a Lorentz shift of {shift:?} and a width of {drift:?} cm; \
         the shift must be half the width, and that below {SMALL}"
    );
    require!(
        file,
        errors.as_flattened().iter().all(|error| (1e-6..SMALL).contains(error)),
        "module {index} has the errors {errors:?} cm; each must be from 0.000001 to {SMALL}"
    );

    let sensor = Sensor {
        centre,
        axes,
        thickness: thicknesses[usize::from(layer >= BARREL_LAYERS)],
        drift,
        errors: [0, 1].map(|i| [errors[i][0], errors[i][1], errors[i][2], EDGE_ERRORS[i]]),
        electrons: cms::electrons(layer),
        threshold: cms::threshold(layer),
        layer,
    };
    let miss = add_scaled(origin, -1.0, sensor.local([0.0; 3]));
    require!(
        file,
        dot(miss, miss).sqrt() < 0.01,
        "the centre and the axes of module {index} contradict its place for the detector's origin"
    );
    Ok(Module { id, sensor })
}

/// The bytes of a `cpefast.bin`.
pub fn write_geometry(geometry: &Geometry) -> Writer {
    let mut file = Writer::default();
    let sensors: Vec<_> = geometry.modules.iter().map(|module| module.sensor).collect();
    file.f32s([sensors[0].thickness, sensors[MODULES - 1].thickness]);
    file.f32s(geometry.pitches);
    file.u32s([MODULES as u32]);
    for (index, Module { id, sensor }) in (0..).zip(&geometry.modules) {
        let is_barrel = sensor.layer < BARREL_LAYERS;
        let layer_or_disk = if is_barrel { sensor.layer } else { cms::disk(sensor.layer) } + 1;
        file.bytes([is_barrel, sensor.centre[2] > 0.0].map(u8::from));
        file.bytes([layer_or_disk as u16, index, 0].into_iter().flat_map(u16::to_le_bytes));
        file.u32s([id.0]);
        file.f32s(sensor.drift.map(|drift| 0.5 * drift));
        file.f32s(sensor.drift);
        file.f32s(sensor.local([0.0; 3]));
        for [several, one, one_wide, _] in sensor.errors {
            file.f32s([several, one, one_wide]);
        }
        for vector in [sensor.centre, sensor.axes[0], sensor.axes[1], sensor.normal()] {
            file.f32s(vector);
        }
    }
    write_averages(&mut file, &sensors);
    file.u32s(LAYER_STARTS);
    file.bytes(layers_of_groups());
    file
}

/// Each ladder's mean z, x, y and radius and its two ends, and then the z of each first disk.
fn write_averages(file: &mut Writer, sensors: &[Sensor]) {
    let mean = |sensors: &[Sensor], axis: usize| {
        sensors.iter().map(|sensor| sensor.centre[axis]).sum::<f32>() / sensors.len() as f32
    };
    let ladders = sensors.chunks(LADDER).take(LADDERS).map(|ladder| {
        let [x, y, z] = [0, 1, 2].map(|axis| mean(ladder, axis));
        let half_length = 0.5 * LADDER as f32 * cms::MODULE_LENGTH;
        [z, x, y, x.hypot(y), z - half_length, z + half_length]
    });
    for column in 0..6 {
        file.f32s(ladders.clone().map(|ladder| ladder[column]));
    }
    for layer in [BARREL_LAYERS, BARREL_LAYERS + cms::DISKS] {
        let [first, end] = [layer, layer + 1].map(|layer| LAYER_STARTS[layer as usize] as usize);
        file.f32s([mean(&sensors[first..end], 2)]);
    }
}

/// Reads the position in a `beamspot.bin`.
pub fn read_beam_spot(path: &Path) -> Result<[f32; 3], FileError> {
    let mut file = Reader::open(path)?;
    let position @ [x, y, z] = file.f32s()?;
    require!(
        file,
        x.hypot(y) < 2.0 && z.abs() < 30.0,
        "the beam spot is at {position:?} cm, which is not inside the innermost layer"
    );
    // The beam's widths, slopes, emittances and β*, which no stage uses.
    file.bytes(4 * 8)?;
    file.finish()?;
    Ok(position)
}

/// The bytes of a `beamspot.bin`, for a beam along z with these standard deviations.
pub fn write_beam_spot(position: [f32; 3], [x, y, z]: [f32; 3]) -> Writer {
    let mut file = Writer::default();
    file.f32s(position);
    file.f32s([z, x, y]);
    file.f32s([0.0; 5]);
    file
}
