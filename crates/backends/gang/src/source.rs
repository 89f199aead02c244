//! A kernel's IR, and the classes of launches for which code is written from it.

use vicugna_ir::pass::{Rounds, SMALL, Sizes};
use vicugna_ir::{LaunchConstants, Shape, ShapeId, Site, Stmt, ValidModule, has, size};
use vicugna_simd::Level;
use vicugna_workdiv::Grid;

use crate::plan::{self, Lanes, Plan};
use crate::write;

/// LLVM would take many seconds over a kernel with more statements.
const MAX_STATEMENTS: usize = 40_000;
/// The most memory for the variables of a block's gangs.
const MAX_FRAME_BYTES: usize = 64 << 20;
/// A thread fetches ahead if it has this many rounds, and skips this many elements after each.
const FEWEST_FAR_ROUNDS: u64 = 8;
const FAR_ELEMENTS: usize = 512;
/// Rows shorter than this would leave most of a gang idle, so gangs then span rows.
pub(crate) const SHORT_ROW: u64 = 12;

/// Why a kernel has no gangs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each has its message")]
pub enum Unsuited {
    #[error("it is written with lanes")]
    Lanes,
    #[error("it prints")]
    Prints,
    #[error("it uses a function whose result could differ in the last bit or in the order of ties")]
    MayDiffer,
    #[error("it is too long")]
    TooLong,
    #[error("its local arrays are too large")]
    TooMuchMemory,
    #[error("the instruction set `portable` has none")]
    Portable,
}

/// All of a launch but its arguments.
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    /// It has passed `Grid::check`.
    pub grid: Grid,
    /// The threads in a warp: a power of two, up to 64.
    pub warp_size: usize,
    /// The instruction set.
    pub level: Level,
    /// Whether the backend chose the grid, so that the kernel cannot rely on it.
    pub is_covering: bool,
    /// Whether several blocks may run at once.
    pub is_parallel: bool,
    /// Whether a buffer has 2³¹ bytes or more.
    pub has_large_buffer: bool,
}

/// The launches that one piece of code can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub(crate) level: Level,
    pub(crate) threads: [usize; 3],
    pub(crate) warp_size: usize,
    pub(crate) has_one_axis: bool,
    pub(crate) has_runs: bool,
    pub(crate) sizes: Sizes,
    pub(crate) shape: ShapeId,
    /// Whether a thread has several rounds in a loop over elements, with many elements between them.
    pub(crate) has_far_rounds: bool,
    /// A bit for each parameter that is a divisor below [`SHORT_ROW`].
    pub(crate) short_divisors: u64,
    pub(crate) is_covering: bool,
    pub(crate) is_parallel: bool,
    pub(crate) has_large_buffer: bool,
}

/// A kernel that can have gangs.
#[derive(Debug)]
pub struct Source {
    pub(crate) module: ValidModule,
    constants: LaunchConstants,
    pub(crate) shape: Shape,
    /// Whether it only loops over elements, and never looks at its place in the grid.
    pub(crate) ignores_grid: bool,
}

/// LLVM's text for one variant, and what its caller must know.
#[derive(Debug)]
pub struct Code {
    /// The module, in LLVM's assembly language.
    pub text: String,
    pub(crate) variant: Variant,
    pub(crate) lanes: Lanes,
    pub(crate) width: usize,
    /// The memory of each gang, a multiple of 64.
    pub(crate) frame_bytes: usize,
    /// The size of the static shared arrays together, a multiple of 64.
    pub(crate) shared_bytes: usize,
    /// Whether gangs wait for one another, so that each needs its own memory.
    pub(crate) suspends: bool,
    pub(crate) sites: Vec<Site>,
}

impl Source {
    /// Takes the IR of a kernel that is not written with lanes.
    pub fn new(traced: &ValidModule) -> Result<Self, Unsuited> {
        if traced.may_differ_from_native {
            return Err(Unsuited::MayDiffer);
        }
        if has(&traced.body, &|stmt| matches!(stmt, Stmt::Print(..))) {
            return Err(Unsuited::Prints);
        }
        let (module, constants) = LaunchConstants::extract(traced);
        if size(&module.body) > MAX_STATEMENTS {
            return Err(Unsuited::TooLong);
        }
        Ok(Self {
            ignores_grid: plan::ignores_grid(&module),
            shape: Shape::of(&module),
            module,
            constants,
        })
    }

    /// The variant for a launch with these arguments, and the words that its code takes.
    pub fn prepare(&self, launch: &Launch, arguments: &[u64]) -> (Variant, Vec<u64>) {
        let Launch { grid, warp_size, level, is_covering, is_parallel, has_large_buffer } = *launch;
        let words = self.constants.complete(arguments);
        let is_short = |param: &&vicugna_ir::ParamId| param.0 < 64 && words[param.0] < SHORT_ROW;
        let elements = grid.element_count().unwrap_or(usize::MAX);
        let longest_loop = self.constants.longest_loop(&words);
        let is_far = elements - grid.elements.min(elements) >= FAR_ELEMENTS;
        let variant = Variant {
            shape: self.shape.choose(&words, elements),
            has_far_rounds: is_far && longest_loop / FEWEST_FAR_ROUNDS >= elements as u64,
            level,
            threads: grid.threads.0,
            warp_size,
            has_one_axis: matches!(grid.blocks.0, [1, 1, _]),
            has_runs: grid.elements > 1,
            sizes: Sizes {
                large_params: self.constants.large_params(&words),
                has_large_grid: grid.element_count() >= Some(SMALL as usize),
                rounds: Rounds::Any,
            },
            short_divisors: self
                .constants
                .divisors()
                .iter()
                .filter(is_short)
                .map(|param| 1 << param.0)
                .sum(),
            is_covering,
            is_parallel,
            has_large_buffer: has_large_buffer || grid.shared_bytes > i32::MAX as usize,
        };
        (variant, words)
    }

    /// `variant` with the optimisations that only a large launch gets, so that small ones can test them.
    pub fn as_if_large(&self, variant: Variant, words: &[u64]) -> Variant {
        Variant { shape: self.shape.choose(words, usize::MAX), has_far_rounds: true, ..variant }
    }

    /// Writes the code for a variant.
    pub fn write(&self, variant: Variant) -> Result<Code, Unsuited> {
        let code = write::module(&Plan::new(self, variant)?);
        let frames =
            if code.suspends { code.lanes.gangs(variant.threads, code.width).count() } else { 1 };
        if code.frame_bytes.saturating_mul(frames) > MAX_FRAME_BYTES {
            return Err(Unsuited::TooMuchMemory);
        }
        Ok(code)
    }
}
