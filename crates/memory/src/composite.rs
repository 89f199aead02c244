//! What the host passes for parameters that are made of other parameters.

use vicugna_kernel::launch::{Each, Param};
use vicugna_runtime::{Backend, Task};

use crate::Argument;

/// What the host passes for the parameter `P`. For a `#[device]` struct of views it is a struct
/// with the same fields, each of which holds what the host passes for that field.
///
/// It is written `Arguments::<Tiles, _> { offsets: &offsets, content: &mut content }`, where `_`
/// stands for the backend.
pub type Arguments<'a, P, B> = <<P as Param>::Static as Argument>::Host<'a, B>;

impl<S: Argument + Param> Argument for Option<S> {
    type Host<'a, B: Backend> = Option<S::Host<'a, B>>;

    fn pass<'a: 'task, 'task, B: Backend>(value: Self::Host<'a, B>, task: &mut Task<'task, B>) {
        let Some(value) = value else { return task.push_none::<S>() };
        task.push_some::<S>();
        S::pass(value, task);
    }
}

impl<S: Argument, const N: usize> Argument for Each<S, N> {
    type Host<'a, B: Backend> = [S::Host<'a, B>; N];

    fn pass<'a: 'task, 'task, B: Backend>(items: Self::Host<'a, B>, task: &mut Task<'task, B>) {
        items.into_iter().for_each(|item| S::pass(item, task));
    }
}
