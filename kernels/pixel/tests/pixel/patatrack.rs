//! Data folders of the standalone program, as a user exports and reads them.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use tempfile::TempDir;
use vicugna_pixel::events::Simulation;
use vicugna_pixel::patatrack::{EventCounts, Export, Folder};
use vicugna_testing::{Trial, reference_data, test};

use crate::program::SERIAL;

const SMALL: &str = "--pileup 1 --maxEvents 3";

pub fn tests() -> Vec<Trial> {
    vec![
        test("patatrack/round-trip", round_trip),
        test("patatrack/counts", counts),
        test("patatrack/headers-and-other-feds", headers_and_other_feds),
        test("patatrack/masks-and-ranges", masks_and_ranges),
        test("patatrack/exported-geometry", exported_geometry),
        test("patatrack/real-geometry", real_geometry),
        test("patatrack/refused-flags", refused_flags),
    ]
}

/// A folder with two small events, whose counts are all zero.
pub fn small_folder() -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    let simulation = Simulation::new(0.0, 1);
    let mut export = Export::create(folder.path())?;
    for number in 0..2 {
        export.add(&simulation.event(number), EventCounts::default())?;
    }
    export.finish(&simulation)?;
    Ok(folder)
}

pub fn edit(path: &Path, change: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
    let mut bytes = fs::read(path)?;
    change(&mut bytes);
    Ok(fs::write(path, bytes)?)
}

fn get(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes([0, 1, 2, 3].map(|i| bytes[offset + i]))
}

pub fn set(bytes: &mut [u8], offset: usize, value: u32) {
    bytes[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
}

fn ensure_same_results(folder: &Path, [one, other]: [&str; 2]) -> Result<()> {
    for name in ["tracks.csv", "vertices.csv"] {
        let table = fs::read_to_string(folder.join(one).join(name))?;
        ensure!(table.lines().count() > 1, "{name} of {one} is empty");
        ensure!(table == fs::read_to_string(folder.join(other).join(name))?, "{name} differs");
    }
    Ok(())
}

/// Neither the export nor the comparison with its counts changes the tracks.
fn round_trip() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    let report = |flags: &str| SERIAL.report(folder, &format!("{flags} --numberOfStreams 1"));
    let exported = report(&format!("{SMALL} --export data --output exported"))?;
    for mode in ["--triplets", ""] {
        let simulated = report(&format!("{SMALL} {mode} --output simulated"))?;
        let read = report(&format!("--data data {mode} --output read"))?;
        ensure!(read["totals"] == simulated["totals"], "{read}");
        ensure_same_results(folder, ["simulated", "read"])?;
        let checked = report(&format!("--data data {mode} --validation --output checked"))?;
        ensure!(checked["validation"]["events"] == 3 && checked["validation"]["failed"] == 0);
        ensure!(checked["totals"]["tuples"] == exported["totals"]["tuples"]);
        ensure_same_results(folder, ["simulated", "checked"])?;
    }
    ensure_same_results(folder, ["simulated", "exported"])?;
    ensure!(report("--data data --validation --maxEvents 5")?["validation"]["events"] == 5);

    let sizes = [
        ("cpefast.bin", 211_612),
        ("cablingMap.bin", 1_497_732),
        ("gain.bin", 24_052 + 3_088_384),
        ("beamspot.bin", 44),
        ("digicluster.bin", 3 * 12),
    ];
    for (name, size) in sizes {
        ensure!(fs::metadata(folder.join("data").join(name))?.len() == size, "{name}");
    }
    ensure!(folder.join("data").read_dir()?.count() == 9);
    Ok(())
}

/// Each count fails its event just beyond its tolerance.
fn counts() -> Result<()> {
    let expected = EventCounts { modules: 9, words: 80, clusters: 20, tuples: 1000, vertices: 5 };
    ensure!(EventCounts { tuples: 989, vertices: 6, ..expected }.mismatches(&expected).is_empty());
    ensure!(EventCounts { tuples: 1012, vertices: 3, ..expected }.mismatches(&expected).len() == 2);

    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    SERIAL.printed(folder, "--pileup 0 --maxEvents 2 --export .")?;
    let changes = [
        ("digicluster.bin", 12, 1, "modules"),
        ("digicluster.bin", 16, 1, "words"),
        ("digicluster.bin", 20, 1, "clusters"),
        ("tracks.bin", 4, 50, "n-tuplets"),
        ("vertices.bin", 4, 2, "vertices"),
    ];
    for (name, offset, more, _) in changes {
        edit(&folder.join(name), |bytes| {
            let count = get(bytes, offset) + more;
            set(bytes, offset, count);
        })?;
    }
    let output = SERIAL.run(folder, "--data . --validation")?;
    let message = String::from_utf8(output.stderr)?;
    ensure!(output.status.code() == Some(1) && message.contains("event 1 fails"), "{message}");
    ensure!(
        changes.iter().all(|(name, .., what)| message.contains(name) && message.contains(what))
    );
    ensure!(String::from_utf8(output.stdout)?.contains("1 of 2 events agree"));

    // Only validation needs these files.
    fs::remove_file(folder.join("tracks.bin"))?;
    SERIAL.printed(folder, "--data .")?;
    SERIAL.refuses(folder, "--data . --validation", &["tracks.bin"])
}

/// Payloads come in another order, each with three headers and two trailers, among those of other
/// detectors.
fn headers_and_other_feds() -> Result<()> {
    const MORE: u64 = 1 << 3;
    let folder = small_folder()?;
    let folder = folder.path();
    let plain = SERIAL.report(folder, "--data . --numberOfStreams 1 --output plain")?;
    let opened = Folder::open(folder)?;
    let mut raw = Vec::new();
    for index in 0..opened.event_count() {
        let mut records = vec![(40, vec![u64::MAX; 3]), (700, vec![1; 5]), (1349, Vec::new())];
        for payload in opened.event(index)?.payloads.iter().rev() {
            let header = payload.data[0];
            let trailer = payload.data[payload.data.len() - 1] + (3 << 32);
            let headers = [header | MORE, header | MORE, header];
            let data = [&headers, payload.body(), &[trailer, trailer | MORE]].concat();
            records.push((1200 + u32::from(payload.sender), data));
        }
        raw.extend((records.len() as u32).to_le_bytes());
        for (id, data) in records {
            raw.extend([id, 8 * data.len() as u32].into_iter().flat_map(u32::to_le_bytes));
            raw.extend(data.into_iter().flat_map(u64::to_le_bytes));
        }
    }
    fs::write(folder.join("raw.bin"), raw)?;
    edit(&folder.join("fedIds.bin"), |bytes| {
        bytes[0] += 2;
        bytes.extend([40u32, 1349].into_iter().flat_map(u32::to_le_bytes));
    })?;
    let wrapped = SERIAL.report(folder, "--data . --numberOfStreams 1 --output wrapped")?;
    ensure!(wrapped["totals"] == plain["totals"], "{wrapped}");
    ensure_same_results(folder, ["plain", "wrapped"])
}

/// What CERN's files may use, and an export does not.
fn masks_and_ranges() -> Result<()> {
    let folder = small_folder()?;
    let folder = folder.path();
    let total = |key: &str| -> Result<u64> {
        Ok(SERIAL.report(folder, "--data .")?["totals"][key].as_u64().unwrap_or(0))
    };
    let gains = Folder::open(folder)?.detector().gains.clone();
    edit(&folder.join("gain.bin"), |bytes| {
        let (first, second) = bytes[8..32].split_at_mut(12);
        first.swap_with_slice(second);
        let (first, second) = bytes[24_052..][..2 * 1664].split_at_mut(1664);
        first.swap_with_slice(second);
    })?;
    ensure!(Folder::open(folder)?.detector().gains == gains);

    let digis = total("digis")?;
    edit(&folder.join("gain.bin"), |bytes| set(bytes, 24_040, 100))?;
    let with_other_dead_columns = total("digis")?;
    ensure!(with_other_dead_columns < digis);

    // The first FED is not to be unpacked, and the chips of the second are bad.
    let masked = total("masked_words")?;
    edit(&folder.join("cablingMap.bin"), |bytes| {
        bytes[1_440_132..][1..=384].fill(1);
        bytes[1_382_400..][385..=768].fill(1);
    })?;
    let event = |index| Folder::open(folder)?.event(index);
    let payloads = [event(0)?.payloads, event(1)?.payloads].concat();
    let pairs = payloads.iter().filter(|payload| payload.sender < 2).flat_map(|own| own.body());
    let words = pairs.map(|pair| 1 + u64::from(pair >> 32 != 0)).sum::<u64>();
    ensure!(words > 0 && (words..=words + masked).contains(&total("masked_words")?));
    Ok(())
}

/// The search for modules that serves any geometry finds as many as that for the idealised one.
fn exported_geometry() -> Result<()> {
    let folder = small_folder()?;
    let words = |simulation: &Simulation| {
        (0..40).map(|number| simulation.event(number).hit_ids.len()).sum::<usize>() as f64
    };
    let geometry = vicugna_pixel::patatrack::read_geometry(&folder.path().join("cpefast.bin"))?;
    let ratio =
        words(&Simulation::in_geometry(geometry, 0.0, 1)?) / words(&Simulation::new(0.0, 1));
    ensure!((0.97..1.03).contains(&ratio), "{ratio}");
    Ok(())
}

fn real_geometry() -> Result<()> {
    let real = reference_data()?.join("patatrack");
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    fs::copy(real.join("cpefast.bin"), folder.join("real.bin"))?;
    let flags = "--pileup 5 --maxEvents 3 --numberOfStreams 1 --geometry real.bin";
    let report = SERIAL.report(folder, &format!("{flags} --validation --export . --output own"))?;
    let figure = |key: &str| report["validation"][key].as_f64().unwrap_or(f64::NAN);
    ensure!(figure("efficiency") > 0.93 && figure("fake_rate") < 0.01, "{report}");

    fs::write(folder.join("cpefast.bin"), fs::read(real.join("cpefast.bin"))?)?;
    SERIAL.printed(folder, "--data . --numberOfStreams 1 --validation --output read")?;
    ensure_same_results(folder, ["own", "read"])?;
    fs::write(folder.join("beamspot.bin"), fs::read(real.join("beamspot.bin"))?)?;
    let [x, y, z] = Folder::open(folder)?.detector().beam_spot;
    ensure!(x.hypot(y) < 1e-6 && (z - 5e-5).abs() < 1e-5);
    Ok(())
}

fn refused_flags() -> Result<()> {
    let folder = small_folder()?;
    let folder = folder.path();
    SERIAL.refuses(folder, "--geometry absent.bin", &["absent.bin"])?;
    SERIAL.refuses(folder, "--geometry gain.bin", &["gain.bin"])?;
    SERIAL.refuses(folder, "--geometry cpefast.bin --export .", &["input file"])?;
    SERIAL.refuses(folder, "--export raw.bin", &["raw.bin", "cannot write"])?;
    SERIAL.refuses(folder, "--export new --maxEvents 0", &["at least one event"])?;

    // An event that fails leaves the older export alone.
    let raw = fs::read(folder.join("raw.bin"))?;
    fs::write(folder.join("cuts.json"), r#"{"capacities": {"limit": 5}}"#)?;
    ensure!(!SERIAL.run(folder, &format!("{SMALL} --cuts cuts.json --export ."))?.status.success());
    ensure!(fs::read(folder.join("raw.bin"))? == raw);

    fs::write(folder.join("detectors.csv"), "")?;
    SERIAL.refuses(folder, "--data .", &["raw.bin", "detectors.csv"])
}
