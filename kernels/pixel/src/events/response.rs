//! What CMS's modules make of the tracks that cross them.

use rand::Rng;
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;
use vicugna_matrix::dot;

use super::helix::Helix;
use crate::detector::cms::CHIPS;
use crate::detector::{Axis, Chip, Detector};
use crate::raw::{CHIP, cms_word};

/// The most probable ionisation in a cm of silicon.
const ELECTRONS: f32 = 78e4;
/// A path through a module is followed in steps of about this length.
const STEP: f32 = 20e-4;
const NOISE: f32 = 200.0;
const THRESHOLD: f32 = 1500.0;

/// Charge that one hit left in one pixel.
#[derive(Clone, Copy)]
pub struct Deposit {
    /// The module, the row and the column.
    pub pixel: [u16; 3],
    pub charge: f32,
    pub hit: u32,
}

/// The line of each pitch along an axis.
pub fn lines(axis: &Axis) -> Vec<u16> {
    (0..axis.count)
        .flat_map(|line| (axis.edge(line)..axis.edge(line + 1)).map(move |_| line as u16))
        .collect()
}

/// Adds what a track leaves in a module, which it crosses where it is now.
pub fn deposit(
    (detector, lines): (&Detector, &[Vec<u16>; 2]),
    (module, track, hit): (usize, &Helix, u32),
    random: &mut Pcg64Mcg,
    deposits: &mut Vec<Deposit>,
) {
    let (sensor, direction) =
        (&detector.sensors[module], track.direction().map(|part| part as f32));
    let (centre, cos) =
        (sensor.local(track.position.map(|part| part as f32)), dot(sensor.normal(), direction));
    let length = sensor.thickness / cos.abs().max(0.02);
    let steps = (length / STEP).ceil();
    for step in 0..steps as u32 {
        let depth = (step as f32 + 0.5) / steps - 0.5;
        let line = |i: usize| {
            let place = centre[i] + depth * length * cos.signum() * dot(sensor.axes[i], direction)
                - (depth + 0.5) * sensor.drift[i];
            let pitches = place / detector.axes[i].pitch + 0.5 * lines[i].len() as f32;
            lines[i].get(pitches as usize).filter(|_| pitches >= 0.0).copied()
        };
        let (Some(row), Some(column)) = (line(0), line(1)) else { continue };
        // A long tail, like Landau's.
        let charge = ELECTRONS * length / steps
            * (0.45 + 0.25 / random.random_range(0.01f32..1.0).powf(0.65));
        let pixel = [module as u16, row, column];
        match deposits.last_mut() {
            Some(last) if last.pixel == pixel && last.hit == hit => last.charge += charge,
            _ => deposits.push(Deposit { pixel, charge, hit }),
        }
    }
}

/// A pixel as it is read out.
pub struct Reading {
    pub fed: usize,
    pub word: u32,
    /// The hit that left most of its charge.
    pub hit: u32,
    /// Whether its chip and its column work.
    pub is_live: bool,
}

/// The pixels above the threshold, module by module.
pub fn read_out(
    detector: &Detector,
    mut deposits: Vec<Deposit>,
    random: &mut Pcg64Mcg,
) -> Vec<Reading> {
    deposits.sort_by_key(|deposit| deposit.pixel);
    let read = |parts: &[Deposit]| {
        let charge = parts.iter().map(|part| part.charge).sum::<f32>()
            + NOISE * random.sample::<f32, _>(StandardNormal);
        let most = parts
            .iter()
            .max_by(|a, b| a.charge.total_cmp(&b.charge))
            .filter(|_| charge > THRESHOLD)?;
        let ([module, row, column], calibration) = (most.pixel, &detector.calibration);
        let entries = u32::from(module) * CHIPS..(u32::from(module) + 1) * CHIPS;
        let (entry, chip, pixel) = entries.into_iter().find_map(|entry| {
            let chip = detector.chips[entry as usize];
            let pixel = [0, 1]
                .map(|i| ([row, column][i] as i16 - chip.first[i]) * chip.steps[i])
                .map(|line| line as u32);
            (pixel[0] < CHIP[0] && pixel[1] < CHIP[1]).then_some((entry, chip, pixel))
        })?;

        let known = calibration
            .decode(detector.gains[calibration.index(module, [row.into(), column.into()])]);
        let ([gain, pedestal], [factor, offset]) =
            (known.unwrap_or([1.0, 0.0]), detector.sensors[module as usize].electrons);
        let adc = ((charge - offset) / (factor * gain) + pedestal).round() as u8;
        let (fed, word) = cms_word(entry, pixel, chip.is_plain == 1, adc);
        Some(Reading {
            fed,
            word,
            hit: most.hit,
            is_live: known.is_some() && chip.module != Chip::MASKED,
        })
    };
    deposits.chunk_by(|a, b| a.pixel == b.pixel).filter_map(read).collect()
}
