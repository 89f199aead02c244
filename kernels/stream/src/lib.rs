//! BabelStream (Deakin, Price, Martineau and McIntosh-Smith, 2018), with no kernel of its own.
#![forbid(unsafe_code)]

mod arrays;
mod validation;

use vicugna::{Backend, Float, Queue};
use vicugna_app::stopwatch;

use arrays::Arrays;
use validation::Expected;

/// The first values of `a`, `b` and `c`.
const START: [f64; 3] = [0.1, 0.2, 0.0];
const SCALAR: f64 = 0.4;

/// One of the operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    /// `c = a`
    Copy,
    /// `b = scalar * c`
    Mul,
    /// `c = a + b`
    Add,
    /// `a = b + scalar * c`
    Triad,
    /// The sum of `a * b`.
    Dot,
    /// `a += b + scalar * c`
    Nstream,
}

impl Function {
    /// The arrays that it reads, plus those that it writes.
    pub fn accesses(self) -> usize {
        match self {
            Self::Copy | Self::Mul | Self::Dot => 2,
            Self::Add | Self::Triad => 3,
            Self::Nstream => 4,
        }
    }
}

/// Why there are no times.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The device has failed.
    #[error(transparent)]
    Device(#[from] vicugna::Error),
    /// A result is wrong.
    #[error("validation failed on {0}: it is {1}, not {2}")]
    Invalid(String, f64, f64),
}

/// The times of a function.
#[derive(Clone, Debug)]
pub struct Timing {
    /// The function.
    pub function: Function,
    /// The seconds of each run. The first one compiles it too.
    pub seconds: Vec<f64>,
}

/// Runs each function `times` times on arrays of `len`, and validates the results.
pub fn measure<F: Float, B: Backend>(
    queue: &Queue<B>,
    len: usize,
    times: u32,
) -> Result<Vec<Timing>, Error> {
    use Function::{Add, Copy, Dot, Mul, Nstream, Triad};
    let mut all = measure_in_turn::<F, B>(queue, &[Copy, Mul, Add, Triad, Dot], len, times)?;
    // Among the others, nstream would make the values overflow.
    all.extend(measure_in_turn::<F, B>(queue, &[Nstream], len, times)?);
    Ok(all)
}

/// Runs these functions in turn, `times` times on one set of arrays of `len`, and validates the results.
pub fn measure_in_turn<F: Float, B: Backend>(
    queue: &Queue<B>,
    functions: &[Function],
    len: usize,
    times: u32,
) -> Result<Vec<Timing>, Error> {
    let mut arrays = Arrays::<F, B>::new(queue, len)?;
    let mut expected = Expected::<F>::new(len);
    let mut timings: Vec<_> =
        functions.iter().map(|&function| Timing { function, seconds: Vec::new() }).collect();
    for _ in 0..times {
        for timing in &mut timings {
            let time = stopwatch(|| arrays.run(queue, timing.function))?;
            timing.seconds.push(time.as_secs_f64());
            expected.run(timing.function);
        }
    }
    expected.check(queue, &arrays, times)?;
    Ok(timings)
}
