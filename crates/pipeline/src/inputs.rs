//! The products of one event, and how a module gets those that it consumes.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use vicugna_runtime::{Backend, Queue};

use crate::{Boxed, Cause, Place, Product, Token, place_of};

/// A product, and its copies on other devices.
type Copies = Vec<(Place, Arc<dyn Any + Send + Sync>)>;

/// What each module so far has produced.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Store {
    /// The graph whose modules they are.
    pub(crate) graph: u64,
    pub(crate) products: Vec<Copies>,
}

impl Drop for Store {
    /// Drops every product before it passes a panic on, since two at once would abort the process.
    fn drop(&mut self) {
        let products = self.products.drain(..).flatten();
        let outcomes = products.map(|product| catch_unwind(AssertUnwindSafe(|| drop(product))));
        let first_panic = outcomes.fold(Ok(()), Result::and);
        if let Err(payload) = first_panic
            && !std::thread::panicking()
        {
            resume_unwind(payload);
        }
    }
}

impl Store {
    /// The product as its module made it.
    pub(crate) fn original<P: Product>(&self, token: Token<P>) -> Result<Arc<P>, Cause> {
        let copies = self.products.get(token.module).filter(|_| token.graph == self.graph);
        let found = copies.and_then(|copies| copies.first()?.1.clone().downcast().ok());
        found.ok_or_else(|| "its input is a token of another graph".into())
    }
}

/// What a module consumes: nothing, a [`Token`], or a tuple of up to six inputs.
pub trait Inputs<B: Backend>: Copy + Send + Sync + 'static {
    /// The same shape, with an `Arc` of the product on the module's own device for each token.
    type Values: Send;

    #[doc(hidden)]
    fn get<'a>(
        self,
        store: &'a mut Store,
        queue: &'a Queue<B>,
    ) -> Boxed<'a, Result<Self::Values, Cause>>;
}

impl<B: Backend, P: Product> Inputs<B> for Token<P> {
    type Values = Arc<P::On<B>>;

    fn get<'a>(
        self,
        store: &'a mut Store,
        queue: &'a Queue<B>,
    ) -> Boxed<'a, Result<Self::Values, Cause>> {
        Box::pin(async move {
            let (original, here) = (store.original(self)?, place_of(queue.device()));
            let copies = &mut store.products[self.module];
            let mut local = copies.iter().filter(|(place, _)| *place == here);
            if let Some(found) = local.find_map(|(_, copy)| copy.clone().downcast().ok()) {
                return Ok(found);
            }
            let copy = Arc::new(original.copy_to(queue).await?);
            copies.push((here, copy.clone()));
            Ok(copy)
        })
    }
}

macro_rules! tuples {
    ($(($($input:ident $index:tt),*)),*) => {$(
        impl<B: Backend, $($input: Inputs<B>),*> Inputs<B> for ($($input,)*) {
            type Values = ($($input::Values,)*);

            fn get<'a>(
                self,
                _store: &'a mut Store,
                _queue: &'a Queue<B>,
            ) -> Boxed<'a, Result<Self::Values, Cause>> {
                Box::pin(async move { Ok(($(self.$index.get(_store, _queue).await?,)*)) })
            }
        }
    )*};
}

tuples!((), (I 0, J 1), (I 0, J 1, K 2), (I 0, J 1, K 2, L 3));
tuples!((I 0, J 1, K 2, L 3, M 4), (I 0, J 1, K 2, L 3, M 4, N 5));
