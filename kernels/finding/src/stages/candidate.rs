//! A track on its way through the stages.

use vicugna::prelude::*;
use vicugna_tracking::steps::{Root, Sloped};

use crate::{MAX_SITES, Perigee};

/// A track on a sensor, with its errors. It leaves out the time, and the zeros of the triangle.
#[device]
#[derive(Clone, Copy, Default, Element)]
pub struct Estimate {
    parameters: [f32; 5],
    sense: f32,
    root: [f32; 15],
}

#[device]
impl Estimate {
    pub fn new(state: &Sloped<f32>, root: &Root<f32>) -> Self {
        let mut packed = [0.0; 15];
        unrolled::<5>(|i| {
            unrolled::<5>(|j| {
                if j <= i {
                    packed[i * (i + 1) / 2 + j] = root.0[i][j];
                }
            });
        });
        let [u, v, slope_u, slope_v, qop, _] = state.to_array();
        Self { parameters: [u, v, slope_u, slope_v, qop], sense: state.sense, root: packed }
    }

    pub fn state(&self) -> Sloped<f32> {
        let [u, v, slope_u, slope_v, qop] = self.parameters;
        Sloped::from_array([u, v, slope_u, slope_v, qop, 0.0], self.sense)
    }

    pub fn root(&self) -> Root<f32> {
        let mut rows = [[0.0; 6]; 6];
        unrolled::<5>(|i| {
            unrolled::<5>(|j| {
                if j <= i {
                    rows[i][j] = self.root[i * (i + 1) / 2 + j];
                }
            });
        });
        Root(rows)
    }

    /// The variance of a parameter.
    pub fn variance(&self, parameter: usize) -> f32 {
        let row = self.root().0[parameter];
        vicugna_matrix::dot(row, row)
    }
}

/// A sensor that a track crosses, as one number: the place of its measurement, or else a flag and the sensor's index.
#[device]
#[derive(Clone, Copy, Default, Element)]
pub struct Site(u32);

#[device]
impl Site {
    /// An event has fewer measurements than this.
    pub const LIMIT: u32 = 1 << 30;
    const EMPTY: u32 = 2 * Self::LIMIT;

    pub fn hit(measurement: u32) -> Self {
        Self(measurement)
    }

    /// One with no hit. It is no hole if the track may have missed the sensor, or has an outlier there.
    pub fn empty(sensor: u32, is_hole: bool) -> Self {
        Self(Self::EMPTY + Self::LIMIT * u32::from(is_hole) + sensor)
    }

    pub fn has_hit(self) -> bool {
        self.0 < Self::EMPTY
    }

    pub fn is_hole(self) -> bool {
        self.0 >= Self::EMPTY + Self::LIMIT
    }

    /// The place of its measurement if it has one, and else the index of its sensor.
    pub fn index(self) -> usize {
        (self.0 % Self::LIMIT) as usize
    }
}

/// The sites of a track, in the order in which they were met.
#[device]
#[derive(Clone, Copy, Default, Element)]
pub struct Sites {
    pub all: [Site; MAX_SITES],
    pub len: u32,
}

#[device]
impl Sites {
    pub fn is_full(&self) -> bool {
        self.len as usize == MAX_SITES
    }

    /// Appends a site, unless they are full.
    pub fn push(&mut self, site: Site) {
        if !self.is_full() {
            self.all[self.len as usize] = site;
            self.len += 1;
        }
    }

    pub fn get(&self) -> &[Site] {
        &self.all[..self.len as usize]
    }

    pub fn hits(&self) -> u32 {
        self.get().iter().filter(|site| site.has_hit()).count() as u32
    }

    /// Removes those after the last hit.
    pub fn trim(&mut self) {
        while self.len > 0 && !self.all[self.len as usize - 1].has_hit() {
            self.len -= 1;
        }
    }
}

/// What a candidate needs next.
#[device]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Nothing, as it is no track.
    Dropped,
    /// To be followed.
    Seeded,
    /// To be fitted, as it has new sites.
    Followed,
    /// Its results are those of its sites.
    Fitted,
}

/// A seed, and what has become of it.
#[device]
#[derive(Clone, Copy, Element)]
pub struct Candidate {
    pub stage: Stage,
    /// The track at or next to its first site, before it scatters there.
    pub start: Estimate,
    /// The sensor that this is on.
    pub sensor: u32,
    /// The best q/p so far, which sets the scattering in a fit.
    pub qop: f32,
    pub score: f32,
    /// From the inside out.
    pub sites: Sites,
    pub perigee: Perigee,
    pub errors: Perigee,
    pub chi2: f32,
    pub ndf: u32,
}
