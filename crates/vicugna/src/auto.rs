//! Whether `auto` may take a backend, and what it says if not.

use std::io::Write;
use std::sync::Mutex;

use vicugna_runtime::lock;

use crate::{Backend, Feature, Platform, Support};

pub enum Verdict {
    Suitable,
    /// The machine has no such device, which needs no explanation.
    Absent,
    /// The machine has such a GPU, which cannot be used for this reason.
    PassedOver(String),
}

pub fn consider<B: Backend>(needs: &[Feature]) -> Verdict {
    if !B::has_real_device() {
        return match B::has_hardware().then(B::device_count) {
            Some(Err(error)) => Verdict::PassedOver(error.to_string()),
            _ => Verdict::Absent,
        };
    }
    // Opening a GPU takes time and memory, and the program may want another of the backend's.
    if needs.iter().all(|feature| B::support(*feature) == Support::Always) {
        return Verdict::Suitable;
    }
    let device = match Platform::<B>::device(0) {
        Ok(device) => device,
        Err(error) => return Verdict::PassedOver(error.to_string()),
    };
    let info = device.info();
    match needs.iter().find(|feature| !info.has(**feature)) {
        Some(feature) => {
            Verdict::PassedOver(format!("{} lacks {feature}, which this program needs", info.name))
        }
        None => Verdict::Suitable,
    }
}

/// Tells the user why a GPU is passed over, unless this process has already given that reason.
pub fn say_once(reason: String) {
    static SAID: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut said = lock(&SAID);
    if !said.contains(&reason) {
        // A closed standard error must not stop the program.
        let _ = writeln!(std::io::stderr(), "vicugna: passing over a GPU: {reason}");
        said.push(reason);
    }
}
