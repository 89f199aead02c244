//! What only the `checked` backend finds.

use anyhow::{Result, bail, ensure};
use vicugna::__private::{Called, Callee};
use vicugna::Error;
use vicugna::checked_sync as backend;
use vicugna::prelude::*;
use vicugna_testing::{Trial, test};

#[kernel]
fn faulty<A: Acc>(acc: &A, fault: u32, global: AtomicView<u32>) {
    let (slots, own) = (shared!(acc, [u32; 64]), acc.thread_index());
    slots.set(own, 1); // the first write
    match fault {
        0 => slots.set(own, slots.get(own / 2)), // shared race
        1 => global.set(0, global.get(0) + 1),   // global race
        2 => global.set(own, acc.block_index() as u32), // race between blocks
        3 => assert!(global.fetch_add(0, 1) <= global.get(0)), // mixed race
        4 => slots.set(own, slots.get(own + 40)), // unwritten
        5 => slots.set(own, own as u32 - 1),     // underflow
        6 => slots.set(own, 1 << own),           // shift
        7 if own < 5 => acc.sync_block(),        // lonely barrier
        7 => {}
        8 if own < 5 => acc.sync_block(), // split barrier
        8 => acc.sync_block(),
        9 => {
            acc.sync_warp();
            assert!(slots.get(39 - own) == 1); // race between warps
        }
        _ => {
            acc.sync_block();
            global.set(0, slots.get(39 - own));
        }
    }
}

#[kernel]
fn recursive<A: Acc>(_acc: &A, out: AtomicView<u32>) {
    out.set(0, even(out.get(0)).into());
}

#[device]
fn even(n: u32) -> bool {
    n == 0 || odd(n - 1)
}

#[device]
fn odd(n: u32) -> bool {
    n != 0 && even(n - 1)
}

#[device]
fn narrow() -> u8 {
    7
}

struct Forger;

impl Forger {
    fn wide() -> u64 {
        7
    }

    /// A signature written by hand, which leads to the twin of a function with another type.
    fn wide_in_device_code((): ()) -> Called<u64, Callee<narrow, 0, ()>, ()> {
        unreachable!("a signature is never called")
    }
}

#[kernel]
fn forged<A: Acc>(_acc: &A, out: AtomicView<u64>) {
    out.set(0, Forger::wide() + u64::from(narrow()));
}

fn run(fault: u32) -> Result<(), Error> {
    let queue = backend::Queue::new(&backend::Platform::device(0)?)?;
    queue.enqueue(WorkDiv::new(2, 40, 1), faulty::task(fault, &mut queue.upload(&[0; 40])?))
}

fn line_of(comment: &str) -> u32 {
    let ending = format!("// {comment}");
    include_str!("sanitizer.rs")
        .lines()
        .position(|line| line.ends_with(&ending))
        .map_or(0, |line| line as u32 + 1)
}

fn reports(fault: u32, place: &str, text: &str) -> Result<()> {
    let Err(Error::Kernel(fault)) = run(fault) else { bail!("nothing was reported") };
    ensure!(
        fault.location == Some((file!().to_owned(), line_of(place)))
            && fault.message.contains(text),
        "{fault}"
    );
    Ok(())
}

fn refuses(traced: Result<vicugna::ValidModule, Error>, text: &str) -> Result<()> {
    let Err(error @ Error::Trace { .. }) = traced else { bail!("it was accepted") };
    ensure!(error.to_string().contains(text) && error.to_string().contains(file!()), "{error}");
    Ok(())
}

pub fn tests() -> Vec<Trial> {
    let first_write = format!("thread 0 of block 0 writes it at {}:", file!());
    let faults = [
        ("shared race", first_write.as_str()),
        ("global race", "data race on byte 0 of global"),
        ("race between blocks", "thread 0 of block 1 writes it here"),
        ("mixed race", "atomically changes it here"),
        ("unwritten", "has not written"),
        ("underflow", "subtract with overflow"),
        ("shift", "shift left with overflow"),
        ("lonely barrier", "thread 5 has ended"),
        ("split barrier", "thread 5 waits at"),
        ("race between warps", "of shared memory"),
    ];
    let faults = (0..).zip(faults).map(|(fault, (place, text))| {
        let text = text.to_owned();
        test(format!("sanitizer/{}", place.replace(' ', "-")), move || reports(fault, place, &text))
    });
    let others = [
        test("sanitizer/same-value-is-no-race", || Ok(run(10)?)),
        test("tracer/indirect-recursion", || refuses(recursive::trace(), "cannot recurse")),
        test("tracer/forged-signature", || refuses(forged::trace(), "types are not those")),
    ];
    faults.chain(others).collect()
}
