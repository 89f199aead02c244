//! `bool`s and enums without fields, as arguments and as elements.

use vicugna::prelude::*;
use vicugna::{Buffer, Error, Queue};

use crate::case::{Outcome, fault, holds, same};

#[device]
#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Flat,
    Gauss,
    Steep,
}

/// It has gaps, a negative variant and no zero.
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(i16)]
enum Charge {
    Minus = -1,
    Plus = 1,
    Large = 300,
}

#[device]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u64)]
enum Wide {
    Low,
    High = u64::MAX,
}

/// It takes no memory.
#[device]
#[derive(Clone, Copy, Debug, PartialEq)]
enum Only {
    One = 5,
}

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Config {
    is_periodic: bool,
    cut: f32,
    modes: [Mode; 2],
    charge: Charge,
    rest: (Only, Wide),
}

fn configs() -> impl Iterator<Item = Config> {
    (0..70).map(|i| Config {
        is_periodic: i % 2 == 1,
        cut: i as f32,
        modes: [i, i / 3].map(|i| [Mode::Flat, Mode::Gauss, Mode::Steep][i % 3]),
        charge: [Charge::Minus, Charge::Plus, Charge::Large][i / 2 % 3],
        rest: (Only::One, [Wide::Low, Wide::High][i / 5 % 2]),
    })
}

#[device]
fn numbers(config: Config) -> [i64; 6] {
    let Config { is_periodic, modes, charge, rest, .. } = config;
    [
        is_periodic as i64,
        modes[0] as i64,
        modes[1] as i64,
        charge as i64,
        rest.0 as i64,
        rest.1 as i64,
    ]
}

#[kernel]
fn spell_out<A: Acc>(acc: &A, charge: Charge, config: Config, mut out: ViewMut<([i64; 6], bool)>) {
    for i in acc.elements(out.len()) {
        out[i] = (numbers(config), charge == Charge::Minus);
    }
}

pub fn enum_arguments<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut out = Buffer::zeroed(queue.device(), 1)?;
    for config in configs().take(8) {
        queue.enqueue(WorkDiv::covering(1), spell_out::task(config.charge, config, &mut out))?;
        same(queue.download(&out)?, [(numbers(config), config.charge == Charge::Minus)])?;
    }
    Ok(())
}

#[device]
fn changed(mut config: Config) -> Config {
    config.is_periodic = !config.is_periodic;
    config.modes = [config.modes[1], config.modes[0]];
    config.charge = match config.charge {
        Charge::Minus => Charge::Large,
        Charge::Plus => Charge::Minus,
        Charge::Large => Charge::Plus,
    };
    config
}

#[kernel]
fn change<A: Acc>(acc: &A, mut configs: ViewMut<Config>, mut is_flat: ViewMut<bool>) {
    for i in acc.elements(configs.len()) {
        is_flat[i] = configs[i].modes[i.get() % 2] == Mode::Flat;
        configs[i] = changed(configs[i]);
    }
}

pub fn enum_elements<B: Backend>(queue: &Queue<B>) -> Outcome {
    let before: Vec<_> = configs().collect();
    let mut buffer = queue.upload(&before)?;
    let mut is_flat = Buffer::repeat(queue, true, before.len())?;
    queue.enqueue(WorkDiv::covering(before.len()), change::task(&mut buffer, &mut is_flat))?;
    same(queue.download(&buffer)?, configs().map(changed))?;
    let expected = configs().enumerate().map(|(i, config)| config.modes[i % 2] == Mode::Flat);
    same(queue.download(&is_flat)?, expected)
}

/// Reverses 64 elements through shared memory. The shuffles undo each other.
#[kernel]
fn reverse<A: Acc>(acc: &A, configs: AtomicView<Config>) {
    let tile = shared!(acc, [Config; 64]);
    let thread = acc.thread_index();
    tile.set(63 - thread, acc.shuffle_xor(acc.shuffle_xor(configs.get(thread), 1), 1));
    acc.sync_block();
    configs.set(thread, tile.get(thread));
}

pub fn enums_between_threads<B: Backend>(queue: &Queue<B>) -> Outcome {
    let before: Vec<_> = configs().take(64).collect();
    let mut buffer = queue.upload(&before)?;
    queue.enqueue(WorkDiv::new(1, 64, 1), reverse::task(&mut buffer))?;
    same(queue.download(&buffer)?, before.into_iter().rev())
}

pub fn enums_in_chains<B: Backend>(queue: &Queue<B>) -> Outcome {
    let charges: Vec<_> = configs().map(|config| config.charge).collect();
    let buffer = queue.upload(&charges)?;
    let is_small = closure!(|charge: Charge| -> bool { charge != Charge::Large });
    let small: Vec<Charge> = queue.iter(&buffer).filter(is_small).collect()?;
    same(small, charges.iter().copied().filter(|charge| *charge != Charge::Large))?;
    let copies: Buffer<Charge, B> = queue.iter(&buffer).collect()?;
    same(queue.download(&copies)?, charges)
}

#[device]
#[derive(Clone, Copy, Soa)]
struct Ion {
    charge: Charge,
}

#[kernel]
fn first_of<A: Acc>(_acc: &A, unwritten: View<Charge>, out: AtomicView<i32>) {
    out.set(0, unwritten[0] as i32);
}

pub fn invalid_zeros<B: Backend>(queue: &Queue<B>) -> Outcome {
    let is_refused = |result: Result<(), Error>| {
        holds(matches!(result, Err(Error::ZeroIsInvalid { .. })), result)
    };
    let mut charges = Buffer::repeat(queue, Charge::Plus, 3)?;
    is_refused(Buffer::<Config, B>::zeroed(queue.device(), 3).map(drop))?;
    is_refused(Buffer::like(queue.device(), &charges).map(drop))?;
    is_refused(queue.zero(&mut charges))?;
    same(queue.download(&charges)?, [Charge::Plus; 3])?;
    let zeros = Buffer::zeroed(queue.device(), 1)?;
    same(queue.download(&zeros)?, [(false, Mode::Flat, Only::One)])?;

    let message = "memory holds 0x0, which is not a valid `Charge`; write a value there first";
    let ions = vicugna::SoaBuffer::<Ion, B>::unfilled(queue, 2)?;
    let unwritten = ions.columns().charge;
    let on_host = queue.download(&unwritten);
    holds(
        matches!(&on_host, Err(error @ Error::InvalidValue(_)) if error.to_string() == message),
        &on_host,
    )?;
    let mut out = queue.upload(&[0])?;
    let launched = queue.enqueue(WorkDiv::new(1, 1, 1), first_of::task(&unwritten, &mut out));
    let fault = fault(queue, launched)?;
    let line = include_str!("enums.rs").lines().position(|line| line.contains("unwritten[0]"));
    holds(fault.message == message, &fault)?;
    holds(fault.location == line.map(|line| (file!().to_owned(), line as u32 + 1)), &fault)
}

#[kernel]
fn pick<A: Acc, T: Element, U: Element, const N: usize>(
    _acc: &A,
    _unused: U,
    options: [(T, T); N],
    out: AtomicView<T>,
) {
    out.set(0, options[N - 1].1);
}

pub fn inferred_arguments<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut out = Buffer::zeroed(queue.device(), 1)?;
    let options = [(Mode::Flat, Mode::Flat), (Mode::Gauss, Mode::Steep)];
    queue.enqueue(WorkDiv::new(1, 1, 1), pick::task(Charge::Plus, options, &mut out))?;
    same(queue.download(&out)?, [Mode::Steep])
}
