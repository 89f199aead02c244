//! The fourth-order Runge-Kutta-Nyström scheme. A track and each derivative of it obey equations of
//! one form, r″ = bend(r, r′), so one scheme moves them all.

use vicugna::prelude::*;
use vicugna_matrix::{add_scaled, vector};

use crate::Sample;

/// A position and its derivative along the path, or small changes of them.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Ray<T> {
    pub position: [T; 3],
    pub direction: [T; 3],
}

/// What a track met in a step, and a Jacobian needs to follow it.
#[device]
#[derive(Clone, Copy)]
pub struct Step<T: Real> {
    /// Zero in the lanes that stay where they are.
    pub length: T,
    /// The curvature across a field of 1 T.
    pub bending: T,
    /// At each stage.
    pub directions: [[T; 3]; 4],
    pub fields: [Sample<T>; 4],
}

#[device]
impl<T: Real> Ray<T> {
    /// k₁ to k₄ for a step of length `h`. `bend` gives the last three, by their index.
    pub fn stages(
        &self,
        h: T,
        k1: [T; 3],
        mut bend: impl FnMut(usize, Self) -> [T; 3],
    ) -> [[T; 3]; 4] {
        let ahead = |path: T, k: [T; 3]| {
            let chord = add_scaled(self.direction, T::of(0.5) * path, k);
            let direction = add_scaled(self.direction, path, k);
            Self { position: add_scaled(self.position, path, chord), direction }
        };
        let half = T::of(0.5) * h;
        let middle = ahead(half, k1);
        let k2 = bend(1, middle);
        let k3 = bend(2, Self { position: middle.position, ..ahead(half, k2) });
        [k1, k2, k3, bend(3, ahead(h, k3))]
    }

    /// The ray after that step.
    pub fn advanced(&self, h: T, stages: &[[T; 3]; 4]) -> Self {
        let ([k1, k2, k3, k4], sixth) = (*stages, h * T::of(1.0 / 6.0));
        let middle: [T; 3] = vector(|i| k2[i] + k3[i]);
        let early: [T; 3] = vector(|i| k1[i] + middle[i]);
        Self {
            position: add_scaled(self.position, h, add_scaled(self.direction, sixth, early)),
            direction: add_scaled(
                self.direction,
                sixth,
                vector(|i| early[i] + (middle[i] + k4[i])),
            ),
        }
    }
}
