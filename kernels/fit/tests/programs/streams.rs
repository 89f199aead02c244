//! Standard input and output, closed pipes and interrupted runs. All mini-apps share this code.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use vicugna_testing::{Program, Trial, test};

use crate::files::{FILES, NOISE, PRIOR, read_fits, write_input};

const P2Z: Program = Program::serial("p2z");

pub fn tests() -> Vec<Trial> {
    vec![
        test("streams/standard-input", standard_input),
        test("streams/standard-output", standard_output),
        test("streams/gzipped-output", gzipped_output),
        test("streams/closed-pipe", closed_pipe),
        test("streams/interrupted", interrupted),
    ]
}

/// `p2z` with arguments that are separated by spaces, ready for its streams to be set.
fn p2z(folder: &Path, arguments: &str) -> Result<Command> {
    let test = std::env::current_exe()?;
    let programs = test.ancestors().nth(2).context("the test is not in a target folder")?;
    let mut command = Command::new(programs.join("p2z"));
    command.current_dir(folder).args(["--backend", "serial"]).args(arguments.split(' '));
    Ok(command)
}

/// A folder with one track, and the table of its fit, which is also in `fits.csv`.
fn fitted_sample() -> Result<(TempDir, String)> {
    let track = format!("1,1,0,2,3,0.5,1,0.75,{PRIOR}\n");
    let folder = write_input(&track, &format!("1,2,3.5,5,{NOISE}\n"))?;
    P2Z.printed(folder.path(), &format!("{FILES} --output fits.csv"))?;
    let table = fs::read_to_string(folder.path().join("fits.csv"))?;
    Ok((folder, table))
}

fn standard_input() -> Result<()> {
    let (folder, table) = fitted_sample()?;
    let folder = folder.path();
    let run = |arguments| -> Result<_> {
        Ok(p2z(folder, arguments)?.stdin(File::open(folder.join("hits.csv"))?).output()?)
    };
    let output = run("--tracks tracks.csv --hits - --output -")?;
    ensure!(output.status.success() && output.stdout == table.as_bytes(), "{output:?}");

    let output = run("--tracks - --hits hits.csv")?;
    ensure!(String::from_utf8(output.stderr)?.contains("standard input, line 1"));
    P2Z.refuses(folder, "--tracks - --hits -", &["only one file can come from standard input"])
}

fn standard_output() -> Result<()> {
    let (folder, table) = fitted_sample()?;
    let names: &[&str] = if cfg!(unix) { &["-", "/dev/stdout", "/dev/fd/1"] } else { &["-"] };
    for name in names {
        let output = P2Z.run(folder.path(), &format!("{FILES} --output {name}"))?;
        ensure!(output.status.success() && output.stdout == table.as_bytes(), "{output:?}");
        ensure!(String::from_utf8(output.stderr)?.contains("throughput"));
    }
    ensure!(!folder.path().join("-").exists());
    Ok(())
}

fn gzipped_output() -> Result<()> {
    let (folder, _) = fitted_sample()?;
    P2Z.printed(folder.path(), &format!("{FILES} --output fits.csv.gz"))?;
    let packed = folder.path().join("fits.csv.gz");
    ensure!(fs::read(&packed)?.starts_with(b"\x1f\x8b"));
    ensure!(read_fits(&packed)? == read_fits(&folder.path().join("fits.csv"))?);
    Ok(())
}

/// The pipe closes on the report, on the end of a table, and in the middle of one.
fn closed_pipe() -> Result<()> {
    for arguments in ["--ntrks 1", "--ntrks 1 --output -", "--ntrks 600 --output -"] {
        let (reader, writer) = io::pipe()?;
        drop(reader);
        let arguments = format!("--nevts 1 --nlayer 1 --niter 1 --warmup 0 {arguments}");
        let output = p2z(Path::new("."), &arguments)?.stdout(writer).output()?;
        ensure!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
    Ok(())
}

/// A kill gives the program no chance to clean up, so it also stands for Ctrl-C.
fn interrupted() -> Result<()> {
    let (folder, table) = fitted_sample()?;
    let folder = folder.path();
    let mut command = p2z(folder, "--tracks - --hits hits.csv --output fits.csv")?;
    let mut child = command.stdin(Stdio::piped()).spawn()?;
    // This is more than a pipe holds. So the program is reading, and has opened its output.
    let mut input = child.stdin.take().context("no pipe")?;
    input.write_all(&vec![b'\n'; 1 << 21])?;
    child.kill()?;
    child.wait()?;
    ensure!(folder.read_dir()?.count() == 3);
    ensure!(fs::read_to_string(folder.join("fits.csv"))? == table);
    Ok(())
}
