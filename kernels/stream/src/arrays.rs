//! The arrays on a device, and the chains that work on them.

use vicugna::prelude::*;
use vicugna::{Buffer, Error, Queue};

use crate::{Function, SCALAR, START};

pub struct Arrays<F: Float, B: Backend> {
    /// Pieces of `a`, `b` and `c`, none larger than the device lets a kernel see.
    pub parts: Vec<[Buffer<F, B>; 3]>,
    /// The latest dot product.
    pub dot: f64,
}

impl<F: Float, B: Backend> Arrays<F, B> {
    pub fn new(queue: &Queue<B>, len: usize) -> Result<Self, Error> {
        let most = queue.device().info().max_view_bytes / size_of::<F>();
        let part = |first: usize| {
            let [a, b, c] = START.map(F::of).map(|value| {
                let constant = closure!(<F: Float> [value: F] |_index: usize| -> F { value });
                queue.iter(0..most.min(len - first)).map(constant).collect()
            });
            Ok([a?, b?, c?])
        };
        Ok(Self {
            parts: (0..len).step_by(most).map(part).collect::<Result<_, Error>>()?,
            dot: 0.0,
        })
    }

    /// Runs a function, and waits for it.
    pub fn run(&mut self, queue: &Queue<B>, function: Function) -> Result<(), Error> {
        let scalar = F::of(SCALAR);
        let mul = closure!(<F: Float> [scalar: F] |c: F| -> F { scalar * c });
        let add = closure!(<F: Float> |a: F, b: F| -> F { a + b });
        let triad = closure!(<F: Float> [scalar: F] |b: F, c: F| -> F { b + scalar * c });
        let times = closure!(<F: Float> |a: F, b: F| -> F { a * b });
        self.dot = 0.0;
        for [a, b, c] in &mut self.parts {
            match function {
                Function::Copy => queue.iter(&*a).write(c)?,
                Function::Mul => queue.iter(&*c).map(mul).write(b)?,
                Function::Add => queue.iter(&*a).zip(&*b).map(add).write(c)?,
                Function::Triad => queue.iter(&*b).zip(&*c).map(triad).write(a)?,
                Function::Dot => self.dot += queue.iter(&*a).zip(&*b).map(times).sum()?.into(),
                Function::Nstream => queue.iter(&*b).zip(&*c).map(triad).update(a, add)?,
            }
        }
        queue.wait()
    }
}
