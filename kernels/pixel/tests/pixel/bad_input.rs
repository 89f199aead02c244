//! Bad files, and files as people save them.

use std::fs;
use std::io::Write;

use anyhow::{Result, ensure};
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use vicugna_testing::{Trial, test};

use crate::program::SERIAL;
use crate::tables::{Toy, tracks};

pub fn tests() -> Vec<Trial> {
    vec![
        test("input/one-bad-event", one_bad_event),
        test("input/bad-folders", bad_folders),
        test("input/as-people-save-it", as_people_save_it),
        test("output/one-table", one_table),
    ]
}

fn gzipped(text: &str) -> Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes())?;
    Ok(encoder.finish()?)
}

/// It is named, and the others finish.
fn one_bad_event() -> Result<()> {
    let cases = [
        ("cells", "4,316,", "4,336,", "line 5, column 2 (ch0): a module has the channels 0 to 335"),
        ("cells", "\n4,", "\n5,", "hit 5 is not in the file of hits"),
        ("hits", "4,8,8,1", "4,8,8,2", "no such module"),
        ("hits", "4,8,8,1", "3,8,8,1", "earlier line"),
    ];
    for (part, from, to, expected) in cases {
        let toy = Toy::new()?;
        [7, 20, 31].into_iter().try_for_each(|id| toy.write_event(id))?;
        let path = toy.folder.path().join(format!("event000000020-{part}.csv"));
        fs::write(&path, fs::read_to_string(&path)?.replace(from, to))?;
        let output = SERIAL.run(toy.folder.path(), "--data . --output out")?;
        let message = String::from_utf8(output.stderr)?;
        ensure!(
            output.status.code() == Some(1)
                && message.contains("event 20 failed in module `source`"),
            "{message}"
        );
        ensure!(message.contains(expected), "{message}");
        ensure!(
            tracks(&toy.folder.path().join("out"))?
                == [7, 31].map(|id| (id, vec![1, 2, 3, 4])).into()
        );
    }
    Ok(())
}

fn bad_folders() -> Result<()> {
    let toy = Toy::new()?;
    let folder = toy.folder.path();
    SERIAL.refuses(folder, "--data absent", &["cannot list absent"])?;
    SERIAL.refuses(folder, "--data .", &["no files named like"])?;

    // An archive that was cut short leaves older results alone.
    toy.write_event(1)?;
    SERIAL.printed(folder, "--data . --output out")?;
    let cells = folder.join("event000000001-cells.csv");
    let packed = gzipped(&fs::read_to_string(&cells)?)?;
    fs::remove_file(&cells)?;
    fs::write(cells.with_extension("csv.gz"), &packed[..packed.len() - 9])?;
    let output = SERIAL.run(folder, "--data . --output out")?;
    ensure!(!output.status.success() && String::from_utf8(output.stderr)?.contains("cells.csv.gz"));
    ensure!(tracks(&folder.join("out"))?.len() == 1);

    // One that ends with a whole row can only be suspected.
    fs::write(&cells, "hit_id,ch0,ch1,value\n1,5,5,0.1\n")?;
    let output = SERIAL.run(folder, "--data .")?;
    ensure!(
        output.status.success() && String::from_utf8(output.stderr)?.contains("no cells for 3 of")
    );

    fs::remove_file(folder.join("detectors.csv"))?;
    SERIAL.refuses(folder, "--data .", &["detectors.csv"])
}

fn as_people_save_it() -> Result<()> {
    let toy = Toy::new()?;
    let folder = toy.folder.path();
    toy.write_event(1)?;
    SERIAL.printed(folder, "--data . --output clean --maxEvents 2 --numberOfStreams 1")?;
    for name in ["detectors.csv", "event000000001-hits.csv", "event000000001-cells.csv"] {
        let text = fs::read_to_string(folder.join(name))?
            .replace(',', "; ")
            .replace('.', ",")
            .replace('\n', ";note\r\n");
        fs::remove_file(folder.join(name))?;
        fs::write(
            folder.join(format!("{name}.gz")),
            gzipped(&format!("\u{feff}Run 7\r\n{}", text.to_uppercase()))?,
        )?;
    }
    SERIAL.printed(folder, "--data . --output saved --maxEvents 2 --numberOfStreams 1")?;
    let [clean, saved] =
        ["clean", "saved"].map(|name| fs::read_to_string(folder.join(name).join("tracks.csv")));
    let clean = clean?;
    // The circle has a radius of 200 cm and turns left, as a negative particle does.
    ensure!(
        clean.contains("\n1,0,-1,1.") && clean.contains("\n1000000001,0,-1,1.") && clean == saved?,
        "{clean}"
    );
    Ok(())
}

/// `--output` with a table's name, or `-`, writes the tracks alone.
fn one_table() -> Result<()> {
    let toy = Toy::new()?;
    let folder = toy.folder.path();
    toy.write_event(1)?;
    SERIAL.printed(folder, "--data . --output all")?;
    let tracks = fs::read_to_string(folder.join("all/tracks.csv"))?;

    let output = SERIAL.run(folder, "--data . --output - --format json")?;
    ensure!(output.status.success() && output.stdout == tracks.as_bytes(), "{output:?}");
    ensure!(serde_json::from_slice::<serde_json::Value>(&output.stderr)?["events"] == 1);

    SERIAL.printed(folder, "--data . --output tracks.csv.gz")?;
    let unpacked = GzDecoder::new(fs::File::open(folder.join("tracks.csv.gz"))?);
    ensure!(std::io::read_to_string(unpacked)? == tracks);
    Ok(())
}
