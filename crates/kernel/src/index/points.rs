//! Elements with their coordinates in an array of several dimensions.

use vicugna_macros::device;

use super::{ElementIndex, Elements};

/// The loop of [`Acc::elements_in`](crate::Acc::elements_in).
#[device]
#[derive(Debug)]
pub struct ElementsIn<'a, const D: usize> {
    elements: Elements<'a>,
    extent: [usize; D],
    /// The point at the flat index `expected`, if that lies in the same row as the last.
    point: [usize; D],
    expected: usize,
}

#[device]
impl<'a, const D: usize> ElementsIn<'a, D> {
    pub(crate) fn new(elements: Elements<'a>, extent: [usize; D]) -> Self {
        Self { elements, extent, point: [0; D], expected: 0 }
    }
}

/// `(index / extent, index % extent)`. Dividing 64-bit numbers is several times slower.
#[device]
pub(crate) fn divide(index: usize, extent: usize) -> (usize, usize) {
    if (index | extent) >> 32 == 0 {
        let (index, extent) = (index as u32, extent as u32);
        ((index / extent) as usize, (index % extent) as usize)
    } else {
        (index / extent, index % extent)
    }
}

#[device]
impl<'a, const D: usize> Iterator for ElementsIn<'a, D> {
    type Item = (ElementIndex<'a>, [usize; D]);

    fn next(&mut self) -> Option<Self::Item> {
        let (mut rest, ..) = self.elements.advance(1)?;
        let index = ElementIndex { index: rest, issuer: std::marker::PhantomData };
        if self.elements.is_strided()
            || rest != self.expected
            || self.point[D - 1] == self.extent[D - 1]
        {
            for axis in (1..D).rev() {
                (rest, self.point[axis]) = divide(rest, self.extent[axis]);
            }
            self.point[0] = rest;
        }
        let point = self.point;
        self.point[D - 1] += 1;
        self.expected = index.get() + 1;
        Some((index, point))
    }
}
