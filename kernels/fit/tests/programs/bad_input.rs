//! Bad files and flags, and files as people save them.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use vicugna::BackendKind;
use vicugna_testing::{Target, Trial, test};

use crate::program::{FILES, NOISE, PRIOR, Program, write_input};

const P2Z: Program =
    Program { name: "p2z", target: Target { kind: BackendKind::Serial, simd: None } };

pub fn tests() -> Vec<Trial> {
    vec![
        test("input/bad-rows", bad_rows),
        test("input/missing-column", missing_column),
        test("input/as-people-save-it", as_people_save_it),
        test("input/bad-flags", bad_flags),
        test("output/formatted", formatted),
    ]
}

/// Checks for one message that holds each of `parts`, and that the old output is left alone.
fn refused(folder: &Path, arguments: &str, parts: &[&str]) -> Result<()> {
    fs::write(folder.join("out.csv"), "old")?;
    let output = P2Z.run(folder, arguments)?;
    let message = String::from_utf8(output.stderr)?;
    ensure!(
        output.status.code() == Some(1) && message.lines().count() == 1,
        "{arguments}: {message}"
    );
    ensure!(parts.iter().all(|part| message.contains(part)), "{message} lacks one of {parts:?}");
    ensure!(
        fs::read_to_string(folder.join("out.csv"))? == "old" && folder.read_dir()?.count() == 3
    );
    Ok(())
}

fn track(id: &str, charge: &str, x: &str) -> String {
    format!("{id},{charge},{x},2,3,0.5,1,0.75,{PRIOR}\n")
}

fn bad_rows() -> Result<()> {
    let (good, hit) = (track("1", "1", "0"), format!("1,2,3.5,5,{NOISE}\n"));
    let cases = [
        (track("2", "1", "1.2.3"), hit.clone(), ["tracks.csv", "line 3", "(x)", "1.2.3"]),
        (track("2", "1", "nan"), hit.clone(), ["tracks.csv", "line 3", "(x)", "finite"]),
        (track("2", "1", "1e39"), hit.clone(), ["tracks.csv", "line 3", "(x)", "1e39"]),
        (track("2", "0", "0"), hit.clone(), ["tracks.csv", "line 3", "(q)", "1 or -1"]),
        (good.clone(), hit.clone(), ["tracks.csv", "line 3", "(track_id)", "line 2"]),
        (
            String::new(),
            format!("8,2,3.5,5,{NOISE}\n"),
            ["hits.csv", "line 2", "(track_id)", "track 8"],
        ),
    ];
    for (second, hits, parts) in cases {
        let folder = write_input(&format!("{good}{second}"), &hits)?;
        refused(folder.path(), &format!("{FILES} --output out.csv"), &parts)?;
    }
    Ok(())
}

fn missing_column() -> Result<()> {
    let folder = write_input("", "")?;
    fs::write(folder.path().join("hits.csv"), "track_id,x,y,z,v00,v10,v11,v20,v22\n")?;
    refused(folder.path(), &format!("{FILES} --output out.csv"), &["hits.csv", "line 1", "v21"])
}

fn as_people_save_it() -> Result<()> {
    let folder = write_input(&track("1", "-1", "1.25"), &format!("1,2.5,3.5,5,{NOISE}\n"))?;
    let (_, clean) = P2Z.fits(folder.path(), FILES)?;
    let saved = "\u{feff}Hits of run 7\r\n\r\nZ; Y; X;Track_ID;note;v00;v10;v11;v20;v21;v22\r\n\
                 5;3,5; 2,5 ;1;first;1e-5;0;0,00001;0;0;1e-5\r\n\r\n";
    fs::write(folder.path().join("hits.csv"), saved)?;
    ensure!(P2Z.fits(folder.path(), FILES)?.1 == clean && clean[0].labels.2 == 1);
    Ok(())
}

fn bad_flags() -> Result<()> {
    let folder = write_input("", "")?;
    let folder = folder.path();
    refused(
        folder,
        "--nevts 99999999999 --ntrks 99999999999 --output out.csv",
        &["GB of host memory"],
    )?;
    refused(folder, "--nevts 1 --ntrks 1 --nlayer 4000000000", &["GB of host memory"])?;
    refused(folder, "--device 3", &["no device 3"])?;
    refused(folder, "--tracks absent.csv --hits hits.csv", &["absent.csv"])?;
    refused(folder, &format!("{FILES} --output ./hits.csv"), &["is an input file"])
}

fn formatted() -> Result<()> {
    let output =
        P2Z.run(Path::new("."), "--nevts 2 --ntrks 64 --nlayer 2 --niter 3 --format formatted")?;
    let line = String::from_utf8(output.stdout)?;
    let words: Vec<_> = line.split_whitespace().collect();
    ensure!(
        matches!(words[..], ["formatted", "3", "2", "64", "32", "2", _, "0", _, "1"]),
        "{line}"
    );
    Ok(())
}
