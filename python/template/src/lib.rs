//! Your own kernels, as Python functions. `pip install .` builds and installs them.
#![forbid(unsafe_code)]

use pyo3::prelude::*;
use vicugna::prelude::*;
use vicugna_python::with_arrays;

#[kernel]
fn pt_kernel<A: Acc>(acc: &A, momentum: View<[f32; 3]>, mut pt: ViewMut<f32>) {
    for i in acc.elements(pt.len()) {
        let [px, py, _] = momentum[i];
        pt[i] = (px * px + py * py).sqrt();
    }
}

/// The transverse momentum for each row of px, py and pz.
#[pyfunction]
#[pyo3(signature = (momentum, *, backend=None))]
fn pt<'py>(momentum: &Bound<'py, PyAny>, backend: Option<&str>) -> PyResult<Bound<'py, PyAny>> {
    with_arrays!(momentum.py(), [momentum], backend, call => {
        let momentum = call.read_rows(&momentum)?;
        let len = momentum.len();
        let mut pt = call.zeroed(len)?;
        call.run(|queue| queue.enqueue(WorkDiv::covering(len), pt_kernel::task(&momentum, &mut pt)))?;
        call.array(pt, &[len])
    })
}

#[kernel]
fn axpy_kernel<A: Acc>(acc: &A, a: f32, x: View<f32>, mut y: ViewMut<f32>) {
    for i in acc.elements(y.len()) {
        y[i] += a * x[i];
    }
}

/// Adds `a * x` to `y`, in place.
#[pyfunction]
#[pyo3(signature = (a, x, y, *, backend=None))]
fn axpy(a: f32, x: &Bound<PyAny>, y: &Bound<PyAny>, backend: Option<&str>) -> PyResult<()> {
    with_arrays!(x.py(), [x, y], backend, call => {
        y.check_shape_of(&x)?;
        let x = call.read(&x)?;
        let mut y = call.write(&y)?;
        call.run(|queue| queue.enqueue(WorkDiv::covering(x.len()), axpy_kernel::task(a, &x, &mut y)))
    })
}

#[pymodule]
mod my_kernels {
    #[pymodule_export]
    use super::{axpy, pt};
}
