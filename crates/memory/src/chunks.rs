//! Rows of a width that the host chooses, as kernel arguments.

use std::any::TypeId;
use std::ops::Deref;

use vicugna_kernel::Element;
use vicugna_kernel::layout::Chunked;
use vicugna_runtime::{Access, Backend, Error, Task};

use crate::boxes::Boxed;
use crate::sealed::Sealed;
use crate::{Buffer, Stored, Viewed, ViewedMut};

/// A buffer, which `C` borrows, in chunks of one width. The last has the elements that are left.
///
/// A kernel takes a reference to it as a `RowsView` or a `RowsViewMut`.
#[derive(Clone, Copy, Debug)]
pub struct Chunks<C> {
    buffer: C,
    width: usize,
}

impl<T: Element, B: Backend> Buffer<T, B> {
    /// The elements in chunks of `width`, for a kernel to read. The width cannot be zero.
    pub fn chunks(&self, width: usize) -> Result<Chunks<&Self>, Error> {
        Chunks::new(self, width)
    }

    /// The same, for a kernel in which each token owns a chunk.
    pub fn chunks_mut(&mut self, width: usize) -> Result<Chunks<&mut Self>, Error> {
        Chunks::new(self, width)
    }
}

impl<T: Element, B: Backend, C: Deref<Target = Buffer<T, B>>> Chunks<C> {
    fn new(buffer: C, width: usize) -> Result<Self, Error> {
        if width == 0 { Err(Error::EmptyChunks) } else { Ok(Self { buffer, width }) }
    }

    /// The number of chunks.
    pub fn len(&self) -> usize {
        self.buffer.len().div_ceil(self.width)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.buffer.is_empty()
    }

    /// # Safety
    /// `view` has the layout `Chunked`. The buffer stays borrowed for as long as the task:
    /// exclusively, unless it is only read.
    unsafe fn push(&self, task: &mut Task<'_, B>, view: TypeId, access: Access) {
        let words = [self.len(), self.width, self.width, self.buffer.len()];
        // SAFETY: the chunks follow one another and end with the buffer, which the caller keeps borrowed.
        unsafe { task.push_view(view, &self.buffer.region, &words, access) }
    }
}

impl<C> Sealed for Chunks<C> {}

impl<T: Element> Stored<T> for Chunked {
    type Source<'a, B: Backend> = dyn Viewed<T, Self, B> + 'a;
    type Target<'a, B: Backend> = dyn ViewedMut<T, Self, B> + 'a;
}

/// The rows of a box of two dimensions.
impl<T: Element> Boxed<T, 2> for Chunked {
    fn as_source<'a, B: Backend>(
        data: &'a (dyn Viewed<T, Self, B> + 'a),
    ) -> &'a Self::Source<'a, B> {
        data
    }

    fn words([rows, width]: [usize; 2], [_, pitch]: [usize; 2], span: usize) -> Vec<usize> {
        // Rows without elements take no room.
        vec![rows, width, if width == 0 { 0 } else { pitch }, span]
    }
}

// SAFETY: it pushes its own buffer, with the words that describe its chunks.
unsafe impl<T: Element, B: Backend, C: Deref<Target = Buffer<T, B>>> Viewed<T, Chunked, B>
    for Chunks<C>
{
    fn source(&self) -> &(dyn Viewed<T, Chunked, B> + '_) {
        self
    }

    unsafe fn push_to(&self, task: &mut Task<'_, B>, view: TypeId) {
        // SAFETY: the view reads chunks, and the caller keeps the buffer borrowed.
        unsafe { self.push(task, view, Access::Read) }
    }
}

// SAFETY: it pushes its own buffer, with the words that describe its chunks.
unsafe impl<T: Element, B: Backend> ViewedMut<T, Chunked, B> for Chunks<&mut Buffer<T, B>> {
    unsafe fn push_mut_to(&mut self, task: &mut Task<'_, B>, view: TypeId) {
        // SAFETY: the view has chunks, and the caller keeps the buffer borrowed exclusively.
        unsafe { self.push(task, view, Access::Update) }
    }
}
