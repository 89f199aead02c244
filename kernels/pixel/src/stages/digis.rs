//! From raw words to calibrated pixels, module by module.

use vicugna::pipeline::{Cause, Step, product};
use vicugna::prelude::*;
use vicugna::{Buffer, HostBuffer};

use super::to_offsets;
use crate::Setup;
use crate::detector::{Axis, Calibration, Chip, Sensor};
use crate::raw::{Layout, Payload, cms_chip, cms_pixel, wide_pixel};

/// The most words in an event: over a hundred times as many as TrackML has.
const MAX_WORDS: usize = 1 << 25;
/// The FED of the words of a corrupt payload, which no cabling table reaches.
const NO_FED: u16 = u16::MAX;

/// A pixel with charge.
#[device]
#[derive(Clone, Copy, Element)]
pub struct Digi {
    pub row: u16,
    pub column: u16,
    pub module: u16,
    pub charge: u16,
    /// The place of its word among the event's. Before they are grouped, its place in its module.
    pub word: u32,
}

pub struct Digis<B: Backend> {
    /// Module by module, and then unused ones.
    pub digis: Buffer<Digi, B>,
    /// Where each module's start, and the last one's end.
    pub offsets: Buffer<u32, B>,
    /// The words that are corrupt, and those of masked chips and faulty columns.
    pub skipped: Buffer<u32, B>,
}

product!(Digis { digis, offsets, skipped });

const CORRUPT: usize = 0;
const FAULTY: usize = 1;

#[device]
#[derive(Clone, Copy, Element)]
struct Readout {
    axes: [Axis; 2],
    calibration: Calibration,
}

/// The module, row and column that a word names, if there is such a pixel.
#[device]
fn locate<const CMS: bool>(
    fed: u32,
    word: u32,
    chips: &View<Chip>,
    axes: &[Axis; 2],
) -> Option<(u16, [u32; 2])> {
    let (entry, plain) = if CMS { (cms_chip(fed, word)?, [0; 2]) } else { wide_pixel(fed, word) };
    let chip = chips.get(entry)?;
    let in_chip = if CMS { cms_pixel(word, chip.is_plain == 1)? } else { plain };
    let pixel = [0, 1]
        .map(|i| (i32::from(chip.first[i]) + i32::from(chip.steps[i]) * in_chip[i] as i32) as u32);
    (chip.module != Chip::ABSENT && pixel[0] < axes[0].count && pixel[1] < axes[1].count)
        .then_some((chip.module, pixel))
}

#[kernel]
fn decode<A: Acc, const CMS: bool>(
    acc: &A,
    readout: Readout,
    pairs: View<u64>,
    feds: View<u16>,
    chips: View<Chip>,
    gains: View<[u8; 2]>,
    sensors: View<Sensor>,
    mut digis: ViewMut<Digi>,
    counts: AtomicView<u32>,
    skipped: AtomicView<u32>,
) {
    for i in acc.elements(digis.len()) {
        let (word, fed) = ((pairs[i.get() / 2] >> (32 * (i.get() % 2))) as u32, feds[i.get() / 2]);
        if word == 0 {
            continue;
        }
        let Some((module, pixel)) = locate::<CMS>(fed.into(), word, &chips, &readout.axes) else {
            skipped.fetch_add(CORRUPT, 1);
            continue;
        };
        let bytes =
            (module != Chip::MASKED).then(|| gains[readout.calibration.index(module, pixel)]);
        let Some([gain, pedestal]) = bytes.and_then(|bytes| readout.calibration.decode(bytes))
        else {
            skipped.fetch_add(FAULTY, 1);
            continue;
        };
        // Fused, so that every backend rounds alike.
        let [factor, offset] = sensors[module as usize].electrons;
        let charge =
            (((word & 0xff) as f32 - pedestal) * gain).mul_add(factor, offset).max(100.0) as u16;
        let rank = counts.fetch_add(usize::from(module), 1);
        digis[i] =
            Digi { row: pixel[0] as u16, column: pixel[1] as u16, module, charge, word: rank };
    }
}

/// A module's words need not be together, so that a corrupt one cannot split it.
#[kernel]
fn group<A: Acc>(acc: &A, decoded: View<Digi>, offsets: View<u32>, grouped: AtomicView<Digi>) {
    for i in acc.elements(decoded.len()) {
        let digi = decoded[i];
        if digi.charge > 0 {
            grouped.set(
                (offsets[digi.module as usize] + digi.word) as usize,
                Digi { word: i.get() as u32, ..digi },
            );
        }
    }
}

pub fn run<B: Backend>(
    step: &Step<B>,
    setup: &Setup,
    payloads: &[Payload],
) -> Result<Digis<B>, Cause> {
    let (queue, detector) = (step.queue(), setup.detector());
    let len: usize = payloads.iter().map(|payload| payload.body().len()).sum();
    if 2 * len > MAX_WORDS {
        return Err(format!("its {} words are more than the limit of {MAX_WORDS}", 2 * len).into());
    }
    let (mut pairs, mut feds) =
        (HostBuffer::zeroed(queue.device(), len)?, HostBuffer::zeroed(queue.device(), len)?);
    let (all_pairs, all_feds, mut first) = (pairs.write()?, feds.write()?, 0);
    for payload in payloads {
        let part = first..first + payload.body().len();
        first = part.end;
        all_pairs[part.clone()].copy_from_slice(payload.body());
        all_feds[part].fill(payload.fed().unwrap_or(NO_FED));
    }

    let (pairs, feds, tables) =
        (queue.to_device(pairs)?, queue.to_device(feds)?, setup.tables(queue)?);
    let (mut decoded, mut digis) =
        (Buffer::zeroed_on(queue, 2 * len)?, Buffer::zeroed_on(queue, 2 * len)?);
    let (mut offsets, mut skipped) =
        (Buffer::zeroed_on(queue, detector.sensors.len() + 1)?, Buffer::zeroed_on(queue, 2)?);
    let readout = Readout { axes: detector.axes, calibration: detector.calibration };
    let (chips, gains, sensors) = (&tables.chips, &tables.gains, &tables.sensors);
    let decode = match detector.layout {
        Layout::Cms => decode::task::<true>,
        Layout::Wide => decode::task::<false>,
    };
    let task = decode(
        readout,
        &pairs,
        &feds,
        chips,
        gains,
        sensors,
        &mut decoded,
        &mut offsets,
        &mut skipped,
    );
    queue.enqueue(WorkDiv::covering(2 * len), task)?;
    to_offsets(queue, &mut offsets)?;
    queue.enqueue(WorkDiv::covering(2 * len), group::task(&decoded, &offsets, &mut digis))?;
    Ok(Digis { digis, offsets, skipped })
}
