//! Bad files, and files as people save them.

use anyhow::{Result, ensure};
use vicugna_testing::{Program, Trial, test};

use crate::files::{folder_with, small_map};
use crate::{fitter, rkn};

const RKN: Program = Program::serial("rkn");
const FIT: Program = Program::serial("kalman-fit");
const HITS: &str = "1,0,10,1.5,2,0.01,0.01\n1,1,20,1.25,2,0.01,0.01\n1,2,30,1,2.5,0.01,0.01\n";

pub fn tests() -> Vec<Trial> {
    vec![
        test("input/maps", maps),
        test("input/tracks", tracks),
        test("input/measurements", measurements),
        test("input/as-people-save-it", as_people_save_it),
    ]
}

fn refused(program: Program, flag: &str, text: &str, parts: &[&str]) -> Result<()> {
    let folder = folder_with(&[("in.csv", text)])?;
    program.refuses(
        folder.path(),
        &format!("{flag} in.csv --output out.csv"),
        &[parts, &["in.csv"]].concat(),
    )
}

fn maps() -> Result<()> {
    let map = small_map();
    let without = |part: &str| {
        map.split_inclusive('\n').filter(|line| !line.contains(part)).collect::<String>()
    };
    let cases: [(String, &[&str]); 7] = [
        (without("75,-50,"), &["incomplete", "r = 75 cm, z = -50 cm", "1 of 45"]),
        (without(",150,"), &["incomplete", "r = 0 cm, z = 150 cm", "5 of 45"]),
        (map.replace("\n75,-50,", "\n57,-50,"), &["line", "r_cm = 57", "evenly spaced"]),
        (map.clone() + "25,0,0,9\n", &["line 47", "r = 25 cm, z = 0 cm"]),
        (map.clone() + "-25,0,0,3\n", &["line 47", "negative"]),
        (map.replace("r_cm", "r_mm"), &["r_cm"]),
        ("r_cm,z_cm,br_tesla,bz_tesla\n0,0,0,2\n9,0,0,2\n".to_owned(), &["two values of z_cm"]),
    ];
    cases.into_iter().try_for_each(|(text, parts)| refused(RKN, "--field-map", &text, parts))
}

fn tracks() -> Result<()> {
    for (row, parts) in [
        ("1,2,0,0,0,1,0,0", ["(q)", "1 or -1"]),
        ("1,1,0,0,0,0,0,0", ["(px)", "momentum"]),
        ("1,1,1e39,0,0,1,0,0", ["(x)", "1e39"]),
    ] {
        refused(RKN, "--tracks", &format!("{}0,1,0,0,0,1,0,0\n{row}\n", rkn::HEADER), &parts)?;
    }
    let folder = folder_with(&[("in.csv", rkn::HEADER)])?;
    RKN.refuses(folder.path(), "--tracks in.csv --output ./in.csv", &["is an input file"])
}

fn measurements() -> Result<()> {
    let many: String = (3..1001).map(|plane| format!("2,{plane},{plane}0,0,0,1,1\n")).collect();
    for (rows, parts) in [
        ("1,1,20,0,0,1,1", ["line 5", "also has a hit on plane 1 on line 3"]),
        ("2,1,200,0,0,1,1", ["(x)", "plane 1 is at x = 20 on line 3"]),
        ("2,1,20,0,0,1,0", ["(var_z)", "variance is 0"]),
        ("2,1,20,0,0,,", ["(var_y)", "neither y nor z"]),
        ("2,1,20,nan,0,1,1", ["(y)", "finite"]),
        (&many, ["line 1002", "limit of 1000"]),
    ] {
        refused(FIT, "--measurements", &format!("{}{HITS}{rows}\n", fitter::HEADER), &parts)?;
    }
    Ok(())
}

fn as_people_save_it() -> Result<()> {
    let (hits, tracks) =
        (format!("{}{HITS}", fitter::HEADER), format!("{}1,-1,0.5,0,0,1,0,0.25\n", rkn::HEADER));
    for (program, flags, clean) in [
        (FIT, "--measurements in.csv", hits),
        (RKN, "--tracks in.csv", tracks),
        (RKN, "--ntrks 2 --steps 9 --field-map in.csv", small_map()),
    ] {
        let saved =
            clean.replace(',', "; ").replace('.', ",").replace('\n', ";note\r\n").to_uppercase();
        let output = |text: &str| -> Result<String> {
            let folder = folder_with(&[("in.csv", text)])?;
            ensure!(
                program.report(folder.path(), &format!("{flags} --output out.csv"))?["failed"] == 0
            );
            Ok(std::fs::read_to_string(folder.path().join("out.csv"))?)
        };
        ensure!(output(&format!("\u{feff}Run 7\r\n\r\n{saved}\r\n"))? == output(&clean)?);
    }
    Ok(())
}
