//! What the host passes for each kind of kernel parameter.

use vicugna_kernel::launch::ByValue;
use vicugna_kernel::{
    AosoaView, AosoaViewMut, AtomicSoaView, AtomicView, Element, JaggedView, Record, Soa, SoaView,
    SoaViewMut, View, ViewMut,
};
use vicugna_runtime::{Access, Backend, Task};

use crate::{Aosoa, Buffer, Jagged, SoaBuffer};

/// A kernel parameter as the host sees it. `Self` is the parameter's `Param::Static`.
pub trait Argument {
    /// What `name::task` takes in its place.
    type Host<'a, B: Backend>;

    #[doc(hidden)]
    fn pass<'a, B: Backend>(value: Self::Host<'a, B>, task: &mut Task<'a, B>);
}

impl Argument for bool {
    type Host<'a, B: Backend> = bool;

    fn pass<'a, B: Backend>(value: bool, task: &mut Task<'a, B>) {
        task.push_bool(value);
    }
}

impl<T: Element> Argument for ByValue<T> {
    type Host<'a, B: Backend> = T;

    fn pass<'a, B: Backend>(value: T, task: &mut Task<'a, B>) {
        task.push_value(value);
    }
}

macro_rules! views {
    ($($view:ident<$bound:ident>: $host:ty, $access:ident;)*) => {$(
        impl<T: $bound> Argument for $view<'_, T> {
            type Host<'a, B: Backend> = $host;

            fn pass<'a, B: Backend>(value: $host, task: &mut Task<'a, B>) {
                // SAFETY: each view is paired with the collection whose layout it expects, and the
                // ones that write take it by `&mut`.
                unsafe { task.push_view::<Self>(&value.region, value.len(), Access::$access) }
            }
        }
    )*};
}

views! {
    View<Element>: &'a Buffer<T, B>, Read;
    ViewMut<Element>: &'a mut Buffer<T, B>, Update;
    AtomicView<Element>: &'a mut Buffer<T, B>, Update;
    AosoaView<Record>: &'a Aosoa<T, B>, Read;
    AosoaViewMut<Record>: &'a mut Aosoa<T, B>, Update;
    SoaView<Soa>: &'a SoaBuffer<T, B>, Read;
    SoaViewMut<Soa>: &'a mut SoaBuffer<T, B>, Update;
    AtomicSoaView<Soa>: &'a mut SoaBuffer<T, B>, Update;
    JaggedView<Record>: &'a Jagged<T, B>, Read;
}
