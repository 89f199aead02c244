//! Sizes in up to three dimensions.

/// A size as `[z, y, x]`: the last axis varies fastest, and axes left out are 1.
///
/// ```
/// use vicugna_workdiv::Extent;
///
/// let extent = Extent::from([2, 5]);
/// assert_eq!(extent.count(), Some(10));
/// assert_eq!(extent.unflatten(7), [0, 1, 2]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent(pub [usize; 3]);

impl Extent {
    /// The number of points, unless it overflows.
    pub fn count(self) -> Option<usize> {
        if self.0.contains(&0) {
            return Some(0);
        }
        self.0.into_iter().try_fold(1, usize::checked_mul)
    }

    /// The point at a flat index, which must be below [`Self::count`].
    #[inline]
    pub fn unflatten(self, flat: usize) -> [usize; 3] {
        match self.0 {
            [1, 1, _] => [0, 0, flat],
            [_, y, x] => [flat / x / y, flat / x % y, flat % x],
        }
    }
}

impl From<usize> for Extent {
    fn from(x: usize) -> Self {
        Self([1, 1, x])
    }
}

impl From<[usize; 2]> for Extent {
    fn from([y, x]: [usize; 2]) -> Self {
        Self([1, y, x])
    }
}

impl From<[usize; 3]> for Extent {
    fn from(extent: [usize; 3]) -> Self {
        Self(extent)
    }
}
