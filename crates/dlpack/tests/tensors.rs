//! Tensors to and from `ndarray`, which stands for another library.

use anyhow::{Result, ensure};
use dlpark::allocation::dynamic::Initialized;
use dlpark::ffi::{DLDataType, DLManagedTensorVersioned};
use dlpark::metadata::Dynamic;
use dlpark::versioned::Dlpack;
use dlpark::{DlpackElement, TryFromDlpack};
use ndarray::{Array, ArrayViewD, Dimension, array, s};
use vicugna::prelude::*;
use vicugna::{Device, Queue};
use vicugna_dlpack::{Export, Place, Tensor, TensorError};
use vicugna_testing::{Target, on_device, test};

fn tensor_of<T: DlpackElement + Send, D: Dimension>(array: Array<T, D>) -> Result<Tensor> {
    let described: Initialized<DLManagedTensorVersioned> = Box::new(array).try_into()?;
    // SAFETY: the tensor owns the array, which has described itself.
    Ok(unsafe { Tensor::new(described.finish()) }?)
}

fn strides_and_types<B: Backend>(device: &Device<B>) -> Result<()> {
    let queue = Queue::new(device)?;
    let matrix = array![[1i16, -2, 3], [4, 5, -6]];
    let forms = [
        matrix.clone(),
        matrix.clone().reversed_axes(),
        matrix.clone().slice_move(s![..;-1, ..;2]),
        matrix.clone().slice_move(s![1.., ..;-1]),
        matrix.slice_move(s![..0, ..]),
    ];
    for form in forms {
        let tensor = tensor_of(form.clone())?;
        ensure!(tensor.shape() == form.shape());
        ensure!(queue.download(&*tensor.read::<i16, B>(&queue)?)?.iter().eq(&form), "{form}");
        let floats = queue.download(&*tensor.read::<f32, B>(&queue)?)?;
        ensure!(floats.iter().eq(&form.mapv(f32::from)), "{form}");
    }
    Ok(())
}

/// CuPy 14.2 gives a stride of −4 bytes as 2⁶² − 1 numbers.
fn unsigned_strides<B: Backend>(device: &Device<B>) -> Result<()> {
    let queue = Queue::new(device)?;
    let mut numbers = vec![1.0f32, 2.0, 3.0];
    let last = numbers.as_mut_ptr().wrapping_add(2);
    let layout = Dynamic::new(vec![3i64], vec![(1i64 << 62) - 1]);
    let mut described = layout.initialize_as::<DLManagedTensorVersioned>(Box::new(numbers))?;
    described.set_data(last.cast());
    described.set_dtype(DLDataType::F32).set_device(Place::Host.into());
    // SAFETY: the tensor owns the numbers, and goes through them backward.
    let tensor = unsafe { Tensor::new(described.finish()) }?;
    ensure!(queue.download(&*tensor.read::<f32, B>(&queue)?)? == [3.0, 2.0, 1.0]);
    Ok(())
}

fn refusals<B: Backend>(device: &Device<B>) -> Result<()> {
    let queue = Queue::new(device)?;
    let floats = tensor_of(array![[1.5f32, 2.0], [3.0, 4.0]])?;
    ensure!(matches!(floats.read::<[f32; 3], B>(&queue), Err(TensorError::Shape { .. })));
    ensure!(matches!(floats.read::<i32, B>(&queue), Err(TensorError::Type { .. })));
    ensure!(matches!(floats.write::<f64, B>(&queue), Err(TensorError::Type { .. })));

    let columns = tensor_of(array![[1, 2], [3, 4]].reversed_axes())?;
    ensure!(matches!(columns.write::<i32, B>(&queue), Err(TensorError::NotWritable(_))));

    let negative = tensor_of(array![1, -1])?.read::<u32, B>(&queue);
    let failure = negative.and_then(|_| Ok(queue.wait()?)).err().map(|error| error.to_string());
    ensure!(failure.is_some_and(|message| message.contains("position 1 is out of range")));
    Ok(())
}

fn a_buffer_becomes_an_array<B: Backend>(device: &Device<B>) -> Result<()> {
    let queue = Queue::new(device)?;
    let points = || queue.upload(&[[1u32, 2], [3, 4], [5, 6]]);
    ensure!(matches!(Export::on_host(&queue, points()?, &[2]), Err(TensorError::Invalid(_))));

    let managed: Dlpack = Export::on_host(&queue, points()?, &[3])?.tensor()?;
    // SAFETY: nothing writes the tensor.
    let view = unsafe { ArrayViewD::<u32>::try_from_dlpack(&managed, ()) }?;
    ensure!(view == array![[1, 2], [3, 4], [5, 6]].into_dyn());
    Ok(())
}

fn a_round_trip_copies_nothing<B: Backend>(device: &Device<B>) -> Result<()> {
    let queue = Queue::new(device)?;
    let export = Export::new(&queue, queue.upload(&[1u32, 2, 3])?, &[3])?;
    // SAFETY: the two tensors take turns, with a wait between them.
    let (first, second) = unsafe {
        (
            Tensor::new::<DLManagedTensorVersioned>(export.tensor()?)?,
            Tensor::new::<dlpark::ffi::DLManagedTensor>(export.tensor()?)?,
        )
    };
    drop(export);
    let Some(place) = Place::of(device) else {
        ensure!(matches!(first.write::<u32, B>(&queue), Err(TensorError::Device { .. })));
        return Ok(());
    };
    ensure!(first.place() == place && second.needs_no_copy::<u32, B>(&queue));
    queue.fill(&mut first.write::<u32, B>(&queue)?, 7)?;
    queue.wait()?;
    ensure!(queue.download(&*second.read::<u32, B>(&queue)?)? == [7; 3]);
    Ok(())
}

fn main() {
    let mut tests = Vec::new();
    for target in Target::each_backend() {
        macro_rules! add {
            ($($body:ident),*) => {$(
                let name = format!("{}/{}", target.kind, stringify!($body));
                tests.push(test(name, move || on_device!(target, device => $body(device))));
            )*};
        }
        add!(
            strides_and_types,
            unsigned_strides,
            refusals,
            a_buffer_becomes_an_array,
            a_round_trip_copies_nothing
        );
    }
    vicugna_testing::run(tests)
}
