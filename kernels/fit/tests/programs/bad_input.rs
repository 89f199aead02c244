//! Bad files and flags, and files as people save them.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use vicugna_testing::{Program, Trial, test};

use crate::files::{FILES, NOISE, PRIOR, fits, write_input};

const P2Z: Program = Program::serial("p2z");

pub fn tests() -> Vec<Trial> {
    vec![
        test("input/bad-rows", bad_rows),
        test("input/missing-column", missing_column),
        test("input/as-people-save-it", as_people_save_it),
        test("input/bad-flags", bad_flags),
        test("output/formatted", formatted),
    ]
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
        P2Z.refuses(folder.path(), &format!("{FILES} --output out.csv"), &parts)?;
    }
    Ok(())
}

fn missing_column() -> Result<()> {
    let folder = write_input("", "")?;
    fs::write(folder.path().join("hits.csv"), "track_id,x,y,z,v00,v10,v11,v20,v22\n")?;
    P2Z.refuses(folder.path(), &format!("{FILES} --output out.csv"), &["hits.csv", "line 1", "v21"])
}

fn as_people_save_it() -> Result<()> {
    let folder = write_input(&track("1", "-1", "1.25"), &format!("1,2.5,3.5,5,{NOISE}\n"))?;
    let (_, clean) = fits(P2Z, folder.path(), FILES)?;
    let saved = "\u{feff}Hits of run 7\r\n\r\nZ; Y; X;Track_ID;note;v00;v10;v11;v20;v21;v22\r\n\
                 5;3,5; 2,5 ;1;first;1e-5;0;0,00001;0;0;1e-5\r\n\r\n";
    fs::write(folder.path().join("hits.csv"), saved)?;
    ensure!(fits(P2Z, folder.path(), FILES)?.1 == clean && clean[0].labels.2 == 1);
    Ok(())
}

fn bad_flags() -> Result<()> {
    let folder = write_input("", "")?;
    let folder = folder.path();
    P2Z.refuses(
        folder,
        "--nevts 99999999999 --ntrks 99999999999 --output out.csv",
        &["GB of host memory"],
    )?;
    P2Z.refuses(folder, "--nevts 1 --ntrks 1 --nlayer 4000000000", &["GB of host memory"])?;
    P2Z.refuses(folder, "--device 3", &["no device 3"])?;
    P2Z.refuses(folder, "--tracks absent.csv --hits hits.csv", &["absent.csv"])?;
    P2Z.refuses(folder, &format!("{FILES} --output ./hits.csv"), &["is an input file"])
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
