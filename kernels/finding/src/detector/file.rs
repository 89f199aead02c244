//! The `detectors.csv` of ACTS, and that of the TrackML challenge.

use std::collections::HashMap;
use std::path::Path;

use vicugna_app::numbers;
use vicugna_matrix::dot;
use vicugna_table::{Error, Reader, Row};

use super::{Detector, Sensor};

/// The most sensors of a detector.
pub const MAX_SENSORS: usize = 1 << 20;
/// The most layers of a detector.
pub const MAX_LAYERS: usize = 1000;
/// No coordinate or size is larger than this, in mm.
const FARTHEST: f32 = 1e5;

const COMMON: [&str; 13] = [
    "volume_id",
    "layer_id",
    "module_id",
    "cx",
    "cy",
    "cz",
    "rot_xu",
    "rot_yu",
    "rot_zu",
    "rot_xv",
    "rot_yv",
    "rot_zv",
    "module_t",
];
const OF_ACTS: [&str; 6] =
    ["geometry_id", "bounds_type", "bound_param0", "bound_param1", "bound_param2", "bound_param3"];
const OF_TRACKML: [&str; 5] = ["module_minhu", "module_maxhu", "module_hv", "pitch_u", "pitch_v"];
/// The place of the first column that only one format has.
const OWN: usize = COMMON.len();
/// ACTS's numbers for these bounds.
const RECTANGLE: i64 = 6;
const TRAPEZOID: i64 = 7;

/// Who has written a folder's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// ACTS's CSV writers.
    Acts,
    /// The TrackML challenge.
    TrackMl,
}

/// What the files call a sensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    /// ACTS's geometry id.
    Geometry(u64),
    /// TrackML's volume, layer and module.
    Module([i64; 3]),
}

impl Name {
    /// The one in a row's columns from `first` on.
    pub(crate) fn in_row(row: &Row, first: usize, format: Format) -> Result<Self, Error> {
        Ok(match format {
            Format::Acts => Self::Geometry(
                row.text(first).parse().or_else(|_| row.i64(first).map(|id| id as u64))?,
            ),
            Format::TrackMl => {
                Self::Module([row.i64(first)?, row.i64(first + 1)?, row.i64(first + 2)?])
            }
        })
    }
}

/// A detector as a file describes it.
#[derive(Clone, Debug)]
pub struct Described {
    /// Its sensors are in the order of their rows.
    pub detector: Detector,
    /// The index of each sensor.
    pub indices: HashMap<Name, u32>,
    /// For TrackML, the variances of each sensor's hits: those of one pitch. Empty for ACTS, whose hits have their own.
    pub variances: Vec<[f32; 2]>,
}

/// Lengths that must be above zero.
fn sizes<const N: usize>(row: &Row, first: usize) -> Result<[f32; N], Error> {
    let all = numbers::<f32, N>(row, first)?;
    match all.iter().position(|size| !(1e-4..=FARTHEST).contains(size)) {
        Some(k) => {
            Err(row.error(first + k, "a size must be from 0.1 µm to 100 m, and be given in mm"))
        }
        None => Ok(all),
    }
}

/// The middle, the half-widths and the half-length.
fn bounds(row: &Row, format: Format) -> Result<([f32; 2], [f32; 2], f32), Error> {
    let trapezoid = |first| {
        sizes(row, first).map(|[low, high, half_length]| ([0.0; 2], [low, high], half_length))
    };
    if format == Format::TrackMl {
        return trapezoid(OWN);
    }
    let [low_u, low_v, high_u, high_v] = numbers::<f32, 4>(row, OWN + 2)?;
    match row.i64(OWN + 1)? {
        RECTANGLE => {
            let halves = [0.5 * (high_u - low_u), 0.5 * (high_v - low_v)];
            if halves.iter().any(|half| !(1e-4..=FARTHEST).contains(half)) {
                return Err(row
                    .error(OWN + 2, "a rectangle needs its least x and y, and then its greatest"));
            }
            Ok(([low_u + halves[0], low_v + halves[1]], [halves[0]; 2], halves[1]))
        }
        // The fourth number of a trapezoid is an angle.
        TRAPEZOID if high_v != 0.0 => {
            Err(row.error(OWN + 5, "a trapezoid that is turned in its plane is not supported"))
        }
        TRAPEZOID => trapezoid(OWN + 2),
        _ => {
            Err(row.error(OWN + 1, "a sensor's bounds must be a rectangle (6) or a trapezoid (7)"))
        }
    }
}

fn sensor(row: &Row, format: Format, layer: u32) -> Result<Sensor, Error> {
    let origin = numbers::<f32, 3>(row, 3)?;
    if let Some(k) = origin.iter().position(|part| part.abs() > FARTHEST) {
        return Err(
            row.error(3 + k, "a sensor must be within 100 m of the origin, and be given in mm")
        );
    }
    let axes @ [u, v] = [numbers::<f32, 3>(row, 6)?, numbers(row, 9)?];
    if ![dot(u, u) - 1.0, dot(v, v) - 1.0, dot(u, v)].iter().all(|error| error.abs() < 1e-3) {
        return Err(row.error(6, "the sensor's axes are not unit vectors at right angles"));
    }
    let [thickness] = sizes(row, 12)?;
    let (middle, half_widths, half_length) = bounds(row, format)?;
    Ok(Sensor { origin, axes, middle, half_widths, half_length, thickness, layer })
}

/// Reads the sensors. Those with the same volume and layer form a layer, whatever the numbers are.
pub fn read(path: &Path, format: Format) -> Result<Described, Error> {
    let own: &[&str] = if format == Format::Acts { &OF_ACTS } else { &OF_TRACKML };
    let mut reader = Reader::open(path, &[&COMMON, own].concat())?;
    let mut sensors = Vec::new();
    let mut indices = HashMap::new();
    let mut variances = Vec::new();
    let mut layers = HashMap::new();
    while let Some(row) = reader.next_row()? {
        // ACTS lists the surfaces of layers and volumes too.
        if format == Format::Acts && row.i64(2)? == 0 {
            continue;
        }
        let column = if format == Format::Acts { OWN } else { 0 };
        if indices.insert(Name::in_row(&row, column, format)?, sensors.len() as u32).is_some() {
            return Err(row.error(column, "the sensor is on an earlier line too; keep one"));
        }
        let next_layer = layers.len() as u32;
        let layer = *layers.entry([row.i64(0)?, row.i64(1)?]).or_insert(next_layer);
        if sensors.len() == MAX_SENSORS || layers.len() > MAX_LAYERS {
            return Err(row.error(
                1,
                format!("a detector has at most {MAX_SENSORS} sensors in {MAX_LAYERS} layers"),
            ));
        }
        sensors.push(sensor(&row, format, layer)?);
        if format == Format::TrackMl {
            variances.push(sizes::<2>(&row, OWN + 3)?.map(|pitch| pitch * pitch / 12.0));
        }
    }
    Ok(Described { detector: Detector::new(sensors), indices, variances })
}
