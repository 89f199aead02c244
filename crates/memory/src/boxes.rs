//! Arrays of several dimensions, and boxes within them, as kernel arguments.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use vicugna_kernel::Element;
use vicugna_kernel::layout::Nd;
use vicugna_runtime::{Access, Backend, Error, Task};

use crate::nd::Place;
use crate::part::Lender;
use crate::sealed::Sealed;
use crate::{Buffer, NdArray, NdBuffer, Stored, SubView, Viewed, ViewedMut};

/// A box of an array on a device, which can be written in the same launch as the boxes that it was
/// split from. [`SubView::split_at`] gives two.
pub struct BoxMut<'a, T, B, const D: usize> {
    lender: Lender<'a, B>,
    place: Place<D>,
    element: PhantomData<T>,
}

impl<'a, T: Element, B: Backend, const D: usize> SubView<&'a mut NdBuffer<T, B, D>, D> {
    /// The part of the box before `mid` along `axis`, and the rest. One launch can read or write both.
    pub fn split_at(self, axis: usize, mid: usize) -> Result<Halves<'a, T, B, D>, Error> {
        BoxMut { lender: self.array.lend(), place: self.place, element: PhantomData }
            .split_at(axis, mid)
    }
}

type Halves<'a, T, B, const D: usize> = (BoxMut<'a, T, B, D>, BoxMut<'a, T, B, D>);

impl<T: Element, B: Backend, const D: usize> BoxMut<'_, T, B, D> {
    /// The part of the box before `mid` along `axis`, and the rest.
    pub fn split_at(self, axis: usize, mid: usize) -> Result<(Self, Self), Error> {
        let (before, rest) = self.place.split_at(axis, mid)?;
        Ok((
            Self { lender: self.lender.clone(), place: before, ..self },
            Self { place: rest, ..self },
        ))
    }

    /// The length of each axis.
    pub fn extent(&self) -> [usize; D] {
        self.place.extent
    }

    /// # Safety
    /// `view` is that of `L`. The box stays borrowed for as long as the task: exclusively, unless it
    /// is only read.
    unsafe fn push<L: Boxed<T, D>>(&self, task: &mut Task<'_, B>, view: TypeId, access: Access) {
        let (offset, len) = self.place.span();
        // SAFETY: the span holds the array's elements, and the view reaches only those of the box,
        // which no other box of this lender has. The caller keeps it borrowed.
        unsafe { self.place.push::<L, T, B>(&self.lender.part_at(offset, len), task, view, access) }
    }
}

impl<T, B, const D: usize> fmt::Debug for BoxMut<'_, T, B, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a box of {:?} elements", self.place.extent)
    }
}

/// A layout in which a kernel sees a box of `D` dimensions.
pub trait Boxed<T, const D: usize>: Stored<T> {
    /// The data as `name::task` takes it.
    fn as_source<'a, B: Backend>(
        data: &'a (dyn Viewed<T, Self, B> + 'a),
    ) -> &'a Self::Source<'a, B>;

    /// The view's length, and the words of its layout.
    fn words(extent: [usize; D], whole: [usize; D], span: usize) -> Vec<usize>;
}

impl<T: Element, const D: usize> Boxed<T, D> for Nd<D> {
    fn as_source<'a, B: Backend>(
        data: &'a (dyn Viewed<T, Self, B> + 'a),
    ) -> &'a Self::Source<'a, B> {
        data
    }

    fn words(extent: [usize; D], whole: [usize; D], _: usize) -> Vec<usize> {
        [&[extent.iter().product()][..], &extent, &whole].concat()
    }
}

impl<const D: usize> Place<D> {
    /// # Safety
    /// `view` is that of `L`, and `span` is the box's. It stays borrowed for as long as the task:
    /// exclusively, unless it is only read.
    unsafe fn push<L: Boxed<T, D>, T: Element, B: Backend>(
        &self,
        span: &Buffer<T, B>,
        task: &mut Task<'_, B>,
        view: TypeId,
        access: Access,
    ) {
        let words = L::words(self.extent, self.whole, span.len());
        // SAFETY: the words describe the box, which starts with its span. The caller keeps it borrowed.
        unsafe { task.push_view(view, &span.region, &words, access) }
    }

    /// # Safety
    /// `view` reads in the layout `L`, and the box lies in `array`, which stays borrowed for as long
    /// as the task.
    unsafe fn push_to_read<L: Boxed<T, D>, T: Element, B: Backend>(
        &self,
        array: &Buffer<T, B>,
        task: &mut Task<'_, B>,
        view: TypeId,
    ) {
        let (offset, len) = self.span();
        // SAFETY: the span holds the array's elements, and the caller keeps it borrowed.
        unsafe { self.push::<L, T, B>(&array.part_at(offset, len), task, view, Access::Read) }
    }
}

impl<T: Element, B: Backend, const D: usize> NdBuffer<T, B, D> {
    /// # Safety
    /// `view` is that of `L`. The array stays borrowed for as long as the task: exclusively, unless
    /// it is only read.
    unsafe fn push<L: Boxed<T, D>>(&self, task: &mut Task<'_, B>, view: TypeId, access: Access) {
        match self.place(self.extent().map(|side| 0..side)) {
            // SAFETY: the span of the whole box is the array, which the caller keeps borrowed.
            Ok(place) => unsafe { place.push::<L, T, B>(self, task, view, access) },
            Err(error) => task.refuse(error),
        }
    }
}

impl<T: Element, const D: usize> Stored<T> for Nd<D> {
    type Source<'a, B: Backend> = dyn Viewed<T, Self, B> + 'a;
    type Target<'a, B: Backend> = dyn ViewedMut<T, Self, B> + 'a;
}

impl<T, B: Backend, L, const D: usize> Sealed for NdArray<T, B, L, D> {}
impl<C, const D: usize> Sealed for SubView<C, D> {}
impl<T, B, const D: usize> Sealed for BoxMut<'_, T, B, D> {}

// SAFETY: it pushes its own elements, with the words that `L` gives for their place.
unsafe impl<T: Element, B: Backend, L: Boxed<T, D>, const D: usize> Viewed<T, L, B>
    for NdBuffer<T, B, D>
{
    fn source(&self) -> &L::Source<'_, B> {
        L::as_source(self)
    }

    unsafe fn push_to(&self, task: &mut Task<'_, B>, view: TypeId) {
        // SAFETY: the view reads in the layout `L`, and the caller keeps the data borrowed.
        unsafe { self.push::<L>(task, view, Access::Read) }
    }
}

// SAFETY: it pushes its own elements, with the words that `L` gives for their place.
unsafe impl<T: Element, B: Backend, L: Boxed<T, D>, C, const D: usize> Viewed<T, L, B>
    for SubView<C, D>
where
    C: Deref<Target = NdBuffer<T, B, D>>,
{
    fn source(&self) -> &L::Source<'_, B> {
        L::as_source(self)
    }

    unsafe fn push_to(&self, task: &mut Task<'_, B>, view: TypeId) {
        // SAFETY: the view reads in the layout `L`, and the caller keeps the data borrowed.
        unsafe { self.place.push_to_read::<L, T, B>(&self.array, task, view) }
    }
}

// SAFETY: it pushes its own elements, with the words that `L` gives for their place.
unsafe impl<T: Element, B: Backend, L: Boxed<T, D>, const D: usize> Viewed<T, L, B>
    for BoxMut<'_, T, B, D>
{
    fn source(&self) -> &L::Source<'_, B> {
        L::as_source(self)
    }

    unsafe fn push_to(&self, task: &mut Task<'_, B>, view: TypeId) {
        // SAFETY: the view reads in the layout `L`, and the caller keeps the data borrowed.
        unsafe { self.push::<L>(task, view, Access::Read) }
    }
}

// SAFETY: it pushes its own elements, with the words that `L` gives for their place.
unsafe impl<T: Element, B: Backend, L: Boxed<T, D>, const D: usize> ViewedMut<T, L, B>
    for NdBuffer<T, B, D>
{
    unsafe fn push_mut_to(&mut self, task: &mut Task<'_, B>, view: TypeId) {
        // SAFETY: the view has the layout `L`, and the caller keeps the data borrowed exclusively.
        unsafe { self.push::<L>(task, view, Access::Update) }
    }
}

// SAFETY: it pushes its own elements, with the words that `L` gives for their place.
unsafe impl<T: Element, B: Backend, L: Boxed<T, D>, const D: usize> ViewedMut<T, L, B>
    for SubView<&mut NdBuffer<T, B, D>, D>
{
    unsafe fn push_mut_to(&mut self, task: &mut Task<'_, B>, view: TypeId) {
        let part = BoxMut { lender: self.array.lend(), place: self.place, element: PhantomData };
        // SAFETY: the view has the layout `L`, and the caller keeps the data borrowed exclusively.
        unsafe { part.push::<L>(task, view, Access::Update) }
    }
}

// SAFETY: it pushes its own elements, with the words that `L` gives for their place.
unsafe impl<T: Element, B: Backend, L: Boxed<T, D>, const D: usize> ViewedMut<T, L, B>
    for BoxMut<'_, T, B, D>
{
    unsafe fn push_mut_to(&mut self, task: &mut Task<'_, B>, view: TypeId) {
        // SAFETY: the view has the layout `L`, and the caller keeps the data borrowed exclusively.
        unsafe { self.push::<L>(task, view, Access::Update) }
    }
}
