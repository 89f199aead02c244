//! From raw words to calibrated pixels, module by module.

use vicugna::pipeline::{Cause, Step, product};
use vicugna::prelude::*;
use vicugna::{Buffer, HostBuffer, Queue, SoaBuffer};

use super::to_offsets;
use crate::Setup;
use crate::detector::{Axis, Calibration, Chip, Detector, Sensor};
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
    /// The payloads with a wrong header, trailer or checksum.
    pub corrupt_payloads: usize,
}

product!(Digis { digis, offsets, skipped, corrupt_payloads });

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

    /// A pixel's digi, which is counted for its module. That of a faulty pixel has no charge, and is counted as skipped.
    fn digi(
        &self,
        module: u16,
        pixel: [u32; 2],
        adc: u32,
        counts: AtomicView<u32>,
        skipped: AtomicSoaView<Skipped>,
    ) -> Digi {
        let [row, column] = pixel.map(|line| line as u16);
        let Some(charge) = self.charge(module, pixel, adc) else {
            skipped.faulty.fetch_add(0, 1);
            return Digi { row, column, module, charge: 0, word: 0 };
        };
        Digi { row, column, module, charge, word: counts.fetch_add(usize::from(module), 1) }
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
        digis[i] = readout.digi(module, pixel, word & 0xff, counts, skipped);
    }
}

/// [`decode`], for pixels that are already unpacked.
#[kernel]
fn calibrate<A: Acc>(
    acc: &A,
    readout: Readout,
    pixels: View<[i32; 4]>,
    mut digis: ViewMut<Digi>,
    counts: AtomicView<u32>,
    skipped: AtomicSoaView<Skipped>,
) {
    for i in acc.elements(digis.len()) {
        let [module, row, column, adc] = pixels[i].map(|number| number as u32);
        digis[i] = readout.digi(module as u16, [row, column], adc, counts, skipped);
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
    let len: usize = payloads.iter().map(|payload| payload.body().len()).sum();
    check_count(2 * len)?;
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
    let corrupt_payloads = payloads.iter().filter(|payload| !payload.is_intact()).count();
    let digis = grouped(queue, setup, 2 * len, Input::Words { pairs: &pairs, feds: &feds })?;
    Ok(Digis { corrupt_payloads, ..digis })
}

/// [`run`], for the module, row, column and ADC count of pixels that exist. A pixel's place stands for that of its word.
pub fn run_on_pixels<B: Backend>(
    queue: &Queue<B>,
    setup: &Setup,
    pixels: &Buffer<[i32; 4], B>,
) -> Result<Digis<B>, Cause> {
    check_count(pixels.len())?;
    grouped(queue, setup, pixels.len(), Input::Pixels(pixels))
}

fn check_count(words: usize) -> Result<(), Cause> {
    if words > MAX_WORDS {
        return Err(format!("its {words} words are more than the limit of {MAX_WORDS}").into());
    }
    Ok(())
}

/// What digis are made from.
enum Input<'a, B: Backend> {
    Words { pairs: &'a Buffer<u64, B>, feds: &'a Buffer<u16, B> },
    Pixels(&'a Buffer<[i32; 4], B>),
}

/// Makes `len` digis, and groups them by module.
fn grouped<B: Backend>(
    queue: &Queue<B>,
    setup: &Setup,
    len: usize,
    input: Input<B>,
) -> Result<Digis<B>, Cause> {
    let detector = setup.detector();
    let tables = setup.tables(queue)?;
    let mut decoded = Buffer::zeroed_on(queue, len)?;
    let mut digis = Buffer::zeroed_on(queue, len)?;
    let mut offsets = Buffer::zeroed_on(queue, detector.sensors.len() + 1)?;
    let mut skipped = SoaBuffer::zeroed_on(queue, 1)?;
    let readout = Arguments::<Readout, _> {
        axes: detector.axes,
        calibration: detector.calibration,
        chips: &tables.chips,
        gains: &tables.gains,
        sensors: &tables.sensors,
    };
    let task = match input {
        Input::Words { pairs, feds } => {
            let decode = match detector.layout {
                Layout::Cms => decode::task::<true>,
                Layout::Wide => decode::task::<false>,
            };
            let words = Arguments::<Words, _> { pairs, feds };
            decode(readout, words, &mut decoded, &mut offsets, &mut skipped)
        }
        Input::Pixels(pixels) => {
            calibrate::task(readout, pixels, &mut decoded, &mut offsets, &mut skipped)
        }
    };
    queue.enqueue(WorkDiv::covering(len), task)?;
    to_offsets(queue, &mut offsets)?;
    queue.enqueue(WorkDiv::covering(len), group::task(&decoded, &offsets, &mut digis))?;
    Ok(Digis { digis, offsets, skipped, corrupt_payloads: 0 })
}

/// The module, row, column and ADC count of each word that names a pixel of a working chip.
pub fn unpack(detector: &Detector, payloads: &[Payload]) -> Vec<[i32; 4]> {
    let readout = Readout {
        axes: detector.axes,
        calibration: detector.calibration,
        chips: View::from(&detector.chips[..]),
        gains: View::from(&detector.gains[..]),
        sensors: View::from(&detector.sensors[..]),
    };
    let mut pixels = Vec::new();
    for payload in payloads {
        let Some(fed) = payload.fed() else { continue };
        let words = payload.body().iter().flat_map(|pair| [*pair as u32, (pair >> 32) as u32]);
        for word in words.filter(|word| *word != 0) {
            let found = match detector.layout {
                Layout::Cms => readout.locate::<true>(fed.into(), word),
                Layout::Wide => readout.locate::<false>(fed.into(), word),
            };
            if let Some((module, [row, column])) = found.filter(|found| found.0 != Chip::MASKED) {
                pixels.push([module.into(), row as i32, column as i32, (word & 0xff) as i32]);
            }
        }
    }
    pixels
}
