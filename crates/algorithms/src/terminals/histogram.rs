//! Histograms, and the associations that are built on them.

use vicugna_kernel::launch::Both;
use vicugna_kernel::{Acc, AtomicListView, AtomicView, Element};
use vicugna_macros::{device, library_kernel as kernel};
use vicugna_memory::{Buffer, List};
use vicugna_runtime::{Backend, Error};
use vicugna_workdiv::WorkDiv;

use super::Alone;
use crate::closure::Static;
use crate::operations::Identity;
use crate::plan::{self, RUN, THREADS};
use crate::{Apply, Capture, Chain, Chains, For, Items, Nothing, SUM};

/// Up to so many bins, each block counts by itself first.
const MAX_SHARED_BINS: usize = 4096;

/// Counts the items by the bin that `F` gives, of which there are `bins`.
#[kernel]
fn count_bins<A: Acc, S: Items, F: Apply<S::Item, Output = usize>>(
    acc: &A,
    state: Both<'_, S::State, F::State>,
    bins: usize,
    counts: AtomicView<u32>,
) {
    let local = acc.dynamic_shared::<u32>();
    for bin in acc.independent_group_elements(local.len()) {
        local.set(bin, 0);
    }
    acc.sync_block();
    for i in acc.elements(S::places(&state.0)) {
        let Some(item) = S::get(&state.0, i.get()) else { continue };
        let bin = F::call(&state.1, item);
        assert!(bin < bins, "an item belongs in bin {}, but there are {}", bin, bins);
        if bin < local.len() {
            local.fetch_add(bin, 1);
        } else {
            counts.fetch_add(bin, 1);
        }
    }
    acc.sync_block();
    for bin in acc.independent_group_elements(local.len()) {
        if local.get(bin) != 0 {
            counts.fetch_add(bin, local.get(bin));
        }
    }
}

/// Gives the first of a pair.
enum First {}

#[device]
impl<T> Apply<(usize, T)> for First {
    type State = Nothing;
    type Output = usize;

    fn call(_: &For<'_, Nothing>, (key, _): (usize, T)) -> usize {
        key
    }
}

/// Takes each value's place from the end of its key's, by counting down.
#[kernel]
#[expect(unsafe_code, reason = "the list is not zeroed")]
fn fill_bins<A: Acc, T: Element, S: Items<Item = (usize, T)>>(
    acc: &A,
    state: Alone<'_, S::State>,
    offsets: vicugna_kernel::View<u32>,
    counts: AtomicView<u32>,
    values: AtomicListView<T>,
) {
    for i in acc.elements(S::places(&state.0)) {
        let Some((key, value)) = S::get(&state.0, i.get()) else { continue };
        // SAFETY: no slot is read.
        unsafe { values.slots() }
            .set((offsets[key + 1] - counts.fetch_sub(key, 1)) as usize, value);
    }
    if acc.once_per_grid() {
        // SAFETY: the offsets count the values, and each takes a slot of its own below the last offset.
        unsafe { values.set_filled(offsets[offsets.len() - 1]) };
    }
}

/// The values of each key: those of `key` are `values[offsets[key]..offsets[key + 1]]`.
#[derive(Debug)]
pub struct Association<T: Element, B: Backend> {
    /// One more than there are keys.
    pub offsets: Buffer<u32, B>,
    /// The order among those of one key can differ from run to run.
    pub values: List<T, B>,
}

impl<B: Backend, S: Items, O: Capture<Static<S::State>, B>> Chain<'_, B, S, O> {
    /// The counts in `bins`, and then zeros up to `len`.
    fn count_by<F: Apply<S::Item, Output = usize, State = Nothing>>(
        &self,
        bins: usize,
        len: usize,
    ) -> Result<Buffer<u32, B>, Error> {
        let (places, units) = (self.capacity()?, self.queue.device().info().accelerator.units);
        plan::countable(places)?;
        let blocks = places.div_ceil(RUN).clamp(1, 8 * units);
        let usual = match blocks {
            _ if !B::IS_NATIVE => WorkDiv::new(blocks, THREADS, 1),
            1 => plan::covering::<B>(places.max(1)),
            _ => WorkDiv::new(blocks, 1, RUN),
        };
        let shared_bytes = if bins <= MAX_SHARED_BINS { bins * size_of::<u32>() } else { 0 };
        let division = self
            .division
            .unwrap_or(usual)
            .with_shared_bytes(shared_bytes)
            .with_shared_bytes_per_thread(0);
        let mut counts = Buffer::zeroed_on(self.queue, len)?;
        let task = count_bins::task::<S, F>((self.operands.pass(), []), bins, &mut counts);
        self.queue.enqueue(division, task).map(|()| counts)
    }

    /// Counts how often each number below `bins` is among the items. Any other is a failure.
    pub fn histogram(self, bins: usize) -> Result<Buffer<u32, B>, Error>
    where
        S: Items<Item = usize>,
    {
        self.count_by::<Identity>(bins, bins)
    }

    /// Groups the values of `(key, value)` items by their keys, which are below `keys`.
    pub fn associate<T: Element>(self, keys: usize) -> Result<Association<T, B>, Error>
    where
        S: Items<Item = (usize, T)>,
    {
        let (queue, places) = (self.queue, self.capacity()?);
        let mut counts = self.count_by::<First>(keys, keys.saturating_add(1))?;
        let offsets = queue.iter(&counts).exclusive_scan(0, SUM)?;
        let mut values = plan::scratch_list(queue, places)?;
        let task =
            fill_bins::task::<T, S>((self.operands.pass(), []), &offsets, &mut counts, &mut values);
        queue.enqueue(plan::covering::<B>(places.max(1)), task)?;
        Ok(Association { offsets, values })
    }
}
