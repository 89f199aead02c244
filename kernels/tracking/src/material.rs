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

/// q/p after a mean loss of energy in so many mm of silicon. A negative `path` undoes such a loss.
///
/// It is Bethe's formula for a particle that is much heavier than an electron, with Sternheimer's correction for the density.
///
/// ```
/// use vicugna_tracking::{MUON_MASS, after_energy_loss};
///
/// let lost = 1.0 - after_energy_loss(1.0f64, MUON_MASS, 1.0).recip();
/// assert!((lost - 0.42e-3).abs() < 0.01e-3);
/// ```
#[device]
pub fn after_energy_loss<T: Real>(path: T, mass: T, qop: T) -> T {
    // K·Z·ρ/A in GeV/mm, and ln(2·mₑ/I).
    let scale = 3.566e-5;
    let logarithm = 8.684;
    // Sternheimer's C, a and x₁, for the natural logarithm of βγ and an exponent of 3.
    let offset = 4.4351;
    let factor = 0.0147;
    let top = 6.612;
    let inverse_beta_squared = inverse_beta_squared(mass, qop);
    let x = -(mass * qop).abs().max(T::of(1e-6)).ln();
    let below_top = (T::of(top) - x.max(T::of(0.0))).max(T::of(0.0));
    let rise = T::of(factor) * below_top * below_top * below_top;
    let density = (x + x - T::of(offset) + rise).max(T::of(0.0));
    let bracket = T::of(logarithm) + x + x - inverse_beta_squared.recip() - T::of(0.5) * density;
    let loss = path * T::of(scale) * inverse_beta_squared * bracket.max(T::of(0.0));
    // A particle that would stop keeps a tenth of its momentum.
    qop / (T::of(1.0) - loss * inverse_beta_squared.sqrt() * qop.abs()).max(T::of(0.1))
}
