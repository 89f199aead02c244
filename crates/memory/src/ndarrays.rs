//! The arrays of the crate `ndarray`, as buffers.

use ndarray::{ArrayRef, ArrayView, Dim, Dimension, Ix};
use vicugna_kernel::Element;
use vicugna_runtime::{Backend, Error, Queue};

use crate::{Buffer, NdBuffer};

impl<T: Element, B: Backend, const D: usize> NdBuffer<T, B, D>
where
    Dim<[Ix; D]>: Dimension,
{
    /// Lends `array` to `work`, as [`Buffer::with_slice`] does a slice. An array whose rows do not
    /// follow one another in memory is copied there and back.
    pub fn with_array<R>(
        queue: &Queue<B>,
        array: &mut ArrayRef<T, Dim<[Ix; D]>>,
        work: impl FnOnce(&mut Self) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let extent = extent_of(array);
        let lend = |values: &mut [T]| {
            Buffer::with_slice(queue, values, |flat| {
                let empty = Buffer::from_vec(queue, Vec::new())?;
                let mut shaped = Self::new(std::mem::replace(flat, empty), extent)?;
                let result = work(&mut shaped);
                *flat = shaped.into_flat();
                result
            })
        };
        if let Some(values) = array.as_slice_mut() {
            return lend(values);
        }
        let mut values: Vec<T> = array.iter().copied().collect();
        let result = lend(&mut values)?;
        let in_order =
            ArrayView::from_shape(array.raw_dim(), &values).expect("one for each element");
        array.assign(&in_order);
        Ok(result)
    }

    /// Lends `array` to `work` to be read, as [`Buffer::with_shared_slice`] does a slice. An array whose
    /// rows do not follow one another in memory is copied.
    pub fn with_shared_array<R>(
        queue: &Queue<B>,
        array: &ArrayRef<T, Dim<[Ix; D]>>,
        work: impl FnOnce(&Self) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let in_order = array.as_standard_layout();
        let values = in_order.as_slice().expect("it has the standard layout");
        Buffer::with_shared_slice(queue, values, |flat| {
            // SAFETY: the part is only read, and ends with this closure, while `flat` is still borrowed.
            let whole = unsafe { crate::part::buffer_at(&flat.region, 0, flat.len(), None) };
            work(&Self::new(whole, extent_of(array))?)
        })
    }
}

fn extent_of<T, const D: usize>(array: &ArrayRef<T, Dim<[Ix; D]>>) -> [usize; D]
where
    Dim<[Ix; D]>: Dimension,
{
    std::array::from_fn(|axis| array.shape()[axis])
}
