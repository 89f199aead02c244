//! Clusters, against a plain search.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use vicugna::{Backend, Device};
use vicugna_pixel::events::Event;
use vicugna_pixel::raw::wide_word;

use crate::chain::reconstruct;
use crate::tables::Toy;

/// The modules' words are mixed, some pixels come twice, and one module is nearly solid.
pub fn clusters_equal_a_flood_fill<B: Backend>(device: &Device<B>) -> Result<()> {
    let (mut random, mut words, mut pixels) =
        (Pcg64Mcg::seed_from_u64(1), Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for id in 0..1500 {
        let module = random.random_range(0..3);
        let side = [20, 40, 70][module as usize];
        let (pixel, adc) = (
            [random.random_range(0..side), 1279 - random.random_range(0..side)],
            random.random_range(1..=255),
        );
        let (fed, word) = wide_word(module, pixel, adc);
        words.push((fed, word, id));
        pixels.entry((module, pixel)).or_default().push((u32::from(adc), -id));
    }

    let mut expected = BTreeSet::new();
    while let Some((first, mut members)) = pixels.pop_first() {
        let mut open = vec![first];
        while let Some((module, [row, column])) = open.pop() {
            for next in
                (0..9).map(|k| (module, [(row + k / 3).wrapping_sub(1), column + k % 3 - 1]))
            {
                if let Some(more) = pixels.remove(&next) {
                    members.extend(more);
                    open.push(next);
                }
            }
        }
        let charge = 100 * members.iter().map(|(adc, _)| adc).sum::<u32>();
        expected.extend(members.iter().max().map(|(_, id)| (-id as u32, charge)));
    }
    let found = reconstruct((device, device), &Toy::new()?.setup, &Event::pack(words))?;
    ensure!(found.hits.len() > 300 && found.hits.len() == expected.len());
    ensure!(
        found.hits.iter().map(|hit| (hit.word, hit.charge)).collect::<BTreeSet<_>>() == expected
    );
    Ok(())
}
