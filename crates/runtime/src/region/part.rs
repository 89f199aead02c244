//! Regions that are a range of another.
//!
//! A part has no state of its own: work on it counts as work on the whole allocation.
//!
//! Parts that can be written belong to a *loan* from their parent. The borrow checker keeps the
//! parent out of reach while they are in use, but safe code can swap a part out of its guard and
//! keep it. So every use of the parent ends the loan, and a part whose loan has ended is refused.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, MutexGuard};

use super::{Access, Region};
use crate::{Error, lock};

/// The number of the loan of a region that has lent no parts.
pub(super) const NO_LOAN: u64 = 0;

/// Where a part lies.
pub(super) struct Origin {
    parent: Arc<Region>,
    /// In bytes, from the start of the whole allocation.
    offset: usize,
    /// The parent's loan to which it belongs, or [`NO_LOAN`] if it is only read.
    loan: u64,
}

/// The right to take parts of a region that can be written.
#[derive(Clone, Copy, Debug)]
pub struct Loan(u64);

impl Region {
    /// Ends the loan of any earlier parts, and starts another.
    pub fn lend_parts(&self) -> Loan {
        static NEXT: AtomicU64 = AtomicU64::new(NO_LOAN + 1);
        self.recall_parts();
        let number = NEXT.fetch_add(1, Ordering::Relaxed);
        self.lent_parts.store(number, Ordering::Release);
        Loan(number)
    }

    /// Ends the loan of its parts, once no other thread is submitting work on one of them.
    pub(crate) fn recall_parts(&self) {
        if self.lent_parts.load(Ordering::Acquire) != NO_LOAN {
            let _submission = lock(&self.whole().part_submission);
            self.lent_parts.store(NO_LOAN, Ordering::Release);
        }
    }

    /// The `bytes` from `offset` on, which lie inside this region. With no loan it is only read.
    pub(super) fn part(
        self: &Arc<Self>,
        offset: usize,
        bytes: usize,
        loan: Option<Loan>,
    ) -> Arc<Self> {
        assert!(offset <= self.bytes && bytes <= self.bytes - offset, "a part outside its parent");
        if loan.is_none() {
            self.recall_parts();
        }
        let origin = Origin {
            parent: self.clone(),
            offset: self.offset() + offset,
            loan: loan.map_or(NO_LOAN, |loan| loan.0),
        };
        let region = Self::new(&self.device, self.space, None, bytes, Default::default());
        Arc::new(Self { origin: Some(origin), ..region })
    }

    /// The bytes from the start of the allocation to its own.
    pub(crate) fn offset(&self) -> usize {
        self.origin.as_ref().map_or(0, |origin| origin.offset)
    }

    pub(crate) fn is_part(&self) -> bool {
        self.origin.is_some()
    }

    /// The region that holds the allocation.
    pub(crate) fn whole(&self) -> &Self {
        self.origins().last().map_or(self, |origin| &origin.parent)
    }

    /// Its own origin, its parent's, and so on.
    fn origins(&self) -> impl Iterator<Item = &Origin> {
        std::iter::successors(self.origin.as_ref(), |origin| origin.parent.origin.as_ref())
    }

    /// Those of [`Self::origins`] that rest on a loan.
    fn loans(&self) -> impl Iterator<Item = &Origin> {
        self.origins().filter(|origin| origin.loan != NO_LOAN)
    }
}

/// Readies the regions of a piece of work for its submission, and fails if one has outlived its loan.
///
/// While the guards live, no other thread submits work on a sibling of a part. An allocation
/// remembers only its last writer, so each must know of the one before.
pub(crate) fn hold_parts(
    regions: &[(Arc<Region>, Access)],
) -> Result<Vec<MutexGuard<'_, ()>>, Error> {
    let mut wholes = Vec::new();
    for (region, _) in regions {
        region.recall_parts();
        if region.loans().next().is_some() {
            wholes.push(region.whole());
        }
    }
    // All threads lock in one order.
    wholes.sort_unstable_by_key(|whole| std::ptr::from_ref(*whole));
    wholes.dedup_by_key(|whole| std::ptr::from_ref(*whole));
    let guards = wholes.into_iter().map(|whole| lock(&whole.part_submission)).collect();
    let mut loans = regions.iter().flat_map(|(region, _)| region.loans());
    let all_last =
        loans.all(|origin| origin.parent.lent_parts.load(Ordering::Acquire) == origin.loan);
    if all_last { Ok(guards) } else { Err(Error::LoanEscaped) }
}

/// The allocation that an access touches, and what it does to that as a whole.
pub(crate) fn whole_access(region: &Arc<Region>, access: Access) -> (&Arc<Region>, Access) {
    match region.origins().last() {
        Some(origin) if access == Access::Overwrite => (&origin.parent, Access::Update),
        Some(origin) => (&origin.parent, access),
        None => (region, access),
    }
}
