//! Fitting work into memory.

use std::ops::Range;

use anyhow::ensure;
use vicugna::{BATCH, Backend, Device, Space};

/// Refuses a size that would end in swapping, or in the process being killed. The message says that
/// `what` need so many bytes, and ends with the `advice`.
pub fn check_memory<B: Backend>(
    device: &Device<B>,
    what: &str,
    [on_host, on_device]: [f64; 2],
    advice: &str,
) -> anyhow::Result<()> {
    for (space, name, needed) in
        [(Space::Host, "host", on_host), (Space::Device, "device", on_device)]
    {
        let free = device.free_memory(space)? as f64;
        ensure!(
            needed <= free,
            "{what} need {:.1} GB of {name} memory, but {:.1} GB are free; {advice}",
            needed / 1e9,
            free / 1e9,
        );
    }
    Ok(())
}

/// Splits rows into parts of whole batches, with at most `most_rows` rows and, unless a single batch
/// has more, `most_bytes` bytes. Every row of a batch takes the bytes of its largest.
pub fn parts(
    rows: usize,
    most_rows: usize,
    most_bytes: usize,
    bytes_of: impl Fn(usize) -> usize,
) -> Vec<Range<usize>> {
    let (mut parts, mut room) = (Vec::<Range<usize>>::new(), 0);
    for batch in (0..rows).step_by(BATCH).map(|first| first..rows.min(first + BATCH)) {
        let bytes = BATCH * batch.clone().map(&bytes_of).max().unwrap_or(0);
        match parts.last_mut() {
            Some(part) if part.len() < most_rows && bytes <= room => part.end = batch.end,
            _ => {
                parts.push(batch);
                room = most_bytes;
            }
        }
        room = room.saturating_sub(bytes);
    }
    parts
}

#[cfg(test)]
mod tests {
    #[test]
    fn parts_keep_to_both_limits_and_lose_no_row() {
        assert_eq!(super::parts(100, 64, usize::MAX, |_| 1), [0..64, 64..100]);
        let one_large = |row| if row == 40 { 9 } else { 1 };
        assert_eq!(super::parts(130, 999, 64, one_large), [0..32, 32..64, 64..128, 128..130]);
    }
}
