//! What `kalman-fit` writes and prints.

use std::time::Duration;

use serde_json::{Value, json};
use vicugna::Float;
use vicugna_app::{Format, Hardware, Moments, create_output};
use vicugna_table::{Error, Writer};

use super::options::Options;
use super::tracks::{Layer, Track};
use crate::app::write_numbers;
use crate::telescope::degrees_of_freedom;
use crate::{Beam, Bound, Estimate, Status, Summary};

const COLUMNS: &str = "track_id,plane,y,z,sigma_y,sigma_z,x,phi,theta,qop,sigma_phi,sigma_theta,\
                       sigma_qop,hole,chi2,ndf,status";

/// The file of results, and sums over the tracks so far.
pub struct Results<'a> {
    options: &'a Options,
    layers: &'a [Layer],
    writer: Option<Writer>,
    statuses: [u64; Status::ALL.len()],
    holes: usize,
    chi2: f64,
    ndf: f64,
    /// Of y and z on each layer.
    pulls: Vec<[Moments; 2]>,
    /// For one run.
    pub time: Duration,
}

impl<'a> Results<'a> {
    pub fn new(options: &'a Options, layers: &'a [Layer]) -> anyhow::Result<Self> {
        let columns: Vec<_> = COLUMNS.split(',').collect();
        Ok(Self {
            options,
            layers,
            writer: create_output(options.output.as_deref(), &columns, &[&options.measurements])?,
            statuses: Default::default(),
            holes: 0,
            chi2: 0.0,
            ndf: 0.0,
            pulls: vec![
                Default::default();
                if options.measurements.is_some() { 0 } else { layers.len() }
            ],
            time: Duration::ZERO,
        })
    }

    fn degrees_of_freedom<F: Float>(&self, track: &Track, first: &Estimate<F>) -> u32 {
        let Options { momentum, momentum_spread, .. } = *self.options;
        let beam = Beam { momentum, spread: momentum_spread, charge: 0.0 };
        degrees_of_freedom(beam, track.measured_coordinates(), first.covariance[(4, 4)].into())
    }

    pub fn add<F: Float>(
        &mut self,
        track: &Track,
        summary: Summary<F>,
        estimates: &[Estimate<F>],
    ) -> Result<(), Error> {
        let (status, origin) = (Status::of(summary.status), track.origin());
        let is_ok = status == Status::Ok;
        let ndf = estimates.first().map_or(0, |first| self.degrees_of_freedom(track, first));
        self.statuses[status as usize] += 1;
        self.holes += estimates.len() - track.hits.len();
        if is_ok {
            self.chi2 += summary.chi2.into();
            self.ndf += f64::from(ndf);
        }
        for ((layer, x, hit), estimate) in track.crossings(self.layers).zip(estimates) {
            let Bound { local, phi, theta, qop, .. } = estimate.state;
            let place = [0, 1].map(|i| origin[i + 1] + local[i].into());
            let sigmas = [0, 1, 2, 3, 4].map(|i| estimate.covariance[(i, i)].sqrt());
            if let Some(truth) = track.truth.get(layer).filter(|_| is_ok) {
                (0..2).for_each(|i| {
                    self.pulls[layer][i].add((place[i] - truth[i]) / sigmas[i].into())
                });
            }
            let Some(writer) = &mut self.writer else { continue };
            writer.field(track.id)?;
            writer.field(self.layers[layer].id)?;
            write_numbers(writer, is_ok, &place)?;
            write_numbers(writer, is_ok, &sigmas[..2])?;
            writer.field(x)?;
            write_numbers(writer, is_ok, &[phi, theta, qop, sigmas[2], sigmas[3], sigmas[4]])?;
            writer.field(u8::from(hit.is_none()))?;
            write_numbers(writer, is_ok, &[summary.chi2])?;
            writer.field(if is_ok { ndf.to_string() } else { String::new() })?;
            writer.field(status)?;
            writer.end_row()?;
        }
        Ok(())
    }

    /// Completes the file, and gives the report.
    pub fn finish(mut self, hardware: Hardware<'_>) -> Result<String, Error> {
        self.writer.take().map(Writer::finish).transpose()?;
        Ok(match self.options.format {
            Format::Json => format!("{:#}\n", hardware.add_to(self.json())),
            Format::Text => format!("kalman-fit on {hardware}\n{}\n", self.lines().join("\n")),
        })
    }

    fn tracks(&self) -> u64 {
        self.statuses.iter().sum()
    }

    fn tracks_per_second(&self) -> f64 {
        self.tracks() as f64 / self.time.as_secs_f64().max(1e-9)
    }

    fn json(&self) -> Value {
        let mut report = json!({
            "precision": self.options.precision.name(),
            "tracks": self.tracks(),
            "planes": self.layers.len(),
            "holes": self.holes,
            "failed": self.tracks() - self.statuses[0],
            "chi2_per_ndf": self.chi2 / self.ndf,
            "seconds_per_run": self.time.as_secs_f64(),
            "tracks_per_second": self.tracks_per_second(),
        });
        for (i, axis) in ["y", "z"].into_iter().enumerate().filter(|_| !self.pulls.is_empty()) {
            report["pull_mean"][axis] = self.pulls.iter().map(|pulls| pulls[i].mean()).collect();
            report["pull_width"][axis] = self.pulls.iter().map(|pulls| pulls[i].width()).collect();
        }
        report
    }

    fn lines(&self) -> Vec<String> {
        let Options { field: [bx, by, bz], momentum, thickness, precision, .. } = self.options;
        let (tracks, planes, holes) = (self.tracks(), self.layers.len(), self.holes);
        let (failed, rate) = (tracks - self.statuses[0], self.tracks_per_second() / 1e6);
        let mut lines = vec![
            format!(
                "tracks      {tracks} in {}, with {holes} holes, {failed} failed",
                precision.name()
            ),
            format!(
                "telescope   {planes} planes of {thickness} mm, {momentum} GeV, {bx},{by},{bz} T"
            ),
            format!("throughput  {rate:.3} million tracks/s, kernel only"),
        ];
        if self.ndf > 0.0 {
            lines.push(format!("chi2/ndf    {:.3}", self.chi2 / self.ndf));
        }
        for (plane, pulls) in self.pulls.iter().enumerate().filter(|(_, [y, _])| !y.mean().is_nan())
        {
            let [y, z] = pulls.map(|pull| format!("{:+.3} ± {:.3}", pull.mean(), pull.width()));
            lines.push(format!("plane {plane:<6}pull y {y}, z {z}"));
        }
        lines
    }
}
