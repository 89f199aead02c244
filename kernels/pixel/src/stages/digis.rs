//! From raw words to calibrated pixels, module by module.

use vicugna::pipeline::{Cause, Step, product};
use vicugna::prelude::*;
use vicugna::{Buffer, HostBuffer, SoaBuffer};

use super::to_offsets;
use crate::Setup;
use crate::detector::{Axis, Calibration, Chip, Sensor};
use crate::raw::{Layout, Payload, cms_chip, cms_pixel, wide_pixel};

/// The most words in an event: over a hundred times as many as TrackML has.
const MAX_WORDS: usize = 1 << 25;
/// The FED of the words of a payload with a wrong checksum, which no cabling table reaches.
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
    /// One row.
    pub skipped: SoaBuffer<Skipped, B>,
}

product!(Digis { digis, offsets, skipped });

/// The numbers of words that give no digi.
#[device]
#[derive(Clone, Copy, Soa)]
pub struct Skipped {
    pub corrupt: u32,
    /// Those of masked chips and faulty columns.
    pub faulty: u32,
}

/// The words of all payloads, in pairs as they were sent.
#[device]
struct Words<'a> {
    pairs: View<'a, u64>,
    /// The FED that sent each pair.
    feds: View<'a, u16>,
}

/// What gives a word its meaning.
#[device]
struct Readout<'a> {
    axes: [Axis; 2],
    calibration: Calibration,
    chips: View<'a, Chip>,
    gains: View<'a, [u8; 2]>,
    sensors: View<'a, Sensor>,
}

#[device]
impl Readout<'_> {
    /// The module, row and column that a word names, if there is such a pixel.
    fn locate<const CMS: bool>(&self, fed: u32, word: u32) -> Option<(u16, [u32; 2])> {
        let (entry, plain) =
            if CMS { (cms_chip(fed, word)?, [0; 2]) } else { wide_pixel(fed, word) };
        let chip = self.chips.get(entry)?;
        let in_chip = if CMS { cms_pixel(word, chip.is_plain == 1)? } else { plain };
        let [row, column] = [0, 1].map(|i| {
            (i32::from(chip.first[i]) + i32::from(chip.steps[i]) * in_chip[i] as i32) as u32
        });
        let exists =
            chip.module != Chip::ABSENT && row < self.axes[0].count && column < self.axes[1].count;
        exists.then_some((chip.module, [row, column]))
    }

    /// A pixel's charge in electrons, unless its chip is masked or its column faulty.
    fn charge(&self, module: u16, pixel: [u32; 2], adc: u32) -> Option<u16> {
        if module == Chip::MASKED {
            return None;
        }
        let bytes = self.gains[self.calibration.index(module, pixel)];
        let [gain, pedestal] = self.calibration.decode(bytes)?;
        let [factor, offset] = self.sensors[usize::from(module)].electrons;
        // Fused, so that every backend rounds alike.
        Some(((adc as f32 - pedestal) * gain).mul_add(factor, offset).max(100.0) as u16)
    }
}

#[kernel]
fn decode<A: Acc, const CMS: bool>(
    acc: &A,
    readout: Readout,
    words: Words,
    mut digis: ViewMut<Digi>,
    counts: AtomicView<u32>,
    skipped: AtomicSoaView<Skipped>,
) {
    for i in acc.elements(digis.len()) {
        let word = (words.pairs[i / 2] >> (32 * (i % 2))) as u32;
        if word == 0 {
            continue;
        }
        let Some((module, pixel)) = readout.locate::<CMS>(words.feds[i / 2].into(), word) else {
            skipped.corrupt.fetch_add(0, 1);
            continue;
        };
        let Some(charge) = readout.charge(module, pixel, word & 0xff) else {
            skipped.faulty.fetch_add(0, 1);
            continue;
        };
        let [row, column] = pixel.map(|line| line as u16);
        let rank = counts.fetch_add(usize::from(module), 1);
        digis[i] = Digi { row, column, module, charge, word: rank };
    }
}

/// A module's words need not be together, so that a corrupt one cannot split it.
#[kernel]
fn group<A: Acc>(acc: &A, decoded: View<Digi>, offsets: View<u32>, grouped: AtomicView<Digi>) {
    for i in acc.elements(decoded.len()) {
        let digi = decoded[i];
        if digi.charge > 0 {
            let place = offsets[usize::from(digi.module)] + digi.word;
            grouped.set(place as usize, Digi { word: i.get() as u32, ..digi });
        }
    }
}

pub fn run<B: Backend>(
    step: &Step<B>,
    setup: &Setup,
    payloads: &[Payload],
) -> Result<Digis<B>, Cause> {
    let queue = step.queue();
    let detector = setup.detector();
    let len: usize = payloads.iter().map(|payload| payload.body().len()).sum();
    if 2 * len > MAX_WORDS {
        return Err(format!("its {} words are more than the limit of {MAX_WORDS}", 2 * len).into());
    }
    let mut pairs = HostBuffer::zeroed(queue.device(), len)?;
    let mut feds = HostBuffer::zeroed(queue.device(), len)?;
    let all_pairs = pairs.write()?;
    let all_feds = feds.write()?;
    let mut first = 0;
    for payload in payloads {
        let part = first..first + payload.body().len();
        first = part.end;
        all_pairs[part.clone()].copy_from_slice(payload.body());
        all_feds[part].fill(payload.fed().unwrap_or(NO_FED));
    }

    let pairs = queue.to_device(pairs)?;
    let feds = queue.to_device(feds)?;
    let tables = setup.tables(queue)?;
    let mut decoded = Buffer::zeroed_on(queue, 2 * len)?;
    let mut digis = Buffer::zeroed_on(queue, 2 * len)?;
    let mut offsets = Buffer::zeroed_on(queue, detector.sensors.len() + 1)?;
    let mut skipped = SoaBuffer::zeroed_on(queue, 1)?;
    let readout = Arguments::<Readout, _> {
        axes: detector.axes,
        calibration: detector.calibration,
        chips: &tables.chips,
        gains: &tables.gains,
        sensors: &tables.sensors,
    };
    let words = Arguments::<Words, _> { pairs: &pairs, feds: &feds };
    let decode = match detector.layout {
        Layout::Cms => decode::task::<true>,
        Layout::Wide => decode::task::<false>,
    };
    let task = decode(readout, words, &mut decoded, &mut offsets, &mut skipped);
    queue.enqueue(WorkDiv::covering(2 * len), task)?;
    to_offsets(queue, &mut offsets)?;
    queue.enqueue(WorkDiv::covering(2 * len), group::task(&decoded, &offsets, &mut digis))?;
    Ok(Digis { digis, offsets, skipped })
}
