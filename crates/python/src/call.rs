//! One call of a Python function.

use std::cell::RefCell;
use std::ops::Range;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use vicugna::{Backend, Buffer, Device, Error, Queue, QueueKind, ReadOnly};
use vicugna_dlpack::{Export, Item, Place, TensorError};

use crate::consumer::Consumer;
use crate::error::of_argument;
use crate::import::Offer;
use crate::output::Library;
use crate::wait::until_idle;
use crate::{Argument, to_exception};

/// One call of a Python function: its queue, and the way to and from its caller's arrays.
pub struct Call<'py, B: Backend> {
    py: Python<'py>,
    queue: Queue<B>,
    /// Those of the first array, which the results get too.
    library: Library,
    place: Place,
    uses: RefCell<Vec<Use>>,
}

/// An argument that has become a buffer.
struct Use {
    name: &'static str,
    addresses: Range<usize>,
    is_written: bool,
}

impl<'py, B: Backend> Call<'py, B> {
    #[doc(hidden)]
    pub fn start<const N: usize>(
        py: Python<'py>,
        device: &Device<B>,
        offers: [Offer<'py>; N],
    ) -> PyResult<(Self, [Argument; N])> {
        let queue = Queue::with_kind(device, QueueKind::NonBlocking).map_err(to_exception)?;
        let first = offers.iter().find_map(|offer| Some((offer.library, offer.place?)));
        let (library, place) = first.unwrap_or((Library::NumPy, Place::Host));
        let mut arguments = offers.each_ref().map(|offer| Argument::absent(offer.name));
        let mut consumer = Consumer::new(&queue);
        for (argument, offer) in arguments.iter_mut().zip(offers) {
            *argument = offer.accept(&mut consumer)?;
        }
        Ok((Self { py, queue, library, place, uses: RefCell::default() }, arguments))
    }

    /// Its queue, which comes after the work that produces the arguments.
    pub fn queue(&self) -> &Queue<B> {
        &self.queue
    }

    /// An argument's elements in order. The lengths of an array `T` must be its last axes.
    ///
    /// Nothing is copied if it is on the call's device, is contiguous and has that type.
    pub fn read<T: Item>(&self, argument: &Argument) -> PyResult<ReadOnly<Buffer<T, B>>> {
        let tensor = argument.tensor()?;
        let queue = &self.queue;
        let buffer = if tensor.needs_no_copy::<T, B>(queue) {
            self.note_use(argument, false)?;
            tensor.read(queue)
        } else {
            self.py.detach(|| {
                let copy = tensor.read(queue)?;
                // Only a conversion of integers can fail, and later its error would name no argument.
                if tensor.float_bits().is_none() {
                    queue.wait()?;
                }
                Ok(copy)
            })
        };
        buffer.map_err(|error| of_argument(argument.name, error))
    }

    /// [`Self::read`], for an argument that must have just one axis before those of `T`.
    pub fn read_rows<T: Item>(&self, argument: &Argument) -> PyResult<ReadOnly<Buffer<T, B>>> {
        let shape = argument.tensor()?.shape();
        let axes = T::axes();
        if shape != [0] && shape.get(1..) != Some(&axes) {
            let wanted: String = axes.iter().map(|len| format!(", {len}")).collect();
            let message =
                format!("`{}` has the shape {shape:?}; it must be [n{wanted}]", argument.name);
            return Err(PyValueError::new_err(message));
        }
        self.read(argument)
    }

    /// An argument's elements in place, to be written. It must be on the call's device, be contiguous,
    /// have that type, and overlap no other argument.
    pub fn write<T: Item>(&self, argument: &Argument) -> PyResult<Buffer<T, B>> {
        let buffer = match argument.obstacle {
            Some(obstacle) => Err(TensorError::NotWritable(obstacle)),
            None => argument.tensor()?.write(&self.queue),
        };
        let buffer = buffer.map_err(|error| of_argument(argument.name, error))?;
        self.note_use(argument, true)?;
        Ok(buffer)
    }

    fn note_use(&self, argument: &Argument, is_written: bool) -> PyResult<()> {
        let addresses = argument.tensor()?.addresses();
        let mut uses = self.uses.borrow_mut();
        let conflicts = |other: &&Use| {
            let overlaps =
                addresses.start.max(other.addresses.start) < addresses.end.min(other.addresses.end);
            overlaps && (is_written || other.is_written)
        };
        if let Some(other) = uses.iter().find(conflicts) {
            return Err(PyValueError::new_err(format!(
                "`{}` overlaps `{}` in memory, and one of them is written; pass a copy",
                argument.name, other.name
            )));
        }
        uses.push(Use { name: argument.name, addresses, is_written });
        Ok(())
    }

    /// A new buffer of zeros.
    pub fn zeroed<T: Item>(&self, len: usize) -> PyResult<Buffer<T, B>> {
        Buffer::zeroed_on(&self.queue, len).map_err(to_exception)
    }

    /// Releases the interpreter, lets `work` use the queue, and waits for that. A kernel's failure is an exception.
    ///
    /// Ctrl-C ends the wait. What has been enqueued then runs to its end in the background.
    pub fn run<R: Send>(
        &self,
        work: impl FnOnce(&Queue<B>) -> Result<R, Error> + Send,
    ) -> PyResult<R> {
        self.try_run(work)?.map_err(to_exception)
    }

    /// [`Self::run`], for work with errors of its own. Only a signal is an exception.
    pub fn try_run<R: Send, E: From<Error> + Send>(
        &self,
        work: impl FnOnce(&Queue<B>) -> Result<R, E> + Send,
    ) -> PyResult<Result<R, E>> {
        let queue = &self.queue;
        self.py.detach(|| {
            let outcome = work(queue);
            until_idle(queue)?;
            let waited = queue.wait().map_err(E::from);
            Ok(outcome.and_then(|result| waited.map(|()| result)))
        })
    }

    /// A buffer as an array of the caller's library, where the arguments are. It has the axes `extent`, and then those of `T`.
    pub fn array<T: Item>(
        &self,
        buffer: Buffer<T, B>,
        extent: &[usize],
    ) -> PyResult<Bound<'py, PyAny>> {
        self.array_of(self.export(buffer, extent)?)
    }

    /// The first half of [`Self::array`].
    pub fn export<T: Item>(&self, buffer: Buffer<T, B>, extent: &[usize]) -> PyResult<Export> {
        let queue = &self.queue;
        let export = if Place::of(queue.device()) == Some(self.place) {
            Export::new(queue, buffer, extent)
        } else {
            self.py.detach(|| Export::on_host(queue, buffer, extent))
        };
        export.map_err(|error| of_argument("result", error))
    }

    /// The second half of [`Self::array`].
    pub fn array_of(&self, export: Export) -> PyResult<Bound<'py, PyAny>> {
        self.library.array_of(self.py, export)
    }
}
