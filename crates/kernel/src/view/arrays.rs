//! Lanes of plain views whose elements are arrays of numbers, as the rows of a NumPy array are.
//!
//! On a CPU these transpose the numbers one by one. An AoSoA collection saves that.

use vicugna_macros::device;

use super::View;
use super::access::{Own, Read, Unraced};
use super::layout::Plain;
use super::memory::check_index;
use crate::lanes::greatest;
use crate::unroll::from_fn;
use crate::{Acc, BATCH, Float, LaneIndex, Lanes, Real};

const CACHE_LINE: usize = 64;

/// The lanes of each of the `N` numbers, given the array of each lane.
#[inline(always)]
pub(super) fn transposed<'a, L: Lanes, const N: usize>(
    array_of: impl Fn(usize) -> &'a [L::Scalar; N],
) -> [L; N] {
    let mut columns = [[L::Scalar::default(); BATCH]; N];
    for lane in 0..L::LANES {
        for (column, value) in columns.iter_mut().zip(array_of(lane)) {
            column[lane] = *value;
        }
    }
    from_fn(
        #[inline(always)]
        |i| L::load(&columns[i]),
    )
}

#[device]
impl<F: Float, const N: usize, Mode: Unraced> View<'_, [F; N], Plain, Mode> {
    /// The arrays of these lanes, as the lanes of each number.
    #[track_caller]
    #[traced_as(unsafe { self.array(lanes.base).map(|value| <F::Lanes<A>>::splat(value)) })]
    pub fn load<A: Acc>(&self, lanes: LaneIndex<A>) -> [F::Lanes<A>; N] {
        self.prefetch_after(lanes);
        // An idle lane repeats an active one, since its own element may be another thread's.
        transposed(|lane| self.array(lanes.base + lane.clamp(lanes.first, lanes.end - 1)))
    }

    /// Asks a CPU for the arrays of the next lanes.
    #[host]
    #[inline(always)]
    fn prefetch_after<A: Acc>(&self, lanes: LaneIndex<A>) {
        let bytes = A::LANES * size_of::<[F; N]>();
        let next = lanes.base * size_of::<[F; N]>() + bytes;
        for offset in (next..next + bytes).step_by(CACHE_LINE) {
            vicugna_simd::prefetch(self.memory().pointer(offset));
        }
    }

    /// An element that no other thread writes.
    #[track_caller]
    fn array(&self, index: usize) -> &[F; N] {
        check_index(index, self.len());
        // SAFETY: the index is checked, and the caller's thread owns the element or nothing writes it.
        unsafe { self.memory().get(index * const { size_of::<[F; N]>() }) }
    }
}

#[device]
impl<F: Float, const N: usize> View<'_, [F; N], Plain, Read> {
    /// An array for each lane, at that lane's index. Idle lanes need one in bounds too.
    #[track_caller]
    #[traced_as(unsafe { self.array(greatest(indices) as usize).map(|value| L::splat(value)) })]
    pub fn gather<L: Real<Scalar = F>>(&self, indices: L::U32) -> [L; N] {
        let mut places = [0; BATCH];
        indices.store(&mut places);
        // Where each lane walks along a list of its own, the lists of the next lanes lie as far on as these span.
        let span = places[L::LANES - 1].saturating_sub(places[0]) as usize;
        let ahead = span + span / (L::LANES - 1).max(1);
        // Whole arrays are copied side by side first, where shuffles can transpose them.
        let mut arrays = [[F::default(); N]; BATCH];
        for (array, place) in arrays.iter_mut().zip(places).take(L::LANES) {
            let place = place as usize;
            vicugna_simd::prefetch(self.memory().pointer((place + ahead) * size_of::<[F; N]>()));
            *array = *self.array(place);
        }
        transposed(|lane| &arrays[lane])
    }
}

#[device]
impl<F: Float, const N: usize> View<'_, [F; N], Plain, Own> {
    /// Overwrites the arrays of these lanes.
    #[track_caller]
    #[traced_as(unsafe { *self.array_mut(lanes.base) = values.map(|value| only_lane(value)) })]
    pub fn store<A: Acc>(&mut self, lanes: LaneIndex<A>, values: [F::Lanes<A>; N]) {
        self.prefetch_after(lanes);
        let mut columns = [[F::default(); BATCH]; N];
        for (column, value) in columns.iter_mut().zip(values) {
            value.store(column);
        }
        for lane in lanes.first..lanes.end {
            for (value, column) in self.array_mut(lanes.base + lane).iter_mut().zip(&columns) {
                *value = column[lane];
            }
        }
    }

    /// An element of an active lane.
    #[track_caller]
    fn array_mut(&mut self, index: usize) -> &mut [F; N] {
        check_index(index, self.len());
        // SAFETY: the index is checked, and the thread owns the elements of its active lanes.
        unsafe { self.memory().get_mut(index * const { size_of::<[F; N]>() }) }
    }
}

/// The number in lanes of which there is one, as in traced code.
#[device]
#[builtin(unsafe { crate::__private::builtin::identity })]
fn only_lane<L: Lanes>(lanes: L) -> L::Scalar {
    let mut values = [L::Scalar::default(); BATCH];
    lanes.store(&mut values);
    values[0]
}
