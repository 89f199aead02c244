//! What the host passes for each kind of kernel parameter.

use std::any::TypeId;

use vicugna_kernel::View;
use vicugna_kernel::access::{Atomic, Own, Read};
use vicugna_kernel::launch::{Both, ByValue, Copied, Param};
use vicugna_runtime::{Backend, Task};

use crate::{Stored, Viewed, ViewedMut};

/// A kernel parameter as the host sees it. `Self` is the parameter's `Param::Static`.
pub trait Argument {
    /// What `name::task` takes in its place.
    type Host<'a, B: Backend>;

    #[doc(hidden)]
    fn pass<'a: 'task, 'task, B: Backend>(value: Self::Host<'a, B>, task: &mut Task<'task, B>);
}

impl<T: Copied> Argument for ByValue<T> {
    type Host<'a, B: Backend> = T;

    fn pass<'a: 'task, 'task, B: Backend>(value: T, task: &mut Task<'task, B>) {
        task.push_value(value);
    }
}

impl<P: Param<Static: Argument>, Q: Param<Static: Argument>> Argument for Both<'_, P, Q> {
    type Host<'a, B: Backend> =
        (<P::Static as Argument>::Host<'a, B>, <Q::Static as Argument>::Host<'a, B>);

    fn pass<'a: 'task, 'task, B: Backend>(
        (first, second): Self::Host<'a, B>,
        task: &mut Task<'task, B>,
    ) {
        P::Static::pass(first, task);
        Q::Static::pass(second, task);
    }
}

impl<T: 'static, L: Stored<T>> Argument for View<'_, T, L, Read> {
    type Host<'a, B: Backend> = &'a L::Source<'a, B>;

    fn pass<'a: 'task, 'task, B: Backend>(value: Self::Host<'a, B>, task: &mut Task<'task, B>) {
        // SAFETY: the view only reads, and the task borrows the data.
        unsafe { value.push_to(task, TypeId::of::<View<'static, T, L, Read>>()) }
    }
}

impl<T: 'static, L: Stored<T>> Argument for View<'_, T, L, Own> {
    type Host<'a, B: Backend> = &'a mut L::Target<'a, B>;

    fn pass<'a: 'task, 'task, B: Backend>(value: Self::Host<'a, B>, task: &mut Task<'task, B>) {
        // SAFETY: the task borrows the data exclusively.
        unsafe { value.push_mut_to(task, TypeId::of::<View<'static, T, L, Own>>()) }
    }
}

impl<T: 'static, L: Stored<T>> Argument for View<'_, T, L, Atomic> {
    type Host<'a, B: Backend> = &'a mut L::Target<'a, B>;

    fn pass<'a: 'task, 'task, B: Backend>(value: Self::Host<'a, B>, task: &mut Task<'task, B>) {
        // SAFETY: the task borrows the data exclusively.
        unsafe { value.push_mut_to(task, TypeId::of::<View<'static, T, L, Atomic>>()) }
    }
}
