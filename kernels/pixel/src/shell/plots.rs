//! Pictures, as SVG.

use std::path::Path;

use anyhow::{Context, Result};
use plotters::coord::Shift;
use plotters::prelude::*;
use serde::{Deserialize, Serialize};

use super::output::is_folder;
use crate::validation::{Binning, ETA_BINS, PT_BINS, Rate, Rates, Totals};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

const INK: RGBColor = RGBColor(0x1f, 0x5f, 0xa8);
const SOFT: RGBColor = RGBColor(0xe8, 0xa0, 0x3c);
const FONT: (&str, u32) = ("sans-serif", 16);

/// An event, as it is drawn.
#[derive(Clone, Deserialize, Serialize)]
pub struct Display {
    /// Its id.
    pub id: u64,
    /// The unit of its lengths.
    pub unit: String,
    /// Where its hits are.
    pub hits: Vec<[f32; 3]>,
    /// The pT of each track, and its way from the beam through its hits.
    pub tracks: Vec<(f32, Vec<[f32; 3]>)>,
}

/// Writes `histograms.svg` and `event.svg`, as far as there is something to draw, to the folder of `--output` or else here.
pub fn draw_pictures(
    output: Option<&Path>,
    totals: Option<&Totals>,
    display: Option<&Display>,
) -> Result<()> {
    let folder = output.filter(|path| is_folder(path)).unwrap_or(Path::new(""));
    if let Some(totals) = totals.filter(|totals| totals.events > 0) {
        histograms(&folder.join("histograms.svg"), totals)?;
    }
    display.map_or(Ok(()), |display| event(&folder.join("event.svg"), display))
}

fn draw(path: &Path, size: (u32, u32), paint: impl FnOnce(&Area<'_>) -> Result<()>) -> Result<()> {
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        area.fill(&WHITE)?;
        paint(&area)?;
        area.present()?;
    }
    std::fs::write(path, svg).with_context(|| format!("cannot write {}", path.display()))
}

/// One figure in each bin, in percent, with its error. pT is drawn by its logarithm.
fn panel(
    area: &Area<'_>,
    title: &str,
    axis: &str,
    is_pt: bool,
    figures: impl Iterator<Item = [f64; 2]>,
) -> Result<()> {
    let edges: &Binning = if is_pt { &PT_BINS } else { &ETA_BINS };
    let edges = edges.map(|edge| if is_pt { f64::from(edge).log10() } else { edge.into() });
    let bins = edges.windows(2).zip(figures.map(|figure| figure.map(|part| 100.0 * part)));
    let points: Vec<_> = bins.filter(|(_, [value, _])| value.is_finite()).collect();
    let top = 1.05 * points.iter().map(|(_, [value, error])| value + error).fold(0.1, f64::max);

    let mut chart = ChartBuilder::on(area)
        .caption(title, FONT)
        .margin(12)
        .x_label_area_size(40)
        .y_label_area_size(45)
        .build_cartesian_2d(edges[0]..edges[16], 0.0..top)?;
    let label = |x: &f64| format!("{:.1}", if is_pt { 10f64.powf(*x) } else { *x });
    chart
        .configure_mesh()
        .max_light_lines(0)
        .x_desc(axis)
        .y_desc("%")
        .x_label_formatter(&label)
        .draw()?;
    for (bin, [value, error]) in points {
        let middle = 0.5 * (bin[0] + bin[1]);
        let lines = [
            [(bin[0], value), (bin[1], value)],
            [(middle, value - error), (middle, value + error)],
        ];
        chart.draw_series(lines.map(|line| PathElement::new(line, INK.stroke_width(2))))?;
    }
    Ok(())
}

fn histograms(path: &Path, totals: &Totals) -> Result<()> {
    fn of(rate: Rate) -> [f64; 2] {
        [rate.value(), rate.error()]
    }
    type Figure = fn(&Rates) -> [f64; 2];
    let figures: [(&str, Figure); 4] = [
        ("Efficiency", |rates| of(rates.efficiency)),
        ("Fakes", |rates| of(rates.fakes)),
        ("Duplicates", |rates| of(rates.duplicates)),
        ("Median |ΔpT|/pT", |rates| [rates.pt.median(), 0.0]),
    ];
    let eta = format!("η, for pT above {} GeV", totals.scope.min_pt);
    draw(path, (1000, 1200), |area| {
        for (row, (title, figure)) in area.split_evenly((4, 2)).chunks(2).zip(figures) {
            panel(&row[0], title, "pT (GeV)", true, totals.by_pt.iter().map(figure))?;
            panel(&row[1], title, &eta, false, totals.by_eta.iter().map(figure))?;
        }
        Ok(())
    })
}

/// The hits and tracks from one side.
fn view(
    area: &Area<'_>,
    event: &Display,
    axes: [&str; 2],
    project: impl Fn(&[f32; 3]) -> (f32, f32),
) -> Result<()> {
    let places = || event.hits.iter().map(&project);
    let [x, y] = places().fold([1.0f32; 2], |[x, y], place| {
        [x.max(1.03 * place.0.abs()), y.max(1.03 * place.1.abs())]
    });
    let mut chart = ChartBuilder::on(area)
        .margin(12)
        .x_label_area_size(40)
        .y_label_area_size(45)
        .build_cartesian_2d(-x..x, -y..y)?;
    let [across, up] = axes.map(|axis| format!("{axis} ({})", event.unit));
    chart.configure_mesh().disable_mesh().x_desc(across).y_desc(up).draw()?;
    // Many hits fall on one dot, which is drawn once.
    let dots: std::collections::BTreeSet<_> =
        places().map(|place| chart.backend_coord(&place)).collect();
    let (left, top) = area.get_base_pixel();
    dots.into_iter()
        .try_for_each(|(x, y)| area.draw_pixel((x - left, y - top), &BLACK.mix(0.6)))?;
    for (is_hard, colour, label) in
        [(false, SOFT.mix(0.35), "below"), (true, INK.mix(0.6), "above")]
    {
        let tracks = event.tracks.iter().filter(|(pt, _)| (*pt > 2.0) == is_hard);
        chart
            .draw_series(tracks.map(|(_, way)| {
                PathElement::new(way.iter().map(&project).collect::<Vec<_>>(), colour)
            }))?
            .label(format!("pT {label} 2 GeV"))
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(3)));
    }
    Ok(chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperRight)
        .background_style(WHITE)
        .draw()?)
}

fn event(path: &Path, event: &Display) -> Result<()> {
    draw(path, (1700, 730), |area| {
        let title = format!(
            "Event {}: {} hits and {} tracks",
            event.id,
            event.hits.len(),
            event.tracks.len()
        );
        let (end, side) = area.titled(&title, FONT)?.split_horizontally(710);
        view(&end, event, ["x", "y"], |[x, y, _]| (*x, *y))?;
        view(&side, event, ["z", "y"], |[_, y, z]| (*z, *y))
    })
}
