//! Pipelines of a user's modules.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

use anyhow::{Result, ensure};
use vicugna::pipeline::{Conditions, Graph, Host, Pipeline, Route, product};
use vicugna::prelude::*;
use vicugna::{Buffer, Device, rayon_async, serial_sync, with_backend};
use vicugna_testing::{Target, test};

struct Values<B: Backend> {
    values: Buffer<u32, B>,
    number: u64,
}

product!(Values { values, number });

#[kernel]
fn look_up<A: Acc>(acc: &A, table: View<u32>, from: View<u32>, mut to: ViewMut<u32>) {
    for i in acc.elements(to.len()) {
        to[i] = table[from[i] as usize];
    }
}

/// From the host to `device` and on to rayon. Event 3 fails in a kernel, 5 with an error and 7 with
/// a panic; each only shows two modules later.
fn route<B: Backend>(device: &Device<B>, uploads: Arc<AtomicUsize>) -> Result<Route<u32>> {
    let (mut graph, squares) = (Graph::new(), Arc::new(Conditions::new([0, 1, 4, 9])));
    let source =
        graph.add("source", &serial_sync::Platform::device(0)?, (), |step, ()| async move {
            let first = if step.number() == 3 { 99 } else { step.number() as u32 % 4 };
            Ok(Values { values: step.queue().upload(&[first, 2])?, number: step.number() })
        });
    let squared = graph.add("square", device, source, move |step, input| {
        let table = squares.on(step.queue(), |squares, queue| {
            uploads.fetch_add(1, SeqCst);
            queue.upload(squares)
        });
        async move {
            let mut squared = Buffer::zeroed_on(step.queue(), 2)?;
            step.queue().enqueue(
                WorkDiv::covering(2),
                look_up::task(&*table?, &input.values, &mut squared),
            )?;
            Ok(squared)
        }
    });
    let checked = graph.add("check", device, source, |step, input| async move {
        step.wait().await?;
        assert!(input.number != 7, "seven");
        if input.number == 5 { Err("five".into()) } else { Ok(()) }
    });
    let sum = graph.add(
        "sum",
        &rayon_async::Platform::device(0)?,
        (squared, checked),
        |step, (squared, _)| async move {
            let host = step.queue().fetch(&squared)?;
            step.wait().await?;
            Ok(Host(host.read()?.iter().sum()))
        },
    );
    Ok(graph.finish(B::NAME, sum))
}

fn moves_products_and_names_failures<B: Backend>(target: Target) -> Result<()> {
    let uploads = Arc::<AtomicUsize>::default();
    let pipeline =
        Pipeline::new(2, 5, vec![(1.0, route::<B>(&target.device()?, uploads.clone())?)])?;
    let results: BTreeMap<_, _> =
        pipeline.run(0..40).map(|event| (event.number, event.result)).collect();
    ensure!(results.len() == 40 && uploads.load(SeqCst) == 1);
    for (number, result) in results {
        let found = result.map_err(|failure| failure.to_string());
        let message = |start: &str| found.as_ref().is_err_and(|message| message.starts_with(start));
        let is_right = match number {
            3 => message("event 3 failed in module `square`: kernel `look_up` failed"),
            5 => message("event 5 failed in module `check`: five"),
            7 => message("event 7 failed in module `check`: it panicked: seven"),
            _ => found == Ok((number as u32 % 4).pow(2) + 4),
        };
        ensure!(is_right, "event {number}: {found:?}");
    }
    Ok(())
}

/// One thread has four events on their queues at once: each queue is held up until all are.
fn waiting_frees_the_thread() -> Result<()> {
    let (mut graph, barrier) = (Graph::new(), Arc::new(Barrier::new(4)));
    let done = graph.add("wait", &rayon_async::Platform::device(0)?, (), move |step, ()| {
        let barrier = barrier.clone();
        async move {
            step.queue().enqueue_host(move || _ = barrier.wait())?;
            step.wait().await?;
            Ok(Host(()))
        }
    });
    let pipeline = Pipeline::new(1, 4, vec![(1.0, graph.finish("held", done))])?;
    ensure!(pipeline.run(0..12).filter(|event| event.result.is_ok()).count() == 12);
    Ok(())
}

/// Its products are clones of `alive`, which thus counts them.
fn counting(name: &str, alive: &Arc<()>) -> Result<Route<Arc<()>>> {
    let (mut graph, alive) = (Graph::new(), Arc::downgrade(alive));
    let clone = graph.add("clone", &serial_sync::Platform::device(0)?, (), move |_, ()| {
        std::future::ready(alive.upgrade().map(Host).ok_or("gone".into()))
    });
    Ok(graph.finish(name, clone))
}

fn streams_follow_weights_and_bound_memory() -> Result<()> {
    let alive = Arc::new(());
    let pipeline = |streams, weights: [f64; 3]| -> Result<_> {
        let routes = weights
            .into_iter()
            .zip(["a", "b", "c"])
            .map(|(weight, name)| Ok((weight, counting(name, &alive)?)));
        Ok(Pipeline::new(2, streams, routes.collect::<Result<_>>()?)?)
    };
    for (streams, weights, expected) in
        [(8, [3.0, 1.0, 0.0], [6, 2, 0]), (1, [100.0, 1.0, 0.1], [1, 1, 1])]
    {
        let pipeline = pipeline(streams, weights)?;
        ensure!(
            ["a", "b", "c"].map(|name| pipeline.streams().filter(|route| *route == name).count())
                == expected
        );
        // One is held here, and one is the event just taken.
        ensure!(
            pipeline
                .run(0..)
                .take(500)
                .all(|_| Arc::strong_count(&alive) <= 2 * streams.max(3) + 2)
        );
        ensure!(Arc::strong_count(&alive) == 1);
    }
    ensure!(
        [[0.0; 3], [1.0, -1.0, 1.0], [f64::NAN; 3]]
            .into_iter()
            .all(|weights| pipeline(2, weights).is_err())
    );
    Ok(())
}

fn a_foreign_token_is_a_failure() -> Result<()> {
    let (device, mut graphs) = (serial_sync::Platform::device(0)?, [Graph::new(), Graph::new()]);
    let tokens =
        graphs.each_mut().map(|graph| graph.add("one", &device, (), |_, ()| async { Ok(Host(1)) }));
    let [graph, _] = graphs;
    let pipeline = Pipeline::new(1, 1, vec![(1.0, graph.finish("mixed", tokens[1]))])?;
    ensure!(pipeline.run([0]).all(|event| {
        event.result.is_err_and(|failure| failure.to_string().contains("another graph"))
    }));
    Ok(())
}

/// A product whose `Drop` panics for one event.
#[derive(Clone)]
struct Log(u64);

impl Drop for Log {
    fn drop(&mut self) {
        assert!(self.0 != 3, "flush failed");
    }
}

fn a_panic_in_a_drop_fails_its_event_alone() -> Result<()> {
    let device = serial_sync::Platform::device(0)?;
    let mut graph = Graph::new();
    let log = |step: vicugna::pipeline::Step<_>, ()| async move { Ok(Host(Log(step.number()))) };
    let logs = (graph.add("one", &device, (), log), graph.add("two", &device, (), log));
    let end = graph.add("end", &device, logs, |_, _| async { Ok(Host(1)) });
    let pipeline = Pipeline::new(2, 2, vec![(1.0, graph.finish("cpu", end))])?;
    let events: Vec<_> = pipeline.run(0..8).collect();
    let failures: Vec<_> = events.iter().filter_map(|event| event.result.as_ref().err()).collect();
    assert_eq!((events.len(), failures.len(), failures[0].event), (8, 1, 3));
    assert!(failures[0].cause.to_string().contains("flush failed"));
    Ok(())
}

fn main() {
    let mut tests = vec![
        test("waiting-frees-the-thread", waiting_frees_the_thread),
        test("weights-and-memory", streams_follow_weights_and_bound_memory),
        test("foreign-token", a_foreign_token_is_a_failure),
    ];
    for target in Target::all() {
        tests.push(test(
            format!("{target}/products-and-failures"),
            move || with_backend!(target.kind, B => moves_products_and_names_failures::<B>(target)),
        ));
    }
    tests.push(test("panic-in-drop", a_panic_in_a_drop_fails_its_event_alone));
    vicugna_testing::run(tests)
}
