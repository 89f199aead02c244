//! A task for any backend.

use std::any::TypeId;
use std::sync::Arc;

use vicugna_kernel::launch::RawArguments;

use crate::backend::{Placement, Program};
use crate::{Access, Error, Region};

/// What a [`Task`](crate::Task) holds.
pub struct RawTask {
    pub(crate) name: &'static str,
    /// With the name, it tells one instantiation from another.
    pub(crate) path: &'static str,
    pub(crate) program: Program,
    pub(crate) arguments: RawArguments,
    pub(crate) regions: Vec<(Arc<Region>, Access)>,
    /// Why an argument could not be passed.
    pub(crate) refusal: Option<Box<Error>>,
}

impl RawTask {
    pub(crate) fn new(name: &'static str, path: &'static str, program: Program) -> Self {
        Self {
            name,
            path,
            program,
            arguments: RawArguments::default(),
            regions: Vec::new(),
            refusal: None,
        }
    }

    pub(crate) fn placement(&self) -> Placement {
        let is_written = |whole: &Region| {
            let mut written = self.regions.iter().filter(|(_, access)| *access != Access::Read);
            written.any(|(region, _)| std::ptr::eq(region.whole(), whole))
        };
        let mut placement = Placement::default();
        for (region, access) in &self.regions {
            placement.is_misaligned |= !region.address().is_multiple_of(16);
            placement.has_large_buffer |= region.bytes() > i32::MAX as usize;
            if region.is_part() {
                placement.has_offsets |=
                    !region.offset().is_multiple_of(Placement::BINDING_ALIGNMENT);
                placement.shares_allocation |=
                    *access == Access::Read && is_written(region.whole());
            }
        }
        placement
    }

    /// Appends a view, whose `Param::Static` is `ty`.
    #[inline(never)]
    pub(crate) fn push_view(
        &mut self,
        ty: TypeId,
        region: &Arc<Region>,
        words: &[usize],
        access: Access,
    ) {
        let words = words.iter().map(|word| *word as u64);
        self.arguments.push(ty, [region.address()].into_iter().chain(words));
        self.regions.push((region.clone(), access));
    }
}
