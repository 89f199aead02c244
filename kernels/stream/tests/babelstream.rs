//! The `babelstream` program, as a user runs it.

use std::process::{Command, Output};

use anyhow::{Result, ensure};
use vicugna_testing::{Compiler, Target, record, test};

fn run(arguments: &str) -> Result<Output> {
    Ok(Command::new(env!("CARGO_BIN_EXE_babelstream")).args(arguments.split(' ')).output()?)
}

fn prints_csv(target: Target, flags: &str, size: f64) -> Result<()> {
    target.require()?;
    let output =
        run(&format!("--backend {} --csv --arraysize 3001 --numtimes 3{flags}", target.kind))?;
    ensure!(output.status.success(), "{output:?}");
    let text = String::from_utf8(output.stdout)?;
    let rows: Vec<Vec<_>> = text.lines().map(|line| line.split(',').collect()).collect();
    ensure!(rows.len() == 7 && rows[0][4] == "max_mbytes_per_sec", "{text}");
    let functions =
        [("Copy", 2.0), ("Mul", 2.0), ("Add", 3.0), ("Triad", 3.0), ("Dot", 2.0), ("Nstream", 4.0)];
    for (row, (name, accesses)) in rows[1..].iter().zip(functions) {
        let numbers =
            row[1..].iter().map(|field| field.parse()).collect::<Result<Vec<f64>, _>>()?;
        ensure!(row[0] == name && numbers[..3] == [3.0, 3001.0, size], "{text}");
        ensure!((numbers[3] * numbers[4] * 1e6 - accesses * 3001.0 * size).abs() < 1e-3, "{text}");
    }
    Ok(())
}

fn answers(arguments: &str, succeeds: bool, expected: &str) -> Result<()> {
    let output = run(&format!("--backend serial {arguments}"))?;
    let text = String::from_utf8(if succeeds { output.stdout } else { output.stderr })?;
    ensure!(output.status.success() == succeeds && text.contains(expected), "{text}");
    Ok(())
}

fn compiles(compiler: Compiler) -> Result<()> {
    let kernels = record(|queue| {
        vicugna_stream::measure::<f32, _>(queue, 20_000, 2)?;
        Ok(vicugna_stream::measure::<f64, _>(queue, 20_000, 2).map(drop)?)
    })?;
    kernels.iter().try_for_each(|kernel| compiler.accepts(kernel))
}

fn main() {
    let mut tests = Vec::new();
    for target in Target::each_backend() {
        tests.push(test(format!("{}/f64", target.kind), move || prints_csv(target, "", 8.0)));
        tests.push(test(format!("{}/f32", target.kind), move || {
            prints_csv(target, " --float", 4.0)
        }));
    }
    for (name, arguments, succeeds, expected) in [
        ("list", "--list", true, "0: "),
        ("underflow", "--float -s 5 -n 3000", true, "Nstream"),
        ("triad-only", "--triad-only -s 5 -n 2", true, "Average\nTriad"),
        ("nstream-only", "--nstream-only -s 5 -n 2", true, "Average\nNstream"),
        ("mibibytes", "--mibibytes --triad-only -s 262144 -n 2", true, "Array size: 2.0 MiB"),
        ("one-run", "--numtimes 1", false, "--numtimes"),
        ("too-large", "--arraysize 99999999999999999", false, "lower --arraysize"),
        ("no-such-device", "--device 7", false, "7"),
    ] {
        tests.push(test(name, move || answers(arguments, succeeds, expected)));
    }
    for compiler in Compiler::all() {
        tests.push(test(compiler.to_string(), move || compiles(compiler)));
    }
    vicugna_testing::run(tests)
}
