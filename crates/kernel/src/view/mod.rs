//! Views: a kernel's access to buffers. Each checks its bounds, and reports the caller's line.

mod aosoa;
mod atomic;
mod jagged;
pub(crate) mod list;
pub(crate) mod memory;
mod plain;
pub(crate) mod shared;
mod soa;

pub use aosoa::{AosoaView, AosoaViewMut};
pub use atomic::{Atomic, AtomicInteger, AtomicView};
pub use jagged::{JaggedLayout, JaggedRecords, JaggedRows, JaggedView, JaggedViewMut};
pub use list::{AtomicListView, ListView};
pub use plain::{View, ViewMut};
pub use shared::Shared;
pub use soa::{AtomicSoaView, SoaView, SoaViewMut};

/// Makes a view, whose fields are `memory`, `len` and `element`, a kernel parameter.
macro_rules! view_param {
    ($($view:ident<$bound:ident>: $kind:ident),*) => {$(
        // SAFETY: the host passes an address and a length, for a buffer with the access `$kind`.
        unsafe impl<T: $bound> crate::launch::Param for $view<'_, T> {
            type For<'a> = $view<'a, T>;
            type Static = $view<'static, T>;

            #[inline(always)]
            unsafe fn from_words<'a>(mut next: impl FnMut() -> u64) -> Self::For<'a> {
                $view { memory: Memory::at_address(next()), len: next() as usize, element: PhantomData }
            }

            fn declare(tracer: &mut vicugna_ir::trace::Tracer, name: &str) -> vicugna_ir::trace::Value {
                super::memory::declare(tracer, name, vicugna_ir::ParamKind::$kind)
            }
        }

        #[device]
        impl<T: $bound> $view<'_, T> {
            /// The number of elements or rows.
            pub fn len(&self) -> usize {
                self.len
            }

            /// Whether there are none.
            pub fn is_empty(&self) -> bool {
                self.len == 0
            }
        }
    )*};
}

use view_param;
