//! Tensors of other libraries, as buffers.

use std::ops::Range;
use std::sync::Arc;

use dlpark::ffi::DLDataType;
use dlpark::{DlpackFlags, Managed, ManagedTensorBase, TensorRef};
use vicugna::prelude::*;
use vicugna::{Buffer, Queue, ReadOnly};

use crate::convert::{Axis, Bits, Kind, Layout, convert};
use crate::number::{is_float, name_of};
use crate::{Item, Place, Scalar, TensorError};

/// An array that another library has lent.
///
/// Its data must be ready when a queue's work on it starts. Give the producer [`Queue::native_stream`], as
/// DLPack's stream protocol asks, or call [`Queue::start_after`] with the producer's own stream.
pub struct Tensor {
    place: Place,
    ty: DLDataType,
    shape: Vec<usize>,
    /// In numbers.
    strides: Vec<i64>,
    /// That of the first number.
    address: usize,
    is_read_only: bool,
    keeper: Arc<dyn Send + Sync>,
}

fn invalid(error: impl ToString) -> TensorError {
    TensorError::Invalid(error.to_string())
}

impl Tensor {
    /// Takes a tensor over. Its deleter runs, on any thread, once no buffer and no work uses it.
    ///
    /// # Safety
    /// Its description is true. Other accesses to its memory do not race with the work on its buffers.
    pub unsafe fn new<M: ManagedTensorBase + 'static>(
        managed: Managed<M>,
    ) -> Result<Self, TensorError> {
        let managed = Arc::new(managed);
        let description = managed.validate().map_err(invalid)?;
        // SAFETY: the caller vouches for the tensor, whose memory lives until its deleter runs.
        unsafe { Self::described(&description, managed.flags(), managed.clone()) }
    }

    /// [`Self::new`], for memory that `keeper` keeps alive.
    ///
    /// # Safety
    /// The conditions of [`Self::new`] hold for as long as `keeper` lives.
    pub unsafe fn described(
        description: &TensorRef,
        flags: DlpackFlags,
        keeper: Arc<dyn Send + Sync>,
    ) -> Result<Self, TensorError> {
        let start = description.data_ptr().expose_provenance();
        // CuPy divides a negative stride in bytes as an unsigned number. The product restores its sign.
        let size = description.dtype().element_size().max(1) as i64;
        let strides = description.strides_or_compact().map_err(invalid)?;
        Ok(Self {
            place: description.device().try_into()?,
            ty: description.dtype(),
            shape: description.shape().iter().map(|len| *len as usize).collect(),
            strides: strides.iter().map(|stride| stride.wrapping_mul(size) / size).collect(),
            address: start.wrapping_add(description.byte_offset() as usize),
            is_read_only: flags.contains(DlpackFlags::READ_ONLY),
            keeper,
        })
    }

    /// Where it is.
    pub fn place(&self) -> Place {
        self.place
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The bits of each number, if they are floats.
    pub fn float_bits(&self) -> Option<u8> {
        is_float(self.ty).then_some(self.ty.bits)
    }

    /// Whether its address is a multiple of the size of its numbers, as every use needs.
    pub fn is_aligned(&self) -> bool {
        self.address.is_multiple_of(self.ty.element_size())
    }

    /// The addresses from its lowest number to its highest.
    pub fn addresses(&self) -> Range<usize> {
        let Range { start, end } = self.span();
        let at = |place: i64| {
            let bytes = place.saturating_mul(self.ty.element_size() as i64);
            self.address.saturating_add_signed(bytes as isize)
        };
        at(start)..at(end)
    }

    /// Whether [`Self::read`] uses it where it is.
    pub fn needs_no_copy<T: Item, B: Backend>(&self, queue: &Queue<B>) -> bool {
        self.ty == T::Scalar::TYPE
            && self.is_compact()
            && Place::of(queue.device()) == Some(self.place)
    }

    /// Its elements in order, on the queue's device.
    ///
    /// Nothing is copied if it is there, is compact and has their type. Otherwise the queue makes a copy. That
    /// rounds floats, and fails at the next wait for an integer that is out of range. Floats do not become integers.
    pub fn read<T: Item, B: Backend>(
        &self,
        queue: &Queue<B>,
    ) -> Result<ReadOnly<Buffer<T, B>>, TensorError> {
        let len = self.count_of::<T>()?;
        if self.count() == 0 {
            return Ok(Buffer::zeroed_on(queue, len)?.into());
        }
        if self.ty == T::Scalar::TYPE && self.is_compact() {
            // SAFETY: the tensor consists of those elements.
            return unsafe { self.borrow_or_upload(queue, self.address, len) };
        }
        let converted = match self.ty.bits {
            8 => self.converted::<u8, T::Scalar, B>(queue)?,
            16 => self.converted::<u16, T::Scalar, B>(queue)?,
            32 => self.converted::<u32, T::Scalar, B>(queue)?,
            _ => self.converted::<u64, T::Scalar, B>(queue)?,
        };
        // SAFETY: an item consists of its scalars, and `count_of` has checked their number.
        Ok(unsafe { converted.into_arrays() }.into())
    }

    /// Its elements in place, to be written. It must be on the queue's device, be compact and have their type.
    pub fn write<T: Item, B: Backend>(
        &self,
        queue: &Queue<B>,
    ) -> Result<Buffer<T, B>, TensorError> {
        let len = self.count_of::<T>()?;
        if self.ty != T::Scalar::TYPE {
            return Err(self.wrong_type::<T::Scalar>());
        }
        if self.is_read_only {
            return Err(TensorError::NotWritable("is read-only"));
        }
        if !self.is_compact() {
            return Err(TensorError::NotWritable("is not contiguous"));
        }
        if Place::of(queue.device()) != Some(self.place) {
            return Err(self.wrong_place(queue));
        }
        let start = std::ptr::with_exposed_provenance_mut(self.address);
        // SAFETY: the tensor consists of those elements and can be written, and its maker has ruled races out.
        Ok(unsafe { Buffer::from_raw(queue.device(), start, len, self.keeper.clone())? })
    }

    fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// The number of elements `T` that it has. An empty list cannot show its further axes.
    fn count_of<T: Item>(&self) -> Result<usize, TensorError> {
        let wanted = T::axes();
        match self.shape.strip_suffix(&wanted[..]) {
            Some(leading) => Ok(leading.iter().product()),
            None if self.shape == [0] => Ok(0),
            None => Err(TensorError::Shape { found: self.shape.clone(), wanted }),
        }
    }

    fn is_compact(&self) -> bool {
        matches!(self.axes()[..], [Axis { stride: 1, .. }]) || self.count() == 0
    }

    /// At least one axis. Neighbours that are like one axis are joined, and those of one number are left out.
    fn axes(&self) -> Vec<Axis> {
        let mut axes: Vec<Axis> = Vec::new();
        for (&len, &stride) in self.shape.iter().zip(&self.strides).filter(|(len, _)| **len != 1) {
            match axes.last_mut() {
                Some(outer) if stride.checked_mul(len as i64) == Some(outer.stride) => {
                    *outer = Axis { len: outer.len * len, stride };
                }
                _ => axes.push(Axis { len, stride }),
            }
        }
        if axes.is_empty() {
            axes.push(Axis { len: 1, stride: 1 });
        }
        axes
    }

    /// The places from its lowest number to its highest, counted from its first.
    fn span(&self) -> Range<i64> {
        if self.count() == 0 {
            return 0..0;
        }
        let mut span = 0i64..1i64;
        for (&len, &stride) in self.shape.iter().zip(&self.strides) {
            let reach = stride.saturating_mul(len as i64 - 1);
            span.start = span.start.saturating_add(reach.min(0));
            span.end = span.end.saturating_add(reach.max(0));
        }
        span
    }

    fn converted<W: Bits, S: Scalar, B: Backend>(
        &self,
        queue: &Queue<B>,
    ) -> Result<Buffer<S, B>, TensorError> {
        let keeps_values = match S::TYPE {
            DLDataType::BOOL => self.ty == DLDataType::BOOL,
            wanted => is_float(wanted) || !is_float(self.ty),
        };
        let kind =
            Kind::of(self.ty).filter(|_| keeps_values).ok_or_else(|| self.wrong_type::<S>())?;
        let layout = Layout { kind, first: -self.span().start, axes: self.axes() };
        let addresses = self.addresses();
        // SAFETY: the numbers of a tensor lie in one allocation, and any bits are a valid `W`.
        let bits = unsafe {
            self.borrow_or_upload::<W, B>(queue, addresses.start, addresses.len() / size_of::<W>())?
        };
        let mut numbers = Buffer::zeroed_on(queue, self.count())?;
        convert(queue, &layout, &bits, &mut numbers)?;
        Ok(numbers)
    }

    /// # Safety
    /// The tensor's memory holds `len` elements at `address`.
    unsafe fn borrow_or_upload<T: Element, B: Backend>(
        &self,
        queue: &Queue<B>,
        address: usize,
        len: usize,
    ) -> Result<ReadOnly<Buffer<T, B>>, TensorError> {
        let start = std::ptr::with_exposed_provenance::<T>(address);
        let keeper = self.keeper.clone();
        if Place::of(queue.device()) == Some(self.place) {
            // SAFETY: the caller vouches for the elements, and the tensor's maker has ruled races out.
            return Ok(unsafe { Buffer::from_raw_const(queue.device(), start, len, keeper)? });
        }
        if self.place != Place::Host {
            return Err(self.wrong_place(queue));
        }
        let host = vicugna::serial_sync::Platform::device(0)?;
        // SAFETY: the same holds for the host.
        let on_host = unsafe { vicugna::HostBuffer::from_raw_const(&host, start, len, keeper)? };
        Ok(queue.upload(on_host.read()?)?.into())
    }

    fn wrong_type<S: Scalar>(&self) -> TensorError {
        TensorError::Type { found: name_of(self.ty), wanted: name_of(S::TYPE) }
    }

    fn wrong_place<B: Backend>(&self, queue: &Queue<B>) -> TensorError {
        let device = queue.device();
        let wanted =
            Place::of(device).map_or_else(|| format!("{device:?}"), |place| place.to_string());
        TensorError::Device { found: self.place.to_string(), wanted }
    }
}
