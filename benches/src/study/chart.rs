//! The charts, as SVG. Rates differ by orders of magnitude, so they are dots on a logarithmic axis.

use std::ops::Range;

use anyhow::Result;
use clap::ValueEnum;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::results::short;
use super::{App, Baseline, Measurement, Results, Transfers};
use crate::Rate;

const OURS: RGBColor = RGBColor(31, 95, 168);
const BY_HAND: RGBColor = RGBColor(213, 94, 0);
const LIMIT: RGBColor = RGBColor(70, 70, 70);
const FONT: (&str, u32) = ("sans-serif", 16);
/// In pixels.
const ROW_HEIGHT: u32 = 36;
const LEFT: i32 = 250;

struct Row {
    label: String,
    ours: Rate,
    by_hand: Option<f64>,
    limit: Option<f64>,
}

/// The name and the text of each file.
pub fn all(results: &Results) -> Result<Vec<(String, String)>> {
    let mut files = Vec::new();
    let mut add = |name: &str, title: &str, rows: Vec<Row>| -> Result<()> {
        if !rows.is_empty() {
            files.push((format!("{name}.svg"), draw(title, &rows, results)?));
        }
        Ok(())
    };
    for app in App::value_variants() {
        let row = |found: &Measurement| Row {
            label: match found.transfers {
                Transfers::None => found.backend.to_owned(),
                transfers => format!("{}, {} transfers", found.backend, transfers.name()),
            },
            ours: found.rate,
            by_hand: found.baseline.map(|baseline| baseline.rate.mean),
            limit: found.limit,
        };
        let rows = results.measurements.iter().filter(|found| found.app == *app).map(row);
        add(&app.name(), &format!("{}, in {}", app.name(), app.unit()), rows.collect())?;
    }

    let relative = |found: &Measurement| {
        let Baseline { code, rate: Rate { mean: by_hand, .. } } = found.baseline?;
        Some(Row {
            label: format!("{} on {}, over {code}", found.app.name(), found.backend),
            ours: Rate {
                mean: found.rate.mean / by_hand,
                deviation: found.rate.deviation / by_hand,
            },
            by_hand: Some(1.0),
            limit: None,
        })
    };
    let rows = results.measurements.iter().filter_map(relative);
    add("portability", "Vicugna over hand-written code", rows.collect())?;
    Ok(files)
}

/// The powers of ten, and in a short range two and five times each.
fn ticks(range: Range<f64>) -> Vec<f64> {
    let digits: &[f64] = if range.end < 300.0 * range.start { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let all = (-6..16).flat_map(|power| digits.iter().map(move |digit| digit * 10f64.powi(power)));
    all.filter(|tick| range.contains(tick)).collect()
}

fn draw(title: &str, rows: &[Row], results: &Results) -> Result<String> {
    let values =
        || rows.iter().flat_map(|row| [Some(row.ours.mean), row.by_hand, row.limit]).flatten();
    let (low, high) =
        (values().fold(f64::INFINITY, f64::min) / 2.0, values().fold(0.0, f64::max) * 2.0);
    let (count, footer) = (rows.len() as u32, 20 * results.targets.len() as u32 + 36);
    let mut svg = String::new();
    {
        let height = ROW_HEIGHT * count + 90;
        let area = SVGBackend::with_string(&mut svg, (760, height + footer)).into_drawing_area();
        area.fill(&WHITE)?;
        let (plot, legend) = area.split_vertically(height);
        let mut chart = ChartBuilder::on(&plot)
            .caption(title, (FONT.0, 22))
            .margin(12)
            .margin_left(LEFT)
            .margin_right(30)
            .x_label_area_size(26)
            .build_cartesian_2d(
                (low..high).log_scale().with_key_points(ticks(low..high)),
                f64::from(count) - 0.5..-0.7,
            )?;
        chart
            .configure_mesh()
            .disable_y_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.1))
            .label_style(FONT)
            .x_label_formatter(&|value| short(*value))
            .draw()?;
        let anchored = |side| TextStyle::from(FONT).pos(Pos::new(side, VPos::Center));
        for (y, Row { label, ours, by_hand, limit }) in (0..count).map(f64::from).zip(rows) {
            let at = |x: f64| chart.backend_coord(&(x.clamp(low, high), y));
            let shifted = |x, (dx, dy): (i32, i32)| (at(x).0 + dx, at(x).1 + dy);
            area.draw(&PathElement::new([at(low), at(high)], BLACK.mix(0.1)))?;
            area.draw_text(label, &anchored(HPos::Right), shifted(low, (-8, 0)))?;
            if let Some(limit) = *limit {
                let tick = [-9, 9].map(|dy| shifted(limit, (0, dy)));
                area.draw(&PathElement::new(tick, LIMIT.stroke_width(2)))?;
            }
            if let Some(by_hand) = *by_hand {
                area.draw(&Circle::new(at(by_hand), 7, BY_HAND.stroke_width(2)))?;
            }
            let spread = [at(ours.mean - ours.deviation), at(ours.mean + ours.deviation)];
            area.draw(&PathElement::new(spread, OURS.stroke_width(2)))?;
            area.draw(&Circle::new(at(ours.mean), 4, OURS.filled()))?;
            let style = anchored(HPos::Center).color(&OURS);
            area.draw_text(&short(ours.mean), &style, shifted(ours.mean, (0, -16)))?;
        }

        let keys = [
            ("● Vicugna, ± one deviation", OURS),
            ("○ by hand", BY_HAND),
            ("| bandwidth's limit", LIMIT),
        ];
        for ((key, colour), x) in keys.iter().zip([LEFT, LEFT + 210, LEFT + 320]) {
            legend.draw_text(key, &anchored(HPos::Left).color(colour), (x, 8))?;
        }
        for (target, y) in results.targets.iter().zip((32..).step_by(20)) {
            let text = format!("{}: {}", target.backend, target.hardware());
            legend.draw_text(&text, &anchored(HPos::Left).color(&LIMIT), (LEFT, y))?;
        }
        area.present()?;
    }
    Ok(svg)
}
