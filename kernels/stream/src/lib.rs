//! BabelStream (Deakin, Price, Martineau and McIntosh-Smith, 2018), with no kernel of its own.
#![forbid(unsafe_code)]

mod arrays;
mod validation;

use std::time::Instant;

use vicugna::{Backend, Float, Queue};

use arrays::Arrays;
use validation::Expected;

/// The first values of `a`, `b` and `c`.
const START: [f64; 3] = [0.1, 0.2, 0.0];
const SCALAR: f64 = 0.4;

/// One of the operations.
#[derive(Clone, Copy, Debug)]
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

/// The seconds that a function took. The first run, which compiles it, is not counted.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The function.
    pub function: Function,
    /// Its shortest run.
    pub min: f64,
    /// The longest.
    pub max: f64,
    /// The mean.
    pub average: f64,
}

/// Runs each function `times` times on arrays of `len`, and validates the results.
pub fn measure<F: Float, B: Backend>(
    queue: &Queue<B>,
    len: usize,
    times: u32,
) -> Result<Vec<Timing>, Error> {
    use Function::{Add, Copy, Dot, Mul, Nstream, Triad};
    let mut all = Vec::new();
    // Among the others, nstream would make the values overflow.
    for functions in [&[Copy, Mul, Add, Triad, Dot][..], &[Nstream]] {
        let (mut arrays, mut expected) =
            (Arrays::<F, B>::new(queue, len)?, Expected::<F>::new(len));
        let mut timings: Vec<_> = functions
            .iter()
            .map(|&function| Timing { function, min: f64::INFINITY, max: 0.0, average: 0.0 })
            .collect();
        for run in 0..times {
            for timing in &mut timings {
                let start = Instant::now();
                arrays.run(queue, timing.function)?;
                let seconds = start.elapsed().as_secs_f64();
                expected.run(timing.function);
                if run > 0 {
                    (timing.min, timing.max) = (timing.min.min(seconds), timing.max.max(seconds));
                    timing.average += seconds / f64::from(times - 1);
                }
            }
        }
        expected.check(queue, &arrays, times)?;
        all.extend(timings);
    }
    Ok(all)
}
