//! The finder on each backend.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, ensure};
use vicugna::pipeline::{Graph, Host, Pipeline};
use vicugna::prelude::*;
use vicugna::{Device, serial_sync};
use vicugna_finding::cuts::Cuts;
use vicugna_finding::detector::{Detector, Sensor};
use vicugna_finding::events::Simulation;
use vicugna_finding::{Finder, Magnet, Measurement, Reconstruction};
use vicugna_pixel::Capacities;
use vicugna_testing::{Compiler, record};

/// Each of its events has one collision, with about 60 tracks.
pub static SMALL: LazyLock<Simulation> = LazyLock::new(|| Simulation::new(0.0, 1));
const UNIFORM: Magnet = Magnet::Uniform(2.0);

fn find<B: Backend>(
    device: &Device<B>,
    finder: &Arc<Finder>,
    measurements: &[Measurement],
) -> Result<Reconstruction> {
    let mut graph = Graph::new();
    let shared = Arc::new((finder.clone(), measurements.to_vec()));
    let found = graph.add("finder", device, (), move |step, ()| {
        let shared = shared.clone();
        async move {
            let (finder, measurements) = &*shared;
            finder.find(&step, &step.queue().upload(measurements)?).await.map(Host)
        }
    });
    let pipeline = Pipeline::new(1, 1, vec![(1.0, graph.finish("test", found))])?;
    Ok(pipeline.run([0]).next().context("no event")?.result?)
}

/// The tracks of the first small event.
pub fn on_serial(magnet: Magnet, cuts: Cuts) -> Result<Reconstruction> {
    let finder = Finder::new(SMALL.detector().clone(), magnet, cuts)?;
    find(&serial_sync::Platform::device(0)?, &finder, &SMALL.event(0).measurements)
}

fn hits_of(found: &Reconstruction) -> BTreeSet<Vec<u32>> {
    found.tracks.iter().map(|(track, _)| track.measurements().to_vec()).collect()
}

fn ensure_alike(found: &Reconstruction, expected: &Reconstruction) -> Result<()> {
    ensure!(expected.tracks.len() > 40 && hits_of(found) == hits_of(expected));
    for ((track, _), (theirs, _)) in found.tracks.iter().zip(&expected.tracks) {
        let shift = (track.perigee.qop - theirs.perigee.qop) / theirs.errors.qop;
        ensure!(shift.abs() < 0.05, "{track:?} is not {theirs:?}");
    }
    ensure!((found.vertices[0].z - expected.vertices[0].z).abs() < 1e-2);
    Ok(())
}

pub fn agrees_with_serial<B: Backend>(device: &Device<B>) -> Result<()> {
    let finder = Finder::new(SMALL.detector().clone(), UNIFORM, Cuts::default())?;
    let found = find(device, &finder, &SMALL.event(0).measurements)?;
    ensure_alike(&found, &on_serial(UNIFORM, Cuts::default())?)?;
    ensure!(find(device, &finder, &[])?.counts == Default::default());
    Ok(())
}

/// The measurements, the sensors and the numbers of the layers are all reversed.
pub fn order_and_numbering_do_not_matter() -> Result<()> {
    let sensors = SMALL.detector().sensors();
    let renumbered = sensors.iter().rev().map(|it| Sensor { layer: 900 - 7 * it.layer, ..*it });
    let finder = Finder::new(Detector::new(renumbered.collect()), UNIFORM, Cuts::default())?;
    let mut measurements = SMALL.event(0).measurements;
    measurements.reverse();
    for measurement in &mut measurements {
        measurement.sensor = sensors.len() as u32 - 1 - measurement.sensor;
    }
    let found = find(&serial_sync::Platform::device(0)?, &finder, &measurements)?;
    let restored =
        |hits: Vec<u32>| hits.iter().map(|hit| measurements.len() as u32 - 1 - hit).collect();
    let found: BTreeSet<Vec<u32>> = hits_of(&found).into_iter().map(restored).collect();
    ensure!(found == hits_of(&on_serial(UNIFORM, Cuts::default())?));
    Ok(())
}

pub fn maps_of_a_uniform_field_give_its_tracks() -> Result<()> {
    let mut symmetric = "r_cm,z_cm,br_tesla,bz_tesla\n".to_owned();
    let mut cartesian = "x_cm,y_cm,z_cm,bx_tesla,by_tesla,bz_tesla\n".to_owned();
    for z in [-300, 0, 300] {
        symmetric += &format!("0,{z},0,2\n150,{z},0,2\n");
        for [x, y] in [[-150, -150], [-150, 150], [150, -150], [150, 150]] {
            cartesian += &format!("{x},{y},{z},0,0,2\n");
        }
    }
    let expected = on_serial(UNIFORM, Cuts::default())?;
    for text in [symmetric, cartesian] {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, text)?;
        ensure_alike(&on_serial(Magnet::read(file.path())?, Cuts::default())?, &expected)?;
    }
    Ok(())
}

pub fn grows_or_fails() -> Result<()> {
    let tiny = Capacities { clusters: 0, doublets: 0, links: 3, tuples: 1, limit: 1 << 20 };
    let with = |capacities| on_serial(UNIFORM, Cuts { capacities, ..Cuts::default() });
    ensure_alike(&with(tiny)?, &on_serial(UNIFORM, Cuts::default())?)?;
    let message = with(Capacities { limit: 99, ..tiny }).err().context("it fitted")?.to_string();
    ensure!(message.contains("99 doublets"), "{message}");
    Ok(())
}

pub fn compiles(compiler: Compiler) -> Result<()> {
    let kernels = record(|queue| {
        for magnet in [UNIFORM, Magnet::trackml()] {
            let finder = Finder::new(SMALL.detector().clone(), magnet, Cuts::default())?;
            find(queue.device(), &finder, &SMALL.event(0).measurements)?;
        }
        Ok(())
    })?;
    ensure!(kernels.len() >= 20, "{} kernels", kernels.len());
    kernels.iter().try_for_each(|kernel| compiler.accepts(kernel))
}
