//! What the host passes for each kind of kernel parameter.

use vicugna_kernel::launch::{Both, ByValue, Copied, Param};
use vicugna_kernel::{
    AosoaView, AosoaViewMut, AtomicListView, AtomicSoaView, AtomicView, Element, JaggedView,
    JaggedViewMut, ListView, Record, Soa, SoaView, SoaViewMut, View, ViewMut,
};
use vicugna_runtime::{Access, Backend, Task};

use crate::{Aosoa, Buffer, Jagged, List, SoaBuffer};

/// A kernel parameter as the host sees it. `Self` is the parameter's `Param::Static`.
pub trait Argument {
    /// What `name::task` takes in its place.
    type Host<'a, B: Backend>;

    #[doc(hidden)]
    fn pass<'a, B: Backend>(value: Self::Host<'a, B>, task: &mut Task<'a, B>);
}

impl<T: Copied> Argument for ByValue<T> {
    type Host<'a, B: Backend> = T;

    fn pass<'a, B: Backend>(value: T, task: &mut Task<'a, B>) {
        task.push_value(value);
    }
}

impl<P: Param<Static: Argument>, Q: Param<Static: Argument>> Argument for Both<'_, P, Q> {
    type Host<'a, B: Backend> =
        (<P::Static as Argument>::Host<'a, B>, <Q::Static as Argument>::Host<'a, B>);

    fn pass<'a, B: Backend>((first, second): Self::Host<'a, B>, task: &mut Task<'a, B>) {
        P::Static::pass(first, task);
        Q::Static::pass(second, task);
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
    JaggedViewMut<Record>: &'a mut Jagged<T, B>, Update;
    ListView<Element>: &'a List<T, B>, Read;
    AtomicListView<Element>: &'a mut List<T, B>, Update;
}
