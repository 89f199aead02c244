//! A part of a buffer is a source and a target, as the buffer is.

use vicugna_kernel::Element;
use vicugna_memory::{Buffer, Part, PartMut};
use vicugna_runtime::{Backend, Error, Queue};

use crate::chain::Length;
use crate::closure::Static;
use crate::steps::sources::Values;
use crate::{Apply, Capture, Chain, Closure, Dense, IntoChain, Target};

macro_rules! sources {
    ($($part:ident),*) => {$(
        impl<'a, T: Element, B: Backend> IntoChain<'a, B> for &'a $part<'_, T, B> {
            type Items = Values<T>;
            type Operands = &'a Buffer<T, B>;

            fn into_chain(self, queue: &'a Queue<B>) -> Chain<'a, B, Values<T>, Self::Operands> {
                <&Buffer<T, B>>::into_chain(self, queue)
            }
        }
    )*};
}

sources!(Part, PartMut);

impl<T: Element, B: Backend> Target<T, B> for PartMut<'_, T, B> {
    fn room(&self) -> Length {
        Buffer::room(self)
    }

    fn update<S: Dense, O, F, C>(
        &mut self,
        chain: Chain<'_, B, S, O>,
        f: Closure<F, C>,
    ) -> Result<(), Error>
    where
        O: Capture<Static<S::State>, B>,
        F: Apply<(S::Item, T), Output = T>,
        C: Capture<Static<F::State>, B>,
    {
        Buffer::update(self, chain, f)
    }
}
