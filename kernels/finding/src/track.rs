//! A finished track.

use vicugna::prelude::*;
use vicugna_pixel::seeding::{BeamTrack, OnBeam};

/// The most sensors on a track, with or without a hit. A longer track ends there.
pub const MAX_SITES: usize = 32;

/// A track's parameters where it is closest to the beam line, or their errors.
#[device]
#[derive(Clone, Copy, Debug, Default, Element)]
pub struct Perigee {
    /// y·cos φ − x·sin φ.
    pub d0: f32,
    /// z.
    pub z0: f32,
    /// The azimuth of the momentum.
    pub phi: f32,
    /// Its polar angle.
    pub theta: f32,
    /// q/p.
    pub qop: f32,
}

#[device]
impl Perigee {
    /// The five, in the order of the fields.
    pub fn to_array(self) -> [f32; 5] {
        [self.d0, self.z0, self.phi, self.theta, self.qop]
    }

    /// The transverse momentum.
    pub fn pt(&self) -> f32 {
        self.theta.sin() / self.qop.abs()
    }

    /// The pseudorapidity.
    pub fn eta(&self) -> f32 {
        -(0.5 * self.theta).tan().ln()
    }
}

/// A fitted track.
#[device]
#[derive(Clone, Copy, Debug, Element)]
pub struct Track {
    /// Its parameters.
    pub perigee: Perigee,
    /// Their standard deviations.
    pub errors: Perigee,
    /// The χ² of its hits and its kinks.
    pub chi2: f32,
    /// The number of measured coordinates, less five.
    pub ndf: u32,
    /// The number of its holes, between the beam and its last hit.
    pub holes: u32,
    /// The number of its hits.
    pub len: u32,
    /// The index of each in the event's measurements, from the inside out.
    pub hits: [u32; MAX_SITES],
}

impl Track {
    /// The indices of its measurements, from the inside out.
    pub fn measurements(&self) -> &[u32] {
        &self.hits[..self.len as usize]
    }

    /// Its charge, pT, η, φ, d0, z0 and χ².
    pub fn numbers(&self) -> [f32; 7] {
        let Perigee { d0, z0, phi, qop, .. } = self.perigee;
        [qop.signum(), self.perigee.pt(), self.perigee.eta(), phi, d0, z0, self.chi2]
    }
}

#[device]
impl BeamTrack for Track {
    const UNIT: f32 = 1.0;

    fn on_beam(&self) -> OnBeam {
        // Two tracks may share hits, but they would not also have the same φ.
        let identity = u64::from(self.hits[0]) << 32 | u64::from(self.perigee.phi.to_bits());
        OnBeam {
            z: self.perigee.z0,
            variance: self.errors.z0 * self.errors.z0,
            pt: self.perigee.pt(),
            hits: self.len,
            identity,
        }
    }
}
