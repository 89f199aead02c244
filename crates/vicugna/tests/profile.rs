//! Profiles, traces and tuning. They belong to a process, so each test starts this program again.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use vicugna::prelude::*;
use vicugna::{Platform, Queue, with_backend};
use vicugna_testing::{Target, test};

const LEN: usize = 3000;

#[kernel]
fn increment<A: Acc>(acc: &A, mut counts: ViewMut<u32>) {
    for i in acc.elements(counts.len()) {
        counts[i] += 1;
    }
}

/// Launches so often on each of two queues.
fn child<B: Backend>(launches: u32, is_tuned: bool) -> Result<()> {
    let (device, work_div) = (Platform::<B>::device(0)?, WorkDiv::covering(LEN));
    for queue in &[Queue::new(&device)?, Queue::new(&device)?] {
        let mut counts = queue.upload(&[0; LEN])?;
        for _ in 0..launches {
            let work_div = if is_tuned { work_div.tuned() } else { work_div };
            queue.enqueue(work_div, increment::task(&mut counts))?;
        }
        queue.wait()?;
        ensure!(*queue.fetch(&counts)?.read()? == [launches; LEN], "a launch did not run once");
        queue.wait()?;
    }
    Ok(())
}

/// Whether the child succeeds, and what it prints to standard error.
fn run(target: Target, folder: &Path, job: &str, setting: [&str; 2]) -> Result<(bool, String)> {
    target.require()?;
    let mut command = Command::new(std::env::current_exe()?);
    command.env_remove("VICUGNA_PROFILE").env_remove("VICUGNA_TRACE").env(setting[0], setting[1]);
    command.env("VICUGNA_CACHE_DIR", folder.join("cache")).current_dir(folder);
    let output = command.env("CHILD", format!("{} {job}", target.kind)).output()?;
    Ok((output.status.success(), String::from_utf8(output.stderr)?))
}

/// The name and the count of each line of a profile.
fn profile(target: Target, folder: &Path, job: &str) -> Result<Vec<(String, u32)>> {
    let (is_ok, printed) = run(target, folder, job, ["VICUGNA_PROFILE", "1"])?;
    let (_, table) =
        printed.split_once("compile ms\n").filter(|_| is_ok).context(printed.clone())?;
    let line = |line: &str| {
        let words: Vec<_> = line.split_whitespace().collect();
        let (name, [count, _, _, _, bandwidth, _]) =
            words.split_last_chunk().context("too short")?;
        ensure!(bandwidth.parse::<f64>()?.is_finite());
        Ok((name.join(" "), count.parse()?))
    };
    table.lines().map(line).collect()
}

fn counts_work(target: Target, folder: &Path) -> Result<()> {
    let lines = profile(target, folder, "3 plain")?;
    ensure!(lines.contains(&("increment".to_owned(), 6)), "{lines:?}");
    ensure!(lines.iter().any(|(name, count)| name.starts_with("copy") && *count == 2), "{lines:?}");
    let (is_ok, printed) = run(target, folder, "3 plain", ["VICUGNA_PROFILE", "0"])?;
    ensure!(is_ok && !printed.contains("increment"), "{printed}");
    Ok(())
}

fn traces_each_queue(target: Target, folder: &Path) -> Result<()> {
    let (is_ok, printed) = run(target, folder, "3 plain", ["VICUGNA_TRACE", "trace.json"])?;
    ensure!(is_ok, "{printed}");
    let events: Vec<Value> = serde_json::from_slice(&std::fs::read(folder.join("trace.json"))?)?;
    let named = |name: &'static str| events.iter().filter(move |event| event["name"] == name);
    let rows: BTreeSet<_> = named("increment").map(|event| event["tid"].as_u64()).collect();
    ensure!(rows.len() == 2 && named("increment").all(|event| event["args"]["bytes"] == 4 * LEN));
    for row in rows {
        ensure!(named("thread_name").any(|event| event["tid"].as_u64() == row));
        let slices = named("increment").filter(|event| event["tid"].as_u64() == row);
        let starts: Vec<_> = slices.flat_map(|event| event["ts"].as_f64()).collect();
        ensure!(starts.len() == 3 && starts.is_sorted(), "{starts:?}");
    }
    let (is_ok, printed) = run(target, folder, "1 plain", ["VICUGNA_TRACE", "absent/trace.json"])?;
    ensure!(!is_ok && printed.contains("absent/trace.json"), "{printed}");
    Ok(())
}

fn remembers_a_tuning(target: Target, folder: &Path) -> Result<()> {
    let launches = || -> Result<Vec<u32>> {
        let lines = profile(target, folder, "12 tuned")?.into_iter();
        Ok(lines.filter(|line| line.0.starts_with("increment (")).map(|line| line.1).collect())
    };
    let (first, second) = (launches()?, launches()?);
    ensure!(first.len() >= 5 && first.iter().sum::<u32>() == 24, "{first:?}");
    ensure!(second == [24], "{second:?}");
    Ok(())
}

fn main() -> Result<()> {
    if let Ok(job) = std::env::var("CHILD")
        && let [backend, launches, mode] = job.split(' ').collect::<Vec<_>>()[..]
    {
        return with_backend!(backend.parse()?, B => child::<B>(launches.parse()?, mode == "tuned"));
    }
    let mut tests = Vec::new();
    for target in Target::each_backend() {
        let mut add = |name: &str, body: fn(Target, &Path) -> Result<()>| {
            let body = move || body(target, tempfile::tempdir()?.path());
            tests.push(test(format!("{}/{name}", target.kind), body));
        };
        add("counts-work", counts_work);
        add("traces-each-queue", traces_each_queue);
        add("remembers-a-tuning", remembers_a_tuning);
    }
    vicugna_testing::run(tests)
}
