//! What the process knows about one kernel.

use std::any::TypeId;
use std::collections::{BTreeMap, HashMap};
use std::hint::black_box;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Mutex, OnceLock, PoisonError, RwLock};
use std::time::Duration;

use vicugna_gang::{Launch, Source, Unsuited, Variant};
use vicugna_ir::trace::{Overflow, Survey};
use vicugna_runtime::backend::Program;
use vicugna_runtime::{DiskCache, Error, Form, lock, note_in_profile};
use vicugna_workdiv::Grid;

use super::background::{self, Wait};
use super::choice::Choice;
use crate::fault;

/// Handing a launch to a queue's thread and waiting for it would add a good part of this.
const SHORT_LAUNCH: Duration = Duration::from_micros(300);
/// A launch is expected to be short after so many of its size in a row have been.
const SHORT_STREAK: u32 = 8;
/// About what each further thread adds to the start and the end of a launch.
const COST_OF_A_THREAD: Duration = Duration::from_nanos(500);

/// A kernel, which is remembered for the rest of the process.
pub struct Kernel {
    pub(super) name: &'static str,
    pub(super) program: Program,
    survey: OnceLock<Survey>,
    /// Until it is traced.
    pub(super) wait: Wait,
    /// Nothing, if it can have no gangs.
    pub(super) source: OnceLock<Option<Source>>,
    choices: Mutex<HashMap<Variant, &'static Choice>>,
    /// The number of its last launches that were short, and the most elements that one of them had.
    short_launches: AtomicU32,
    short_size: AtomicUsize,
    /// The time that one thread took for an element in the last short launch.
    picoseconds: AtomicU64,
}

impl Kernel {
    pub(super) fn of(name: &'static str, program: Program) -> &'static Self {
        static KERNELS: RwLock<BTreeMap<TypeId, &'static Kernel>> = RwLock::new(BTreeMap::new());
        let traced = program.traced();
        if let Some(kernel) =
            KERNELS.read().unwrap_or_else(PoisonError::into_inner).get(&traced.id())
        {
            return kernel;
        }
        let new = || Self {
            name,
            program,
            survey: OnceLock::new(),
            wait: Wait::default(),
            source: OnceLock::new(),
            choices: Mutex::default(),
            short_launches: AtomicU32::new(0),
            short_size: AtomicUsize::new(0),
            picoseconds: AtomicU64::new(u64::MAX),
        };
        let mut kernels = KERNELS.write().unwrap_or_else(PoisonError::into_inner);
        kernels.entry(traced.id()).or_insert_with(|| Box::leak(Box::new(new())))
    }

    pub(super) fn survey(&self) -> Survey {
        *self.survey.get_or_init(|| self.program.traced().survey())
    }

    pub(super) fn is_short(&self, grid: &Grid) -> bool {
        let limit = self.short_size.load(Relaxed).saturating_mul(2);
        self.short_launches.load(Relaxed) >= SHORT_STREAK && grid.element_count() <= Some(limit)
    }

    /// All `available` threads for a short launch, or 1 if the caller would be done sooner alone.
    pub(super) fn threads_for(&self, grid: &Grid, available: usize) -> usize {
        let elements = grid.element_count().unwrap_or(usize::MAX) as u128;
        let nanoseconds = elements * u128::from(self.picoseconds.load(Relaxed)) / 1000;
        if nanoseconds < COST_OF_A_THREAD.as_nanos() * available as u128 { 1 } else { available }
    }

    pub(super) fn note_pace(&self, time: Duration, elements: usize) {
        self.picoseconds.store((1000 * time.as_nanos() / elements.max(1) as u128) as u64, Relaxed);
    }

    pub(super) fn count_launch(&self, grid: &Grid, time: Duration) {
        let streak = self.short_launches.load(Relaxed);
        let size = grid.element_count().unwrap_or(usize::MAX);
        if time > SHORT_LAUNCH {
            // One launch that was held up does not end a long streak.
            let is_far_longer = time > 10 * SHORT_LAUNCH;
            self.short_launches.store(if is_far_longer { 0 } else { streak / 2 }, Relaxed);
            if is_far_longer || streak < 2 * SHORT_STREAK {
                self.short_size.store(0, Relaxed);
            }
        } else if streak < 4 * SHORT_STREAK || size > self.short_size.load(Relaxed) {
            self.short_launches.store(streak + 1, Relaxed);
            self.short_size.fetch_max(size, Relaxed);
        }
    }

    pub(super) fn choice(&self, variant: Variant) -> &'static Choice {
        let new = || {
            let key =
                format!("form of {} {:?} for {variant:?}", self.name, self.program.traced().id());
            &*Box::leak(Box::new(Choice::new(self.name, key)))
        };
        lock(&self.choices).entry(variant).or_insert_with(new)
    }

    /// Traces the kernel once, unless it plainly can have no gangs.
    fn trace(&self) -> Option<&Source> {
        let trace = || {
            if self.survey().counts_lanes {
                return Err(Unsuited::Lanes.to_string());
            }
            let module =
                self.program.traced().trace(overflow()).map_err(|error| error.to_string())?;
            Source::new(&module).map_err(|unsuited| unsuited.to_string())
        };
        let explain =
            |reason: &String| note_in_profile(self.name, format_args!("no gangs, as {reason}"));
        self.source.get_or_init(|| trace().inspect_err(explain).ok()).as_ref()
    }

    /// Traces the kernel, compiles the gangs for a launch's variant, and gives the form that it can then have.
    pub(super) fn compile_now(
        &self,
        variant: impl FnOnce() -> Option<Variant>,
    ) -> Result<Form, Error> {
        let Some((source, variant)) = self.trace().zip(variant()) else { return Ok(Form::Rustc) };
        match self.choice(variant).compile(source, variant) {
            Ok(gang) => Ok(if gang.is_some() { Form::Gangs } else { Form::Rustc }),
            Err(error) => {
                Err(Error::Compile { kernel: self.name.to_owned(), log: error.to_string() })
            }
        }
    }

    /// Has another thread compile the gangs for a launch, and then open their trial. `variant` is that
    /// of the launch, if the kernel has been traced.
    pub(super) fn compile_later(
        &'static self,
        launch: Launch,
        arguments: Vec<u64>,
        variant: Option<Variant>,
    ) {
        background::spawn(move || {
            if let Some(source) = self.trace() {
                let variant = variant.unwrap_or_else(|| source.prepare(&launch, &arguments).0);
                self.choice(variant).prepare(source, variant, &DiskCache::of_user());
            }
        });
    }
}

/// What overflow does in this build. A profile can turn its checks on or off, and no `cfg` tells which.
fn overflow() -> Overflow {
    let panics = || fault::catch("", || _ = black_box(black_box(u8::MAX) + 1)).is_err();
    let is_checked = if cfg!(panic = "unwind") { panics() } else { cfg!(debug_assertions) };
    if is_checked { Overflow::Fails } else { Overflow::Wraps }
}
