//! Missing, short, inconsistent and randomly damaged files in a folder of the standalone program.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use vicugna::serial_sync;
use vicugna_pixel::Setup;
use vicugna_pixel::cuts::Cuts;
use vicugna_pixel::events::Event;
use vicugna_pixel::patatrack::{FileError, Folder};
use vicugna_testing::{Trial, test};

use crate::chain::reconstruct;
use crate::patatrack::{edit, set, small_folder};
use crate::program::SERIAL;

const FILES: [&str; 9] = [
    "raw.bin",
    "fedIds.bin",
    "cablingMap.bin",
    "gain.bin",
    "cpefast.bin",
    "beamspot.bin",
    "digicluster.bin",
    "tracks.bin",
    "vertices.bin",
];

pub fn tests() -> Vec<Trial> {
    vec![
        test("patatrack/missing-or-short", missing_or_short),
        test("patatrack/inconsistent", inconsistent),
        test("patatrack/fuzz", fuzz),
    ]
}

fn read_all(path: &Path) -> Result<(Folder, Vec<Event>), FileError> {
    let folder = Folder::open(path)?;
    folder.counts()?;
    let events = (0..folder.event_count()).map(|index| folder.event(index));
    let events = events.collect::<Result<_, _>>()?;
    Ok((folder, events))
}

fn missing_or_short() -> Result<()> {
    let folder = small_folder()?;
    for name in FILES {
        let path = folder.path().join(name);
        let whole = fs::read(&path)?;
        fs::remove_file(&path)?;
        SERIAL.refuses(folder.path(), "--data . --validation", &[name, "cannot read"])?;
        for len in [0, 3, whole.len() / 2, whole.len() - 1] {
            fs::write(&path, &whole[..len])?;
            let error = read_all(folder.path()).err().with_context(|| format!("{name}, {len}"))?;
            ensure!(error.path == path, "{name}, {len}: {error}");
        }
        fs::write(&path, whole)?;
    }
    Ok(())
}

fn inconsistent() -> Result<()> {
    let cases = [
        ("raw.bin", 0, u32::MAX, "FEDs are more than"),
        ("raw.bin", 4, 5000, "FED 5000"),
        ("raw.bin", 4, 1201, "FED 1201 comes twice"),
        ("raw.bin", 8, 20, "multiple of 8"),
        ("raw.bin", 8, u32::MAX - 7, "cut short"),
        ("fedIds.bin", 0, u32::MAX, "cut short"),
        ("fedIds.bin", 0, 3, "contents end after 16"),
        ("fedIds.bin", 4, 1350, "FED 1350"),
        ("fedIds.bin", 4, 1201, "twice"),
        ("cablingMap.bin", 691_204, 0x1220_1004, "not one of its layer"),
        ("cablingMap.bin", 921_604, 16, "chip 16 of module 0"),
        ("cablingMap.bin", 921_604, 1, "repeats chip 1"),
        ("cablingMap.bin", 1_152_004, 1856, "module 1856"),
        ("cablingMap.bin", 1_440_128, 100, "do not reach row 100"),
        ("gain.bin", 12, 8, "module 0"),
        ("gain.bin", 16, 0, "0 columns"),
        ("gain.bin", 24_028, f32::NAN.to_bits(), "NaN"),
        ("gain.bin", 24_032, 0, "0 rows"),
        ("gain.bin", 24_048, 1664, "module 1 "),
        ("cpefast.bin", 8, 0, "pitches"),
        ("cpefast.bin", 16, 1855, "1855 modules"),
        ("cpefast.bin", 20 + 4, 7, "has the index 7"),
        ("cpefast.bin", 20 + 8, 0, "its id"),
        ("cpefast.bin", 20 + 12, 0, "Lorentz"),
        ("cpefast.bin", 20 + 40, 0, "errors"),
        ("cpefast.bin", 20 + 64, 0, "origin"),
        ("cpefast.bin", 20 + 80, 0, "axes"),
        ("cpefast.bin", 211_456, 97, "layers start"),
        ("cpefast.bin", 211_496, 1, "table of layers"),
        ("beamspot.bin", 0, 5f32.to_bits(), "not inside"),
    ];
    let folder = small_folder()?;
    for (name, offset, value, expected) in cases {
        let path = folder.path().join(name);
        let whole = fs::read(&path)?;
        edit(&path, |bytes| set(bytes, offset, value))?;
        let error = read_all(folder.path()).err().context(expected)?;
        ensure!(error.path == path && error.to_string().contains(expected), "{expected}: {error}");
        fs::write(&path, whole)?;
    }
    Ok(())
}

/// Cuts a file, lengthens it, or changes a few numbers in it.
fn damage(bytes: &mut Vec<u8>, random: &mut Pcg64Mcg) {
    let len = bytes.len();
    // Counts and constants are few, so aim at where the files have them too.
    let place = |random: &mut Pcg64Mcg| {
        let start = [0, 24_000, 1_440_000, len.saturating_sub(200)][random.random_range(0..4)];
        let near = start + random.random_range(0..140);
        if near < len && random.random() { near } else { random.random_range(0..len) }
    };
    match random.random_range(0..8) {
        0 => bytes.truncate(place(random)),
        1 => bytes.insert(place(random), random.random()),
        2 => bytes.extend((0..random.random_range(1..20)).map(|_| random.random::<u8>())),
        kind => {
            for _ in 0..random.random_range(1..4) {
                let offset = place(random);
                let odd = [0, 1, 9999, u32::MAX, 1 << 31, f32::INFINITY.to_bits(), random.random()];
                match kind {
                    3 | 4 => bytes[offset] ^= 1 << random.random_range(0..8),
                    _ => set(bytes, offset / 4 * 4, odd[random.random_range(0..odd.len())]),
                }
            }
        }
    }
}

/// A damaged file is named in an error, or else the chain can process the folder.
/// `VICUGNA_FUZZ_COUNT` sets the number of trials.
fn fuzz() -> Result<()> {
    let folder = small_folder()?;
    let device = &serial_sync::Platform::device(0)?;
    for seed in 0..std::env::var("VICUGNA_FUZZ_COUNT").map_or(Ok(90), |count| count.parse())? {
        let name = FILES[seed as usize % FILES.len()];
        let path = folder.path().join(name);
        let whole = fs::read(&path)?;
        edit(&path, |bytes| damage(bytes, &mut Pcg64Mcg::seed_from_u64(seed)))?;
        match read_all(folder.path()) {
            Err(error) => ensure!(error.to_string().contains(name), "{seed}, {name}: {error}"),
            Ok((opened, events)) => {
                let setup = Setup::new(opened.detector().clone(), Cuts::cms())?;
                reconstruct((device, device), &setup, &events[0]).context(seed)?;
            }
        }
        fs::write(&path, whole)?;
    }
    Ok(())
}
