//! Arrays of any number of dimensions, and boxes within them.

use std::fmt;
use std::ops::{Deref, DerefMut, Range};

use vicugna_kernel::Element;
use vicugna_runtime::backend::Pitched;
use vicugna_runtime::{Backend, Device, Error};

use crate::collection::check_index;
use crate::{Array, Collection, Location, OnDevice, OnHost};

/// An array of `D` dimensions on a device.
pub type NdBuffer<T, B, const D: usize> = NdArray<T, B, OnDevice, D>;

/// An array of `D` dimensions on the host.
pub type HostNdBuffer<T, B, const D: usize> = NdArray<T, B, OnHost, D>;

/// A plain array with an extent, whose last axis is contiguous. It has one element if `D` is 0.
///
/// A kernel takes it as an `NdView`, an `NdViewMut` or an `AtomicNdView`. It dereferences to the plain
/// array, for plain views and whole copies.
pub struct NdArray<T, B: Backend, L, const D: usize> {
    flat: Collection<Array<T>, B, L>,
    extent: [usize; D],
}

/// A box within an array, which `C` borrows. A kernel takes a reference to it as it does the array.
#[derive(Clone, Copy, Debug)]
pub struct SubView<C, const D: usize> {
    pub(crate) array: C,
    pub(crate) place: Place<D>,
}

/// Where a box lies, in bytes. All of it is inside its array.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place<const D: usize> {
    start: usize,
    pitches: [usize; D],
    pub extent: [usize; D],
    /// The extent of the array.
    pub whole: [usize; D],
}

/// The number of elements, unless the axes that are not empty have too many together.
fn count(extent: &[usize]) -> Option<usize> {
    extent.iter().try_fold(1usize, |product, side| product.checked_mul(*side.max(&1)))?;
    Some(extent.iter().product())
}

fn mismatch(from: impl fmt::Debug, to: impl fmt::Debug) -> Error {
    Error::ShapeMismatch { from: format!("{from:?} elements"), to: format!("{to:?} elements") }
}

impl<T: Element, B: Backend, L: Location, const D: usize> NdArray<T, B, L, D> {
    /// An array of zeros.
    pub fn zeroed(device: &Device<B>, extent: [usize; D]) -> Result<Self, Error> {
        let too_large = || {
            let sides = extent.iter().map(|side| *side.max(&1) as u128);
            L::SPACE.out_of_memory(sides.fold(size_of::<T>() as u128, u128::saturating_mul))
        };
        Self::new(
            Collection::<Array<T>, B, L>::zeroed(device, count(&extent).ok_or_else(too_large)?)?,
            extent,
        )
    }

    /// Gives a plain array an extent with as many elements.
    pub fn new(flat: Collection<Array<T>, B, L>, extent: [usize; D]) -> Result<Self, Error> {
        let array = Self { flat, extent };
        array.check().map(|()| array)
    }

    /// The plain array can be swapped for another through `DerefMut`, so every box checks this.
    fn check(&self) -> Result<(), Error> {
        let fits = count(&self.extent) == Some(self.flat.len());
        if fits { Ok(()) } else { Err(mismatch(self.flat.len(), self.extent)) }
    }

    /// The plain array.
    pub fn into_flat(self) -> Collection<Array<T>, B, L> {
        self.flat
    }

    /// The length of each axis.
    pub fn extent(&self) -> [usize; D] {
        self.extent
    }

    /// The bytes from one element to the next along each axis.
    pub fn pitches(&self) -> [usize; D] {
        let pitch = |later: &[usize]| size_of::<T>().saturating_mul(later.iter().product());
        std::array::from_fn(|axis| pitch(&self.extent[axis + 1..]))
    }

    /// The box with these ranges, for a copy or a kernel to read.
    pub fn sub_view(&self, ranges: [Range<usize>; D]) -> Result<SubView<&Self, D>, Error> {
        Ok(SubView { place: self.place(ranges)?, array: self })
    }

    /// The box with these ranges, for a copy, a fill or a kernel to write.
    pub fn sub_view_mut(
        &mut self,
        ranges: [Range<usize>; D],
    ) -> Result<SubView<&mut Self, D>, Error> {
        Ok(SubView { place: self.place(ranges)?, array: self })
    }

    pub(crate) fn place(&self, ranges: [Range<usize>; D]) -> Result<Place<D>, Error> {
        self.check()?;
        if ranges
            .iter()
            .zip(self.extent)
            .any(|(range, side)| range.start > range.end || range.end > side)
        {
            return Err(Error::OutsideExtent { ranges: ranges.into(), extent: self.extent.into() });
        }
        let pitches = self.pitches();
        let offsets =
            ranges.iter().zip(pitches).map(|(range, pitch)| range.start.saturating_mul(pitch));
        let start = offsets.fold(0, usize::saturating_add);
        Ok(Place { start, pitches, extent: ranges.map(|range| range.len()), whole: self.extent })
    }
}

impl<T, B: Backend, L, const D: usize> Deref for NdArray<T, B, L, D> {
    type Target = Collection<Array<T>, B, L>;

    fn deref(&self) -> &Self::Target {
        &self.flat
    }
}

impl<T, B: Backend, L, const D: usize> DerefMut for NdArray<T, B, L, D> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.flat
    }
}

impl<T: Element, B: Backend, L: Location, const D: usize> fmt::Debug for NdArray<T, B, L, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} of {:?}", self.extent, self.flat)
    }
}

/// Equal runs of bytes, at even distances in the source and in the target.
pub(crate) struct Plane {
    pub from: Pitched,
    pub to: Pitched,
    pub bytes: usize,
    pub rows: usize,
}

impl<const D: usize> Place<D> {
    /// The offset in bytes of the box's first element, and the array's elements from there to its last.
    pub fn span(&self) -> (usize, usize) {
        if self.extent.contains(&0) {
            return (0, 0);
        }
        let sides = self.extent.iter().zip(self.whole);
        (self.start, sides.fold(0, |last, (side, whole)| last * whole + (side - 1)) + 1)
    }

    /// The part before `mid` along `axis`, and the rest.
    pub fn split_at(self, axis: usize, mid: usize) -> Result<(Self, Self), Error> {
        check_index(axis, D)?;
        if mid > self.extent[axis] {
            let mut ranges = self.extent.map(|side| 0..side);
            ranges[axis].end = mid;
            return Err(Error::OutsideExtent { ranges: ranges.into(), extent: self.extent.into() });
        }
        let mut before = self;
        before.extent[axis] = mid;
        let mut rest = self;
        rest.extent[axis] -= mid;
        rest.start = self.start.saturating_add(mid.saturating_mul(self.pitches[axis]));
        Ok((before, rest))
    }

    /// What copies this box of elements of `size` into another. Addresses count from each array.
    pub fn planes(&self, to: &Self, size: usize) -> Result<Vec<Plane>, Error> {
        if self.extent != to.extent {
            return Err(mismatch(self.extent, to.extent));
        }
        if size == 0 || self.extent.contains(&0) {
            return Ok(Vec::new());
        }
        // Axes that are contiguous on both sides join into one run.
        let mut axes: Vec<_> = (0..D).filter(|axis| self.extent[*axis] > 1).collect();
        let mut bytes = size;
        while let Some(axis) =
            axes.pop_if(|axis| [self.pitches[*axis], to.pitches[*axis]] == [bytes; 2])
        {
            bytes *= self.extent[axis];
        }
        let across = axes.pop();
        let rows = across.map_or(1, |axis| self.extent[axis]);
        let side = |place: &Self, mut plane: usize| {
            let mut address = place.start;
            for &axis in axes.iter().rev() {
                address += plane % place.extent[axis] * place.pitches[axis];
                plane /= place.extent[axis];
            }
            Pitched {
                address: address as u64,
                pitch: across.map_or(bytes, |axis| place.pitches[axis]),
            }
        };
        let planes = 0..axes.iter().map(|axis| self.extent[*axis]).product();
        Ok(planes
            .map(|plane| Plane { from: side(self, plane), to: side(to, plane), bytes, rows })
            .collect())
    }
}
