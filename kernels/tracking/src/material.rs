//! What matter does to a track.

use vicugna::prelude::*;

/// In GeV.
pub const MUON_MASS: f64 = 0.1056583755;

/// The radiation length of silicon, in mm.
pub const SILICON: f64 = 93.7;

/// 1/β².
#[device]
pub fn inverse_beta_squared<T: Real>(mass: T, qop: T) -> T {
    (mass * qop).mul_add(mass * qop, T::of(1.0))
}

/// The variance of the kink in each of two projections, after so many radiation `lengths`: the
/// square of Highland's θ₀ = 13.6 MeV/(βp)·√t·(1 + 0.038 ln(t/β²)).
///
/// ```
/// use vicugna_tracking::{MUON_MASS, SILICON, scattering_variance};
///
/// assert!((scattering_variance(0.5 / SILICON, MUON_MASS, 1.0).sqrt() - 0.80e-3).abs() < 1e-6);
/// ```
#[device]
pub fn scattering_variance<T: Real>(lengths: T, mass: T, qop: T) -> T {
    let thickness = lengths * inverse_beta_squared(mass, qop);
    let correction = T::of(0.038).mul_add(thickness.max(T::of(1e-10)).ln(), T::of(1.0));
    let scale = T::of(0.0136) * qop * correction;
    scale * scale * thickness
}
