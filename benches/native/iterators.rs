//! The algorithms of `algorithms.rs` on rayon's iterators. Each reuses its output, as Vicugna's do.

use rayon::prelude::*;

/// The items that a thread takes at once.
const RUN: usize = 1 << 16;

fn sum(run: &[u32]) -> u32 {
    run.iter().fold(0, |sum, &x| sum.wrapping_add(x))
}

pub fn reduce(values: &[u32]) -> u32 {
    values.par_chunks(RUN).map(sum).reduce(|| 0, u32::wrapping_add)
}

/// rayon has no scan, so this is the usual one of two passes.
pub fn scan(values: &[u32], out: &mut [u32]) {
    let mut starts: Vec<_> = values.par_chunks(RUN).map(sum).collect();
    let mut before = 0u32;
    for start in &mut starts {
        before = before.wrapping_add(std::mem::replace(start, before));
    }
    let runs = out.par_chunks_mut(RUN).zip(values.par_chunks(RUN));
    runs.zip(starts).for_each(|((out, run), mut sum)| {
        for (out, &x) in out.iter_mut().zip(run) {
            sum = sum.wrapping_add(x);
            *out = sum;
        }
    });
}

/// Counts what each run keeps, and then writes it with no branch. Returns the number kept.
pub fn filter(values: &[u32], out: &mut [u32], keeps: impl Fn(u32) -> bool + Sync) -> usize {
    let count = |run: &[u32]| run.iter().filter(|&&x| keeps(x)).count();
    let counts: Vec<_> = values.par_chunks(RUN).map(count).collect();
    let mut rest = out;
    let parts: Vec<_> = counts.iter().filter_map(|&count| rest.split_off_mut(..count)).collect();
    parts.into_par_iter().zip(values.par_chunks(RUN)).for_each(|(part, run)| {
        let mut kept = 0;
        for &x in run {
            let Some(slot) = part.get_mut(kept) else { break };
            *slot = x;
            kept += usize::from(keeps(x));
        }
    });
    counts.iter().sum()
}

/// A comparison sort, whereas Vicugna's is a radix sort.
pub fn sort(values: &[u32], out: &mut [u32]) {
    let runs = out.par_chunks_mut(RUN).zip(values.par_chunks(RUN));
    runs.for_each(|(out, run)| out.copy_from_slice(run));
    out.par_sort_unstable();
}
