//! What `rkn` prints.

use std::time::Duration;

use serde_json::json;
use vicugna::Float;
use vicugna_app::{Format, Hardware, Moments};
use vicugna_matrix::Symmetric8;

use super::options::Options;
use crate::{Flight, Free, Status};

/// Sums over the tracks so far. All but the counts are over those that came back.
#[derive(Default)]
pub struct Report {
    statuses: [u64; Status::ALL.len()],
    steps: Moments,
    path: Moments,
    closure: Moments,
    worst_closure: f64,
    worst_covariance: Option<f64>,
    /// For one run.
    pub time: Duration,
}

impl Report {
    /// Takes in a track, and gives how it ended and how far from its start.
    pub fn add<F: Float>(
        &mut self,
        start: &Free<F>,
        far: &Flight<F>,
        back: &Flight<F>,
    ) -> (Status, f64) {
        let status = Status::of(back.status);
        let squares = (0..3).map(|i| (back.state.position[i] - start.position[i]).into().powi(2));
        let closure = squares.sum::<f64>().sqrt();
        self.statuses[status as usize] += 1;
        if status == Status::Ok {
            self.steps.add(back.steps.into());
            self.path.add(far.path.into());
            self.closure.add(closure);
            self.worst_closure = self.worst_closure.max(closure);
        }
        (status, closure)
    }

    /// Takes in how a covariance came back, relative to the size that it had reached.
    pub fn add_covariance<F: Float>(&mut self, all: [Symmetric8<F>; 3]) {
        for block in [0..3, 3..4, 4..7, 7..8] {
            let [start, far, back] =
                all.map(|c| block.clone().map(|i| c[(i, i)].into()).sum::<f64>());
            let error = (back - start).abs() / start.max(far);
            self.worst_covariance = Some(self.worst_covariance.unwrap_or(0.0).max(error));
        }
    }

    pub fn render(&self, hardware: Hardware<'_>, options: &Options) -> String {
        let tracks: u64 = self.statuses.iter().sum();
        let (failed, precision) = (tracks - self.statuses[0], options.precision.name());
        let rate = tracks as f64 / self.time.as_secs_f64().max(1e-9);
        let causes = Status::ALL.into_iter().zip(self.statuses).skip(1).filter(|(_, n)| *n > 0);
        if let Format::Json = options.format {
            let causes: serde_json::Value =
                causes.map(|(status, n)| (status.to_string(), n)).collect();
            let report = hardware.add_to(json!({
                "precision": precision,
                "tracks": tracks,
                "failed": failed,
                "failures": causes,
                "mean_steps": self.steps.mean(),
                "mean_path_mm": self.path.mean(),
                "mean_closure_mm": self.closure.mean(),
                "max_closure_mm": (tracks > failed).then_some(self.worst_closure),
                "max_covariance_closure": self.worst_covariance,
                "seconds_per_run": self.time.as_secs_f64(),
                "tracks_per_second": rate,
            }));
            return format!("{report:#}\n");
        }
        let causes: String = causes.map(|(status, n)| format!("; {status}: {n}")).collect();
        let mut lines = vec![
            format!("rkn on {hardware}"),
            format!("tracks      {tracks} in {precision}, {failed} failed{causes}"),
            format!("throughput  {:.3} million tracks/s, there and back, kernel only", rate / 1e6),
        ];
        if tracks > failed {
            let (path, steps) = (self.path.mean(), self.steps.mean());
            let (mean, worst) = (self.closure.mean(), self.worst_closure);
            lines.push(format!("mean way    {path:.1} mm and back, in {steps:.1} steps"));
            lines.push(format!("closure     mean {mean:.2e} mm, at most {worst:.2e} mm"));
        }
        lines.extend(
            self.worst_covariance.map(|worst| format!("covariance  closes to {worst:.2e}")),
        );
        lines.join("\n") + "\n"
    }
}
