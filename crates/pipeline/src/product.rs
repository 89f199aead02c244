//! What modules hand to one another.

use std::future::ready;
use std::ops::Deref;

use vicugna_memory::{Collection, OnDevice, Shape, Transfer};
use vicugna_runtime::{Backend, Error, Queue, QueueKind};

use crate::Boxed;

/// A product on its way to another device.
pub type Moving<'a, P> = Boxed<'a, Result<P, Error>>;

/// What a module produces: a buffer or collection, a number, a [`Host`] value, or a struct of those
/// for which [`product!`](crate::product) says so.
#[diagnostic::on_unimplemented(
    message = "a module cannot produce `{Self}`",
    note = "wrap a value of the host in `Host`, or name a struct of buffers in `product!`"
)]
pub trait Product: Send + Sync + 'static {
    /// The same for the backend `C`.
    type On<C: Backend>: Send + Sync + 'static;

    /// A copy on the device of `queue`. No thread waits for it.
    fn copy_to<'a, C: Backend>(&'a self, queue: &'a Queue<C>) -> Moving<'a, Self::On<C>>;
}

impl<S: Shape + Send + Sync + 'static, B: Backend> Product for Collection<S, B, OnDevice> {
    type On<C: Backend> = Collection<S, C, OnDevice>;

    fn copy_to<'a, C: Backend>(&'a self, queue: &'a Queue<C>) -> Moving<'a, Self::On<C>> {
        Box::pin(async move {
            if self.is_peer_of(queue) {
                return queue.import(self);
            }
            let source = Queue::with_kind(self.device(), QueueKind::NonBlocking)?;
            let host = source.fetch(self)?;
            source.completion().await?;
            queue.import(&host)
        })
    }
}

/// A product that stays on the host. Modules on other devices get a clone, so put a large one in
/// an `Arc`.
#[derive(Clone, Debug)]
pub struct Host<T>(pub T);

impl<T> Deref for Host<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

macro_rules! cloned {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        impl<$($generics)*> Product for $ty {
            type On<C: Backend> = Self;

            fn copy_to<'a, C: Backend>(&'a self, _: &'a Queue<C>) -> Moving<'a, Self> {
                Box::pin(ready(Ok(Clone::clone(self))))
            }
        }
    )*};
}

cloned!([T: Clone + Send + Sync + 'static] Host<T>, [] (), [] bool, [] usize);
cloned!([] u32, [] u64, [] i32, [] i64, [] f32, [] f64);

/// Makes a [`Product`] of a struct whose one parameter is its backend, and whose fields are
/// products: `product!(Hits { positions, count })`.
#[macro_export]
macro_rules! product {
    ($name:ident { $($field:ident),* $(,)? }) => {
        impl<B: $crate::__private::Backend> $crate::Product for $name<B> {
            type On<C: $crate::__private::Backend> = $name<C>;

            fn copy_to<'a, C: $crate::__private::Backend>(
                &'a self,
                queue: &'a $crate::__private::Queue<C>,
            ) -> $crate::Moving<'a, $name<C>> {
                ::std::boxed::Box::pin(async move {
                    Ok($name { $($field: $crate::Product::copy_to(&self.$field, queue).await?),* })
                })
            }
        }
    };
}
