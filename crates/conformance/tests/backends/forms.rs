//! The two forms of a kernel on a CPU give the same bits and the same failures.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{AnyBackend, AnyDevice, Buffer, Error, Queue, Simd, Task, ValidModule, emit};
use vicugna_testing::{Skip, Target, Trial, test};

type Cpu = AnyBackend<true>;
type Check = fn(&[Queue<Cpu>; 2]) -> Result<()>;

pub fn tests() -> Vec<Trial> {
    let checks: [(&str, Check); 5] = [
        ("math-f32", same_math::<f32>),
        ("math-f64", same_math::<f64>),
        ("totals", same_totals),
        ("order", same_order),
        ("failures", same_failures),
    ];
    let mut tests = vec![
        test("forms/lanes-are-used", lanes_are_used),
        test("forms/change-by-themselves", change_by_themselves),
    ];
    for target in Target::in_gangs() {
        for (name, check) in checks {
            tests.push(test(format!("{target}/forms-{name}"), move || {
                check(&[queue_of(Target { has_gangs: false, ..target })?, queue_of(target)?])
            }));
        }
    }
    tests
}

fn queue_of(target: Target) -> Result<Queue<Cpu>> {
    let AnyDevice::Native(device) = target.any_device()? else {
        anyhow::bail!("{target} is no CPU")
    };
    Ok(Queue::new(&device)?)
}

/// What a launch writes in each form, or how it fails.
fn in_both<T: Element>(
    queues: &[Queue<Cpu>; 2],
    division: WorkDiv,
    len: usize,
    task: impl for<'a> Fn(&'a Buffer<f32, Cpu>, &'a mut Buffer<T, Cpu>) -> Task<'a, Cpu>,
) -> [Result<Vec<T>, Error>; 2] {
    let terms: Vec<f32> =
        (0..1000u16).map(|i| f32::from(i).sin() * 10f32.powi(i32::from(i % 7))).collect();
    queues.each_ref().map(|queue| {
        let mut out = Buffer::zeroed(queue.device(), len)?;
        queue.enqueue(division, task(&queue.upload(&terms)?, &mut out))?;
        queue.wait()?;
        queue.download(&out)
    })
}

const FUNCTIONS: usize = 34;

#[kernel]
fn math<A: Acc, F: Float>(acc: &A, pairs: View<[F; 2]>, mut out: ViewMut<[F; FUNCTIONS]>) {
    for i in acc.elements(out.len()) {
        let [x, y] = pairs[i];
        let (sin, cos) = x.sin_cos();
        // An assertion has the same math as the code around it.
        let tanh = x.tanh();
        assert!(tanh.is_nan() || tanh == x.tanh());
        out[i] = [
            x.acos(),
            x.acosh(),
            x.asin(),
            x.asinh(),
            x.atan(),
            x.atan2(y),
            x.atanh(),
            x.cbrt(),
            x.cos(),
            x.cosh(),
            x.erf(),
            x.exp(),
            x.exp2(),
            x.exp_m1(),
            x.hypot(y),
            x.ln(),
            x.ln_1p(),
            x.log(y),
            x.log10(),
            x.log2(),
            x.powf(y),
            F::sin(x),
            x.sinh(),
            x.tan(),
            x.tanh(),
            sin,
            cos,
            x.rsqrt(),
            x.round(),
            x.powi(5),
            x.mul_add(y, x),
            x * y + x,
            x.to_degrees(),
            x + F::of(0.7).exp(),
        ];
    }
}

fn same_math<F: Float>(queues: &[Queue<Cpu>; 2]) -> Result<()> {
    let special =
        [0.0, 1.0, 0.5, 2.0, 1e-42, 1e-310, 88.5, 710.0, 3e9, 1e30, 1e300, f64::INFINITY, f64::NAN];
    let ordinary = (1..=60).map(|i| 1.31f64.powi(i - 40));
    let numbers: Vec<F> =
        special.into_iter().chain(ordinary).flat_map(|x| [F::of(x), F::of(-x)]).collect();
    let pairs: Vec<_> =
        numbers.iter().flat_map(|x| numbers.iter().step_by(5).map(|y| [*x, *y])).collect();
    let run = |queue: &Queue<Cpu>| -> Result<_, Error> {
        let mut out = Buffer::zeroed(queue.device(), pairs.len())?;
        queue.enqueue(
            WorkDiv::covering(pairs.len()),
            math::task::<F>(&queue.upload(&pairs)?, &mut out),
        )?;
        queue.download(&out)
    };
    // Rust leaves open which NaN an operation gives.
    let bits = |x: F| if x.is_nan() { u64::MAX } else { Into::<f64>::into(x).to_bits() };
    for ((pair, rustc), gangs) in pairs.iter().zip(run(&queues[0])?).zip(run(&queues[1])?) {
        ensure!(
            rustc.map(bits) == gangs.map(bits),
            "for {pair:?}, rustc gives {rustc:?} and gangs {gangs:?}"
        );
    }
    Ok(())
}

#[kernel]
fn totals<A: Acc>(acc: &A, terms: View<f32>, out: AtomicView<f32>) {
    let mut sum = 0.0;
    let mut greatest = f32::MIN;
    let mut count = 0u32;
    let mut rest = 1.0;
    for i in acc.elements(terms.len()) {
        greatest = greatest.max(terms[i]);
        rest -= terms[i];
        if terms[i] < 100.0 {
            sum += terms[i].atan() * terms[i];
            count += 1;
        }
    }
    out.set(acc.global_index(), sum + rest + greatest + count as f32);
}

fn same_totals(queues: &[Queue<Cpu>; 2]) -> Result<()> {
    for division in [WorkDiv::new(3, 1, 77), WorkDiv::new(2, 40, 1), WorkDiv::new(2, [3, 5], 4)] {
        let [rustc, gangs] = in_both(queues, division, 80, |terms, out| totals::task(terms, out));
        ensure!(rustc? == gangs?, "the sums differ under {division:?}");
    }
    Ok(())
}

/// Each element needs the one before it, so one thread must take them in turn.
#[kernel]
fn running_sum<A: Acc>(acc: &A, terms: View<f32>, sums: AtomicView<f32>) {
    for i in acc.elements(terms.len()) {
        sums.set(i + 1, sums.get(i.get()) + terms[i]);
    }
}

/// Each element adds to the thread's first.
#[kernel]
fn into_first<A: Acc>(acc: &A, terms: View<f32>, mut sums: ViewMut<f32>) {
    let Some(first) = acc.elements(terms.len()).next() else { return };
    for i in acc.elements(terms.len()) {
        sums[first] += terms[i];
    }
}

fn same_order(queues: &[Queue<Cpu>; 2]) -> Result<()> {
    for division in [WorkDiv::new(1, 1, 1), WorkDiv::new(1, 1, 1000)] {
        let [rustc, gangs] =
            in_both(queues, division, 1001, |terms, out| running_sum::task(terms, out));
        ensure!(rustc? == gangs?, "the running sums differ under {division:?}");
    }
    let [rustc, gangs] =
        in_both(queues, WorkDiv::covering(1000), 1000, |terms, out| into_first::task(terms, out));
    ensure!(rustc? == gangs?);
    Ok(())
}

#[device]
fn neighbour(terms: View<f32>, index: usize, distance: usize) -> f32 {
    terms[index + distance]
}

#[kernel]
fn faulty<A: Acc>(acc: &A, fault: u32, terms: View<f32>, mut out: ViewMut<f32>) {
    for (i, [row, column]) in acc.elements_in([20, 50]) {
        out[i] = match fault {
            0 => terms[i + 3],
            1 => (0..column).map(|distance| neighbour(terms, i.get(), distance)).sum(),
            2 => (row / (column ^ 37)) as f32,
            4 => {
                assert!(terms[i].sin() < 0.999);
                0.0
            }
            _ => {
                assert!(terms[i] < 9e5, "the term {} in row {row} is too large", terms[i]);
                0.0
            }
        };
    }
}

fn same_failures(queues: &[Queue<Cpu>; 2]) -> Result<()> {
    for fault in [0, 2, 3, 4] {
        let [rustc, gangs] = in_both(queues, WorkDiv::new(1, 1, 1000), 1000, |terms, out| {
            faulty::task(fault, terms, out)
        });
        ensure!(
            matches!(rustc, Err(Error::Kernel(_))) && rustc == gangs,
            "rustc gives {rustc:?}, and gangs {gangs:?}"
        );
    }
    // A later element gets to its failure in fewer rounds, so it may be the one that is reported.
    let outcomes =
        in_both(queues, WorkDiv::new(1, 1, 1000), 1000, |terms, out| faulty::task(1, terms, out));
    let [Err(Error::Kernel(rustc)), Err(Error::Kernel(gangs))] = outcomes else {
        anyhow::bail!("a form does not fail")
    };
    ensure!(
        (rustc.message, rustc.location, rustc.called_from)
            == (gangs.message, gangs.location, gangs.called_from)
    );
    Ok(())
}

/// Without this, the tests above could pass because nothing ran side by side.
fn lanes_are_used() -> Result<()> {
    let has_lanes = |kernel: ValidModule| {
        emit::gangs(&kernel, Simd::Avx2).map(|text| text.contains("in 16 lanes"))
    };
    ensure!(
        has_lanes(math::trace::<f32>()?)?
            && has_lanes(totals::trace()?)?
            && has_lanes(faulty::trace()?)?
    );
    ensure!(!has_lanes(into_first::trace()?)?);
    Ok(())
}

#[kernel]
fn iterate<A: Acc>(acc: &A, mut out: ViewMut<f32>) {
    for i in acc.elements(out.len()) {
        out[i] = (0..i % 50).fold(i.get() as f32, |x, _| (3.0 * x).sin());
    }
}

/// With default options, the result stays the same while gangs are compiled, tried and chosen.
fn change_by_themselves() -> Result<()> {
    if cfg!(debug_assertions) {
        return Err(Skip("a debug build keeps to rustc's form".to_owned()).into());
    }
    let device = vicugna::rayon_async::Platform::device(0)?;
    let queue = Queue::new(&device)?;
    let run = || -> Result<_, Error> {
        let mut out = Buffer::zeroed(&device, 20_000)?;
        queue.enqueue(WorkDiv::covering(out.len()), iterate::task(&mut out))?;
        queue.download(&out)
    };
    let first = run()?;
    let start = Instant::now();
    while start.elapsed() < Duration::from_secs(1) {
        ensure!(run()? == first);
    }
    Ok(())
}
