//! The pixels of the TrackML detector, from its `detectors.csv`.

use std::collections::HashMap;
use std::path::Path;

use vicugna_app::numbers;
use vicugna_matrix::dot;
use vicugna_table::{Error, Reader, Row};

use super::{Axis, Calibration, Chip, Detector, Sensor};
use crate::raw::{Layout, MAX_FEDS, WIDE_LINKS, WIDE_MODULE};

/// The files are in mm.
pub const CM_IN_MM: f32 = 0.1;
/// The disks on each side.
pub const DISKS: u32 = 7;
const ERROR: f32 = 15e-4;
const COLUMNS: &str = "volume_id,layer_id,module_id,cx,cy,cz,rot_xu,rot_yu,rot_zu,rot_xv,rot_yv,rot_zv,\
                       module_t,module_maxhu,module_hv,pitch_u,pitch_v";

/// The index of each pixel module, by its volume, layer and id.
pub type Modules = HashMap<[i64; 3], u16>;

/// The volume, layer and id in the columns from `first` on, if they are of a pixel module.
pub fn pixel_module(row: &Row<'_>, first: usize) -> Result<Option<[i64; 3]>, Error> {
    let key = [row.i64(first)?, row.i64(first + 1)?, row.i64(first + 2)?];
    Ok((7..=9).contains(&key[0]).then_some(key))
}

/// The barrel is layers 0 to 3. The disks follow from the middle outward, first for positive z.
fn layer([volume, layer, _]: [i64; 3]) -> Option<u32> {
    let rank =
        (0..if volume == 8 { 4 } else { DISKS }).find(|rank| i64::from(2 * rank + 2) == layer)?;
    Some(match volume {
        8 => rank,
        9 => 4 + rank,
        _ => 3 + 2 * DISKS - rank,
    })
}

/// The detector, and where its modules are.
pub fn read(path: &Path) -> Result<(Detector, Modules), Error> {
    let mut reader = Reader::open(path, &COLUMNS.split(',').collect::<Vec<_>>())?;
    let (mut sensors, mut modules, mut common) = (Vec::new(), Modules::new(), None);
    while let Some(row) = reader.next_row()? {
        let Some(key) = pixel_module(&row, 0)? else { continue };
        let layer = layer(key).ok_or_else(|| row.error(1, "TrackML has no such pixel layer"))?;
        if modules.insert(key, sensors.len() as u16).is_some() {
            return Err(row.error(2, "the module is on an earlier line too; keep one"));
        }
        if sensors.len() == MAX_FEDS * WIDE_LINKS as usize {
            return Err(
                row.error(2, format!("there are more than {} pixel modules", sensors.len()))
            );
        }
        let [half_thickness, half_u, half_v, pitch_u, pitch_v] =
            numbers::<f32, 5>(&row, 12)?.map(|mm| mm * CM_IN_MM);
        let axis = |half: f32, pitch: f32| Axis {
            count: (2.0 * half / pitch).round() as u32,
            pitch,
            per_chip: 0,
            has_wide_ends: 0,
        };
        let size = [axis(half_u, pitch_u), axis(half_v, pitch_v)];
        if size != *common.get_or_insert(size)
            || (0..2).any(|i| !(1..=WIDE_MODULE[i]).contains(&size[i].count))
        {
            return Err(
                row.error(13, "pixel modules must all be alike, with at most 512 × 2,048 pixels")
            );
        }
        let axes @ [u, v] = [numbers::<f32, 3>(&row, 6)?, numbers(&row, 9)?];
        if [dot(u, u) - 1.0, dot(v, v) - 1.0, dot(u, v)]
            .iter()
            .any(|error: &f32| error.abs() > 1e-3)
        {
            return Err(row.error(6, "the module's axes are not unit vectors at right angles"));
        }
        sensors.push(Sensor {
            centre: numbers::<f32, 3>(&row, 3)?.map(|mm| mm * CM_IN_MM),
            axes,
            thickness: 2.0 * half_thickness,
            drift: [0.0; 2],
            errors: [[ERROR; 4]; 2],
            electrons: [100.0, 0.0],
            threshold: 0,
            layer,
        });
    }
    let chip = |module| Chip { module: module as u16, is_plain: 1, first: [0; 2], steps: [1; 2] };
    let detector = Detector {
        layout: Layout::Wide,
        chips: (0..sensors.len()).map(chip).collect(),
        gains: vec![[0; 2]],
        calibration: Calibration {
            strides: [0; 3],
            gain: [1.0, 0.0],
            pedestal: [0.0; 2],
            faulty: [255; 2],
        },
        axes: common.unwrap_or([Axis { count: 1, pitch: 1.0, per_chip: 0, has_wide_ends: 0 }; 2]),
        sensors,
        layers: 4 + 2 * DISKS as usize,
        beam_spot: [0.0; 3],
        field: FIELD,
    };
    Ok((detector, modules))
}

/// 2 T, as pT over a track's radius.
pub const FIELD: f32 = 0.00599585;
