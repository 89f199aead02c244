//! The surfaces at which the simulation looks for modules that a particle crosses.

use std::f32::consts::{PI, TAU};

use crate::detector::Sensor;
use crate::detector::cms::{self, BARREL_LAYERS, Geometry, LAYER_STARTS, MODULE_LENGTH};

/// The sectors in azimuth of a shell whose modules are not evenly spaced.
const SECTORS: usize = 64;
/// A module of a disk is in the inner ring if its centre is within this radius.
const INNER_RING: f32 = 10.0;
/// How far a module's centre may be from its shell: in radius in the barrel, and in z on a disk.
const STAGGER: [f32; 2] = [1.0, 3.0];
/// How far around the beam a particle can be from the centre of a module that it crosses.
const SIDEWAYS: f32 = 2.5;

/// A module that is too far from the others of its layer for the simulation to find it.
#[derive(Debug, thiserror::Error)]
#[error(
    "module {module} is {distance:.1} cm from the cylinder or the ring of its layer {layer}, \
     and the simulation allows {limit}"
)]
pub struct StrayModule {
    module: usize,
    layer: u32,
    distance: f32,
    limit: f32,
}

/// A barrel layer, or one ring of a disk.
#[derive(Clone, Debug)]
pub struct Shell {
    /// The radius of its modules' centres.
    pub radius: f32,
    /// The z of a ring.
    pub z: Option<f32>,
    /// The modules within reach of each sector. Sector 0 is centred on the x axis.
    sectors: Vec<Vec<usize>>,
}

impl Shell {
    /// The modules that a particle may cross if it meets the shell here.
    pub fn modules_near(&self, [x, y, _]: [f64; 3]) -> &[usize] {
        let count = self.sectors.len();
        let place = y.atan2(x) / std::f64::consts::TAU * count as f64;
        &self.sectors[(place.round() as i64).rem_euclid(count as i64) as usize]
    }

    /// Those of [`Geometry::idealised`], with a sector for each ladder or blade.
    pub fn idealised() -> Vec<Self> {
        let shell = |ring: cms::Ring| {
            let sector = |middle: usize| {
                let near = (0..5).map(|step| (middle + ring.around + step - 2) % ring.around);
                near.flat_map(|around| (ring.first + around * ring.depth()..).take(ring.depth()))
                    .collect()
            };
            Self { radius: ring.radius, z: ring.z, sectors: (0..ring.around).map(sector).collect() }
        };
        cms::rings().into_iter().map(shell).collect()
    }

    /// Those of any geometry, at the mean positions of its modules.
    pub fn fitted_to(geometry: &Geometry) -> Result<Vec<Self>, StrayModule> {
        let mut shells = Vec::new();
        for (layer, &[first, end]) in (0..).zip(LAYER_STARTS.array_windows()) {
            let (inner, outer): (Vec<_>, Vec<_>) = (first as usize..end as usize)
                .map(|module| (module, geometry.modules[module].sensor))
                .partition(|(_, sensor)| layer < BARREL_LAYERS || radius(sensor) < INNER_RING);
            for modules in [inner, outer].iter().filter(|modules| !modules.is_empty()) {
                shells.push(Self::through(layer, modules)?);
            }
        }
        Ok(shells)
    }

    fn through(layer: u32, modules: &[(usize, Sensor)]) -> Result<Self, StrayModule> {
        let mean = |of: fn(&Sensor) -> f32| {
            modules.iter().map(|(_, sensor)| of(sensor)).sum::<f32>() / modules.len() as f32
        };
        let mean_radius = mean(radius);
        let z = (layer >= BARREL_LAYERS).then(|| mean(|sensor| sensor.centre[2]));
        let limit = STAGGER[usize::from(z.is_some())];
        for &(module, sensor) in modules {
            let distance = z.map_or(radius(&sensor) - mean_radius, |z| sensor.centre[2] - z).abs();
            if distance > limit {
                return Err(StrayModule { module, layer, distance, limit });
            }
        }

        let sector = |sector: usize| {
            let is_in_reach = |sensor: &Sensor| {
                let turn =
                    sensor.centre[1].atan2(sensor.centre[0]) - TAU * sector as f32 / SECTORS as f32;
                // A module of a disk points at the beam, so its inner end spans the widest angle.
                let innermost = radius(sensor) - z.map_or(0.0, |_| 0.5 * MODULE_LENGTH);
                let reach = SIDEWAYS.atan2(innermost) + PI / SECTORS as f32;
                ((turn + PI).rem_euclid(TAU) - PI).abs() < reach
            };
            let near = modules.iter().filter(|(_, sensor)| is_in_reach(sensor));
            near.map(|(module, _)| *module).collect()
        };
        Ok(Self { radius: mean_radius, z, sectors: (0..SECTORS).map(sector).collect() })
    }
}

fn radius(sensor: &Sensor) -> f32 {
    sensor.centre[0].hypot(sensor.centre[1])
}
