//! From a seed to a case.
//!
//! The launch is chosen first, and the value of each parameter as it is added. So the generator knows
//! how large an index can be, and gives each buffer just the length that its accesses need. In a kernel
//! that may fail, it now and then gives less.
#![forbid(unsafe_code)]

mod buffers;
mod builder;
mod collectives;
mod flow;
mod indices;
mod kernel;
mod loops;
mod numbers;
mod writes;

use vicugna_ir::{BinaryOp, Buffer, Label, Module, Operand, Scalar, Stmt, ValidModule, VariableId};
use vicugna_workdiv::{Extent, Grid};

use crate::random::Random;
use crate::{Argument, Case};
use buffers::{Array, Owner};

/// The case of a seed.
pub fn generate(seed: u64) -> Case {
    let mut random = Random(seed);
    let grid = grid(&mut random);
    let is_sequential = grid.blocks.0 == [1; 3] && grid.threads.0 == [1; 3];
    let mut generator = Generator {
        grid,
        is_sequential,
        warp_size: random.pick(&[1, 2, 4, 8, 16, 32, 32, 64]),
        budget: random.pick(&[3, 6, 10, 16, 24]),
        may_fail: random.one_in(2),
        has_doubles: random.one_in(3),
        uses_warps: random.one_in(2),
        random,
        module: Module { name: format!("kernel_{seed}"), ..Module::default() },
        arguments: Vec::new(),
        params: Vec::new(),
        out: Vec::new(),
        labels: 0,
        arrays: Vec::new(),
        scope: Scope::default(),
    };
    generator.kernel();
    generator.fill_arrays();

    let Generator { mut random, mut module, arguments, params, out, grid, warp_size, .. } =
        generator;
    module.body = [params, out].concat();
    Case {
        module: ValidModule::new(module).expect("the generator keeps the rules of the IR"),
        grid,
        warp_size,
        arguments,
        is_as_if_large: seed % 2 == 1,
        is_covering: random.one_in(2) && !is_sequential,
        is_parallel: random.one_in(2),
        has_large_buffer: random.one_in(4),
    }
}

fn grid(random: &mut Random) -> Grid {
    let threads = match random.below(10) {
        0..3 => [1, 1, 1],
        3..6 => [1, 1, random.pick(&[4, 16, 32, 32, 64, 128])],
        6 | 7 => [1, 1, 2 + random.below(75)],
        8 => [1, 2 + random.below(5), random.pick(&[1, 2, 3, 4, 7, 8, 16, 20, 32])],
        _ => [2 + random.below(2), 1 + random.below(3), random.pick(&[1, 3, 4, 8, 9, 16])],
    };
    let blocks = match random.below(6) {
        0 => [1 + random.below(2), 2, 1 + random.below(2)],
        1 | 2 if threads == [1; 3] => [1; 3],
        _ => [1, 1, 1 + random.below(4)],
    };
    let elements = match threads {
        [1, 1, 1] => random.pick(&[1, 3, 16, 37, 64, 100, 1000, 1 << 33]),
        _ => random.pick(&[1, 1, 1, 1, 1, 1, 2, 2, 3, 40, 1 << 31]),
    };
    Grid { blocks: Extent(blocks), threads: Extent(threads), elements, shared_bytes: 0 }
}

struct Generator {
    random: Random,
    module: Module,
    grid: Grid,
    warp_size: usize,
    arguments: Vec<Argument>,
    /// The definitions of the parameters, with which the body starts.
    params: Vec<Stmt>,
    /// The list of statements that is being written.
    out: Vec<Stmt>,
    labels: usize,
    arrays: Vec<Array>,
    /// The number of statements that may still be chosen.
    budget: usize,
    may_fail: bool,
    /// Whether it uses `f64`, which halves the lanes of a gang.
    has_doubles: bool,
    /// Whether the launch has one thread, so that results may depend on the order of the elements.
    is_sequential: bool,
    /// Whether it may use warps, which then decide the lanes of a gang.
    uses_warps: bool,
    scope: Scope,
}

/// What the next statement can use. It is put back at the end of each list.
#[derive(Clone, Default)]
struct Scope {
    values: Vec<Operand>,
    indices: Vec<Index>,
    /// Indices that are the same in all threads of a block.
    uniform: Vec<Index>,
    locals: Vec<Local>,
    /// The shared arrays that have been written, and that nothing writes now.
    tiles: Vec<Tile>,
    /// The blocks that may be left.
    exits: Vec<Exit>,
    /// The index at which the thread may write.
    own: Option<(Owner, Index)>,
    /// The variable into which results are mixed, so that they are not dead code.
    digest: Option<VariableId>,
    /// The index of the loop over elements, which a failure sends.
    element: Option<Operand>,
    together: Together,
    /// The number of loops around it.
    loops: usize,
    /// At most how often it runs in the whole launch.
    runs: usize,
}

/// The threads that come to a statement together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Together {
    #[default]
    Nobody,
    /// Those of a block that have not ended.
    Remaining,
    Block,
}

/// A `u64` that is no more than `most`, unless the kernel is meant to fail.
#[derive(Clone, Copy)]
struct Index {
    operand: Operand,
    most: usize,
}

#[derive(Clone, Copy)]
struct Local {
    variable: VariableId,
    ty: Scalar,
    len: usize,
    usage: Usage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Usage {
    Any,
    ReadOnly,
    /// It holds an index up to this.
    Cursor(usize),
    /// It only gathers terms, with this operator.
    Total(BinaryOp),
}

#[derive(Clone, Copy)]
struct Tile {
    buffer: Buffer,
    ty: Scalar,
    len: usize,
    /// The length as the kernel knows it.
    len_operand: Operand,
}

#[derive(Clone, Copy)]
struct Exit {
    label: Label,
    /// Whether threads meet in the block, so that all must leave it together.
    is_uniform: bool,
}
