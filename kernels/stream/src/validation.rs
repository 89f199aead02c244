//! The same arithmetic on one element, against which every element is checked.

use vicugna::Queue;
use vicugna::prelude::*;

use crate::arrays::Arrays;
use crate::{Error, Function, SCALAR, START};

pub struct Expected<F> {
    values: [F; 3],
    /// One term of the latest dot product.
    term: f64,
    len: usize,
}

impl<F: Float> Expected<F> {
    pub fn new(len: usize) -> Self {
        Self { values: START.map(F::of), term: 0.0, len }
    }

    pub fn run(&mut self, function: Function) {
        let ([a, b, c], scalar) = (&mut self.values, F::of(SCALAR));
        match function {
            Function::Copy => *c = *a,
            Function::Mul => *b = scalar * *c,
            Function::Add => *c = *a + *b,
            Function::Triad => *a = *b + scalar * *c,
            Function::Dot => self.term = (*a * *b).into(),
            Function::Nstream => *a += *b + scalar * *c,
        }
    }

    /// Allows BabelStream's hundred roundings for every hundred runs, and the loss of subnormals.
    pub fn check<B: Backend>(
        &self,
        queue: &Queue<B>,
        arrays: &Arrays<F, B>,
        times: u32,
    ) -> Result<(), Error> {
        let (epsilon, tiny) = if size_of::<F>() == 4 {
            (f32::EPSILON.into(), f32::MIN_POSITIVE.into())
        } else {
            (f64::EPSILON, f64::MIN_POSITIVE)
        };
        let near = |found: f64, expected: f64| {
            (found - expected).abs()
                <= f64::from(times.max(100)) * (epsilon * expected.abs() + tiny)
        };
        for (array, name) in ["a", "b", "c"].into_iter().enumerate() {
            let (expected, mut first) = (self.values[array].into(), 0);
            for part in &arrays.parts {
                let found = queue.download(&part[array])?;
                if let Some(i) = found.iter().position(|&x| !near(x.into(), expected)) {
                    return Err(Error::Invalid(
                        format!("{name}[{}]", first + i),
                        found[i].into(),
                        expected,
                    ));
                }
                first += found.len();
            }
        }
        let len = self.len.max(1) as f64;
        if near(arrays.dot / len, self.term) {
            Ok(())
        } else {
            Err(Error::Invalid("the dot product".to_owned(), arrays.dot, self.term * len))
        }
    }
}

#[cfg(test)]
mod tests {
    use vicugna::serial_sync as backend;

    use super::*;

    #[test]
    fn wrong_results_are_refused() -> Result<(), Error> {
        let queue = backend::Queue::new(&backend::Platform::device(0)?)?;
        for (missed, name) in [(Function::Mul, "b[0]"), (Function::Dot, "the dot product")] {
            let (arrays, mut expected) = (Arrays::<f32, _>::new(&queue, 9)?, Expected::new(9));
            expected.check(&queue, &arrays, 1)?;
            expected.run(missed);
            assert!(
                matches!(expected.check(&queue, &arrays, 1), Err(Error::Invalid(what, ..)) if what == name)
            );
        }
        Ok(())
    }
}
