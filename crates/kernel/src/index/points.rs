//! Elements with their coordinates in an array of several dimensions.

use vicugna_macros::device;

use super::{ElementIndex, Elements, quotient_and_remainder};

/// The loop of [`Acc::elements_in`](crate::Acc::elements_in).
#[device]
#[derive(Debug)]
pub struct ElementsIn<'a, const D: usize> {
    pub(super) elements: Elements<'a>,
    pub(super) extent: [usize; D],
    /// A flat index and its point, which spare a CPU the divisions within a row.
    expected: (usize, [usize; D]),
}

#[device]
impl<'a, const D: usize> ElementsIn<'a, D> {
    /// `elements` go up to the product of `extent`.
    pub(crate) fn new(elements: Elements<'a>, extent: [usize; D]) -> Self {
        Self { elements, extent, expected: (0, [0; D]) }
    }

    #[expect(dead_code, reason = "only a twin calls it")]
    fn with_point(&self, token: ElementIndex<'a>) -> (ElementIndex<'a>, [usize; D]) {
        (token, point_at(token.get(), self.extent))
    }
}

/// The coordinates of a flat index, which lies within `extent`.
#[device]
pub(super) fn point_at<const D: usize>(index: usize, extent: [usize; D]) -> [usize; D] {
    let mut point = [0; D];
    let mut rest = index;
    for axis in (0..D).rev() {
        (rest, point[axis]) =
            if axis == 0 { (0, rest) } else { quotient_and_remainder(rest, extent[axis]) };
    }
    point
}

impl<'a, const D: usize> Iterator for ElementsIn<'a, D> {
    type Item = (ElementIndex<'a>, [usize; D]);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let token = self.elements.next()?;
        let (index, next) = &mut self.expected;
        if *index != token.get() || next.last() == self.extent.last() {
            *next = point_at(token.get(), self.extent);
        }
        let point = *next;
        *index = token.get() + 1;
        next.last_mut().into_iter().for_each(|x| *x += 1);
        Some((token, point))
    }
}

#[device(unsafe twins_only)]
impl<'a, const D: usize> Iterator for ElementsIn<'a, D> {
    fn next(&mut self) -> Option<(ElementIndex<'a>, [usize; D])> {
        let token = self.elements.next()?;
        Some(self.with_point(token))
    }

    fn __each(&mut self, body: &dyn Fn((ElementIndex<'a>, [usize; D]))) {
        for token in &mut self.elements {
            body(self.with_point(token));
        }
    }
}
