//! What a run prints.

use serde_json::{Value, json};
use vicugna::BATCH;
use vicugna_app::Hardware;

use super::options::{Format, Options};
use super::quality::{PULLED, Quality};
use super::timing::Timing;

pub struct Report<'a> {
    pub fit: &'static str,
    pub hardware: Hardware<'a>,
    pub options: &'a Options,
    pub tracks: usize,
    pub layers: u32,
    pub failed: usize,
    pub timing: Timing,
    pub quality: Option<Quality>,
}

impl Report<'_> {
    pub fn render(&self) -> String {
        match self.options.format {
            Format::Text => self.text(),
            Format::Json => format!("{:#}\n", self.json()),
            Format::Formatted => self.formatted(),
        }
    }

    fn tracks_per_second(&self) -> f64 {
        let seconds = self.timing.wall.as_secs_f64().max(1e-9);
        self.tracks as f64 * f64::from(self.options.clock().runs) / seconds
    }

    fn text(&self) -> String {
        let Self { fit, hardware, tracks, layers, failed, .. } = self;
        let timed = if self.options.include_data { "with transfers" } else { "kernel only" };
        let mut lines = vec![
            format!("{fit} on {hardware}"),
            format!(
                "tracks      {tracks} with up to {layers} hits in {}, {failed} failed",
                self.options.precision.name()
            ),
            format!("throughput  {:.2} million tracks/s, {timed}", self.tracks_per_second() / 1e6),
        ];
        if let Some(quality) = self.quality.as_ref().filter(|_| tracks > failed) {
            if *layers > 0 {
                lines.push(format!("chi2/ndf    {:.3}", quality.chi2_per_ndf));
            }
            for ((name, mean), width) in
                PULLED.iter().zip(quality.pull_mean).zip(quality.pull_width)
            {
                lines.push(format!("pull {name:<7}mean {mean:+.3}, width {width:.3}"));
            }
        }
        lines.join("\n") + "\n"
    }

    fn json(&self) -> Value {
        let mut report = json!({
            "fit": self.fit,
            "streams": self.options.streams(),
            "precision": self.options.precision.name(),
            "tracks": self.tracks,
            "layers": self.layers,
            "failed": self.failed,
            "iterations": self.options.clock().runs,
            "include_data": self.options.include_data,
            "bytes_to_device": self.timing.copied[0],
            "bytes_from_device": self.timing.copied[1],
            "setup_seconds": self.timing.setup.as_secs_f64(),
            "first_launch_seconds": self.timing.first_launch.as_secs_f64(),
            "wall_seconds": self.timing.wall.as_secs_f64(),
            "tracks_per_second": self.tracks_per_second(),
        });
        if let Some(quality) = &self.quality {
            report["chi2_per_ndf"] = quality.chi2_per_ndf.into();
            report["pull_mean"] = PULLED.into_iter().zip(quality.pull_mean).collect();
            report["pull_width"] = PULLED.into_iter().zip(quality.pull_width).collect();
        }
        self.hardware.add_to(report)
    }

    fn formatted(&self) -> String {
        let (events, tracks) = match self.options.tracks {
            Some(_) => (1, self.tracks as u64),
            None => (self.options.nevts, self.options.ntrks),
        };
        format!(
            "formatted {} {events} {tracks} {BATCH} {} {:.6} 0 {:.6} {}\n",
            self.options.clock().runs,
            tracks.div_ceil(BATCH as u64),
            self.timing.wall.as_secs_f64(),
            self.timing.setup.as_secs_f64(),
            self.hardware.threads().unwrap_or(self.options.streams()),
        )
    }
}
