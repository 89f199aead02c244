//! The throughput of `pixeltrack` against its streams, for each backend and allocator.
//!
//! The arguments are the program, which is built beforehand, the SVG file to draw, and any further
//! flags for the program.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use plotters::prelude::*;
use vicugna::BackendKind;

const STREAMS: [u32; 5] = [1, 2, 4, 8, 16];
const ALLOCATORS: [&str; 2] = ["caching", "plain"];
const COLOURS: [RGBColor; 5] = [
    RGBColor(31, 95, 168),
    RGBColor(213, 94, 0),
    RGBColor(0, 138, 100),
    RGBColor(140, 80, 160),
    RGBColor(90, 90, 90),
];

/// It takes about a second, if `guess` is the last such rate.
fn events_per_second(program: &str, flags: &[String], guess: &mut f64) -> Result<f64> {
    let events = (guess.ceil() as u64).max(48).to_string();
    let output = Command::new(program)
        .args(flags)
        .args(["--format", "json", "--maxEvents", &events])
        .output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    ensure!(
        report["totals"]["tracks"].as_u64() > report["events"].as_u64(),
        "it found too few tracks"
    );
    *guess = report["events_per_second"].as_f64().context("no throughput")?;
    Ok(*guess)
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let [program, picture, further @ ..] = &arguments[..] else {
        println!("skipped: give the path of pixeltrack, and that of an SVG file");
        return Ok(());
    };
    let present =
        |kind: &&BackendKind| **kind != BackendKind::Checked && kind.device_count().is_ok();
    let mut curves = Vec::new();
    for (kind, colour) in BackendKind::ALL.iter().filter(present).zip(COLOURS) {
        for allocator in ALLOCATORS {
            let (mut points, mut guess) = (Vec::new(), 0.0);
            for streams in [1].into_iter().chain(STREAMS) {
                let own = format!(
                    "--backend {kind} --allocator {allocator} --numberOfStreams {streams} --warmupEvents {streams}"
                );
                let flags: Vec<_> =
                    own.split(' ').map(str::to_owned).chain(further.iter().cloned()).collect();
                points.push((f64::from(streams), events_per_second(program, &flags, &mut guess)?));
            }
            points.remove(0);
            println!(
                "{kind}, {allocator}: {:.0?}",
                points.iter().map(|point| point.1).collect::<Vec<_>>()
            );
            curves.push((
                format!("{kind}, {allocator}"),
                colour,
                allocator == ALLOCATORS[0],
                points,
            ));
        }
    }

    let rates = || curves.iter().flat_map(|curve| &curve.3).map(|point| point.1);
    let range = rates().fold(f64::INFINITY, f64::min) / 1.3..rates().fold(0.0, f64::max) * 1.3;
    let area = SVGBackend::new(picture, (760, 460)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .margin(12)
        .x_label_area_size(40)
        .y_label_area_size(60)
        .build_cartesian_2d(
            (0.9..40.0).log_scale().with_key_points(STREAMS.map(f64::from).to_vec()),
            range.log_scale(),
        )?;
    let whole = |value: &f64| format!("{value:.0}");
    chart
        .configure_mesh()
        .x_desc("streams")
        .y_desc("events/s")
        .x_label_formatter(&whole)
        .y_label_formatter(&whole)
        .draw()?;
    for (label, colour, is_caching, points) in curves {
        let style =
            if is_caching { colour.stroke_width(3) } else { colour.mix(0.6).stroke_width(1) };
        let line = chart.draw_series(LineSeries::new(points, style))?;
        line.label(label).legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::MiddleRight)
        .background_style(WHITE)
        .draw()?;
    Ok(area.present()?)
}
