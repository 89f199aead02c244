//! The parameters in which the fitter works. They turn with the detector, and unlike φ and θ they
//! are regular for every track that crosses the plane.

use vicugna::prelude::*;
use vicugna_matrix::{
    Symmetric, Symmetric6, add_dot, add_scaled, dot, mapped, scaled, transposed, vector,
};

use crate::angles::with_direction_times;
use crate::root::Root;
use crate::{Bound, Estimate, Free, Jacobian, Plane, Surface};

/// A track on a plane.
#[device]
#[derive(Clone, Copy, Record)]
pub struct Sloped<T> {
    /// The plane's two coordinates.
    pub local: [T; 2],
    /// The change of each for a mm along the plane's normal.
    pub slopes: [T; 2],
    /// q/p.
    pub qop: T,
    /// When it is there.
    pub time: T,
    /// 1 if it moves along the normal, and −1 if against it.
    pub sense: T,
}

#[device]
impl<T: Real> Sloped<T> {
    /// A track that is on `plane`, or within the stepper's resolution of it.
    pub fn new(plane: &Plane<T>, track: &Free<T>) -> Self {
        let secant = dot(plane.normal(), track.direction).recip();
        let slopes = vector(|i| secant * dot(plane.axes[i], track.direction));
        let height = dot(plane.normal(), add_scaled(track.position, T::of(-1.0), plane.origin));
        Self {
            local: add_scaled(plane.local(track.position), -height, slopes),
            slopes,
            qop: track.qop,
            time: track.time,
            sense: T::of(1.0).copysign(secant),
        }
    }

    /// The parameters in the order of a covariance.
    pub fn to_array(self) -> [T; 6] {
        [self.local[0], self.local[1], self.slopes[0], self.slopes[1], self.qop, self.time]
    }

    /// The reverse of [`Self::to_array`].
    pub fn from_array(all: [T; 6], sense: T) -> Self {
        let [u, v, slope_u, slope_v, qop, time] = all;
        Self { local: [u, v], slopes: [slope_u, slope_v], qop, time, sense }
    }

    /// The parameters after a change.
    pub fn shifted(&self, shift: [T; 6]) -> Self {
        Self::from_array(add_scaled(self.to_array(), T::of(1.0), shift), self.sense)
    }

    /// The component of its direction along the normal.
    pub fn cosine(&self) -> T {
        self.sense * add_dot(T::of(1.0), self.slopes, self.slopes).rsqrt()
    }

    /// The same track in free parameters.
    pub fn free(&self, plane: &Plane<T>) -> Free<T> {
        let tilted = add_scaled(plane.normal(), self.slopes[0], plane.axes[0]);
        let direction = scaled(self.cosine(), add_scaled(tilted, self.slopes[1], plane.axes[1]));
        Free { position: plane.place(self.local), time: self.time, direction, qop: self.qop }
    }

    /// The changes of the direction for a unit of each slope, apart from a part along itself.
    fn turns(&self, plane: &Plane<T>) -> [[T; 3]; 2] {
        mapped(plane.axes, |axis| scaled(self.cosine(), axis))
    }

    /// The changes of the local coordinates if the track is moved by `shift`, and followed from
    /// there to the plane.
    fn local_change(&self, plane: &Plane<T>, shift: [T; 3]) -> [T; 2] {
        let height = dot(plane.normal(), shift);
        vector(|i| add_dot(-height * self.slopes[i], plane.axes[i], shift))
    }

    /// What a kink with this variance in each projection does to the slopes t, as two independent
    /// changes by one standard deviation. Their covariance is variance·(1 + t²)·(1 + t·tᵀ).
    pub fn kinks(&self, variance: T) -> [[T; 2]; 2] {
        let [first, second] = self.slopes;
        let secant_squared = add_dot(T::of(1.0), self.slopes, self.slopes);
        let of_first = first.mul_add(first, T::of(1.0));
        let scale = (variance * secant_squared / of_first).sqrt();
        [[scale * of_first, scale * first * second], [T::of(0.0), scale * secant_squared.sqrt()]]
    }

    /// The derivatives of `end` on the plane `to`, row by row, by these parameters on `from`.
    pub fn jacobian(
        &self,
        from: &Plane<T>,
        transport: &Jacobian<T>,
        end: &Self,
        to: &Plane<T>,
    ) -> [[T; 6]; 6] {
        let zero = T::of(0.0);
        let one = T::of(1.0);
        let none = Free::from_array([zero; 8]);
        let turns = self.turns(from);
        let changes = [
            Free { position: from.axes[0], ..none },
            Free { position: from.axes[1], ..none },
            Free { direction: turns[0], ..none },
            Free { direction: turns[1], ..none },
            Free { qop: one, ..none },
        ];
        let secant = end.cosine().recip();
        let mut columns = [[zero, zero, zero, zero, zero, one]; 6];
        for (column, change) in columns.iter_mut().zip(changes.iter()) {
            let moved = transport.apply(change);
            // The changed track must go this much further to meet the plane.
            let path = -secant * dot(to.normal(), moved.position);
            let turn = add_scaled(moved.direction, path, transport.slope.direction);
            let [u, v] = end.local_change(to, moved.position);
            let [slope_u, slope_v] = scaled(secant, end.local_change(to, turn));
            let time = path.mul_add(transport.slope.time, moved.time);
            *column = [u, v, slope_u, slope_v, moved.qop, time];
        }
        transposed(&columns)
    }

    /// The track of an `estimate`, and the covariance of these parameters.
    pub fn of_estimate(plane: &Plane<T>, estimate: &Estimate<T>) -> (Self, Symmetric6<T>) {
        let track = estimate.state.free(plane).0;
        let state = Self { local: estimate.state.local, ..Self::new(plane, &track) };
        let secant = state.cosine().recip();
        let turns = estimate.state.heading().turns();
        let jacobian =
            transposed(&mapped(turns, |turn| scaled(secant, state.local_change(plane, turn))));
        (state, estimate.covariance.transform(|change| with_direction_times(&jacobian, change)))
    }

    /// The same track in bound parameters, with the `covariance` of these.
    pub fn estimate(&self, plane: &Plane<T>, covariance: &Symmetric6<T>) -> Estimate<T> {
        let state = Bound { local: self.local, ..self.free(plane).on(plane) };
        let heading = state.heading();
        let jacobian = transposed(&mapped(self.turns(plane), |turn| heading.angles_for(turn)));
        let covariance = covariance.transform(|change| with_direction_times(&jacobian, change));
        Estimate { state, covariance }
    }
}

/// A track on a plane, with its errors.
#[device]
#[derive(Clone, Copy, Record)]
pub struct SlopedEstimate<T> {
    /// The parameters.
    pub state: Sloped<T>,
    /// The root of their covariance.
    pub root: Root<T>,
}

#[device]
impl<T: Real> SlopedEstimate<T> {
    /// Its numbers in the shape of an `Estimate`, whose memory holds it between the fit's passes.
    ///
    /// The sign of the root's last element has no effect on the covariance, so it holds the sense.
    pub fn packed(&self) -> Estimate<T> {
        let mut root = self.root.0;
        root[5][5] = root[5][5].abs().max(T::of(1e-30)) * self.state.sense;
        let state = Bound::from_array(self.state.to_array());
        Estimate { state, covariance: Symmetric::from_fn(|i, j| root[i][j]) }
    }

    /// The reverse of [`Self::packed`].
    pub fn unpacked(packed: &Estimate<T>) -> Self {
        let zero = T::of(0.0);
        let mut root = [[zero; 6]; 6];
        unrolled::<6>(|i| {
            root[i] = vector(|j| if j <= i { packed.covariance[(i, j)] } else { zero })
        });
        let sense = T::of(1.0).copysign(root[5][5]);
        Self { state: Sloped::from_array(packed.state.to_array(), sense), root: Root(root) }
    }
}
