//! Hits, and the Kalman update.

use vicugna::prelude::*;
use vicugna_matrix::{Symmetric2, mapped, vector};

use crate::root::{Root, has_variances, roundings};
use crate::{Bound, Estimate, Surface};

/// A measurement of a surface's two coordinates, or of one if it is a strip.
///
/// ```
/// use vicugna_matrix::Symmetric;
/// use vicugna_tracking::{Bound, Estimate, Hit, Plane};
///
/// let state = Bound { local: [1.0, 7.0], phi: 0.0, theta: 1.5, qop: 1.0, time: 0.0 };
/// let predicted = Estimate { state, covariance: Symmetric::diagonal([1.0; 6]) };
/// let strip = Hit { local: [3.0, 0.0], covariance: Symmetric::diagonal([1.0, f64::INFINITY]) };
/// let [y, z] = strip.update(&Plane::at_x(0.0), &predicted).filtered.state.local;
/// assert!((y - 2.0).abs() < 1e-12 && z == 7.0);
/// ```
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Hit<T> {
    /// The coordinates.
    pub local: [T; 2],
    /// Their covariance, which is positive definite. A coordinate that is not measured has a large
    /// or infinite variance.
    pub covariance: Symmetric2<T>,
}

/// What a hit makes of a prediction.
#[device]
#[derive(Clone, Copy)]
pub struct Update<T: Real> {
    /// The estimate after it.
    pub filtered: Estimate<T>,
    /// What it adds to the track's χ².
    pub chi2: T,
    /// The lanes in which the covariances are positive, and rounding has left six bits of each.
    pub is_sound: T::Mask,
}

/// A hit's errors, as those of two independent measurements: of u, and of v − `slope`·u.
#[device]
#[derive(Clone, Copy)]
pub struct Weight<T: Real> {
    /// 1/σ of each, which is zero for what is not measured.
    pub inverse_errors: [T; 2],
    /// How the error of v follows that of u.
    pub slope: T,
    /// The lanes in which the covariance is positive definite, by more than its rounding.
    pub is_sound: T::Mask,
}

#[device]
impl<T: Real> Weight<T> {
    /// That of a hit with this covariance.
    pub fn of(covariance: &Symmetric2<T>) -> Self {
        let [of_u, mixed, of_v] = covariance.0;
        let inverse_error = of_u.rsqrt();
        let slope = mixed * inverse_error * inverse_error;
        let rest = of_v - slope * mixed;
        let is_sound =
            of_u.min(rest).greater_than(T::of(0.0)) & rest.at_least(roundings::<T>(64.0) * of_v);
        Self { inverse_errors: [inverse_error, rest.rsqrt()], slope, is_sound }
    }

    /// A change of the local coordinates, in standard deviations of the two measurements.
    pub fn standardised(&self, change: [T; 2]) -> [T; 2] {
        let [u, v] = change;
        [self.inverse_errors[0] * u, self.inverse_errors[1] * (-self.slope).mul_add(u, v)]
    }
}

#[device]
impl<T: Real> Hit<T> {
    /// Its coordinates less those of `state`, by the short way round if `surface` closes on itself.
    /// It is zero in a coordinate whose variance is infinite.
    pub fn residual<S: Surface<T>>(&self, surface: &S, state: &Bound<T>) -> [T; 2] {
        self.offset_from(surface, state.local)
    }

    /// The residual from a point with the coordinates `local`.
    pub(crate) fn offset_from<S: Surface<T>>(&self, surface: &S, local: [T; 2]) -> [T; 2] {
        let measured =
            vector(|i| self.covariance[(i, i)].is_infinite().select(local[i], self.local[i]));
        surface.local_difference(measured, local)
    }

    /// Weighs it against a prediction on its surface.
    pub fn update<S: Surface<T>>(&self, surface: &S, predicted: &Estimate<T>) -> Update<T> {
        let weight = Weight::of(&self.covariance);
        let residual = self.residual(surface, &predicted.state);
        let correction = Root(predicted.covariance.root()).updated(&weight, residual);
        let covariance = correction.root.covariance();

        // A variance that falls by much was the small difference of large terms in the prediction.
        let mut is_sound =
            weight.is_sound & has_variances(&predicted.covariance) & correction.chi2.is_finite();
        for i in 2..6 {
            let least = roundings::<T>(64.0) * predicted.covariance[(i, i)];
            is_sound &= covariance[(i, i)].at_least(least);
        }
        let [of_u, mixed, of_v] = mapped([0, 1, 2], |k| predicted.covariance.0[k]);
        let determinant_scale = (of_u + self.covariance[(0, 0)]) * (of_v + self.covariance[(1, 1)]);
        is_sound &=
            (mixed * mixed).at_most((T::of(1.0) - roundings::<T>(64.0)) * determinant_scale);

        let state = predicted.state.shifted(surface, correction.shift);
        let covariance = predicted.state.covariance_at(&state, &covariance);
        Update { filtered: Estimate { state, covariance }, chi2: correction.chi2, is_sound }
    }
}
