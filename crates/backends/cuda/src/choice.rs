//! The choice of an NVRTC that suits a GPU and its driver.

use std::collections::HashSet;
use std::error::Error as _;
use std::path::PathBuf;
use std::sync::{LazyLock, OnceLock};

use vicugna_runtime::Error;

use crate::nvrtc::Nvrtc;
use crate::{search, unavailable};

/// The oldest major release of CUDA that Vicugna's source compiles with.
pub const OLDEST_RELEASE: i32 = 12;
/// The oldest GPUs have no atomic sum of `f64`.
const OLDEST_CAPABILITY: i32 = 60;
/// CUDA 13 has dropped all before this.
const OLDEST_CAPABILITY_OF_13: i32 = 75;

/// A file that is loaded when it is first considered.
struct Candidate {
    file: PathBuf,
    loaded: OnceLock<Result<Nvrtc, libloading::Error>>,
}

static CONFIGURED: LazyLock<Vec<Candidate>> =
    LazyLock::new(|| new_candidates(search::configured(), &[]));
/// These are sought only when none of the configured ones suits.
static IN_ENVIRONMENTS: LazyLock<Vec<Candidate>> =
    LazyLock::new(|| new_candidates(search::in_environments(), &CONFIGURED));

/// A candidate for each distinct file that is not among the `earlier` ones.
fn new_candidates(files: Vec<PathBuf>, earlier: &[Candidate]) -> Vec<Candidate> {
    let mut seen: HashSet<_> = earlier.iter().map(|candidate| candidate.file.clone()).collect();
    let files = files.into_iter().filter(|file| seen.insert(file.clone()));
    files.map(|file| Candidate { file, loaded: OnceLock::new() }).collect()
}

/// The first NVRTC that compiles for a compute capability, such as 90 for 9.0, and whose code a driver
/// for the major release `driver` of CUDA loads. The error says what to install.
pub fn choose(capability: i32, driver: Option<i32>) -> Result<&'static Nvrtc, Error> {
    let gpu = format!("compute capability {}.{}", capability / 10, capability % 10);
    if capability < OLDEST_CAPABILITY {
        return Err(unavailable(format!("the GPU has {gpu}, and Vicugna needs 6.0 or later")));
    }
    let mut objections = Vec::new();
    let candidates = [&CONFIGURED, &IN_ENVIRONMENTS].into_iter().flat_map(|group| group.iter());
    for Candidate { file, loaded } in candidates {
        let objection = match loaded.get_or_init(|| Nvrtc::open(file)) {
            Ok(nvrtc) => match objection_to(nvrtc, capability, driver) {
                None => return Ok(nvrtc),
                Some(objection) => format!("is {}.{}, {objection}", nvrtc.major, nvrtc.minor),
            },
            Err(_) if search::is_guess(file) => continue,
            Err(error) => format!("cannot be loaded: {}", error.source().unwrap_or(error)),
        };
        objections.push(format!("{} {objection}", file.display()));
    }

    let found = if objections.is_empty() {
        "NVRTC, the compiler of CUDA kernels, was not found".to_owned()
    } else {
        format!("no NVRTC suits a GPU of {gpu} ({})", objections.join("; "))
    };
    let takes_13 = capability >= OLDEST_CAPABILITY_OF_13 && driver.is_none_or(|major| major >= 13);
    let (release, package) =
        if takes_13 { (13, "'nvidia-cuda-nvrtc==13.*'") } else { (12, "nvidia-cuda-nvrtc-cu12") };
    Err(unavailable(format!(
        "{found}; run `pip install {package}`, install the CUDA toolkit {release}, or name its file in {}",
        search::CHOSEN
    )))
}

fn objection_to(nvrtc: &Nvrtc, capability: i32, driver: Option<i32>) -> Option<String> {
    if nvrtc.major < OLDEST_RELEASE {
        return Some("which is too old".to_owned());
    }
    if nvrtc.capabilities.iter().all(|known| *known > capability) {
        return Some("which has dropped this GPU".to_owned());
    }
    // A driver loads the machine code of every minor release of its own major one.
    let older_driver = driver.filter(|major| *major < nvrtc.major);
    older_driver.map(|major| format!("but the driver is for CUDA {major}"))
}
